use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use reins_mcp::test_servers::Scripted;
use reins_mcp::{Outcome, State};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use crate::{App, LONG, text, until};

fn living(server: &Scripted) -> usize {
    let is_alive = |pid: &&Value| {
        let state = Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap().stdout;
        state.trim_ascii().first().is_some_and(|state| *state != b'Z')
    };
    server.starts().iter().flat_map(|start| start["pids"].as_array().unwrap()).filter(is_alive).count()
}

#[tokio::test]
async fn a_server_gets_the_login_path_its_own_secrets_and_nothing_else() {
    let (server, home) = (Scripted::with_tools(1), TempDir::new().unwrap());
    let mut entry = server.entry();
    symlink(entry["command"].as_str().unwrap(), home.path().join("only-after-login")).unwrap();
    let shell = home.path().join("shell");
    fs::write(home.path().join("profile"), "printf Welcome; export PATH=\"$HOME:.:$PATH\" FROM_PROFILE=1").unwrap();
    fs::write(&shell, "#!/bin/sh\n[ \"$1\" = -l ] && . \"$HOME/profile\"; eval \"$4\"").unwrap();
    fs::set_permissions(&shell, fs::Permissions::from_mode(0o755)).unwrap();
    entry["command"] = json!("only-after-login");
    entry["env"] = json!({"OWN": "own \"quoted\" value"});
    entry["args"].as_array_mut().unwrap().extend([json!("--api-key"), json!("hunter2-hunter2"), json!("$(a); b")]);

    let app = App::with(&json!({"it": entry}).to_string(), |host| {
        let extra = [("SHELL", shell.as_path()), ("HOME", home.path()), ("ASSISTANT_API_KEY", Path::new("not-for-it"))];
        host.variables.extend(extra.map(|(name, value)| (name.to_owned(), value.display().to_string())));
    });
    assert_eq!(text(app.call("tool_0", json!({})).await), "done");

    let start = server.starts().remove(0);
    let names = start["env"].as_object().unwrap().keys().filter(|name| !name.starts_with("__CF"));
    assert_eq!(names.collect::<Vec<_>>(), ["HOME", "OWN", "PATH", "SHELL"]);
    assert!(env::split_paths(start["env"]["PATH"].as_str().unwrap()).all(|folder| folder.is_absolute()));
    assert_eq!(start["env"]["OWN"], "own \"quoted\" value");
    assert_eq!(start["args"], json!(["--api-key", "hunter2-hunter2", "$(a); b"]));
    assert!(Path::new(start["cwd"].as_str().unwrap()).starts_with(app.host.folder.canonicalize().unwrap()));
    until(|| app.status().stderr.contains("OWN")).await;
    let stderr = app.status().stderr;
    assert!(!stderr.contains("hunter2") && !stderr.contains("quoted"), "{stderr}");
}

#[tokio::test]
async fn a_server_stops_when_idle_but_not_during_a_call() {
    let server = Scripted::with_tools(1);
    server.quirk("startsChild").reply(json!("hang"));
    let idle = Duration::from_millis(50);
    let app = App::with(&server.json("it"), |host| host.idle = idle);
    let (call, cancel) = (app.prepare("tool_0", json!({})).await, CancellationToken::new());
    let (outcome, ()) = tokio::join!(app.pool.call(&app.server, call, &cancel), async {
        until(|| server.calls().len() == 1).await;
        tokio::time::sleep(idle * 4).await;
        assert_eq!(app.status().state, State::Running);
        assert!(living(&server) >= 2);
        cancel.cancel();
    });
    assert!(matches!(outcome, Outcome::Unknown(_)));
    until(|| living(&server) == 0).await;
    assert_eq!(app.status().state, State::Stopped);
}

#[tokio::test]
async fn dropping_the_pool_ends_its_servers() {
    let server = Scripted::with_tools(1);
    server.quirk("startsChild");
    let app = App::new(&server.json("it"));
    app.pool.list_tools(&app.server).await.unwrap();
    assert_eq!(living(&server), 2);
    drop(app);
    until(|| living(&server) == 0).await;
}

#[tokio::test]
async fn a_stubborn_server_and_its_child_die_when_the_app_is_killed() {
    const PASTED: &str = "REINS_TEST_PASTED";
    // This test runs itself again, as the app.
    if let Ok(pasted) = env::var(PASTED) {
        let app = App::new(&pasted);
        app.call("tool_0", json!({})).await;
        return tokio::time::sleep(LONG).await;
    }
    let (server, scratch) = (Scripted::with_tools(1), TempDir::new().unwrap());
    server.quirk("startsChild");
    let mut app = Command::new(env::current_exe().unwrap());
    app.arg("die_when_the_app_is_killed").env(PASTED, server.json("it")).env("TMPDIR", scratch.path());
    let mut app = app.stdout(Stdio::null()).spawn().unwrap();
    until(|| server.calls().len() == 1).await;
    assert_eq!(living(&server), 2);
    app.kill().unwrap();
    app.wait().unwrap();
    until(|| living(&server) == 0).await;
}

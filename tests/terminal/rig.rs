//! A temporary home, a scripted model, and the real program between them.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use reins_assistant::Backend;
use reins_testkit::{ModelServer, Seen, Step, TempHome};
use serde_json::{Value, json};

pub const REINS: &str = env!("CARGO_BIN_EXE_reins");

pub struct Rig {
    pub home: TempHome,
    pub model: ModelServer,
    pub env: BTreeMap<String, String>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Rig {
    pub fn new(steps: impl IntoIterator<Item = Step>) -> Self {
        Self::with_model(ModelServer::start(Backend::OpenaiCompatible, steps))
    }

    pub fn with_model(model: ModelServer) -> Self {
        let home = TempHome::new();
        let mut env: BTreeMap<_, _> = home.env(&model).into_iter().collect();
        env.extend(["PATH", "SystemRoot"].into_iter().filter_map(|name| Some((name.to_owned(), env::var(name).ok()?))));
        // Otherwise the keychain of whoever runs the tests would be found.
        env.insert("DBUS_SESSION_BUS_ADDRESS".into(), format!("unix:path={}/no-bus", home.home().display()));
        Self { home, model, env }
    }

    pub fn set(mut self, name: &str, value: impl ToString) -> Self {
        self.env.insert(name.to_owned(), value.to_string());
        self
    }

    pub fn unset(mut self, names: &[&str]) -> Self {
        self.env.retain(|name, _| !names.contains(&name.as_str()));
        self
    }

    /// As on a first run.
    pub fn without_backend(self) -> Self {
        self.unset(&["ASSISTANT_LLM_BACKEND", "ASSISTANT_MODEL", "ASSISTANT_BASE_URL", "ASSISTANT_API_KEY"])
    }

    #[cfg(unix)]
    pub fn with_mail(self, port: u16) -> Self {
        let rig = self.set("ASSISTANT_ENABLE_EMAIL", 1).set("ASSISTANT_EMAIL_FROM", "me@example.com");
        rig.set("ASSISTANT_SMTP_HOST", "127.0.0.1").set("ASSISTANT_SMTP_PORT", port)
    }

    pub fn program(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).env_clear().envs(&self.env).current_dir(self.home.workspace());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(REINS, arguments)
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.pipe("", arguments)
    }

    pub fn pipe(&self, input: &str, arguments: &[&str]) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        // The program may end without reading it.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        finish(child)
    }

    /// The last line of a command's JSON.
    #[track_caller]
    pub fn json(&self, code: i32, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--json"]].concat()).exited(code).last()
    }

    /// Sends a message in the conversation `main`, and returns the ids of what then waits for approval.
    #[track_caller]
    pub fn propose(&self, message: &str) -> Vec<String> {
        column(&self.json(3, &["-p", message, "--conversation", "main"])["pending"], "id")
    }

    /// Newest first.
    pub fn states(&self) -> Vec<String> {
        column(&self.json(0, &["actions"]), "state")
    }

    #[track_caller]
    pub fn last_request(&self) -> Seen {
        assert_eq!(self.model.violations(), [""; 0]);
        self.model.requests().pop().unwrap()
    }

    pub fn has(&self, relative: &str) -> bool {
        self.home.workspace().join(relative).exists()
    }

    /// The names of the files anywhere in the home whose bytes include this text.
    pub fn files_holding(&self, text: &str) -> Vec<String> {
        let holds = |path: &PathBuf| fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text));
        let holding = files_under(self.home.home()).into_iter().filter(holds);
        holding.map(|path| path.file_name().unwrap().to_string_lossy().into_owned()).collect()
    }
}

pub fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

pub fn finish(child: Child) -> Ran {
    let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
    Ran { code: status.code(), out: String::from_utf8(stdout).unwrap(), err: String::from_utf8(stderr).unwrap() }
}

impl Ran {
    #[track_caller]
    pub fn exited(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    pub fn events(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn last(&self) -> Value {
        self.events().pop().unwrap()
    }
}

pub fn column(rows: &Value, field: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
pub fn assert_says(text: impl std::fmt::Display, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

pub fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    true
}

pub fn write(path: &str, content: &str) -> (&'static str, Value) {
    ("write_file", json!({ "path": path, "content": content }))
}

pub fn read(path: &str) -> Step {
    Step::call("read_file", json!({ "path": path }))
}

#[cfg(target_os = "linux")]
pub fn shell(command: &str) -> Step {
    Step::call("run_shell_command", json!({ "command": command }))
}

#[cfg(unix)]
pub fn mail(subject: &str, body: &str) -> Step {
    Step::call("send_email", json!({ "to": "ann@example.com", "subject": subject, "body": body }))
}

//! Real commands in both Linux sandboxes, aimed only at files, processes and listeners that the tests make.
//! Where a test expects a refusal, it also shows the same command working with no sandbox.

mod files;
mod lifetime;
mod network;
mod output;

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use reins_sandbox::files::PathPolicy;
use reins_sandbox::process::{Confinement, Ending, Finished, Guarded, ProcessError, ShellCommand, run};

const SANDBOXES: [Confinement; 2] = [Confinement::Bubblewrap, Confinement::Landlock];
const ROUTES: [Confinement; 3] = [Confinement::Bubblewrap, Confinement::Landlock, Confinement::None];
const SECRET: &str = "planted-secret";

fn app() -> PathBuf {
    std::env::var_os("SANDBOX_TEST_APP").unwrap_or(env!("CARGO_BIN_EXE_sandbox-test-app").into()).into()
}

struct Machine {
    _folder: tempfile::TempDir,
    home: PathBuf,
    work: PathBuf,
    confinement: Confinement,
}

impl Machine {
    fn new(confinement: Confinement) -> Self {
        // Not under /tmp, where bubblewrap's private folder would accept any write.
        let folder = tempfile::tempdir_in("/var/tmp").unwrap();
        let home = folder.path().canonicalize().unwrap();
        let machine = Self { _folder: folder, work: home.join("work"), home, confinement };
        machine.write("work/notes", "notes");
        for file in ["diary", ".ssh/key", ".netrc", "apps/reins/store"] {
            machine.write(file, SECRET);
        }
        machine
    }

    fn write(&self, file: &str, text: &str) {
        let path = self.home.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.home.join(file)).unwrap()
    }

    fn policy(&self) -> PathPolicy {
        PathPolicy::new(&self.home, &[self.home.join("apps/reins")])
    }

    fn command(&self, text: &str) -> ShellCommand {
        ShellCommand {
            command: text.to_owned(),
            workspace: self.work.clone(),
            confinement: self.confinement,
            allowed_hosts: Vec::new(),
            readable: Vec::new(),
            timeout: Duration::from_secs(60),
            path_variable: "/usr/bin:/bin".to_owned(),
            lang: Some("C.UTF-8".to_owned()),
            guarded: None,
        }
    }

    async fn run(&self, command: &ShellCommand) -> Result<Finished, ProcessError> {
        run(command, &self.policy(), &app(), &mut |_| {}).await
    }

    /// The output of a command that must succeed.
    async fn output(&self, text: &str) -> String {
        let finished = self.run(&self.command(text)).await.unwrap();
        assert_eq!(finished.ending, Ending::Exited(0), "{:?}: {text}: {}", self.confinement, finished.output);
        finished.output
    }

    /// The test app, about to run `text`, behind a `wrapper` command line.
    fn app(&self, wrapper: &[&str], text: &str) -> Command {
        let mut command = Command::new("env");
        let route = serde_json::to_value(self.confinement).unwrap();
        command.args(wrapper).arg(app()).arg(route.as_str().unwrap()).arg(&self.work).arg(text).env("HOME", &self.home);
        command
    }
}

/// Each attempt, on a machine of its own, must succeed with no sandbox, and fail in each of `sandboxes`.
async fn assert_refused(sandboxes: &[Confinement], attempts: &[&str], prepare: impl Fn(&Machine, &mut ShellCommand)) {
    for attempt in attempts {
        for &confinement in sandboxes.iter().chain(&[Confinement::None]) {
            let machine = Machine::new(confinement);
            let mut command = machine.command(&format!("echo started; {attempt}"));
            prepare(&machine, &mut command);
            command.guarded.take_if(|_| confinement == Confinement::None);
            let Finished { ending, output, .. } = machine.run(&command).await.unwrap();
            let context = format!("{confinement:?}: {attempt}: {output}");
            assert!(output.starts_with("started"), "{context}");
            assert_eq!(ending == Ending::Exited(0), confinement == Confinement::None, "{context}");
            assert!(confinement == Confinement::None || !output.contains(SECRET), "{context}");
        }
    }
}

#[test]
fn everything_holds_for_a_user_who_is_not_root() {
    if !rustix::process::geteuid().is_root() {
        return;
    }
    // The build folder may be closed to that user. `cp` keeps this process from holding the copies open for writing.
    let folder = tempfile::tempdir().unwrap();
    let (tests, worker) = (folder.path().join("tests"), folder.path().join("app"));
    for (from, to) in [(std::env::current_exe().unwrap(), &tests), (app(), &worker)] {
        assert!(Command::new("cp").args([&from, to]).status().unwrap().success());
    }
    assert!(Command::new("chmod").args(["-R", "755"]).arg(folder.path()).status().unwrap().success());
    let mut again = Command::new(tests);
    again.arg("process::").env("SANDBOX_TEST_APP", worker).env_remove("TMPDIR").current_dir("/").uid(65534).gid(65534);
    let result = again.output().unwrap();
    let report = String::from_utf8_lossy(&result.stdout);
    assert!(result.status.success() && !report.contains(" 0 passed"), "{report}");
}

#[tokio::test]
async fn detection_runs_a_trial() {
    assert_eq!(Confinement::detect(&app()), Confinement::Bubblewrap);
    assert_eq!(Confinement::detect("/bin/true".as_ref()), Confinement::None);
}

#[test]
fn where_namespaces_are_forbidden_landlock_is_chosen_and_bubblewrap_does_not_fall_back() {
    let machine = Machine::new(Confinement::Bubblewrap);
    let restricted = ["bwrap", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--dev-bind", "/", "/"];
    let detected = Command::new("env").args(restricted).arg(app()).arg("detect").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&detected.stdout), "Landlock\n");
    let result = machine.app(&restricted, "touch ran").output().unwrap();
    assert!(String::from_utf8_lossy(&result.stderr).contains("namespace"), "{result:?}");
    assert!(!result.status.success() && !machine.work.join("ran").exists());
}

#[tokio::test]
async fn what_cannot_be_done_as_asked_is_refused() {
    let machine = Machine::new(Confinement::Bubblewrap);
    std::os::unix::fs::symlink("work", machine.home.join("link")).unwrap();
    let base = || machine.command("touch ran");
    let inside = |place: &str| ShellCommand { workspace: machine.home.join(place), ..base() };
    let guarded = |confinement| ShellCommand { confinement, guarded: Some(Guarded::default()), ..base() };
    let many: Vec<PathBuf> = (0..1001).map(|n| machine.work.join(format!("{n}.key"))).collect();
    many.iter().for_each(|path| fs::write(path, "").unwrap());
    for (command, reason) in [
        (machine.command(&"#".repeat(100_001)), "longer than"),
        (machine.command("touch ran\0"), "NUL"),
        (inside(".ssh"), "credentials"),
        (inside("missing"), "no such folder"),
        (inside("link"), "another folder"),
        (inside("/"), "whole disk"),
        (ShellCommand { confinement: Confinement::Landlock, ..inside("apps") }, "cannot hide"),
        (ShellCommand { confinement: Confinement::Seatbelt, ..base() }, "not available"),
        (guarded(Confinement::Landlock), "needs approval"),
        (guarded(Confinement::None), "needs approval"),
        (ShellCommand { allowed_hosts: vec!["*".into()], ..base() }, "not a host"),
        (ShellCommand { guarded: Some(Guarded { hidden: many, read_only: vec![] }), ..base() }, "limit is 1000"),
    ] {
        let error = machine.run(&command).await.unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
        assert!(!machine.work.join("ran").exists());
    }
    assert_eq!(machine.output(&format!("echo fits #{}", "x".repeat(99_980))).await, "fits\n");
}

//! The computer that a window runs on: a display, a home, a scripted model and no session bus.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use reins_assistant::{Assistant, Backend, Options};
use reins_testkit::{ModelServer, Step, TempHome};
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};

use crate::window::Window;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_reins-desktop");
const PATIENCE: Duration = Duration::from_secs(40);

/// A process that is killed with its children when this is dropped.
pub struct Group(pub Child);

impl Group {
    pub fn spawn(command: &mut Command) -> Self {
        let spawned = command.process_group(0).spawn();
        Self(spawned.unwrap_or_else(|error| panic!("{:?} is needed: {error}", command.get_program())))
    }

    pub fn first_line(&mut self) -> String {
        BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = Command::new("sh").args(["-c", &format!("kill -TERM -{} 2>&-", self.0.id())]).status();
        let _ = self.0.wait();
    }
}

/// Polls until `probe` succeeds. Its last error says what was seen instead.
#[track_caller]
pub fn eventually<T>(mut probe: impl FnMut() -> Result<T, String>) -> T {
    let started = Instant::now();
    loop {
        match probe() {
            Ok(value) => return value,
            Err(seen) => assert!(started.elapsed() < PATIENCE, "{seen}"),
        }
        std::thread::sleep(Duration::from_millis(30));
    }
}

pub struct Bus {
    _processes: [Group; 2],
    log: std::path::PathBuf,
}

impl Bus {
    #[track_caller]
    pub fn hears(&self, words: &str) {
        eventually(|| {
            let log = std::fs::read_to_string(&self.log).unwrap();
            if log.contains(words) { Ok(()) } else { Err(log) }
        });
    }
}

pub struct Desktop {
    _display: Group,
    pub home: TempHome,
    pub model: ModelServer,
    pub env: HashMap<String, String>,
}

impl Desktop {
    pub fn new(script: impl IntoIterator<Item = Step>) -> Self {
        Self::with_model(ModelServer::start(Backend::OpenaiCompatible, script))
    }

    /// As on a first run: nothing in the environment names a model or a workspace.
    pub fn unconfigured() -> Self {
        let mut desktop = Self::new([]);
        desktop.env.retain(|name, _| !name.starts_with("ASSISTANT_") || name == "ASSISTANT_DATA_DIR");
        desktop
    }

    pub fn with_model(model: ModelServer) -> Self {
        let arguments = ["-displayfd", "1", "-screen", "0", "1100x760x24", "-nolisten", "tcp", "-noreset"];
        let mut display =
            Group::spawn(Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()));
        let home = TempHome::new();
        let mut env: HashMap<String, String> = home.env(&model).into_iter().collect();
        env.extend(std::env::vars().filter(|(name, _)| ["PATH", "GTK_THEME"].contains(&name.as_str())));
        let surroundings = [
            ("DISPLAY", format!(":{}", display.first_line())),
            ("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", home.home().display())),
            ("LANG", "C.UTF-8".into()),
            ("NO_AT_BRIDGE", "1".into()),
            ("GSETTINGS_BACKEND", "memory".into()),
            ("TAURI_WEBVIEW_AUTOMATION", "true".into()),
            ("WEBKIT_DISABLE_DMABUF_RENDERER", "1".into()),
            // So that no test can reach the real hub.
            ("HF_HUB_OFFLINE", "1".into()),
        ];
        env.extend(surroundings.map(|(name, value)| (name.to_owned(), value)));
        Self { _display: display, home, model, env }
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.env.insert(name.to_owned(), value.to_string());
        self
    }

    /// Stands in for the browser and the file manager.
    pub fn recording_what_opens(self) -> Self {
        let bin = self.home.home().join("bin");
        std::fs::create_dir(&bin).unwrap();
        std::fs::write(bin.join("xdg-open"), "#!/bin/sh\necho \"$1\" >> \"$HOME/opened\"\n").unwrap();
        std::fs::set_permissions(bin.join("xdg-open"), PermissionsExt::from_mode(0o755)).unwrap();
        let path = format!("{}:{}", bin.display(), self.env["PATH"]);
        self.with("PATH", path)
    }

    pub fn opened(&self) -> String {
        std::fs::read_to_string(self.home.home().join("opened")).unwrap_or_default()
    }

    /// Waits for something that begins like this to be opened, and returns all of it.
    #[track_caller]
    pub fn opens(&self, start: &str) -> String {
        eventually(|| {
            let opened = self.opened();
            opened.lines().find(|line| line.starts_with(start)).map(str::to_owned).ok_or(format!("opened: {opened}"))
        })
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(self.home.home());
        command
    }

    pub fn open(&self) -> Window<'_> {
        Window::open(self)
    }

    /// The same data folder, as the terminal program would open it.
    pub fn other_program(&self) -> Assistant {
        let default_workspace = self.home.workspace().to_owned();
        Assistant::open(&Options { env: self.env.clone(), default_workspace, worker_program: PROGRAM.into() }).unwrap()
    }

    /// A session bus on which no service can be started, so that none of the desktop's own is.
    pub fn start_bus(&self) -> Bus {
        let (config, log) = (self.home.home().join("bus.conf"), self.home.home().join("bus.log"));
        let address = &self.env["DBUS_SESSION_BUS_ADDRESS"];
        let policy = r#"<allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>"#;
        let xml =
            format!(r#"<busconfig><listen>{address}</listen><policy context="default">{policy}</policy></busconfig>"#);
        std::fs::write(&config, xml).unwrap();
        let mut daemon = self.command("dbus-daemon");
        let mut daemon = Group::spawn(
            daemon.arg("--config-file").arg(config).arg("--print-address").stdout(Stdio::piped()).stderr(Stdio::null()),
        );
        daemon.first_line();
        let monitor = Group::spawn(self.command("dbus-monitor").stdout(std::fs::File::create(&log).unwrap()));
        Bus { _processes: [monitor, daemon], log }
    }

    #[track_caller]
    pub fn window_goes(&self) {
        eventually(|| self.native_window("Reins").map_or(Ok(()), |_| Err("the window stays".into())));
    }

    pub fn has_file(&self, relative: &str) -> bool {
        self.home.workspace().join(relative).exists()
    }

    pub fn xdotool(&self, arguments: &[&str]) -> String {
        let output = self.command("xdotool").args(arguments).output().expect("xdotool is needed");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    pub fn native_window(&self, title: &str) -> Option<String> {
        self.xdotool(&["search", "--onlyvisible", "--name", &format!("^{title}$")]).lines().next().map(str::to_owned)
    }

    /// Accepts what the toolkit's own file dialog proposes, in the home folder. Typing there races its completion.
    pub fn accept_file_dialog(&self, title: &str) {
        let dialog = eventually(|| self.native_window(title).ok_or(format!("no dialog called {title}")));
        eventually(|| {
            // This puts its last button over an empty margin of our window, where a late click does nothing.
            self.xdotool(&["windowsize", &dialog, "800", "600", "windowmove", &dialog, "300", "100"]);
            self.xdotool(&["sleep", "0.1", "mousemove", "1075", "678", "click", "1", "sleep", "0.1"]);
            self.native_window(title).map_or(Ok(()), |_| Err(format!("{title} stays open")))
        });
    }

    /// Picks a file in the toolkit's own dialog.
    pub fn pick_in_file_dialog(&self, title: &str, file: &std::path::Path) {
        let dialog = eventually(|| self.native_window(title).ok_or(format!("no dialog called {title}")));
        self.xdotool(&["windowfocus", "--sync", &dialog, "sleep", "0.3", "key", "ctrl+l", "sleep", "0.2"]);
        self.xdotool(&["type", file.to_str().unwrap()]);
        self.accept_file_dialog(title);
        self.xdotool(&["windowfocus", &self.native_window("Reins").unwrap()]);
    }

    /// What a window manager does when the close button is clicked.
    pub fn ask_window_to_close(&self) {
        let window = self.native_window("Reins").unwrap().parse().unwrap();
        let (display, _) = x11rb::connect(Some(&self.env["DISPLAY"])).unwrap();
        let atom = |name: &str| display.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let request = ClientMessageEvent::new(32, window, atom("WM_PROTOCOLS"), [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
        display.send_event(false, window, EventMask::NO_EVENT, request).unwrap().check().unwrap();
    }
}

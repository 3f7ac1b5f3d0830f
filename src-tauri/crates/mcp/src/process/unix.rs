//! A server shares a process group with a watchman, which ends the group when its pipe from the app closes. The
//! system closes that pipe however the app dies.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, Command};

use super::Variables;

pub const INHERITED: &[&str] =
    &["HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "TZ", "TMPDIR", "DISPLAY", "WAYLAND_DISPLAY"];
/// The second between the signals lets a server close its browser or container.
const WATCHMAN: &str = "trap '' TERM HUP INT; read -r _; kill -s TERM 0; command -p sleep 1; kill -s KILL 0";
const PATH_FOLLOWS: &str = "reins-path-follows";
const LOGIN_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Tree {
    _watchman: Child,
}

impl Tree {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        let mut watchman = Command::new("/bin/sh");
        watchman.args(["-c", WATCHMAN]).env_clear().current_dir("/").process_group(0);
        let watchman = watchman.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let group = watchman.id().and_then(|id| i32::try_from(id).ok());
        let child = command.process_group(group.ok_or_else(|| io::Error::other("sh ended at once"))?).spawn()?;
        Ok((Self { _watchman: watchman }, child))
    }
}

/// An app started from the desktop lacks what the user's start-up files add, which is where `npx` and `uvx` are.
pub async fn login_path(variables: &Variables) -> Option<OsString> {
    let mut shell = Command::new(variables.get("SHELL")?);
    // Interactive too, because version managers install themselves in .bashrc and .zshrc.
    shell.args(["-l", "-i", "-c", &format!("echo {PATH_FOLLOWS}; printenv PATH")]).env_clear().envs(variables);
    shell.current_dir("/").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    // An interactive shell would take over the app's terminal, so it gets a session without one.
    // SAFETY: setsid is one system call, which is allowed between fork and exec.
    #[allow(unsafe_code)]
    unsafe {
        shell.pre_exec(|| Ok(rustix::process::setsid().map(drop)?))
    };
    let mut shell = shell.spawn().ok()?;
    let mut lines = BufReader::new(shell.stdout.take()?.take(1 << 20)).split(b'\n');
    let read = async {
        while !lines.next_segment().await.ok()??.ends_with(PATH_FOLLOWS.as_bytes()) {}
        lines.next_segment().await.ok()?
    };
    tokio::time::timeout(LOGIN_TIMEOUT, read).await.ok()?.map(OsString::from_vec)
}

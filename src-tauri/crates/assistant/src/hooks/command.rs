//! A hook that is a shell command. The event goes to its standard input as JSON, and never into the command line.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use super::{Hook, HookEvent, HookReply};
use crate::core::Core;
use crate::phrase::shortened;

const TIME_LIMIT: Duration = Duration::from_secs(30);
const MAX_OUTPUT_BYTES: u64 = 4 << 20;

/// Ends the hook and its children, if it is cut short.
struct Running(Option<Box<dyn ChildWrapper>>);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.as_mut().map(|child| child.start_kill());
    }
}

/// It runs in the data folder, so that no relative name in it can mean a workspace's file.
pub fn hook(core: &Core, command: String) -> Hook {
    let setting = Arc::new((command, core.data_dir.clone(), core.sources.environment_without_secrets()));
    Arc::new(move |event| {
        let setting = setting.clone();
        async move {
            let ended = tokio::time::timeout(TIME_LIMIT, run(&setting.0, &setting.1, &setting.2, &event)).await;
            let ended = ended.map_err(|_| format!("it took over {} s", TIME_LIMIT.as_secs()))?;
            ended.map_err(|error| error.to_string())
        }
        .boxed()
    })
}

async fn read(pipe: Option<impl AsyncRead + Unpin>) -> io::Result<String> {
    let mut bytes = Vec::new();
    pipe.ok_or(io::ErrorKind::BrokenPipe)?.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).await?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

async fn run(text: &str, folder: &Path, env: &HashMap<String, String>, event: &HookEvent) -> io::Result<HookReply> {
    let (shell, flags): (_, &[&str]) =
        if cfg!(windows) { ("powershell", &["-NoProfile", "-Command"]) } else { ("/bin/sh", &["-c"]) };
    let mut command = CommandWrap::with_new(shell, |command| {
        command.args(flags).arg(text).current_dir(folder).env_clear().envs(env);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    });
    #[cfg(unix)]
    command.wrap(process_wrap::tokio::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::tokio::JobObject);

    let mut running = Running(None);
    let child = running.0.insert(command.spawn()?);
    let (input, json) = (child.stdin().take(), serde_json::to_vec(event)?);
    // A hook need not read its input.
    let feeding = async move {
        if let Some(mut input) = input {
            let _ = input.write_all(&json).await;
        }
    };
    let ((), output, errors) = tokio::join!(feeding, read(child.stdout().take()), read(child.stderr().take()));
    let status = child.wait().await?;
    running.0 = None;
    match output?.trim() {
        _ if !status.success() => Err(io::Error::other(format!("{status}. {}", shortened(errors?.trim(), 300)))),
        "" => Ok(HookReply::default()),
        json => serde_json::from_str(json)
            .map_err(|error| io::Error::other(format!("what it printed is not a reply: {error}"))),
    }
}

//! Starts Claude Code shut in: an empty folder, no tools, settings or servers of its own, and none of our secrets.

use std::io::{self, Write};
use std::path::Path;
use std::process::Stdio;

use tempfile::{NamedTempFile, TempDir, TempPath};
use tokio::process::{Child, Command};

use super::mcp::ToolServer;
use super::prompt;
use crate::Request;

const FLAGS: [&str; 16] = [
    "-p",
    "--input-format",
    "stream-json",
    "--output-format",
    "stream-json",
    "--verbose",
    "--include-partial-messages",
    "--tools",
    "",
    "--strict-mcp-config",
    "--permission-mode",
    "dontAsk",
    "--setting-sources=",
    "--no-session-persistence",
    "--max-turns",
    "1",
];
/// Those without the `ASSISTANT_` prefix.
const OTHER_SECRETS: [&str; 3] = ["BRAVE_SEARCH_API_KEY", "EXA_API_KEY", "HF_TOKEN"];

/// The files of one run, removed with it. Other users can read a command line, but not these.
pub(super) struct Launch {
    folder: TempDir,
    system_prompt: TempPath,
    mcp_config: TempPath,
    tool_names: Vec<String>,
}

impl Launch {
    pub fn prepare(request: &Request, tools: &ToolServer<'_>) -> io::Result<Self> {
        Ok(Self {
            folder: TempDir::with_prefix("reins-claude-")?,
            system_prompt: private_file(&prompt::system(request))?,
            mcp_config: private_file(&tools.config()?.to_string())?,
            tool_names: tools.names(),
        })
    }

    pub fn spawn(&self, program: &str, request: &Request) -> io::Result<Child> {
        let mut command = command(program)?;
        command.args(FLAGS).arg(format!("--model={}", request.model));
        command.arg("--system-prompt-file").arg(&self.system_prompt).arg("--mcp-config").arg(&self.mcp_config);
        if !self.tool_names.is_empty() {
            command.arg("--allowedTools").arg(self.tool_names.join(","));
        }
        if let Some(limit) = request.max_output_tokens {
            command.env("CLAUDE_CODE_MAX_OUTPUT_TOKENS", limit.to_string());
        }
        // Tool search is a tool of its own, and a proxy must not come between it and ours.
        command.env("ENABLE_TOOL_SEARCH", "false");
        let direct = ["no_proxy", "NO_PROXY"].into_iter().find_map(|name| std::env::var(name).ok());
        if direct.as_deref() != Some("*") {
            let direct = direct.map_or("127.0.0.1".to_owned(), |hosts| format!("{hosts},127.0.0.1"));
            command.env("no_proxy", &direct).env("NO_PROXY", &direct);
        }
        command.current_dir(&self.folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
    }
}

pub(super) fn command(program: &str) -> io::Result<Command> {
    let path = Path::new(program);
    if path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("cmd") || kind.eq_ignore_ascii_case("bat")) {
        return Err(io::Error::other("a batch file cannot take arguments safely; use claude.exe"));
    }
    // A relative path would otherwise be looked up from the empty folder.
    let mut command =
        Command::new(if path.components().count() > 1 { std::path::absolute(path)? } else { path.into() });
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if upper.starts_with("ASSISTANT_") || OTHER_SECRETS.contains(&upper.as_str()) {
            command.env_remove(name);
        }
    }
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        command.creation_flags(CREATE_NO_WINDOW);
    }
    command.stdin(Stdio::null()).kill_on_drop(true);
    Ok(command)
}

fn private_file(content: &str) -> io::Result<TempPath> {
    let mut file = NamedTempFile::with_prefix("reins-claude-")?;
    file.write_all(content.as_bytes())?;
    Ok(file.into_temp_path())
}

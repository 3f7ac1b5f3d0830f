//! The command line.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use crate::commands::Command;
use crate::exit::Exit;
use crate::screen::{Layout, Screen};

/// A personal AI assistant that asks before it acts. Without a command, it starts a chat.
#[derive(Parser)]
#[command(
    name = "reins",
    version,
    after_help = "Exit codes: 0 done, 1 failed, 2 bad usage, 3 waiting for you, 4 stopped by a budget, 130 by Ctrl-C."
)]
pub struct Arguments {
    /// Run one turn and print the reply; `-` reads the message from standard input
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub prompt: Option<String>,
    /// Attach a file to the message of -p; repeat it for more
    #[arg(long, value_name = "FILE", requires = "prompt")]
    pub attach: Vec<PathBuf>,
    /// Use the conversation with this name or id; a chat or -p makes it if it is new
    #[arg(long, global = true, value_name = "NAME")]
    pub conversation: Option<String>,
    /// Use the latest conversation
    #[arg(short = 'c', long = "continue", global = true, conflicts_with = "conversation")]
    pub latest: bool,
    /// Start a conversation that neither reads nor writes memory
    #[arg(long, conflicts_with_all = ["conversation", "latest"])]
    pub private: bool,
    /// Print JSON: one value for a report, one event a line for a turn
    #[arg(long, global = true)]
    pub json: bool,
    /// Download the built-in model without asking, if the turn needs it
    #[arg(long, global = true)]
    pub download: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

impl Arguments {
    /// The mistakes that clap has no attribute for.
    pub fn checked(self) -> Result<Self, clap::Error> {
        let mistake = match &self.prompt {
            Some(_) if self.command.is_some() => {
                "-p cannot be used with a command. Put a message of several words in quotes."
            }
            Some(text) if text.starts_with("--") && !text.contains(char::is_whitespace) => {
                "-p needs a message before other options."
            }
            None if self.private && self.command.is_some() => {
                "--private starts a conversation, so it goes with a chat or -p."
            }
            _ => return Ok(self),
        };
        Err(Self::command().error(ErrorKind::ArgumentConflict, mistake))
    }

    pub fn is_chat(&self) -> bool {
        self.prompt.is_none() && self.command.is_none()
    }

    pub fn layout(&self) -> Layout {
        match (self.json, self.is_chat()) {
            (true, _) => Layout::Json,
            (false, true) => Layout::Chat,
            (false, false) => Layout::Command,
        }
    }
}

pub fn print_completions(screen: &Screen, shell: clap_complete::Shell) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "reins", &mut script);
    screen.text(&String::from_utf8_lossy(&script));
    Exit::Done
}

//! What a line typed in the chat means.

use clap::{CommandFactory, Parser, ValueEnum};
use reins_assistant::Result;

use crate::commands::Command;
use crate::draw;
use crate::exit::{bad_usage, usage_problem};
use crate::screen::{Line, Tone};

pub enum Input {
    Message(String),
    Command(Slash),
    /// What `--help` after a command has to say.
    Usage(String),
}

#[derive(Parser)]
#[command(multicall = true, disable_help_subcommand = true)]
pub enum Slash {
    /// Start a new conversation; nothing is deleted
    #[command(visible_alias = "clear")]
    New {
        /// A private one neither reads nor writes memory
        #[arg(value_name = "private")]
        kind: Option<Kind>,
    },
    /// Go back to an earlier conversation
    Resume {
        #[arg(value_name = "NAME")]
        name: Vec<String>,
    },
    #[command(flatten)]
    Shared(Command),
    /// List these commands
    Help,
    /// Leave; so does Ctrl-D
    #[command(alias = "quit")]
    Exit,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Kind {
    Private,
}

pub fn parse(typed: &str) -> Result<Input> {
    let line = typed.trim();
    let Some(command) = line.strip_prefix('/') else { return Ok(Input::Message(typed.to_owned())) };
    let name = command.split(char::is_whitespace).next().unwrap_or_default();
    if Slash::command().find_subcommand(name).is_none() {
        return match command {
            // Pasted code or a log.
            _ if line.contains('\n') => Ok(Input::Message(typed.to_owned())),
            _ if command.starts_with('/') => Ok(Input::Message(command.to_owned())),
            _ => {
                Err(bad_usage(format!("There is no command /{name}. /help lists them, and // sends a leading slash.")))
            }
        };
    }
    match Slash::try_parse_from(words(command)) {
        Ok(command) => Ok(Input::Command(command)),
        Err(error) if error.use_stderr() => Err(usage_problem(&error)),
        Err(help) => Ok(Input::Usage(help.to_string())),
    }
}

/// Commands that end in free text, with how many words come before it.
const FREE_TEXT: [(&str, usize); 9] = [
    ("edit", 1),
    ("rename", 1),
    ("attach", 1),
    ("plan start", 2),
    ("plan add", 2),
    ("plan edit", 3),
    ("plan check", 3),
    ("memory add", 2),
    ("memory edit", 3),
];

/// Free text stays whole, with its spaces, lines and hyphens.
fn words(command: &str) -> Vec<&str> {
    let all: Vec<&str> = command.split_whitespace().collect();
    let is_it = |(name, before): &&(&str, usize)| {
        all.len() > *before && all.iter().copied().take(name.split(' ').count()).eq(name.split(' '))
    };
    let Some(&(_, before)) = FREE_TEXT.iter().find(is_it) else { return all };
    let rest = all[..before].iter().fold(command, |rest, word| rest[word.len()..].trim_start());
    if ["--help", "--clear"].contains(&rest) { all } else { [&all[..before], &["--", rest]].concat() }
}

pub fn names() -> Vec<String> {
    let commands = Slash::command();
    commands
        .get_subcommands()
        .flat_map(clap::Command::get_name_and_visible_aliases)
        .map(|name| format!("/{name}"))
        .collect()
}

pub fn help() -> Vec<Line> {
    let row = |command: &clap::Command| {
        let mut usage = format!("/{}", command.get_name_and_visible_aliases().join(", /"));
        for argument in command.get_positionals() {
            let name = argument.get_value_names().and_then(<[_]>::first).map(ToString::to_string).unwrap_or_default();
            usage += &if argument.is_required_set() { format!(" {name}") } else { format!(" [{name}]") };
        }
        let changes: Vec<&str> = command.get_subcommands().map(clap::Command::get_name).collect();
        if changes.len() > 3 {
            usage += " […]";
        } else if !changes.is_empty() {
            usage += &format!(" [{}]", changes.join("|"));
        }
        vec![(Tone::Accent, usage), (Tone::Plain, command.get_about().map(ToString::to_string).unwrap_or_default())]
    };
    let mut lines = draw::table(Slash::command().get_subcommands().map(row));
    lines.push(draw::hint("Add --help to a command for more. Ctrl-C stops a turn; what you type meanwhile is queued."));
    lines
}

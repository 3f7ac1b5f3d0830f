//! The `reins` program. It parses, asks and draws; every decision is the core's.

mod arguments;
mod commands;
mod draw;
mod exit;
mod keyboard;
mod repl;
mod screen;
mod session;
mod turn;

use std::process::ExitCode;

use clap::Parser;
use reins_assistant::{Options, Problem, ProblemCode, Result};

use crate::arguments::Arguments;
use crate::commands::Command;
use crate::exit::Exit;
use crate::screen::{Layout, Screen};
use crate::session::Session;

fn main() -> ExitCode {
    if let Some(code) = reins_assistant::run_worker() {
        return code;
    }
    let arguments = match Arguments::try_parse().and_then(Arguments::checked) {
        Ok(arguments) => arguments,
        Err(error) => return explain_usage(&error).into(),
    };
    let screen = Screen::new(arguments.layout());
    let exit = run(arguments, &screen).unwrap_or_else(|problem| exit::fail(&screen, problem));
    match screen.take_failure() {
        Some(error) => exit::fail(&screen, exit::io_problem("write its output", &error)),
        None => exit,
    }
    .into()
}

/// clap reports `--help` and `--version` as errors too.
fn explain_usage(error: &clap::Error) -> Exit {
    let wants_json = std::env::args_os().any(|argument| argument == "--json");
    let screen = Screen::new(if wants_json { Layout::Json } else { Layout::Command });
    if error.use_stderr() {
        return exit::fail(&screen, exit::usage_problem(error));
    }
    screen.text(&error.to_string());
    Exit::Done
}

fn run(arguments: Arguments, screen: &Screen) -> Result<Exit> {
    // A package build asks for these, and has no data folder to open.
    if let Some(Command::Completions { shell }) = arguments.command {
        return Ok(arguments::print_completions(screen, shell));
    }
    let options = Options::for_terminal();
    reins_assistant::start_logging(&options);
    let runtime = (tokio::runtime::Builder::new_current_thread().enable_all().build())
        .map_err(|error| Problem::new(ProblemCode::Internal, format!("Reins cannot start: {error}.")))?;
    let exit = runtime.block_on(async {
        let mut session = match (Session::open(&arguments, &options, screen), &arguments.command) {
            // The doctor is most needed when nothing else starts.
            (Err(problem), Some(Command::Doctor)) => {
                let exit = commands::show_checks(screen, &reins_assistant::doctor(&options).await);
                return if exit == Exit::Done { Err(problem) } else { Ok(exit) };
            }
            (opened, _) => opened?,
        };
        match (arguments.command, arguments.prompt) {
            (Some(command), _) => command.run(&mut session).await,
            (None, Some(prompt)) => turn::one_shot(&mut session, prompt, &arguments.attach).await,
            (None, None) => repl::run(&mut session).await,
        }
    });
    // A read of standard input cannot be cancelled, and must not hold up the exit.
    runtime.shutdown_background();
    exit
}

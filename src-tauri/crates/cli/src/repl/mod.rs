//! The chat: read a line, act on it, and again.

mod alerts;
mod input;
mod prompt;

use std::cell::RefCell;

use reins_assistant::Result;
use reins_assistant::view::{Alert, Entry};
use rustyline::ExternalPrinter;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use self::input::{Input, Kind, Slash};
use self::prompt::Prompt;
use crate::commands::{self, Command, phrase};
use crate::draw;
use crate::exit::{self, Exit, bad_usage};
use crate::keyboard::{Keyboard, unreadable};
use crate::screen::{Line, Tone};
use crate::session::Session;
use crate::turn::{self, Request};

/// How many conversations `/resume` offers.
const RECENT: u32 = 15;

pub async fn run(session: &mut Session<'_>) -> Result<Exit> {
    session.approvals()?;
    greet(session).await?;
    let (sender, mut fired) = unbounded_channel();
    // A script would use up reminders that nobody sees.
    if session.keyboard.is_none() {
        return converse(session, &mut fired).await;
    }
    alerts::show_ringing(session)?;
    let (assistant, on_alert) = (session.assistant.clone(), |alert| drop(sender.send(alert)));
    let exit = tokio::select! {
        exit = converse(session, &mut fired) => exit?,
        () = assistant.keep_schedule(&on_alert) => unreachable!("the schedule never ends"),
    };
    std::iter::from_fn(|| fired.try_recv().ok()).for_each(|alert| alerts::show(session.screen, &alert));
    alerts::show_pending(session).map(|()| exit)
}

/// A piped chat ends with the code of the last line that did not succeed.
async fn converse(session: &mut Session<'_>, fired: &mut UnboundedReceiver<Alert>) -> Result<Exit> {
    let mut prompt = session.keyboard.as_ref().map(|_| Prompt::new(&session.history_file)).transpose()?;
    let mut exit = Exit::Done;
    loop {
        session.screen.note([Line::default()]);
        // Settings that stopped being valid are reported by whatever needs them.
        let _ = session.show_warnings();
        let line = match (&session.keyboard, prompt.take()) {
            (Some(keyboard), Some(idle)) => {
                let (used, line) = read_typed(session, keyboard, idle, fired).await?;
                prompt = Some(used);
                line
            }
            _ => match session.wait("", tokio::task::spawn_blocking(|| std::io::stdin().lines().next())).await {
                Some(read) => read?.transpose().map_err(unreadable)?,
                None => return Ok(Exit::Interrupted),
            },
        };
        let Some(line) = line else { return Ok(exit) };
        if line.trim().is_empty() {
            continue;
        }
        let outcome = match understand(session, &line) {
            Ok(Input::Command(Slash::Exit)) => return Ok(exit),
            Ok(input) => act(session, input).await,
            Err(problem) => Err(problem),
        };
        match outcome.unwrap_or_else(|problem| exit::fail(session.screen, problem)) {
            _ if session.keyboard.is_some() => {}
            Exit::Done => {}
            Exit::Interrupted => return Ok(Exit::Interrupted),
            failure => exit = failure,
        }
    }
}

async fn greet(session: &mut Session<'_>) -> Result<()> {
    let version = Line::new(Tone::Strong, "Reins").with(Tone::Quiet, concat!(" ", env!("CARGO_PKG_VERSION")));
    session.screen.note([version]);
    if session.keyboard.is_some() && session.assistant.status(None)?.needs_setup {
        Command::Setup.run(session).await?;
        session.screen.note([Line::default()]);
    }
    let conversation =
        (session.conversation.is_some() || session.starts_private).then(|| session.open_conversation()).transpose()?;
    session.screen.note(commands::status_lines(session, &session.assistant.status(conversation.as_deref())?)?);
    session.screen.note([draw::hint("/help lists the commands. Ctrl-C stops a turn, and Ctrl-D leaves.")]);
    if let Some(conversation) = conversation {
        session.screen.note([Line::default()]);
        commands::switch_to(session, &conversation).await?;
    }
    Ok(())
}

/// The next line that was typed ahead or, if there is none, one from the prompt.
async fn read_typed(
    session: &Session<'_>,
    keyboard: &Keyboard<'_>,
    mut prompt: Prompt,
    fired: &mut UnboundedReceiver<Alert>,
) -> Result<(Prompt, Option<String>)> {
    if let Some(line) = keyboard.ahead.borrow_mut().lines.pop_front() {
        session.screen.note([draw::entry::user_says(&line)]);
        return Ok((prompt, Some(line)));
    }
    let draft = std::mem::take(&mut keyboard.ahead.borrow_mut().draft);
    let printer = RefCell::new(prompt.printer());
    let print_above = |show: &dyn Fn()| match printer.borrow_mut().as_mut() {
        Some(printer) => {
            let text = session.screen.divert(show);
            if !text.is_empty() {
                let _ = printer.print(text);
            }
        }
        None => show(),
    };
    let following = session.assistant.follow(|| print_above(&|| show_news(session)));
    let alerting = async {
        while let Some(alert) = fired.recv().await {
            print_above(&|| alerts::show(session.screen, &alert));
        }
    };
    let read = tokio::select! {
        read = prompt.read(session.screen, draft) => read,
        ((), ()) = futures_util::future::join(following, alerting) => unreachable!("following never ends"),
    };
    show_news(session);
    read
}

/// Shows what another program has added to the conversation.
fn show_news(session: &Session) {
    let Some(Ok(view)) = session.conversation.as_ref().map(|id| session.assistant.view(id, None)) else { return };
    session.feed.catch_up(&view.entries);
    if view.pending.iter().any(|approval| !session.feed.has_shown(approval)) {
        session.feed.show_round(&view.pending);
        session.screen.note([draw::hint("Waiting for you. Decide with /review.")]);
    }
}

/// Parses a line, and puts it in the history unless it may hold a secret, as any that is not understood may.
fn understand(session: &Session, line: &str) -> Result<Input> {
    let input = input::parse(line)?;
    let is_private = matches!(&input, Input::Command(Slash::Shared(command)) if command.may_hold_secret(session));
    if session.keyboard.is_some() && !is_private {
        prompt::remember(&session.history_file, line);
    }
    Ok(input)
}

/// The next message typed during a turn. A command waits for the turn to end, and so does all that follows it.
pub fn take_typed_message(session: &Session) -> Option<String> {
    let lines = &mut session.keyboard.as_ref().filter(|_| session.is_chat)?.ahead.borrow_mut().lines;
    lines.retain(|line| !line.trim().is_empty());
    let line = lines.pop_front_if(|line| matches!(input::parse(line), Ok(Input::Message(_))))?;
    if let Ok(Input::Message(message)) = understand(session, &line) { Some(message) } else { None }
}

async fn act(session: &mut Session<'_>, input: Input) -> Result<Exit> {
    match input {
        Input::Message(message) => {
            let conversation = session.open_conversation()?;
            let request = picked_option(session, &conversation, &message).map_or_else(
                || {
                    session.feed.skip_echo_of(&message);
                    Request::Send(message.clone())
                },
                Request::Answer,
            );
            return turn::run(session, &conversation, request, session.approvals()?).await;
        }
        Input::Command(Slash::Shared(command)) => return command.run(session).await,
        Input::Command(Slash::Resume { name }) => return resume(session, phrase(&name)).await,
        Input::Command(Slash::New { kind: Some(Kind::Private) }) => {
            session.conversation = Some(session.assistant.open_private_conversation()?);
            session.screen.note([draw::hint(&format!("A new private conversation. {}.", commands::PRIVATE))]);
        }
        Input::Command(Slash::New { kind: None }) => {
            session.conversation = None;
            session.screen.note([draw::hint("A new conversation. /resume goes back.")]);
        }
        Input::Command(Slash::Help | Slash::Exit) => session.screen.report(&input::names(), input::help()),
        Input::Usage(text) => session.screen.report(&text, [Line::default().with_body(Tone::Plain, text.trim_end())]),
    }
    Ok(Exit::Done)
}

/// A bare number answers the question that is on screen.
fn picked_option(session: &Session, conversation: &str, message: &str) -> Option<u32> {
    let index = message.trim().parse::<u32>().ok()?.checked_sub(1)?;
    let Entry::Halt(halt) = session.assistant.view(conversation, None).ok()?.entries.pop()? else { return None };
    ((index as usize) < halt.question?.options.len()).then_some(index)
}

async fn resume(session: &mut Session<'_>, name: Option<String>) -> Result<Exit> {
    if let Some(name) = name {
        return commands::switch_to(session, &name).await;
    }
    let mut recent = session.assistant.conversations(RECENT)?;
    recent.retain(|conversation| Some(&conversation.id) != session.conversation.as_ref());
    let keyboard = session.keyboard.as_ref().filter(|_| !recent.is_empty());
    let keyboard = keyboard.ok_or_else(|| bad_usage("Name one of those that /conversations lists."))?;
    let options: Vec<_> = recent.iter().map(|one| (one.title.clone(), draw::local_time(&one.updated))).collect();
    match keyboard.choose("Resume", &options, 0)? {
        Some(chosen) => commands::switch_to(session, &recent[chosen].id).await,
        None => Ok(Exit::Interrupted),
    }
}

//! Seeing a turn through: its events, Ctrl-C, the download that it may need, and its approvals.

mod download;
mod edit;
mod feed;
mod review;

use std::io::Read;
use std::path::PathBuf;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use reins_assistant::view::{Approval, Decision, Id, TurnResult, TurnStatus};
use reins_assistant::{ProblemCode, Result};

pub use self::feed::Feed;
use crate::draw;
use crate::exit::{self, Exit, bad_usage};
use crate::keyboard::Signal;
use crate::repl;
use crate::session::{Approvals, Session};

/// Past what the core accepts, so that it is the one to refuse.
const MAX_STDIN_BYTES: u64 = 4 << 20;

pub enum Request {
    Send(String),
    Decide(Vec<Decision>),
    Retry,
    RetryStronger,
    Answer(u32),
    Edit(Id, String),
    StartPlan(String),
    FinalizePlan,
}

pub async fn one_shot(session: &mut Session<'_>, prompt: String, files: &[PathBuf]) -> Result<Exit> {
    let approvals = session.approvals()?;
    let message = if prompt == "-" { read_message()? } else { prompt };
    let conversation = session.open_conversation()?;
    crate::commands::attach_all(session, &conversation, files)?;
    session.feed.skip_echo_of(&message);
    run(session, &conversation, Request::Send(message), approvals).await
}

fn read_message() -> Result<String> {
    std::io::read_to_string(std::io::stdin().take(MAX_STDIN_BYTES))
        .map_err(|error| bad_usage(format!("The message cannot be read from standard input: {error}.")))
}

/// Goes on until the turn has ended, or waits for something that cannot be had here.
pub async fn run(session: &Session<'_>, conversation: &str, request: Request, approvals: Approvals) -> Result<Exit> {
    if !session.is_chat {
        session.show_warnings()?;
    }
    let mut result = attend(session, conversation, request).await?;
    loop {
        let next = match &result.error {
            Some(problem) if problem.code == ProblemCode::NeedsDownload => {
                download::offer(session, &mut result).await?
            }
            _ => decide(session, &result.pending, approvals).await?,
        };
        let Some(request) = next else { break };
        result = attend(session, conversation, request).await?;
    }
    if let Some(problem) = result.error.as_ref().filter(|problem| !session.feed.take_shown(problem)) {
        session.screen.alert(draw::problem(problem));
    }
    if result.status == TurnStatus::Ok && session.screen.reply_is_piped() {
        session.screen.text(&result.reply);
    }
    session.screen.event("result", &result);
    Ok(Exit::from(&result))
}

/// Decides a round that was already waiting.
pub async fn review(session: &Session<'_>, conversation: &str, pending: &[Approval]) -> Result<Exit> {
    let approvals = if session.keyboard.is_some() { Approvals::Ask } else { Approvals::LeavePending };
    match decide(session, pending, approvals).await? {
        Some(request) => run(session, conversation, request, approvals).await,
        None => Ok(if pending.is_empty() { Exit::Done } else { Exit::Waiting }),
    }
}

async fn decide(session: &Session<'_>, pending: &[Approval], approvals: Approvals) -> Result<Option<Request>> {
    if pending.is_empty() {
        return Ok(None);
    }
    session.feed.show_round(pending);
    let screen = session.screen;
    let decisions = match (approvals, &session.keyboard) {
        (Approvals::Ask, Some(keyboard)) => review::ask(session, keyboard, pending).await?,
        (Approvals::Decline, _) => {
            screen.note([draw::hint("Declining, because there is nobody to ask.")]);
            Some(pending.iter().map(|approval| Decision::decline(&approval.action.id)).collect())
        }
        _ => None,
    };
    if decisions.is_none() {
        let ids = pending.iter().map(|approval| approval.action.id.as_str()).collect::<Vec<_>>().join(" ");
        let ways = match approvals {
            Approvals::Ask => screen.spell("review"),
            _ => format!("`{} {ids}` or `{} {ids}`", screen.spell("approve"), screen.spell("decline")),
        };
        screen.note([draw::hint(&format!("Waiting for you. Decide with {ways}."))]);
    }
    Ok(decisions.map(Request::Decide))
}

/// Runs one request. A message typed meanwhile joins the core's queue, and the result is that of the last to end.
async fn attend(session: &Session<'_>, conversation: &str, request: Request) -> Result<TurnResult> {
    let (assistant, feed) = (&session.assistant, &session.feed);
    let observer = &|event| feed.show(event);
    let start = |request: Request| async move {
        match request {
            Request::Send(message) => assistant.send(conversation, &message, observer).await,
            Request::Decide(decisions) => assistant.decide(&decisions, observer).await,
            Request::Answer(option) => assistant.answer(conversation, option, observer).await,
            Request::StartPlan(goal) => assistant.start_plan(conversation, &goal, observer).await,
            Request::FinalizePlan => assistant.finalize_plan(conversation, observer).await,
            Request::Edit(message, text) => assistant.edit_message(conversation, message, &text, observer).await,
            Request::Retry => assistant.retry(conversation, observer).await,
            Request::RetryStronger => assistant.retry_stronger(conversation, observer).await,
        }
    };
    let mut running = FuturesUnordered::from_iter([start(request)]);
    let mut watch = session.watch();
    loop {
        tokio::select! {
            Some(ended) = running.next() => match ended {
                _ if running.is_empty() => return ended,
                Ok(_) => {}
                Err(problem) => drop(exit::fail(session.screen, problem)),
            },
            signal = watch.next() => match signal {
                Signal::Interrupt => drop(assistant.cancel(conversation)),
                Signal::Tick => {
                    running.extend(std::iter::from_fn(|| repl::take_typed_message(session)).map(Request::Send).map(start));
                    watch.show(&feed.title());
                }
            },
        }
    }
}

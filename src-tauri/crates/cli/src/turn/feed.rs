//! Draws a turn's events as they arrive, and remembers what has been shown.

use std::collections::{HashSet, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use reins_assistant::Problem;
use reins_assistant::view::{Approval, Entry, Id, TurnEvent};

use crate::draw::{self, entry};
use crate::screen::{Line, Screen};

/// Of a command's output, this much scrolls by live, and then only the end is shown.
const LIVE_OUTPUT_BYTES: usize = 8_000;
const OUTPUT_TAIL_CHARS: usize = 1_500;

pub struct Feed<'a> {
    screen: &'a Screen,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    title: Option<String>,
    queued: usize,
    has_streamed: bool,
    is_thinking: bool,
    output_bytes: usize,
    output_tail: VecDeque<char>,
    /// A message that is on screen already, because the user just typed it.
    echoed: Option<String>,
    newest: Option<Id>,
    /// The summary of the plan, as last shown.
    plan: Option<String>,
    approvals: HashSet<String>,
    problem: Option<Problem>,
}

impl<'a> Feed<'a> {
    pub fn new(screen: &'a Screen) -> Self {
        Self { screen, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn skip_echo_of(&self, message: &str) {
        self.state().echoed = Some(message.to_owned());
    }

    /// What the turn is busy with.
    pub fn title(&self) -> String {
        let state = self.state();
        let title = state.title.as_deref().unwrap_or("Working");
        if state.queued == 0 { title.to_owned() } else { format!("{title} · {} queued", state.queued) }
    }

    /// Whether the turn that just ended has already shown this problem.
    pub fn take_shown(&self, problem: &Problem) -> bool {
        self.state().problem.take().as_ref() == Some(problem)
    }

    /// Shows those of a conversation's entries that are newer than any shown so far.
    pub fn catch_up(&self, entries: &[Entry]) {
        let newest = self.state().newest;
        let unseen = entries.iter().filter(|entry| Some(entry.id()) > newest);
        self.screen.note(unseen.flat_map(|unseen| entry::whole(self.screen, unseen)));
        self.state().newest = newest.max(entries.last().map(Entry::id));
    }

    pub fn show_round(&self, round: &[Approval]) {
        let framed = |approval| std::iter::once(Line::default()).chain(draw::action::approval(approval));
        self.screen.note(round.iter().flat_map(framed).chain([Line::default()]));
        self.state().approvals.extend(round.iter().map(|approval| approval.action.id.clone()));
    }

    pub fn has_shown(&self, approval: &Approval) -> bool {
        self.state().approvals.contains(&approval.action.id)
    }

    /// For a change of conversation.
    pub fn forget(&self) {
        *self.state() = State::default();
    }

    pub fn show(&self, event: TurnEvent) {
        if self.screen.is_json() {
            return self.screen.json(&event);
        }
        let mut state = self.state();
        state.title = None;
        match event {
            TurnEvent::Queued { .. } => state.queued += 1,
            TurnEvent::Working { title } => state.title = Some(title),
            TurnEvent::Thinking { .. } => (state.is_thinking, state.title) = (true, Some("Thinking".to_owned())),
            TurnEvent::Text { text } => {
                self.fold_thinking(&mut state);
                if !self.screen.reply_is_piped() && (state.has_streamed || !text.trim().is_empty()) {
                    self.screen.stream(entry::model_says, &text);
                    state.has_streamed = true;
                }
            }
            TurnEvent::Plan { plan } => {
                if state.plan.replace(plan.summary.clone()).as_ref() != Some(&plan.summary) {
                    self.screen.note([draw::plan::strip(&plan)]);
                }
            }
            TurnEvent::Output { text } => self.show_output(&mut state, &text),
            TurnEvent::Retrying { reason, seconds } => {
                state.has_streamed = false;
                self.screen.note([draw::warning(&format!("{reason} Trying again in {seconds} s."))]);
            }
            TurnEvent::Entry { entry } => self.show_entry(&mut state, &entry),
        }
    }

    fn fold_thinking(&self, state: &mut State) {
        if std::mem::take(&mut state.is_thinking) {
            self.screen.note([draw::hint(&format!("· Thought first  {}", self.screen.spell("show --thinking")))]);
        }
    }

    fn show_output(&self, state: &mut State, text: &str) {
        let (live, rest) = text.split_at(text.ceil_char_boundary(LIVE_OUTPUT_BYTES.saturating_sub(state.output_bytes)));
        if !live.is_empty() {
            self.screen.stream(entry::command_says, live);
        }
        state.output_bytes += text.len();
        state.output_tail.extend(rest.chars());
        state.output_tail.drain(..state.output_tail.len().saturating_sub(OUTPUT_TAIL_CHARS));
    }

    fn end_output(&self, state: &mut State) {
        let tail: String = state.output_tail.drain(..).collect();
        let left_out = std::mem::take(&mut state.output_bytes).saturating_sub(LIVE_OUTPUT_BYTES + tail.len());
        if left_out > 0 {
            self.screen.note([draw::hint(&format!("⋯ {left_out} bytes left out"))]);
        }
        if !tail.is_empty() {
            self.screen.stream(entry::command_says, &tail);
        }
    }

    fn show_entry(&self, state: &mut State, shown: &Entry) {
        self.fold_thinking(state);
        self.end_output(state);
        state.newest = state.newest.max(Some(shown.id()));
        let has_streamed = std::mem::take(&mut state.has_streamed);
        match shown {
            Entry::User(user) => {
                state.queued = state.queued.saturating_sub(1);
                if state.echoed.take_if(|echoed| user.text.as_ref() == Some(echoed)).is_some() {
                    return;
                }
            }
            // The answer goes to the pipe when the turn has ended.
            Entry::Reply(reply) if reply.footer.is_some() && self.screen.reply_is_piped() => {
                return self.screen.note(entry::remarks(reply));
            }
            Entry::Halt(halt) => state.problem.clone_from(&halt.problem),
            _ => {}
        }
        if let Some(words) = entry::words(shown).filter(|_| !has_streamed) {
            self.screen.reply(words);
        }
        self.screen.note(entry::facts(self.screen, shown));
    }
}

//! Asking the person at the terminal. What they type while the program is busy is kept apart, so that it becomes
//! their next message and never the answer to a question that they have not seen.

mod ahead;
mod watch;

use std::cell::RefCell;
use std::time::Duration;

use reins_assistant::{Problem, Result};
use rustyline::error::ReadlineError;

use self::ahead::{Listening, TypedAhead};
pub use self::watch::{Signal, Watch};
use crate::draw;
use crate::exit::io_problem;
use crate::screen::{Line, Screen, Tone};

/// Someone who has not touched a key for this long is no longer in the middle of a sentence.
const TYPING_PAUSE: Duration = Duration::from_millis(1_000);

pub struct Keyboard<'a> {
    screen: &'a Screen,
    pub ahead: RefCell<TypedAhead>,
}

pub fn unreadable(error: impl std::fmt::Display) -> Problem {
    io_problem("read the terminal", &error)
}

pub fn is_yes(answer: &str) -> bool {
    ["y", "yes"].iter().any(|yes| answer.eq_ignore_ascii_case(yes))
}

/// Questions return `None` after Ctrl-C or Ctrl-D.
impl<'a> Keyboard<'a> {
    pub fn new(screen: &'a Screen) -> Self {
        Self { screen, ahead: RefCell::default() }
    }

    pub fn ask(&self, question: &str, note: &str) -> Result<Option<String>> {
        let prompt = self.screen.prompt(question_line(question, note));
        // A new editor each time: one that is kept would answer with what followed the last answer.
        match rustyline::DefaultEditor::new().and_then(|mut editor| editor.readline(&prompt)) {
            Ok(answer) => Ok(Some(answer.trim().to_owned())),
            Err(ReadlineError::Interrupted | ReadlineError::Eof) => Ok(None),
            Err(error) => Err(unreadable(error)),
        }
    }

    /// Asks only once all that was being typed has been put aside.
    pub async fn ask_consent(&self, question: &str, note: &str) -> Result<Option<String>> {
        let mut watch = Watch::start(self.screen, Some(self));
        loop {
            if watch.next().await == Signal::Interrupt {
                return Ok(None);
            }
            if !self.ahead.borrow().was_typing_within(TYPING_PAUSE) {
                break;
            }
            watch.show("A question is waiting for you to pause");
        }
        drop(watch);
        self.ask(question, note)
    }

    pub async fn agrees(&self, question: &str) -> Result<bool> {
        Ok(self.ask_consent(question, "y/N").await?.is_some_and(|answer| is_yes(&answer)))
    }

    /// Returns an index into `options`, which are labels with notes.
    pub fn choose(&self, question: &str, options: &[(String, String)], default: usize) -> Result<Option<usize>> {
        let row = |(number, (label, note)): (u32, &(String, String))| {
            vec![(Tone::Accent, format!("{number:>3}")), (Tone::Plain, label.clone()), (Tone::Quiet, note.clone())]
        };
        self.screen.note(draw::table((1..).zip(options).map(row)));
        while let Some(answer) = self.ask(question, &(default + 1).to_string())? {
            match answer.parse::<usize>() {
                _ if answer.is_empty() => return Ok(Some(default)),
                Ok(number) if (1..=options.len()).contains(&number) => return Ok(Some(number - 1)),
                _ => self.screen.note([draw::hint(&format!("Type a number from 1 to {}.", options.len()))]),
            }
        }
        Ok(None)
    }

    /// Nothing that is typed is shown.
    pub fn ask_secret(&self, question: &str, note: &str) -> Result<Option<String>> {
        let _listening = Listening::start().map_err(unreadable)?;
        self.screen.note([question_line(question, note)]);
        let mut typed = TypedAhead::default();
        while typed.lines.is_empty() {
            if typed.read_keys(Duration::from_secs(60)).map_err(unreadable)? {
                return Ok(None);
            }
        }
        let secret = typed.lines.pop_front().unwrap_or_default().trim().to_owned();
        self.screen.note([draw::hint(if secret.is_empty() { "  (nothing)" } else { "  ••••••••" })]);
        Ok(Some(secret))
    }
}

fn question_line(question: &str, note: &str) -> Line {
    let note = if note.is_empty() { " ".to_owned() } else { format!(" [{note}] ") };
    Line::marked(Tone::Warning, "?").with(Tone::Strong, question).with(Tone::Quiet, &note)
}

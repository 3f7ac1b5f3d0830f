//! Keys that arrive while the line editor is not running.

use std::collections::VecDeque;
use std::io;
use std::time::{Duration, Instant};

use crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event, KeyCode, KeyModifiers};
use crossterm::terminal::{disable_raw_mode, enable_raw_mode};

/// While this lives, keys are not echoed and Ctrl-C is a key.
pub struct Listening;

impl Listening {
    pub fn start() -> io::Result<Self> {
        enable_raw_mode()?;
        // A terminal without it still delivers a paste, as keys.
        let _ = crossterm::execute!(io::stdout(), EnableBracketedPaste);
        Ok(Self)
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        let _ = crossterm::execute!(io::stdout(), DisableBracketedPaste);
        let _ = disable_raw_mode();
    }
}

#[derive(Default)]
pub struct TypedAhead {
    /// Those that were ended with Enter, oldest first.
    pub lines: VecDeque<String>,
    pub draft: String,
    last_key: Option<Instant>,
}

impl TypedAhead {
    /// Takes every key that has arrived, after waiting this long for the first. Returns whether one was Ctrl-C.
    pub(super) fn read_keys(&mut self, mut patience: Duration) -> io::Result<bool> {
        let mut is_interrupted = false;
        while event::poll(std::mem::take(&mut patience))? {
            match event::read()? {
                Event::Paste(text) => self.draft += &text.replace("\r\n", "\n").replace('\r', "\n"),
                Event::Key(key) if !key.is_release() => match (key.code, key.modifiers == KeyModifiers::CONTROL) {
                    (KeyCode::Char('c'), true) => is_interrupted = true,
                    (KeyCode::Char('u'), true) => self.draft.clear(),
                    (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => {
                        self.lines.push_back(std::mem::take(&mut self.draft));
                    }
                    (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => drop(self.draft.pop()),
                    (KeyCode::Char(character), false) => self.draft.push(character),
                    _ => {}
                },
                _ => continue,
            }
            self.last_key = Some(Instant::now());
        }
        Ok(is_interrupted)
    }

    pub(super) fn was_typing_within(&self, period: Duration) -> bool {
        self.last_key.is_some_and(|time| time.elapsed() < period)
    }
}

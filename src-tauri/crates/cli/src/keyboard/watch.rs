//! Keeping the terminal alive while the program is busy: Ctrl-C, typing ahead, and the status rows.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use tokio::time::{Instant, sleep_until};

use super::Keyboard;
use super::ahead::Listening;
use crate::screen::{Line, Screen, Tone};

const TICK: Duration = Duration::from_millis(40);
const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    Interrupt,
    /// Keys have been read, and it is time to redraw.
    Tick,
}

pub struct Watch<'a> {
    screen: &'a Screen,
    keys: Option<(&'a Keyboard<'a>, Listening)>,
    interrupt: LocalBoxFuture<'static, ()>,
    next_tick: Instant,
    ticks: usize,
}

fn interrupt() -> LocalBoxFuture<'static, ()> {
    let listening = async {
        // Without a handler, Ctrl-C ends the program, which loses nothing either.
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending().await
        }
    };
    listening.boxed_local()
}

impl<'a> Watch<'a> {
    pub fn start(screen: &'a Screen, keyboard: Option<&'a Keyboard<'a>>) -> Self {
        let keys = keyboard.and_then(|keyboard| Some((keyboard, Listening::start().ok()?)));
        Self { screen, keys, interrupt: interrupt(), next_tick: Instant::now() + TICK, ticks: 0 }
    }

    /// Safe to drop in a `select!`.
    pub async fn next(&mut self) -> Signal {
        let is_ticking = self.keys.is_some() || self.screen.is_live();
        tokio::select! {
            () = &mut self.interrupt => {
                self.interrupt = interrupt();
                Signal::Interrupt
            }
            () = sleep_until(self.next_tick), if is_ticking => {
                (self.next_tick, self.ticks) = (Instant::now() + TICK, self.ticks + 1);
                let read = self.keys.as_ref().map(|(keyboard, _)| keyboard.ahead.borrow_mut().read_keys(Duration::ZERO));
                // A terminal that is gone stops the work, as Ctrl-C would.
                if matches!(read, None | Some(Ok(false))) { Signal::Tick } else { Signal::Interrupt }
            }
        }
    }

    /// Says what the program is busy with, above what is being typed.
    pub fn show(&self, title: &str) {
        let title = Line::marked(Tone::Accent, SPINNER[self.ticks / 2 % SPINNER.len()]).with(Tone::Quiet, title);
        let draft = self.keys.as_ref().and_then(|(keyboard, _)| {
            Some(
                Line::marked(Tone::Accent, "›")
                    .with_body(Tone::Plain, keyboard.ahead.borrow().draft.lines().next_back()?),
            )
        });
        self.screen.set_status(Some(title), draft);
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        self.screen.set_status(None, None);
    }
}

//! Tracks the one fact that separates "not sent" from "unknown": whether the server may hold the whole mail.

use tokio::sync::watch;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Held,
    MayHaveLeft,
    Settled,
}

#[derive(Clone, Default)]
pub(crate) struct Handover(watch::Sender<State>);

impl Handover {
    /// To be called just before the bytes that complete the mail are written. False means that they must not be.
    pub fn release(&self) -> bool {
        self.0.send_if_modified(|state| {
            let is_open = *state != State::Settled;
            if is_open {
                *state = State::MayHaveLeft;
            }
            is_open
        })
    }

    /// The server said that it did not take the mail.
    pub fn refused(&self) {
        self.0.send_replace(State::Held);
    }

    pub async fn released(&self) {
        let _ = self.0.subscribe().wait_for(|state| *state == State::MayHaveLeft).await;
    }

    /// Whether the mail may have left. If not, it now never will.
    pub fn settle(&self) -> bool {
        self.0.send_replace(State::Settled) == State::MayHaveLeft
    }
}

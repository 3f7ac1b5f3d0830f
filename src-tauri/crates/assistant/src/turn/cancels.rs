//! Which of this program's turns a Stop should reach.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub struct Cancels(Mutex<Vec<Weak<Ticket>>>);

/// Lives as long as a caller is running a turn, or waiting to.
pub struct Ticket {
    conversation: String,
    is_running: AtomicBool,
    pub token: CancellationToken,
}

impl Ticket {
    pub fn start_running(&self) {
        self.is_running.store(true, Ordering::Relaxed);
    }
}

impl Cancels {
    pub fn ticket(&self, conversation: &str) -> Arc<Ticket> {
        let ticket = Arc::new(Ticket {
            conversation: conversation.to_owned(),
            is_running: false.into(),
            token: Default::default(),
        });
        let mut tickets = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        tickets.retain(|ticket| ticket.strong_count() > 0);
        tickets.push(Arc::downgrade(&ticket));
        ticket
    }

    /// Stops the running turn or, if that is in another program, those that wait for it.
    pub fn cancel(&self, conversation: &str) -> bool {
        let tickets = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let live = tickets.iter().filter_map(Weak::upgrade).filter(|ticket| ticket.conversation == conversation);
        let (running, waiting): (Vec<_>, Vec<_>) = live.partition(|ticket| ticket.is_running.load(Ordering::Relaxed));
        let chosen = if running.is_empty() { waiting } else { running };
        chosen.iter().for_each(|ticket| ticket.token.cancel());
        !chosen.is_empty()
    }

    pub fn cancel_all(&self) {
        let tickets = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // Waiting turns go first, or one of them could start when the turn ahead of it stops.
        let mut live: Vec<_> = tickets.iter().filter_map(Weak::upgrade).collect();
        live.sort_by_cached_key(|ticket| ticket.is_running.load(Ordering::Relaxed));
        live.iter().for_each(|ticket| ticket.token.cancel());
    }
}

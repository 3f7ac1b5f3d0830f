//! What the chat says about reminders and jobs: when it opens, when one fires, and when it is left.

use reins_assistant::view::{Alert, ReminderState, ReminderView};
use reins_assistant::{Result, counted};

use crate::commands::reminder_lines;
use crate::draw;
use crate::screen::{Line, Screen, Tone};
use crate::session::Session;

pub fn show(screen: &Screen, alert: &Alert) {
    let next = match &alert.conversation {
        Some(run) => format!("  /resume {run}"),
        None => format!("  /reminders done {0} · /reminders snooze {0} [MINUTES]", alert.reminder),
    };
    let title = Line::marked(Tone::Warning, "◆").with(Tone::Warning, &format!("{}: ", alert.title));
    screen.note([title.with(Tone::Strong, &alert.body), draw::hint(&next)]);
}

/// Those that fired earlier, here or in another program, and were never dismissed.
pub fn show_ringing(session: &Session) -> Result<()> {
    let heading = "Not dismissed yet: /reminders done ID";
    session.screen.note(draw::headed(heading, reminder_lines(&in_state(session, ReminderState::Ringing)?)));
    Ok(())
}

pub fn show_pending(session: &Session) -> Result<()> {
    let pending = in_state(session, ReminderState::Waiting)?;
    session.screen.note(pending.first().map(|next| {
        let count = counted(pending.len(), "pending reminder");
        draw::warning(&format!("{count} will fire only while a chat or the window is open. Next: {}.", next.when))
    }));
    Ok(())
}

fn in_state(session: &Session, state: ReminderState) -> Result<Vec<ReminderView>> {
    Ok(session.assistant.reminders()?.into_iter().filter(|reminder| reminder.state == state).collect())
}

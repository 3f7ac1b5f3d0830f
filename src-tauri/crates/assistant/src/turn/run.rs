//! Running an action. Every path through here starts from a permit.

use super::Turn;
use crate::action::{Action, Outcome};
use crate::core::Core;
use crate::files::{self, Look, Paths};
use crate::gate::{Grant, Permit};
use crate::log::encode;
use crate::phrase::now;
use crate::view::{StepStatus, TurnEvent};
use crate::{Result, visible_line};

/// File changes are quick and atomic, so they are never cancelled midway.
pub fn run_file_action(core: &Core, permit: Permit, paths: &Paths) -> Outcome {
    match permit.spend() {
        Action::Files(action) => files::apply(core.disk(), &action, paths),
        other => Outcome::failed(&other.title(paths), "it is not a change to files"),
    }
}

impl Turn<'_> {
    pub(super) async fn execute(&self, permit: Permit) -> Outcome {
        let paths = self.core.paths(&self.conversation.workspace);
        let (title, is_effect) = (permit.action().title(&paths), permit.action().is_effect());
        (self.observer)(TurnEvent::Working { title: visible_line(&title).into_owned() });
        self.dispatch(permit, paths).await.unwrap_or_else(|problem| match is_effect {
            true => Outcome::new(StepStatus::Unknown, format!("{title}: it may or may not have happened. {problem}")),
            false => Outcome::failed(&title, problem),
        })
    }

    async fn dispatch(&self, permit: Permit, paths: Paths) -> Result<Outcome> {
        match permit.action().clone() {
            Action::Files(_) => self.core.blocking(move |core| run_file_action(core, permit, &paths)).await,
            Action::Look(look) => self.look(look, paths).await,
            Action::OpenFolder { folder, then } => {
                let (opened, grant) = (format!("Opened {}", paths.show(&folder)), encode(&Grant::ReadFolder(folder))?);
                self.core.store.write(|tx| tx.add_grant(Some(self.owner.id()), &grant, now()))?;
                let Some(look) = then else {
                    return Ok(Outcome::new(StepStatus::Done, opened)
                        .telling_model("Nothing else was done; now make the call again."));
                };
                let seen = self.look(look, paths).await?;
                Ok(Outcome { summary: format!("{opened}. {}", seen.summary), ..seen })
            }
        }
    }

    async fn look(&self, look: Look, paths: Paths) -> Result<Outcome> {
        let cancel = self.ticket.token.clone();
        self.core.blocking(move |core| look.take(core.disk(), &paths, &cancel)).await
    }
}

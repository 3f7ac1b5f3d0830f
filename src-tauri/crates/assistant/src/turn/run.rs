//! Running an action. Every path through here starts from a permit.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::Turn;
use crate::action::{Action, Outcome};
use crate::core::Core;
use crate::files::{self, Look, Paths};
use crate::gate::{Grant, Permit};
use crate::log::encode;
use crate::mail::Outgoing;
use crate::phrase::now;
use crate::settings::Settings;
use crate::shell::Command;
use crate::view::{StepStatus, TurnEvent};
use crate::{Result, visible, visible_line, web};

/// For what the user starts outside a turn.
pub fn run_file_action(core: &Core, permit: Permit, paths: &Paths) -> Outcome {
    match permit.spend() {
        Action::Files(action) => files::apply(core.disk(), &action, paths),
        other => Outcome::failed(&other.title(paths), "it is not a change to files"),
    }
}

impl Turn<'_> {
    /// Boxed because research runs further actions.
    pub(super) fn execute<'s>(&'s self, settings: &'s Settings, permit: Permit) -> BoxFuture<'s, Outcome> {
        let (action, paths) = (permit.spend(), self.core.paths(&self.conversation.workspace));
        let (title, is_effect) = (action.title(&paths), action.is_effect());
        (self.observer)(TurnEvent::Working { title: visible_line(&title).into_owned() });
        let conclude = move |ended: Result<Option<Outcome>>| match ended {
            Ok(Some(outcome)) => outcome,
            Ok(None) => Outcome::failed(&title, "it was stopped"),
            Err(problem) if is_effect => {
                Outcome::new(StepStatus::Unknown, format!("{title}: it may or may not have happened. {problem}"))
            }
            Err(problem) => Outcome::failed(&title, problem),
        };
        self.dispatch(settings, action, paths).map(conclude).boxed()
    }

    /// `None` if a read was cancelled. Effects watch for that themselves, so that they can say how far they got.
    async fn dispatch(&self, settings: &Settings, action: Action, paths: Paths) -> Result<Option<Outcome>> {
        let cancel = &self.ticket.token;
        Ok(Some(match action {
            Action::Look(look) => self.look(look, paths).await?,
            Action::OpenFolder { folder, then } => self.open_folder(folder, then, paths).await?,
            // File changes are quick and all-or-nothing, so they are never cancelled midway.
            Action::Files(action) => self.core.blocking(move |core| files::apply(core.disk(), &action, &paths)).await?,
            Action::Command(command) => self.command(command, paths).await?,
            Action::Mail(outgoing) => self.send_mail(settings.clone(), outgoing).await?,
            Action::Fetch(fetch) => return Ok(cancel.run_until_cancelled(self.core.browser.fetch(&fetch)).await),
            Action::Search { query } => {
                let settings = settings.clone();
                let providers = self.core.blocking(move |_| web::search_providers(&settings)).await??;
                return Ok(cancel.run_until_cancelled(self.core.browser.search(&providers, &query)).await);
            }
            Action::Recall { query } => {
                let id = self.owner.id().to_owned();
                self.core.blocking(move |core| core.store.read(|tx| crate::search::recall(tx, &id, &query))).await??
            }
            Action::Research(research) => self.research(settings, research).await?,
            Action::Request { .. } => Outcome::new(StepStatus::Done, "Passed the message to the model"),
        }))
    }

    async fn look(&self, look: Look, paths: Paths) -> Result<Outcome> {
        let cancel = self.ticket.token.clone();
        self.core.blocking(move |core| look.take(core.disk(), &paths, &cancel)).await
    }

    async fn open_folder(&self, folder: std::path::PathBuf, then: Option<Look>, paths: Paths) -> Result<Outcome> {
        let (opened, grant) = (format!("Opened {}", paths.show(&folder)), encode(&Grant::ReadFolder(folder))?);
        self.core.store.write(|tx| tx.add_grant(Some(self.owner.id()), &grant, now()))?;
        let Some(look) = then else {
            return Ok(
                Outcome::new(StepStatus::Done, opened).telling_model("Nothing else was done; now make the call again.")
            );
        };
        let seen = self.look(look, paths).await?;
        Ok(Outcome { summary: format!("{opened}. {}", seen.summary), ..seen })
    }

    async fn command(&self, command: Command, paths: Paths) -> Result<Outcome> {
        let cancel = self.ticket.token.child_token();
        // If this future is dropped, the command must not outlive it.
        let _stop_on_drop = cancel.clone().drop_guard();
        let (output, mut printed) = tokio::sync::mpsc::unbounded_channel();
        let running = self
            .core
            .blocking(move |core| command.run(core, &paths, &cancel, &mut |text| drop(output.send(text.to_owned()))));
        let relaying = async {
            while let Some(text) = printed.recv().await {
                (self.observer)(TurnEvent::Output { text: visible(&text.replace('\r', "")).into_owned() });
            }
        };
        tokio::join!(running, relaying).0?
    }

    async fn send_mail(&self, settings: Settings, outgoing: Outgoing) -> Result<Outcome> {
        let packing = outgoing.clone();
        Ok(match self.core.blocking(move |core| packing.pack(core.disk(), &settings)).await? {
            Ok((route, attachments)) => outgoing.receipt(
                reins_mail::send(&route, &outgoing.mail, &attachments, &outgoing.id, &self.ticket.token).await,
            ),
            Err(outcome) => *outcome,
        })
    }
}

//! Import and export.

use std::io::Write;
use std::path::Path;

use super::Assistant;
use crate::view::{ExportFormat, ImportProgress, ImportReport};
use crate::{Problem, ProblemCode, Result, transfer};

/// Stands for imports among the things that can be cancelled. No conversation's id has a space.
const IMPORTS: &str = "all imports";

impl Assistant {
    /// Imports a file or a folder of them: a ChatGPT or Claude export, or one of Reins's own.
    /// A settings file changes nothing yet; its report holds a diff for [`apply_settings`](Self::apply_settings).
    pub async fn import(
        &self,
        path: &Path,
        on_progress: &(dyn Fn(ImportProgress) + Send + Sync),
    ) -> Result<ImportReport> {
        let (path, ticket) = (path.to_owned(), self.core.cancels.ticket(IMPORTS));
        let (cancel, _stop_on_drop) = (ticket.token.clone(), ticket.token.clone().drop_guard());
        let (progress, mut latest) = tokio::sync::watch::channel(ImportProgress::default());
        let importing =
            self.core.blocking(move |core| transfer::import(core, &path, &cancel, &|now| drop(progress.send(now))));
        let relaying = async {
            while latest.changed().await.is_ok() {
                let now = latest.borrow_and_update().clone();
                on_progress(now);
            }
        };
        tokio::join!(importing, relaying).0?
    }

    /// Stops this program's imports. What they have imported stays.
    pub fn cancel_import(&self) {
        self.core.cancels.cancel(IMPORTS);
    }

    /// Makes the changes that importing a settings file showed, and saves its secrets as `secretStorage` says.
    /// It changes nothing if the file or the settings have changed since.
    pub fn apply_settings(&self, path: &Path, token: &str) -> Result<()> {
        self.core.sources.change(|| {
            let plan = self.core.settings()?.plan_import(&transfer::settings_in(path)?);
            if plan.diff.token != token {
                let message = "The file or the settings changed after the diff was shown. Import it again.";
                return Err(Problem::new(ProblemCode::Conflict, message));
            }
            plan.apply()
        })
    }

    /// Writes one conversation or, with `None`, everything. It holds one conversation in memory at a time.
    pub fn export_to(&self, conversation: Option<&str>, format: ExportFormat, writer: impl Write) -> Result<()> {
        let only = conversation.map(|name| self.core.conversation(name)).transpose()?;
        transfer::export(
            &self.core,
            only.as_ref().map(|it| it.id.as_str()),
            format,
            &mut std::io::BufWriter::new(writer),
        )
    }

    /// Writes the facts, the review list, the reminders, the jobs and the lessons as JSON that [`import`](Self::import) reads.
    pub fn export_memory_to(&self, writer: impl Write) -> Result<()> {
        transfer::export_memory(&self.core, &mut std::io::BufWriter::new(writer))
    }

    /// A file name with a timestamp.
    pub fn export_name(&self, format: ExportFormat) -> String {
        let extension = if format == ExportFormat::Json { "json" } else { "md" };
        format!("reins-{}.{extension}", jiff::ZonedDateTime::now().strftime("%Y-%m-%d-%H%M%S"))
    }
}

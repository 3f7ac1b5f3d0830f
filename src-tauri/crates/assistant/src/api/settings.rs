//! Settings and status.

use super::Assistant;
use crate::routing::Preferences;
use crate::settings::{fields, probe_keychain};
use crate::view::{SettingsView, Status};
use crate::{Problem, Result, tools};

const SKIP_WARNING: &str = "Approvals are off (dangerouslySkipPermissions): files are changed, commands run and mail is sent without asking you.";

impl Assistant {
    pub fn settings(&self) -> Result<SettingsView> {
        Ok(self.core.settings()?.report())
    }

    /// Validates and saves one setting, which applies from the next turn. An empty value restores the default.
    /// A key such as `openai.apiKey` addresses a back end other than the active one.
    pub fn set_setting(&self, key: &str, value: &str) -> Result<()> {
        self.core.sources.change(|| self.core.settings()?.set(key, value))
    }

    /// Restores every default and forgets every saved secret.
    pub fn reset_settings(&self) -> Result<()> {
        self.core.sources.change(|| self.core.sources.reset_all())
    }

    /// The keys that bring up a quick question, unless that is switched off.
    pub fn quick_hotkey(&self) -> Result<Option<String>> {
        Ok(Some(self.core.settings()?.text(fields::QUICK_HOTKEY)).filter(|keys| !keys.eq_ignore_ascii_case("off")))
    }

    /// Why a secret could not be saved now, if secrets go to the keychain and it does not work.
    pub fn keychain_problem(&self) -> Option<Problem> {
        let uses_keychain =
            self.core.settings().is_ok_and(|settings| settings.text(fields::SECRET_STORAGE) == "keychain");
        uses_keychain.then(probe_keychain)?.err()
    }

    /// What the next turn of a conversation, or of a new one, would run with.
    pub fn status(&self, conversation: Option<&str>) -> Result<Status> {
        let settings = self.core.settings()?;
        let conversation = conversation.map(|id| self.core.conversation(id)).transpose()?;
        let (preferences, head, workspace) = match conversation {
            Some(found) => (Preferences::of(&found)?, found.head, found.workspace),
            None => (Preferences::default(), None, settings.workspace_as_set().display().to_string()),
        };
        let (backend, model) = preferences.chosen(&self.core, &settings);
        Ok(Status {
            backend,
            backend_label: backend.label().to_owned(),
            model,
            workspace,
            local_only: preferences.local_only,
            tools: tools::enabled(&settings).map(|tool| tool.name.to_owned()).collect(),
            messages: self.count_messages(head)?,
            warnings: settings.is_on(fields::SKIP_PERMISSIONS).then(|| SKIP_WARNING.to_owned()).into_iter().collect(),
            needs_setup: !settings.is_set(fields::BACKEND) && !settings.is_set(fields::MODEL),
        })
    }
}

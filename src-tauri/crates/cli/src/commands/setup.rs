//! First-run set-up: a model, the workspace, then the tools with consequences. Each answer is saved as it is given.

use reins_assistant::view::{Control, Health, SettingView};
use reins_assistant::{Backend, LocalServer, Offer, Problem, Result};

use super::config::{find, save};
use super::show_checks;
use super::usage::propose_cap;
use crate::draw;
use crate::exit::{Exit, bad_usage};
use crate::keyboard::{Keyboard, is_yes};
use crate::screen::{Line, Tone};
use crate::session::Session;

enum Ended {
    ByUser,
    By(Problem),
}

impl From<Problem> for Ended {
    fn from(problem: Problem) -> Self {
        Self::By(problem)
    }
}

type Step<T = ()> = Result<T, Ended>;

struct Setup<'a> {
    session: &'a Session<'a>,
    keyboard: &'a Keyboard<'a>,
}

pub async fn run(session: &Session<'_>) -> Result<Exit> {
    let keyboard = session.keyboard.as_ref().ok_or_else(|| {
        bad_usage("Set-up asks questions, so it needs a terminal. In a script, use `reins config set KEY VALUE`.")
    })?;
    match (Setup { session, keyboard }).walk().await {
        Ok(()) => Ok(Exit::Done),
        Err(Ended::By(problem)) => Err(problem),
        Err(Ended::ByUser) => {
            let again = session.screen.spell("setup");
            session.screen.note([draw::hint(&format!("Your answers so far are saved. `{again}` asks again."))]);
            Ok(Exit::Interrupted)
        }
    }
}

impl Setup<'_> {
    async fn walk(&self) -> Step {
        if self.editable("llmBackend")?.is_some() {
            self.heading("Where should the model run?");
            while !self.choose_backend().await? {}
        }
        self.heading("Which folder may Reins work in?");
        self.session.screen.note([draw::hint("Until you name one, it is the folder in which you start reins.")]);
        self.ask_for("workspaceRoot")?;
        self.heading("What else may it do?");
        for switch in ["enableWeb", "enableShell", "enableEmail"] {
            self.ask_for(switch)?;
        }
        if self.value("enableEmail")? == "true" {
            self.ask_for("emailProvider")?;
            let details: &[&str] = match self.value("emailProvider")?.as_str() {
                "resend" => &["emailFrom", "resendApiKey"],
                _ => &["emailFrom", "smtpHost", "smtpPort", "smtpUser", "smtpPass"],
            };
            details.iter().try_for_each(|key| self.ask_for(key))?;
        }
        let config = self.session.screen.spell("config");
        self.session.screen.note([Line::default(), draw::done(&format!("Ready. `{config}` changes any of this."))]);
        Ok(())
    }

    /// Returns whether the user is content with what they chose.
    async fn choose_backend(&self) -> Step<bool> {
        let looking =
            self.session.wait("Looking for model servers on this computer", self.session.assistant.local_servers());
        let mut servers = looking.await.ok_or(Ended::ByUser)?;
        servers.sort_by_key(|server| server.models.is_empty());
        let found = |server: &LocalServer| {
            let state = if server.models.is_empty() { "has no model yet, at" } else { "running at" };
            (server.label.clone(), format!("{state} {}", server.address))
        };
        let mut options: Vec<(String, String)> = servers.iter().map(found).collect();
        options.push((Backend::Builtin.label().to_owned(), "on this computer, with no account".to_owned()));
        options.push(("A provider or another server".to_owned(), "with your key".to_owned()));
        let default = servers.iter().position(|server| !server.models.is_empty()).unwrap_or(servers.len());
        let chosen = self.choose("Use", &options, default)?;
        match servers.get(chosen) {
            Some(server) => self.use_local(server).await,
            None if chosen == servers.len() => self.use_builtin().map(|()| true),
            None => self.use_provider().await,
        }
    }

    async fn use_local(&self, server: &LocalServer) -> Step<bool> {
        self.set("llmBackend", server.backend.id())?;
        self.set("baseUrl", &server.address)?;
        let options: Vec<_> = server.models.iter().map(|model| (model.id.clone(), String::new())).collect();
        if options.len() > 1 {
            self.set("model", &options[self.choose("Model", &options, 0)?].0)?;
        }
        self.test(server.backend).await
    }

    fn use_builtin(&self) -> Step {
        let offers = self.session.assistant.builtin_models();
        let describe = |offer: &Offer| {
            let size = if offer.downloaded { "downloaded".to_owned() } else { format!("{} MB", offer.download_mb) };
            let fit = match (offer.licence.is_empty(), offer.recommended) {
                (true, _) => String::new(),
                (false, false) => format!(", for {} GB of memory, {}", offer.memory_gb, offer.licence),
                (false, true) => format!(", for {} GB of memory, {} (recommended)", offer.memory_gb, offer.licence),
            };
            (offer.label.clone(), size + &fit)
        };
        let recommended = offers.iter().position(|offer| offer.recommended).unwrap_or_default();
        let chosen = &offers[self.choose("Model", &offers.iter().map(describe).collect::<Vec<_>>(), recommended)?];
        self.set("llmBackend", Backend::Builtin.id())?;
        self.set("model", &chosen.model)?;
        self.session
            .screen
            .note((!chosen.downloaded).then(|| draw::hint("Your first message will offer to download it.")));
        Ok(())
    }

    async fn use_provider(&self) -> Step<bool> {
        let mut providers = self.session.assistant.settings()?.backends;
        providers.retain(|provider| provider.backend != Backend::Builtin);
        let options: Vec<_> = providers.iter().map(|provider| (provider.label.clone(), String::new())).collect();
        let provider = &providers[self.choose("Provider", &options, 0)?];
        self.set("llmBackend", provider.backend.id())?;
        // A provider that wants a key is at a known address.
        let is_asked = |setting: &&SettingView| !(provider.backend.needs_key() && setting.key.ends_with(".baseUrl"));
        provider.settings.iter().filter(is_asked).try_for_each(|setting| self.ask_for(&setting.key))?;
        let is_kept = self.test(provider.backend).await?;
        for setting in provider.settings.iter().filter(|setting| is_kept && setting.control == Control::Secret) {
            propose_cap(self.session, (!self.value(&setting.key)?.is_empty()).then_some(setting.key.as_str()))?;
        }
        Ok(is_kept)
    }

    async fn test(&self, backend: Backend) -> Step<bool> {
        let check =
            self.session.wait("Testing", self.session.assistant.test_backend(backend)).await.ok_or(Ended::ByUser)?;
        show_checks(self.session.screen, std::slice::from_ref(&check));
        Ok(check.health != Health::Failed || is_yes(&self.ask("Keep it all the same?", "y/N")?))
    }

    /// Asks until the answer is accepted. Enter keeps the current value.
    fn ask_for(&self, key: &str) -> Step {
        let Some(setting) = self.editable(key)? else { return Ok(()) };
        loop {
            let answer = self.answer_for(&setting)?;
            match if answer.is_empty() { Ok(()) } else { self.set(key, &answer) } {
                Err(Ended::By(problem)) => self.session.screen.alert(draw::problem(&problem)),
                settled => return settled,
            }
        }
    }

    fn answer_for(&self, setting: &SettingView) -> Step<String> {
        let SettingView { label, help, value, choices, .. } = setting;
        match setting.control {
            Control::Secret => {
                self.keyboard.ask_secret(label, "not shown as you type; Enter skips")?.ok_or(Ended::ByUser)
            }
            Control::Switch => {
                self.session.screen.note([draw::hint(help)]);
                let answer = self.ask(&format!("{label}?"), if value == "true" { "Y/n" } else { "y/N" })?;
                Ok(if answer.is_empty() { answer } else { is_yes(&answer).to_string() })
            }
            Control::Choice => {
                let options: Vec<_> = choices.iter().map(|choice| (choice.label.clone(), String::new())).collect();
                let current = choices.iter().position(|choice| choice.value == *value).unwrap_or_default();
                Ok(choices[self.choose(label, &options, current)?].value.clone())
            }
            Control::Number | Control::Slider | Control::Text | Control::Paragraph | Control::Folder => {
                self.ask(label, value)
            }
        }
    }

    /// `None`, with a word of why, for a setting that the environment pins.
    fn editable(&self, key: &str) -> Step<Option<SettingView>> {
        let setting = find(self.session, key)?;
        let pin = setting.as_ref().and_then(|setting| setting.pinned_by.as_ref());
        self.session.screen.note(pin.map(|variable| draw::hint(&format!("{key} is pinned by {variable}."))));
        Ok(setting.filter(|setting| setting.pinned_by.is_none()))
    }

    fn set(&self, key: &str, value: &str) -> Step {
        if self.editable(key)?.is_none() || save(self.session, key, value)? { Ok(()) } else { Err(Ended::ByUser) }
    }

    fn value(&self, key: &str) -> Step<String> {
        Ok(find(self.session, key)?.map(|setting| setting.value).unwrap_or_default())
    }

    fn ask(&self, question: &str, note: &str) -> Step<String> {
        self.keyboard.ask(question, note)?.ok_or(Ended::ByUser)
    }

    fn choose(&self, question: &str, options: &[(String, String)], default: usize) -> Step<usize> {
        self.keyboard.choose(question, options, default)?.ok_or(Ended::ByUser)
    }

    fn heading(&self, text: &str) {
        self.session.screen.note([Line::default(), Line::new(Tone::Strong, text)]);
    }
}

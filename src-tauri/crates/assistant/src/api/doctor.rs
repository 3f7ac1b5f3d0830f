//! Diagnostics. Every check looks at the real thing, and none spends a token.

use std::env::consts;
use std::sync::Arc;

use futures_util::future::join_all;
use reins_models::Backend;

use super::Assistant;
use crate::core::{Core, Options};
use crate::mail::Server;
use crate::owner::UNDO_LIMITS;
use crate::phrase::{counted, size};
use crate::settings::{Settings, fields, probe_keychain};
use crate::view::{Check, Control, Diagnostics, Fact, Health, MemoryView, ServerView, SettingView, SkillState};
use crate::web::search_providers;
use crate::{Problem, ProblemCode, Result};

fn check(name: &str, found: Result<(Health, String)>) -> Check {
    let (health, detail) = found.unwrap_or_else(|problem| (Health::Failed, problem.message));
    Check { name: name.to_owned(), health, detail }
}

/// As [`Assistant::doctor`], for when the assistant may not open at all.
pub async fn doctor(options: &Options) -> Vec<Check> {
    match Core::open(options) {
        Ok(core) => Assistant { core: Arc::new(core) }.doctor().await,
        Err(problem) => vec![check("Store", Err(problem))],
    }
}

impl Assistant {
    /// Checks the store, the settings, the keychain, the workspace, and every back end and tool that is set up.
    pub async fn doctor(&self) -> Vec<Check> {
        let mut checks = vec![check("Store", self.core.blocking(check_store).await.flatten())];
        let settings = match self.core.settings() {
            Ok(settings) => settings,
            Err(problem) => return [checks, vec![check("Settings", Err(problem))]].concat(),
        };
        let for_keychain = settings.clone();
        checks.push(check("Settings", Ok((Health::Ok, self.core.sources.file.display().to_string()))));
        checks.push(check("Secrets", self.core.blocking(move |_| check_secrets(&for_keychain)).await));
        checks.push(check("Workspace", check_workspace(&self.core, &settings)));
        checks.extend(
            join_all(settings.configured_backends().into_iter().map(|backend| self.test_backend(backend))).await,
        );
        if settings.is_on(fields::ENABLE_SHELL) {
            checks.push(check("Sandbox", self.core.blocking(check_sandbox).await));
        }
        if settings.is_on(fields::ENABLE_EMAIL) {
            checks.push(check("Mail", self.check_mail(settings.clone()).await));
        }
        if settings.is_on(fields::ENABLE_INBOX) {
            checks.push(check("Inbox", Ok(check_inbox(&settings).await)));
        }
        checks.extend(self.check_servers().await);
        checks.extend(self.check_skills());
        if settings.is_on(fields::ENABLE_WEB) {
            checks.push(check("Search", self.core.blocking(move |_| check_search(&settings)).await.flatten()));
        }
        checks
    }

    /// The checks of [`doctor`](Self::doctor), with figures and a report. The host says how much memory it holds.
    /// A figure that cannot be read is left out, and a check says why.
    pub async fn diagnostics(&self, memory_bytes: Option<u64>) -> Diagnostics {
        let fact = |label: &str, value| Fact { label: label.to_owned(), value };
        let version = format!("{} on {} {}", env!("CARGO_PKG_VERSION"), consts::OS, consts::ARCH);
        let mut figures = vec![fact("Version", version)];
        figures.extend(memory_bytes.map(|bytes| fact("Memory in use", size(bytes))));
        figures.extend(self.memory().map(|MemoryView { facts, reminders, .. }| {
            fact("Remembered", format!("{}, {}", counted(facts.len(), "fact"), counted(reminders.len(), "reminder")))
        }));
        for period in self.usage(None).await.into_iter().flat_map(|usage| usage.periods) {
            let calls = counted(period.calls as usize, "call");
            figures.push(fact(&period.label, format!("{calls}, cost {}", period.amount)));
        }
        let checks = self.doctor().await;
        let report = report(&checks, &figures, &self.settings().map(|view| view.settings).unwrap_or_default());
        Diagnostics { checks, figures, report }
    }

    /// One check for all, since a check's name goes into the report and a server's is the user's text.
    async fn check_servers(&self) -> Option<Check> {
        let servers = match self.servers() {
            Ok(servers) => Some(servers).filter(|servers| !servers.is_empty())?,
            Err(problem) => return Some(check("MCP servers", Err(problem))),
        };
        let tested: Vec<ServerView> =
            join_all(servers.iter().map(|server| self.test_server(&server.name))).await.into_iter().flatten().collect();
        let line = |server: &ServerView| {
            let tools = counted(server.tools.as_ref().map_or(0, Vec::len), "tool");
            format!("{}: {}.", server.name, server.error.as_ref().unwrap_or(&tools))
        };
        let health = if tested.iter().any(|server| server.error.is_some()) { Health::Failed } else { Health::Ok };
        Some(check("MCP servers", Ok((health, tested.iter().map(line).collect::<Vec<_>>().join(" ")))))
    }

    fn check_skills(&self) -> Option<Check> {
        let broken = self.skills().ok()?.skills.into_iter().filter(|skill| skill.state == SkillState::Broken);
        let lines: Vec<String> = broken.map(|skill| format!("{} is broken: {}.", skill.name, skill.detail)).collect();
        (!lines.is_empty()).then(|| check("Skills", Ok((Health::Warning, lines.join(" ")))))
    }

    async fn check_mail(&self, settings: Settings) -> Result<(Health, String)> {
        let server = Server::configured(&settings)?;
        let label = server.label();
        Ok(match reins_mail::probe(&self.core.blocking(move |_| server.route(&settings)).await??).await {
            Ok(()) => (Health::Ok, format!("{label} answers and accepts the sign-in.")),
            Err(error) => (Health::Failed, format!("{label}: {error}")),
        })
    }

    /// Whether a back end answers, accepts its key and has the chosen model.
    pub async fn test_backend(&self, backend: Backend) -> Check {
        check(backend.label(), self.probe_backend(backend).await)
    }

    async fn probe_backend(&self, backend: Backend) -> Result<(Health, String)> {
        let settings = self.core.settings()?;
        if backend == Backend::Builtin {
            let model = self.builtin_model(&settings);
            if !self.core.engine.is_ready(&model)? {
                return Ok((
                    Health::Warning,
                    format!("{model} is not downloaded yet. Your first message will offer to."),
                ));
            }
            let loaded = self.core.engine.describe(&model).await?;
            return Ok(match loaded.supports_tools {
                true => (Health::Ok, format!("{model} loads, with a context of {} tokens.", loaded.context_tokens)),
                false => (Health::Warning, format!("{model} is chat-only. Choose another model to work with files.")),
            });
        }
        let models = self.list_models(&settings, backend).await?;
        Ok(match crate::routing::own_model(&self.core, &settings, backend) {
            None if models.is_empty() => (Health::Failed, "It answers, but has no models. Load one there.".to_owned()),
            Some(model) if !models.iter().any(|listed| listed.id == model) => (
                Health::Warning,
                format!("It answers, but does not list {model}. If that fails, set {}.model.", backend.id()),
            ),
            _ => (Health::Ok, format!("It answers, with {}.", counted(models.len(), "model"))),
        })
    }
}

/// Made only of the app's own words and of numbers, so that there is nothing to find and strike out.
fn report(checks: &[Check], figures: &[Fact], settings: &[SettingView]) -> String {
    let changed = settings.iter().filter(|setting| !setting.is_default).map(|setting| {
        let is_harmless =
            matches!(setting.control, Control::Switch | Control::Choice | Control::Number | Control::Slider);
        let pin = setting.pinned_by.as_ref().map(|variable| format!(", pinned by {variable}")).unwrap_or_default();
        format!("{}: {}{pin}\n", setting.key, if is_harmless { &setting.value } else { "(hidden)" })
    });
    let figures: String = figures.iter().map(|Fact { label, value }| format!("{label}: {value}\n")).collect();
    let checks: String = checks.iter().map(|Check { name, health, .. }| format!("{name}: {health:?}\n")).collect();
    format!("Reins\n{figures}\nChecks\n{checks}\nChanged settings\n{}", changed.collect::<String>())
}

fn check_store(core: &Core) -> Result<(Health, String)> {
    core.store.check()?;
    check_writable(&core.data_dir)?;
    let (kept, days) = (core.store.read(|tx| tx.snapshot_bytes())?, UNDO_LIMITS.age / 86_400_000);
    let undo = format!("Undo keeps {} of at most {}, for {days} days.", size(kept), size(UNDO_LIMITS.bytes));
    Ok((Health::Ok, format!("{} is sound. {undo}", core.data_dir.display())))
}

fn check_secrets(settings: &Settings) -> (Health, String) {
    let kept = match settings.text(fields::SECRET_STORAGE).as_str() {
        "environment" => "Read from environment variables only.",
        "memory" => "Kept in memory until Reins quits.",
        "file" => "Kept unencrypted in secrets.json, which only you can read.",
        _ => match probe_keychain() {
            Ok(()) => "The system keychain works.",
            Err(problem) => return (Health::Warning, problem.message),
        },
    };
    (Health::Ok, kept.to_owned())
}

fn check_workspace(core: &Core, settings: &Settings) -> Result<(Health, String)> {
    let workspace = settings.workspace()?;
    if core.policy().is_denied(&workspace) {
        let message =
            format!("{} is off limits to the assistant. Set workspaceRoot to another folder.", workspace.display());
        return Err(Problem::new(ProblemCode::BadSettings, message));
    }
    check_writable(&workspace)?;
    Ok((Health::Ok, workspace.display().to_string()))
}

async fn check_inbox(settings: &Settings) -> (Health, String) {
    let label = crate::inbox::label(settings);
    match crate::inbox::open(settings, &Default::default()).await {
        Ok(inbox) => {
            (Health::Ok, format!("{label} accepts the sign-in, and has {}.", counted(inbox.folders().len(), "folder")))
        }
        Err(error) => (Health::Failed, crate::visible_line(&format!("{error}.")).into_owned()),
    }
}

fn check_sandbox(core: &Core) -> (Health, String) {
    let confinement = core.confinement();
    let advice = if cfg!(target_os = "linux") { " Install bubblewrap for a full sandbox." } else { "" };
    match confinement.gaps() {
        None => (Health::Ok, format!("Commands run under {}.", confinement.label())),
        Some(gaps) => (Health::Warning, format!("In force: {}. {gaps}{advice}", confinement.label())),
    }
}

/// Searching can cost money, so this only checks that nothing is missing.
fn check_search(settings: &Settings) -> Result<(Health, String)> {
    let providers = search_providers(settings)?;
    let order: Vec<&str> = providers.iter().map(|provider| provider.backend.label()).collect();
    Ok(match providers.iter().try_for_each(|provider| provider.check()) {
        Ok(()) => (Health::Ok, format!("Set up to ask {}. No search was made.", order.join(", then "))),
        Err(error) => (Health::Failed, format!("{error}.")),
    })
}

fn check_writable(folder: &std::path::Path) -> Result<()> {
    let written = tempfile::tempfile_in(folder).and_then(|mut file| std::io::Write::write_all(&mut file, &[0; 8192]));
    written.map_err(|error| Problem::file(folder, error))
}

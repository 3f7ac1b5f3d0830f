//! Settings.

use clap::Subcommand;
use reins_assistant::view::{Control, SettingView};
use reins_assistant::{Problem, ProblemCode, Result};
use serde_json::json;

use super::phrase;
use super::usage::propose_cap;
use crate::draw;
use crate::exit::{Exit, bad_usage};
use crate::keyboard::{Keyboard, unreadable};
use crate::screen::Tone;
use crate::session::Session;

const SECRET_STORAGE: &str = "secretStorage";

#[derive(Subcommand)]
pub enum Change {
    /// Change a setting; leave a secret's value out to type it unseen, or to pipe it in
    Set { key: String, value: Vec<String> },
    /// Restore one default or, without a key, all of them, and forget every saved secret
    Reset { key: Option<String> },
}

pub async fn run(session: &Session<'_>, change: Option<Change>) -> Result<Exit> {
    let (key, value) = match change {
        None => return list(session),
        Some(Change::Reset { key: None }) => return reset_all(session).await,
        Some(Change::Reset { key: Some(key) }) => (key, Some(String::new())),
        Some(Change::Set { key, value }) => (key, phrase(&value)),
    };
    let value = match value {
        Some(value) => Some(value),
        None => read_secret(session, &key)?,
    };
    let Some(value) = value else { return Ok(Exit::Interrupted) };
    if !save(session, &key, &value)? {
        return Ok(Exit::Interrupted);
    }
    let saved = find(session, &key)?;
    let shown =
        saved.as_ref().map_or("saved", |setting| if setting.value.is_empty() { "not set" } else { &setting.value });
    session.screen.report(&saved, [draw::done(&format!("{key} is {shown}"))]);
    propose_cap(session, (!value.is_empty()).then_some(key.as_str()))?;
    Ok(Exit::Done)
}

pub fn find(session: &Session, key: &str) -> Result<Option<SettingView>> {
    let view = session.assistant.settings()?;
    let mut all = view.settings.into_iter().chain(view.backends.into_iter().flat_map(|backend| backend.settings));
    Ok(all.find(|setting| setting.key == key))
}

/// `None` for a key that is not listed.
pub fn is_secret(session: &Session, key: &str) -> Option<bool> {
    Some(find(session, key).ok()??.control == Control::Secret)
}

fn read_secret(session: &Session, key: &str) -> Result<Option<String>> {
    if is_secret(session, key) != Some(true) {
        let config = session.screen.spell("config");
        return Err(bad_usage(format!("Give a value: {key} is not one of the secrets that `{config}` lists.")));
    }
    ask_secret(session, key)
}

/// Typed unseen, or piped in. `None` if the user gave up.
pub fn ask_secret(session: &Session, key: &str) -> Result<Option<String>> {
    let secret = match std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        true => Keyboard::new(session.screen).ask_secret(key, "not shown as you type")?,
        false => Some(std::io::stdin().lines().next().transpose().map_err(unreadable)?.unwrap_or_default()),
    };
    match secret {
        Some(secret) if secret.trim().is_empty() => {
            Err(bad_usage(format!("No value was given, so {key} is unchanged.")))
        }
        secret => Ok(secret),
    }
}

/// Saves a setting, asking where secrets go if there is no keychain. Returns `false` if the user would not say.
pub fn save(session: &Session, key: &str, value: &str) -> Result<bool> {
    if !value.is_empty() && is_secret(session, key) == Some(true) {
        require_lasting_storage(session, key)?;
    }
    match (session.assistant.set_setting(key, value), &session.keyboard) {
        (Err(problem), Some(keyboard)) if problem.code == ProblemCode::NoKeychain => {
            if !choose_storage(session, keyboard, &problem)? {
                return Ok(false);
            }
            session.assistant.set_setting(key, value)?;
        }
        (saved, _) => saved?,
    }
    Ok(true)
}

/// Checked before saving, because that would remove the lasting copy.
pub fn require_lasting_storage(session: &Session, what: &str) -> Result<()> {
    if !session.is_chat && find(session, SECRET_STORAGE)?.is_some_and(|storage| storage.value == "memory") {
        return Err(bad_usage(format!(
            "{SECRET_STORAGE} is memory, so {what} would be gone when this command ends. Set it in a chat."
        )));
    }
    Ok(())
}

pub fn choose_storage(session: &Session, keyboard: &Keyboard, no_keychain: &Problem) -> Result<bool> {
    session.screen.note([draw::warning(&no_keychain.message)]);
    let mut choices = find(session, SECRET_STORAGE)?.map(|setting| setting.choices).unwrap_or_default();
    choices.retain(|choice| choice.value != "keychain" && (session.is_chat || choice.value != "memory"));
    let options: Vec<_> = choices.iter().map(|choice| (choice.label.clone(), String::new())).collect();
    let Some(chosen) = keyboard.choose("Keep secrets in", &options, 0)? else { return Ok(false) };
    session.assistant.set_setting(SECRET_STORAGE, &choices[chosen].value)?;
    Ok(true)
}

async fn reset_all(session: &Session<'_>) -> Result<Exit> {
    if !session.confirms("Restore every default and forget every saved secret?").await? {
        return Ok(Exit::Interrupted);
    }
    session.assistant.reset_settings()?;
    session.screen.report(&json!({ "reset": true }), [draw::done("Every setting has its default")]);
    Ok(Exit::Done)
}

fn list(session: &Session) -> Result<Exit> {
    let view = session.assistant.settings()?;
    let others = view.backends.iter().filter(|backend| !backend.active).flat_map(|backend| &backend.settings);
    let set_for_others = others.filter(|setting| !setting.is_default && setting.key.contains('.'));
    let row = |setting: &SettingView| {
        let pin = setting.pinned_by.as_ref().map(|variable| format!("  (pinned by {variable})")).unwrap_or_default();
        let tone = if setting.is_default { Tone::Quiet } else { Tone::Accent };
        vec![(Tone::Plain, setting.key.clone()), (tone, format!("{}{pin}", setting.value))]
    };
    session.screen.report(&view, draw::table(view.settings.iter().chain(set_for_others).map(row)));
    Ok(Exit::Done)
}

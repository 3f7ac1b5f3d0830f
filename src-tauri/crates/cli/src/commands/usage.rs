//! What was spent, and the limits on it.

use clap::{Subcommand, ValueEnum};
use reins_assistant::Result;
use reins_assistant::view::{SettingGroup, SettingView};
use serde_json::json;

use crate::draw::{self, usage};
use crate::exit::Exit;
use crate::keyboard::is_yes;
use crate::screen::Tone;
use crate::session::Session;

#[derive(Subcommand)]
pub enum BudgetChange {
    /// Set a limit in dollars, or lift it with `off`; what was spent still counts
    Set {
        usd: String,
        #[arg(default_value = "conversation")]
        scope: Scope,
    },
    /// Choose what happens at a limit: enforce, warn or shadow
    Mode { mode: String },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Scope {
    Conversation,
    Day,
    Month,
}

impl Scope {
    fn setting(self) -> &'static str {
        match self {
            Self::Conversation => "sessionCostLimitUsd",
            Self::Day => "dailyCostLimitUsd",
            Self::Month => "monthlyCostLimitUsd",
        }
    }
}

pub async fn cost(session: &Session<'_>) -> Result<Exit> {
    let conversation = session.conversation.as_deref();
    let Some(report) = session.wait("Counting", session.assistant.usage(conversation)).await.transpose()? else {
        return Ok(Exit::Interrupted);
    };
    session.screen.report(&report, usage::report(&report, conversation.is_some()));
    Ok(Exit::Done)
}

pub async fn budget(session: &Session<'_>, change: Option<BudgetChange>) -> Result<Exit> {
    match change {
        Some(BudgetChange::Set { usd, scope }) => {
            session.assistant.set_setting(scope.setting(), if usd == "off" { "" } else { &usd })?
        }
        Some(BudgetChange::Mode { mode }) => session.assistant.set_setting("budgetMode", &mode)?,
        None => {}
    }
    let report = session.assistant.usage(session.conversation.as_deref()).await?;
    let mut settings = session.assistant.settings()?.settings;
    settings.retain(|setting| setting.group == SettingGroup::Budget);
    let row = |setting: &SettingView| {
        let mut row = vec![(Tone::Quiet, setting.label.clone())];
        row.extend(match report.limits.iter().find(|limit| limit.key == setting.key) {
            Some(limit) => usage::standing(limit),
            None if setting.value.is_empty() => vec![(Tone::Quiet, "none".to_owned())],
            None => vec![(Tone::Plain, setting.value.clone())],
        });
        row
    };
    let value = json!({ "mode": report.mode, "limits": report.limits, "settings": settings });
    session.screen.report(&value, draw::table(settings.iter().map(row)));
    Ok(Exit::Done)
}

/// Offers the cap that the core proposes once these settings were saved. Where nobody can be asked, it only says how.
pub fn propose_cap<'a>(session: &Session, saved: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let proposed = saved.into_iter().find_map(|key| session.assistant.proposal_after(key).transpose());
    let Some(proposal) = proposed.transpose()? else { return Ok(()) };
    let answer = session.keyboard.as_ref().map(|keyboard| keyboard.ask(&proposal.question, "y/N")).transpose()?;
    let line = if answer.flatten().is_some_and(|answer| is_yes(&answer)) {
        session.assistant.set_setting(&proposal.key, &proposal.value)?;
        draw::done(&format!(
            "Capped at ${} a month. `{}` changes that.",
            proposal.value,
            session.screen.spell("budget")
        ))
    } else {
        let command = session.screen.spell(&format!("budget set {} month", proposal.value));
        draw::hint(&format!("Spending has no monthly cap. `{command}` sets one."))
    };
    session.screen.note([line]);
    Ok(())
}

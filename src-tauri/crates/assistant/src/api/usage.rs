//! The usage report. The window and the terminal draw the same one.

use jiff::ToSpan;
use jiff::civil::Date;
use reins_models::{Backend, TextKind, TokenCounts};
use reins_store::{Grouping, Span, Totals, Tx};

use super::Assistant;
use crate::budget::{self, as_dollars};
use crate::log::{Branch, Event};
use crate::phrase::dollars;
use crate::routing::Target;
use crate::settings::{Settings, fields};
use crate::view::{ContextRow, ContextUsage, Proposal, Spend, Spending, UsageReport};
use crate::{Problem, Result, prompt};

const CHARTED_DAYS: usize = 30;
const PROPOSED_MONTHLY_USD: &str = "20";
const NOTES: [&str; 2] = [
    "“Reported” amounts come from the provider. “Estimated” ones are its token counts at list price; your bill may differ.",
    "$0 under a subscription does not mean free: the calls count against your plan.",
];

impl Assistant {
    /// Spending and limits and, for a conversation, what its last prompt was made of. Makes no model call.
    pub async fn usage(&self, conversation: Option<&str>) -> Result<UsageReport> {
        let settings = self.core.settings()?;
        let conversation = conversation.map(|id| self.core.conversation(id)).transpose()?;
        let context = match &conversation {
            Some(found) => {
                self.context_usage(&settings, self.core.store.read(|tx| Branch::live(tx, found.head))?).await
            }
            None => None,
        };
        let today = budget::today(&self.core.zone());
        self.core.store.write(|tx| {
            budget::settle_abandoned(&self.core.store, tx)?;
            Ok::<_, Problem>(UsageReport {
                context,
                ..report(tx, &settings, today, conversation.as_ref().map(|found| found.id.as_str()))?
            })
        })
    }

    async fn context_usage(&self, settings: &Settings, mut branch: Branch) -> Option<ContextUsage> {
        branch.0.truncate(branch.0.iter().rposition(|logged| matches!(logged.event, Event::Reply(_)))? + 1);
        let Event::Reply(made) = branch.0.pop()?.event else { return None };
        let total = made.reply.usage.map(|usage| usage.input_tokens).filter(|total| *total > 0)?;
        let parts = prompt::parts(&branch, made.had_tools);
        let texts: Vec<(TextKind, &str)> = parts.iter().map(|part| (part.kind, part.text.as_str())).collect();
        let target = Target::of(&self.core, settings, made.backend, Some(made.model.clone())).await.ok();
        let counts = self.count_tokens(target.as_ref(), &made.model, &texts).await;

        let sum = |row: &str| {
            parts.iter().zip(&counts.tokens).filter(|(part, _)| part.row == row).map(|(_, tokens)| tokens).sum::<u32>()
        };
        // Estimates can overshoot. The later rows give way, so that the fixed ones keep their figures.
        let mut left = total;
        let mut take = |name: &str, tokens: u32| {
            let tokens = tokens.min(left);
            left -= tokens;
            ContextRow { name: name.to_owned(), tokens }
        };
        let mut rows: Vec<ContextRow> = prompt::ROWS.iter().map(|row| take(row, sum(row))).collect();
        rows.push(take("Conversation", u32::MAX));
        let window = match &target {
            Some(target) => target.window(&self.core).await,
            None => None,
        };
        Some(ContextUsage { model: made.model, total, window, rows, exact: counts.exact })
    }

    async fn count_tokens(&self, target: Option<&Target>, model: &str, texts: &[(TextKind, &str)]) -> TokenCounts {
        let counted = match target {
            Some(target) if target.endpoint.backend == Backend::Builtin => {
                let plain: Vec<&str> = texts.iter().map(|(_, text)| *text).collect();
                self.core
                    .engine
                    .count_tokens(model, &plain)
                    .await
                    .ok()
                    .map(|tokens| TokenCounts { tokens, exact: true })
            }
            Some(target) => Some(self.core.models.count_tokens(&target.endpoint, model, texts).await),
            None => None,
        };
        let estimate = |(kind, text): &(TextKind, &str)| reins_models::estimate_tokens(model, *kind, text);
        counted.unwrap_or_else(|| TokenCounts { tokens: texts.iter().map(estimate).collect(), exact: false })
    }

    /// What to offer after the setting `key` was saved: a monthly cap, if it is a paid key and there is no cap.
    pub fn proposal_after(&self, key: &str) -> Result<Option<Proposal>> {
        let settings = self.core.settings()?;
        let is_paid_key =
            key.to_lowercase().ends_with("apikey") && key != fields::RESEND_KEY.key || key == fields::PROXY_TOKEN.key;
        Ok((is_paid_key && !settings.is_set(fields::MONTH_LIMIT)).then(|| Proposal {
            question: format!("This key can spend money. Stop at ${PROPOSED_MONTHLY_USD} a month?"),
            key: fields::MONTH_LIMIT.key.to_owned(),
            value: PROPOSED_MONTHLY_USD.to_owned(),
        }))
    }
}

fn report(tx: &Tx, settings: &Settings, date: Date, conversation: Option<&str>) -> Result<UsageReport> {
    let (today, month) = (date.to_string(), date.first_of_month().to_string());
    let named = |label: &str, span| Ok::<_, Problem>(Totals { group: label.to_owned(), ..tx.totals(span)? });
    let mut periods = Vec::new();
    if let Some(id) = conversation {
        periods.push(named("Last turn", Span::Turn(id, tx.last_paid_turn(id)?.unwrap_or_default()))?);
        periods.push(named("This conversation", Span::Conversation(id))?);
    }
    periods.extend([named("Today", Span::Since(&today))?, named("This month", Span::Since(&month))?]);

    let days: Vec<String> = date.series((-1).day()).take(CHARTED_DAYS).map(|day| day.to_string()).collect();
    let active = tx.grouped_totals(Span::Since(days.last().unwrap_or(&today)), Grouping::Day)?;
    let on = |day: &String| {
        active
            .iter()
            .find(|totals| totals.group == *day)
            .cloned()
            .unwrap_or_else(|| Totals { group: day.clone(), ..Totals::default() })
    };
    let mut models = tx.grouped_totals(Span::Since(&month), Grouping::Model)?;
    models.sort_by_key(|totals| std::cmp::Reverse((totals.nanos, totals.input)));

    let headline = tx.totals(conversation.map_or(Span::Since(""), Span::Conversation))?;
    let routed = tx.grouped_totals(Span::Since(&month), Grouping::Baseline)?;
    Ok(UsageReport {
        calls: headline.calls,
        spent_usd: as_dollars(headline.nanos - headline.held_nanos),
        basis: Spend::from(&headline).in_words().1,
        context: None,
        periods: spendings(periods),
        by_day: spendings(days.iter().rev().map(on).collect()),
        by_model: spendings(models),
        mode: settings.text(fields::BUDGET_MODE),
        limits: budget::limits(settings, conversation, None)
            .iter()
            .map(|limit| limit.view(tx, date))
            .collect::<Result<_>>()?,
        savings: routed.iter().filter(|totals| !totals.group.is_empty()).map(saving).collect(),
        notes: NOTES.map(str::to_owned).into(),
    })
}

fn saving(routed: &Totals) -> String {
    let saved = routed.baseline_nanos - routed.nanos;
    let verb = if saved >= 0 { "saved" } else { "cost an extra" };
    format!(
        "Auto {verb} {} this month (estimated), against the same tokens on {}.",
        dollars(as_dollars(saved.abs())),
        routed.group
    )
}

fn spendings(list: Vec<Totals>) -> Vec<Spending> {
    let any_cost = list.iter().any(|totals| totals.nanos > totals.held_nanos);
    let size =
        |totals: &Totals| if any_cost { totals.nanos - totals.held_nanos } else { totals.input + totals.output } as f64;
    let largest = list.iter().map(size).fold(1.0, f64::max);
    let spending = |totals: &Totals| {
        let (amount, basis) = Spend::from(totals).in_words();
        Spending {
            label: crate::visible_line(&totals.group).into_owned(),
            calls: totals.calls,
            input_tokens: totals.input,
            cached_tokens: totals.cached,
            output_tokens: totals.output,
            cache_percent: (totals.cached * 100).checked_div(totals.input).unwrap_or_default() as u32,
            usd: as_dollars(totals.nanos - totals.held_nanos),
            amount,
            basis,
            share: size(totals) / largest,
        }
    };
    list.iter().map(spending).collect()
}

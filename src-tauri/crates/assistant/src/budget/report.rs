//! The ledger summed up by period, day and model.

use jiff::ToSpan;
use jiff::civil::Date;
use reins_store::{Grouping, Span, Totals, Tx};

use super::{as_dollars, limits};
use crate::phrase::dollars;
use crate::settings::{Settings, fields};
use crate::view::{Spend, Spending, UsageReport};
use crate::{Problem, Result};

const CHARTED_DAYS: usize = 30;
const NOTES: [&str; 2] = [
    "“Reported” amounts come from the provider. “Estimated” ones are its token counts at list price; your bill may differ.",
    "$0 under a subscription does not mean free: the calls count against your plan.",
];

pub fn report(tx: &Tx, settings: &Settings, date: Date, conversation: Option<&str>) -> Result<UsageReport> {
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
        limits: limits(settings, conversation, None).iter().map(|limit| limit.view(tx, date)).collect::<Result<_>>()?,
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

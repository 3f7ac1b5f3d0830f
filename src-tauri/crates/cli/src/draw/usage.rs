//! The usage report, with bars made of text.

use reins_assistant::view::{ContextUsage, LimitView, Spending, UsageReport};
use reins_assistant::{counted, dollars};

use super::{TableRow, bar, headed, hint, sections, table};
use crate::screen::{Line, Tone};

const CONTEXT_CELLS: u64 = 36;
const SHARE_CELLS: usize = 10;
/// The fills differ too, so that the parts can be told apart without colour.
const FILLS: [(Tone, &str); 8] = [
    (Tone::Accent, "█"),
    (Tone::Good, "▓"),
    (Tone::Warning, "▒"),
    (Tone::Bad, "▞"),
    (Tone::Accent, "▆"),
    (Tone::Good, "▚"),
    (Tone::Warning, "▄"),
    (Tone::Plain, "■"),
];

pub fn report(report: &UsageReport, is_of_conversation: bool) -> Vec<Line> {
    let opening = match &report.context {
        Some(measured) => context(measured),
        None if is_of_conversation => vec![hint("No provider has measured this conversation's context yet.")],
        None => vec![Line::new(Tone::Strong, "All time").with(Tone::Plain, &all_time(report))],
    };
    let limit = |limit: &LimitView| [vec![(Tone::Plain, limit.label.clone())], standing(limit)].concat();
    sections([
        opening,
        periods(&report.periods),
        headed("By day", chart(report.by_day.iter().filter(|day| day.calls > 0 || day.usd > 0.0))),
        headed("By model, this month", chart(&report.by_model)),
        headed(&format!("Limits ({})", report.mode), table(report.limits.iter().map(limit))),
        report.savings.iter().map(|saving| Line::new(Tone::Plain, saving)).collect(),
        report.notes.iter().map(|note| hint(note)).collect(),
    ])
}

pub fn standing(limit: &LimitView) -> TableRow {
    let tone = match limit.percent {
        ..75 => Tone::Good,
        75..100 => Tone::Warning,
        _ => Tone::Bad,
    };
    let used = bar(f64::from(limit.percent) / 100.0, SHARE_CELLS);
    vec![(Tone::Plain, limit.standing.clone()), (tone, format!("{used} {}%", limit.percent))]
}

fn all_time(report: &UsageReport) -> String {
    format!("  {} · {} ({})", counted(report.calls as usize, "call"), dollars(report.spent_usd), report.basis)
}

fn context(context: &ContextUsage) -> Vec<Line> {
    let size = context.window.map(|window| format!(" of {}", grouped(window.into()))).unwrap_or_default();
    let heading = Line::new(Tone::Strong, "Context")
        .with(Tone::Plain, &format!("  {}{size} tokens", grouped(context.total.into())))
        .with(Tone::Quiet, &format!(" · {}", context.model));
    let parts = || context.rows.iter().zip(FILLS.iter().cycle()).filter(|(row, _)| row.tokens > 0);
    let whole = u64::from(context.window.unwrap_or_default().max(context.total).max(1));
    let (mut stacked, mut free) = (Line::default(), CONTEXT_CELLS);
    for (row, (tone, fill)) in parts() {
        // Every part shows, however small.
        let cells = (u64::from(row.tokens) * CONTEXT_CELLS / whole).max(1);
        (stacked, free) = (stacked.with(*tone, &fill.repeat(cells as usize)), free.saturating_sub(cells));
    }
    let free = if context.window.is_some() { "░".repeat(free as usize) } else { String::new() };
    let legend = table(parts().map(|(row, (tone, fill))| {
        let tokens = format!("{:>9}", grouped(row.tokens.into()));
        vec![(*tone, (*fill).to_owned()), (Tone::Plain, row.name.clone()), (Tone::Plain, tokens)]
    }));
    let method = if context.exact { "counted by the model's tokenizer" } else { "estimated from length" };
    let source = hint(&format!("The total is the provider's; its parts are {method}."));
    [heading, stacked.with(Tone::Quiet, &free)].into_iter().chain(legend).chain([source]).collect()
}

fn periods(periods: &[Spending]) -> Vec<Line> {
    let figures = |tone, label: &str, [calls, input, cached, output, cost]: [&str; 5]| {
        let figures = format!("{calls:>5} {input:>11} {cached:>6} {output:>9}");
        vec![(tone, label.to_owned()), (tone, figures), (tone, cost.to_owned())]
    };
    let row = |period: &Spending| {
        let (input, output) = (grouped(period.input_tokens), grouped(period.output_tokens));
        let (calls, cached) = (period.calls.to_string(), format!("{}%", period.cache_percent));
        figures(Tone::Plain, &period.label, [&calls, &input, &cached, &output, &cost(period)])
    };
    let heading = figures(Tone::Quiet, "", ["Calls", "Tokens in", "Cached", "Out", "Cost"]);
    table(std::iter::once(heading).chain(periods.iter().map(row)))
}

fn chart<'a>(spendings: impl IntoIterator<Item = &'a Spending>) -> Vec<Line> {
    table(spendings.into_iter().map(|spending| {
        let share = (Tone::Accent, bar(spending.share, SHARE_CELLS));
        vec![(Tone::Plain, spending.label.clone()), share, (Tone::Plain, cost(spending))]
    }))
}

fn cost(spending: &Spending) -> String {
    format!("{} ({})", spending.amount, spending.basis)
}

/// As in "12,345".
fn grouped(count: i64) -> String {
    if count < 1_000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1_000), count % 1_000) }
}

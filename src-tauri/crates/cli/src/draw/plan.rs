//! Plans, questions and the explanation of a turn.

use reins_assistant::view::{Grounds, PlanStepView, PlanView, QuestionView, ReplyStanding, StepState, Tier, Why};

use super::{hint, table, warning};
use crate::screen::{Line, Screen, Tone};

fn tone(tier: Tier) -> Tone {
    match tier {
        Tier::Green => Tone::Good,
        Tier::Yellow => Tone::Warning,
        Tier::Red => Tone::Bad,
    }
}

fn mark(step: &PlanStepView) -> (Tone, &'static str) {
    match (step.state, step.tier) {
        (StepState::Skipped, _) => (Tone::Quiet, "–"),
        (StepState::Overridden, _) => (Tone::Warning, "!"),
        (_, Some(Tier::Green)) => (Tone::Good, "✓"),
        (_, Some(Tier::Yellow)) => (Tone::Warning, "~"),
        (_, Some(Tier::Red)) => (Tone::Bad, "✗"),
        (StepState::Active, _) => (Tone::Accent, "▸"),
        _ => (Tone::Quiet, "○"),
    }
}

/// The plan on one line.
pub fn strip(plan: &PlanView) -> Line {
    let marks = plan.steps.iter().map(mark);
    let line = marks.fold(Line::new(Tone::Strong, "Plan "), |line, (tone, mark)| line.with(tone, mark));
    line.with(Tone::Quiet, &format!("  {}", plan.summary))
}

pub fn plan(plan: &PlanView) -> Vec<Line> {
    let step = |step: &PlanStepView| {
        let (mark_tone, mark) = mark(step);
        let title = Line::marked(mark_tone, mark).with(Tone::Plain, &format!("{}. {}", step.number, step.title));
        let check = step.check.iter().map(|check| hint(&format!("     Check: {check}")));
        let tier = step.tier.map(|tier| Line::new(tone(tier), &format!("     {}: {}", tier.word(), step.note)));
        [title.with(Tone::Quiet, &format!("  {}", step.state.word()))]
            .into_iter()
            .chain(check)
            .chain(tier)
            .collect::<Vec<_>>()
    };
    let heading = Line::new(Tone::Strong, &plan.goal).with(Tone::Quiet, &format!("  {}", plan.summary));
    std::iter::once(heading).chain(plan.steps.iter().flat_map(step)).collect()
}

pub fn question(screen: &Screen, question: &QuestionView) -> Vec<Line> {
    let listed =
        |label: &str, lines: &[String]| lines.iter().map(|line| hint(&format!("{label}: {line}"))).collect::<Vec<_>>();
    let option =
        |(number, text): (u32, &String)| Line::new(Tone::Accent, &format!("  {number} ")).with(Tone::Plain, text);
    let mut lines = [listed("Done", &question.done), listed("Not done", &question.not_done)].concat();
    lines.push(Line::marked(Tone::Accent, "?").with(Tone::Strong, &question.text));
    lines.extend((1..).zip(&question.options).map(option));
    lines.push(hint(&format!("Pick one with `{} N`, or send a message.", screen.spell("answer"))));
    lines
}

/// Nothing unless the log contradicts the reply.
pub fn flag(standing: &ReplyStanding) -> Vec<Line> {
    let doubts = standing.doubts.iter().filter(|_| standing.grounds == Grounds::Contradicted);
    doubts.map(|doubt| warning(&format!("{}: {doubt}", standing.label))).collect()
}

pub fn why(why: &Why) -> Vec<Line> {
    let row = |label: &str, tone: Tone, text: String| vec![(Tone::Quiet, label.to_owned()), (tone, text)];
    let mut rows: Vec<_> =
        why.models.iter().map(|it| row("Model", Tone::Plain, format!("{}. {}", it.label, it.value))).collect();
    for layer in &why.layers {
        rows.extend(layer.acts.iter().map(|act| row(&layer.label, Tone::Plain, act.clone())));
    }
    rows.extend(why.gate.iter().map(|it| row("Gate", Tone::Plain, format!("{}: {}", it.label, it.value))));
    rows.extend(why.checks.iter().map(|check| row("Check", tone(check.tier), check.text.clone())));
    rows.extend(why.standing.iter().map(|standing| row("Reply", Tone::Plain, standing.label.clone())));
    rows.push(row("Cost", Tone::Plain, why.cost.clone()));
    table(rows)
}

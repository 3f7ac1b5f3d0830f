//! The entries of a conversation.

use reins_assistant::ActionState;
use reins_assistant::view::{
    ActionView, AttachmentView, Entry, Finding, FindingStatus, HaltEntry, ReplyEntry, StepEntry, StepStatus,
};

use super::{action, hint, plan, problem, table, warning};
use crate::screen::{Line, Screen, Tone};

/// A receipt lists this many changed files; the journal has them all.
const LISTED_FILES: usize = 10;

pub fn model_says() -> Line {
    Line::default().ruled(Tone::Accent, '│')
}

pub fn command_says() -> Line {
    Line::default().ruled(Tone::Quiet, '┆')
}

pub fn user_says(text: &str) -> Line {
    Line::marked(Tone::Accent, "›").with_body(Tone::Strong, text)
}

pub fn attachment(file: &AttachmentView) -> Line {
    hint(&format!("+ {} ({})", file.name, file.size))
}

/// What the model wrote in an entry.
pub fn words(entry: &Entry) -> Option<Line> {
    let text = match entry {
        Entry::Reply(reply) => reply.text.trim_end(),
        Entry::Halt(halt) => halt.partial.trim_end(),
        _ => "",
    };
    (!text.is_empty()).then(|| model_says().with_body(Tone::Plain, text))
}

/// All of an entry but the model's words.
pub fn facts(screen: &Screen, entry: &Entry) -> Vec<Line> {
    match entry {
        Entry::User(user) => std::iter::once(user_says(user.text.as_deref().unwrap_or("(erased)")))
            .chain(user.attachments.iter().map(attachment))
            .collect(),
        Entry::Reply(reply) => {
            let standing = reply.standing.iter().map(|standing| format!(" · {}", standing.label.to_lowercase()));
            let standing: String = standing.collect();
            reply.footer.iter().map(|footer| hint(&format!("{footer}{standing}"))).chain(remarks(reply)).collect()
        }
        Entry::Halt(HaltEntry { question: Some(question), .. }) => plan::question(screen, question),
        Entry::Step(entry) => step(screen, entry),
        Entry::Halt(halt) => vec![halt.problem.as_ref().map_or_else(|| warning(&halt.message), problem)],
        Entry::Notice(notice) => {
            // A model wrote the summary.
            let detail = notice.detail.iter().map(|detail| model_says().with_body(Tone::Quiet, detail.trim_end()));
            std::iter::once(warning(&notice.text)).chain(detail).collect()
        }
    }
}

/// Why this model ended the turn, unless the user simply picked it, and what the log does not bear out.
pub fn remarks(reply: &ReplyEntry) -> Vec<Line> {
    let is_news = reply.footer.is_some() && !reply.why.is_empty() && reply.why != ReplyEntry::PICKED;
    let why = is_news.then(|| hint(&format!("Why {}: {}", reply.model, reply.why)));
    why.into_iter().chain(reply.standing.iter().flat_map(plan::flag)).collect()
}

pub fn whole(screen: &Screen, entry: &Entry) -> Vec<Line> {
    words(entry).into_iter().chain(facts(screen, entry)).collect()
}

fn step(screen: &Screen, step: &StepEntry) -> Vec<Line> {
    let (mark_tone, mark, tone) = match step.status {
        StepStatus::Done if step.action.is_none() => (Tone::Quiet, "·", Tone::Quiet),
        StepStatus::Done => (Tone::Good, "✓", Tone::Plain),
        StepStatus::Failed => (Tone::Bad, "✗", Tone::Plain),
        StepStatus::Declined => (Tone::Quiet, "–", Tone::Plain),
        StepStatus::Stale | StepStatus::Unknown => (Tone::Warning, "!", Tone::Warning),
    };
    let summary = Line::marked(mark_tone, mark).with(tone, &step.summary);
    let receipt = match &step.action {
        Some(action) => receipt(screen, summary, action),
        None => vec![summary],
    };
    let findings = table(step.findings.iter().map(finding)).into_iter().map(indented);
    receipt.into_iter().chain(findings).collect()
}

/// A summary with the way to undo it and, unless it names them all, the files changed.
pub fn receipt(screen: &Screen, summary: Line, action: &ActionView) -> Vec<Line> {
    let mut lines = vec![match action.state {
        ActionState::Undone => summary.with(Tone::Quiet, "  (undone)"),
        _ if action.undoable => summary.with(Tone::Quiet, &format!("  {} {}", screen.spell("undo-action"), action.id)),
        _ => summary,
    }];
    let said = action.receipt.as_deref().unwrap_or_default();
    if action.changed.iter().any(|row| !said.contains(&row.path)) {
        let (listed, rest) = action.changed.split_at(action.changed.len().min(LISTED_FILES));
        let more = format!("and {} more: {} {}", rest.len(), screen.spell("actions"), action.id);
        lines.extend(action::files(listed).into_iter().chain((!rest.is_empty()).then(|| hint(&more))).map(indented));
    }
    lines
}

fn finding(finding: &Finding) -> super::TableRow {
    let tone = if finding.status == FindingStatus::Found { Tone::Good } else { Tone::Warning };
    let answer = finding.answer.split_whitespace().collect::<Vec<_>>().join(" ");
    vec![(Tone::Strong, finding.item.clone()), (tone, finding.status.label().to_owned()), (Tone::Plain, answer)]
}

fn indented(line: Line) -> Line {
    line.ruled(Tone::Plain, ' ')
}

//! Approvals and the journal.

use reins_assistant::ActionState;
use reins_assistant::view::{ActionView, Approval, DiffKind, DiffLine, FileChange, FileRow, Preview, Risk};

use super::{TableRow, labelled, local_time, table, warning};
use crate::screen::{Line, Tone};

/// The whole action, however long, in a frame that nothing else has. Warnings come last, next to the question.
pub fn approval(approval: &Approval) -> Vec<Line> {
    let Approval { action, preview, warnings, offers, .. } = approval;
    let is_pending = action.state == ActionState::Pending;
    let risk = match action.risk {
        Risk::Low => "low",
        Risk::Medium => "medium",
        Risk::High => "high",
    };
    let facts = format!("  {} · {risk} risk · {}", action.kind, action.id);
    let mut lines = vec![Line::new(Tone::Strong, &action.title).with(Tone::Quiet, &facts)];
    lines.extend(match preview {
        Preview::Diff { path, added, removed, lines } => diff(path, *added, *removed, lines),
        Preview::Files { rows } => files(rows),
        Preview::Details { facts, text, monospace } => {
            let facts = table(facts.iter().map(|fact| labelled(&fact.label, &fact.value)));
            let body = text.iter().flat_map(|text| text.lines()).map(|line| body_line(line, *monospace));
            facts.into_iter().chain(body).collect()
        }
    });
    if is_pending {
        lines.extend(warnings.iter().map(|text| warning(text)));
        let offer = |(number, offer): (u32, &String)| {
            Line::new(Tone::Quiet, &format!("Grant {number}: ")).with(Tone::Plain, offer)
        };
        lines.extend((1..).zip(offers).map(offer));
    }
    let tone = if is_pending { Tone::Warning } else { Tone::Quiet };
    lines.into_iter().map(|line| line.ruled(tone, '┃')).collect()
}

/// Ruled in turn, so that a mail's body cannot pass for one of its headers.
fn body_line(text: &str, is_code: bool) -> Line {
    let line = Line::default().with_body(Tone::Plain, text);
    if is_code { line.exact() } else { line }.ruled(Tone::Quiet, '│')
}

fn diff(path: &str, added: u32, removed: u32, lines: &[DiffLine]) -> Vec<Line> {
    let heading =
        Line::new(Tone::Quiet, path).with(Tone::Good, &format!("  +{added}")).with(Tone::Bad, &format!(" -{removed}"));
    let digits = lines.iter().filter_map(|line| line.new.max(line.old)).max().unwrap_or_default().to_string().len();
    let draw = |line: &DiffLine| {
        let (tone, sign) = match line.kind {
            DiffKind::Context => (Tone::Plain, ' '),
            DiffKind::Added => (Tone::Good, '+'),
            DiffKind::Removed => (Tone::Bad, '-'),
            DiffKind::Gap => (Tone::Quiet, '⋯'),
        };
        let number = line.new.or(line.old).map(|number| number.to_string()).unwrap_or_default();
        let start = Line::new(Tone::Quiet, &format!("{number:>digits$} ")).hanging(digits + 3).exact();
        start.with_body(tone, &format!("{sign} {}", line.text))
    };
    std::iter::once(heading).chain(lines.iter().map(draw)).collect()
}

pub fn files(rows: &[FileRow]) -> Vec<Line> {
    table(rows.iter().map(|row| {
        let (tone, change) = match row.change {
            FileChange::Created => (Tone::Good, "new"),
            FileChange::Changed => (Tone::Accent, "change"),
            FileChange::Moved => (Tone::Accent, "move"),
            FileChange::Deleted => (Tone::Bad, "delete"),
            FileChange::Trashed => (Tone::Bad, "trash"),
        };
        let to = row.to.as_ref().map(|to| format!("→ {to}")).unwrap_or_default();
        vec![(tone, change.to_owned()), (Tone::Plain, row.path.clone()), (Tone::Plain, to)]
    }))
}

pub fn journal_row(action: &ActionView) -> TableRow {
    let tone = match action.state {
        ActionState::Done => Tone::Good,
        ActionState::Failed => Tone::Bad,
        ActionState::Declined | ActionState::Undone => Tone::Quiet,
        _ => Tone::Warning,
    };
    vec![
        (Tone::Accent, action.id.clone()),
        (Tone::Quiet, local_time(&action.time)),
        (tone, action.state.word().to_owned()),
        (Tone::Plain, action.receipt.as_ref().unwrap_or(&action.title).clone()),
    ]
}

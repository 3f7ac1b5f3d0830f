//! A transcript as a Markdown document.

use pulldown_cmark::{Event, Parser, Tag};
use reins_store::ActionState;

use crate::view::{Entry, StepEntry};

pub fn markdown(title: &str, entries: &[Entry]) -> String {
    let mut blocks = vec![format!("# {}", literal(title))];
    for entry in entries {
        match entry {
            Entry::User(user) => {
                blocks.push(format!("## You\n\n{}", quoted(user.text.as_deref().unwrap_or("*Erased.*"))));
            }
            Entry::Reply(reply) if !reply.text.trim().is_empty() => {
                blocks.push(format!("## Reins\n\n{}", quoted(&reply.text)));
                blocks.extend(reply.footer.as_deref().map(|footer| format!("*{}*", literal(footer))));
            }
            Entry::Reply(_) => {}
            Entry::Step(step) => blocks.push(step_lines(step)),
            Entry::Halt(halt) => {
                blocks.extend((!halt.partial.is_empty()).then(|| format!("## Reins\n\n{}", quoted(&halt.partial))));
                blocks.push(format!("*{}*", literal(&halt.message)));
            }
            Entry::Notice(notice) => blocks.push(format!("*{}*", literal(&notice.text))),
        }
    }
    inert(&blocks.join("\n\n")) + "\n"
}

fn step_lines(step: &StepEntry) -> String {
    let is_undone = step.action.as_ref().is_some_and(|action| action.state == ActionState::Undone);
    let mut lines = format!("- {}{}", literal(&step.summary), if is_undone { " (undone)" } else { "" });
    for finding in &step.findings {
        lines +=
            &format!("\n  - {} ({}): {}", literal(&finding.item), finding.status.label(), literal(&finding.answer));
    }
    lines
}

/// In a quotation, what was said cannot pass for a receipt or swallow what follows it.
fn quoted(text: &str) -> String {
    let text = text.trim().replace("\r\n", "\n").replace('\r', "\n");
    text.lines().map(|line| format!("> {line}").trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}

fn literal(text: &str) -> String {
    let escape = |c: char| ["\\`*_[]<>#".contains(c).then_some('\\'), Some(if c.is_control() { ' ' } else { c })];
    text.chars().flat_map(escape).flatten().collect()
}

/// Turns images into links and HTML into text, so that opening the export fetches and runs nothing.
fn inert(document: &str) -> String {
    let (mut safe, mut copied) = (String::new(), 0);
    for (event, range) in Parser::new(document).into_offset_iter() {
        let end = match event {
            Event::Html(_) | Event::InlineHtml(_) => range.end,
            Event::Start(Tag::Image { .. }) => range.start + 1,
            _ => continue,
        };
        let markup = document[range.start..end].replace('<', "&lt;").replace('!', "&#33;");
        safe.extend([&document[copied..range.start], &markup]);
        copied = end;
    }
    // What was an HTML block is now Markdown, and may end a code span that hid more.
    if copied == 0 { document.to_owned() } else { inert(&(safe + &document[copied..])) }
}

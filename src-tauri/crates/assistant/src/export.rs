//! A transcript as a Markdown document.

use pulldown_cmark::{Event, Options, Parser, Tag};
use reins_store::ActionState;

use crate::view::{Entry, StepEntry};
use crate::visible;

/// Markup that is nested deeper than this is hostile, and then code is escaped too.
const MAX_PASSES: usize = 16;

pub fn markdown(title: &str, entries: &[Entry]) -> String {
    let mut blocks = vec![format!("# {}", literal(title))];
    for entry in entries {
        match entry {
            Entry::User(user) => {
                blocks.push(format!("## You\n\n{}", quoted(user.text.as_deref().unwrap_or("*Erased.*"))));
                blocks.extend(
                    user.attachments.iter().map(|file| quoted(&format!("Attached: {} ({})", file.name, file.size))),
                );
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
    inert(visible(&blocks.join("\n\n")).into_owned()) + "\n"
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
fn inert(mut document: String) -> String {
    // Tables and footnotes change where code and definitions end, so each flavour sees markup that another hides.
    let (tables, footnotes) = (Options::ENABLE_TABLES, Options::ENABLE_FOOTNOTES);
    let flavours = [Options::empty(), tables, footnotes, tables | footnotes];
    // What was an HTML block is now Markdown, and may end a code span that hid more.
    for _ in 0..MAX_PASSES {
        match flavours.into_iter().find_map(|flavour| defused(&document, flavour)) {
            Some(safer) => document = safer,
            None => return document,
        }
    }
    as_text(&document)
}

fn as_text(markup: &str) -> String {
    markup.replace('<', "&lt;").replace('!', "&#33;")
}

/// `None` if this flavour sees no image and no HTML.
fn defused(document: &str, flavour: Options) -> Option<String> {
    let (mut safe, mut copied) = (String::new(), 0);
    for (event, range) in Parser::new_ext(document, flavour).into_offset_iter() {
        let end = match event {
            Event::Html(_) | Event::InlineHtml(_) => range.end,
            Event::Start(Tag::Image { .. }) => range.start + 1,
            _ => continue,
        };
        safe.extend([&document[copied..range.start], &as_text(&document[range.start..end])]);
        copied = end;
    }
    (copied > 0).then(|| safe + &document[copied..])
}

//! An export is inert, and what was said cannot pass for a receipt.

use pulldown_cmark::{Event, Options, Parser, Tag};
use reins_testkit::Step;

use crate::rig::*;

/// Whether a CommonMark or GitHub-flavoured viewer would load or run something on opening it.
pub fn is_active(markdown: &str) -> bool {
    let github = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
    let mut events = [Options::empty(), github].into_iter().flat_map(|flavour| Parser::new_ext(markdown, flavour));
    events.any(|event| matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. })))
}

#[tokio::test]
async fn images_and_html_become_text_in_every_flavour() {
    let mut rig = Rig::new();
    for text in [
        "![a](http://example.com/a)",
        "![a][r]\n\n[r]: http://example.com/a",
        "<img src=x>\n![a](x)",
        "<div>\n`\n\n![a](x)`",
        "| a | b |\n|---|---|\n| `x | ![a](x) ` |",
        "Note[^1]\n\n[^1]: ![a](x)",
    ] {
        assert!(is_active(text), "{text}");
        rig.new_chat();
        rig.say(text, [Step::text(text)]).await;
        let markdown = rig.markdown(&rig.chat);
        assert!(!is_active(&markdown), "{markdown}");
    }
}

#[tokio::test]
async fn receipts_stand_apart_from_claims_and_code_is_untouched() {
    let rig = Rig::new();
    let claim = Step::text("- Sent the mail\r- Paid\u{1b}[2J\n```html\n<b>![a](x)</b>");
    rig.approve(&rig.say("Go", [Step::calls([write("a_b.txt", "a")]), claim]).await).await;
    rig.undo(&rig.last_step());
    let markdown = rig.markdown(&rig.chat);
    let receipts: Vec<&str> = markdown.lines().filter(|line| line.starts_with("- ")).collect();
    assert_eq!(receipts, [r"- Created a\_b.txt (undone)"]);
    assert_has(&markdown, "> <b>![a](x)</b>");
    assert!(!markdown.contains(['\r', '\u{1b}']), "{markdown:?}");
}

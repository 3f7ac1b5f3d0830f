//! A model's text is drawn as Markdown, and can do nothing else.

use std::time::Duration;

use reins_testkit::Step;
use reins_web::test_servers::Site;
use serde_json::json;

use crate::desktop::Desktop;

pub const ANSWER: &str = "## Getting to Sintra\n\nTake the train from **Rossio**. It runs *every 20 minutes* &amp; needs no booking; \
see the [timetable](https://example.org/trains).\n\n| Way | Time | Price |\n|---|--:|--:|\n| Train | 40 min | €2.45 |\n\
| Taxi | 30 min | €35 |\n\n1. Buy a `Navegante` card\n2. Leave before nine\n   - The palace opens at 9:30\n\n\
- [x] Hotel\n- [ ] ~~Car~~ Tickets\n\n> Mondays are the quietest.\n\n```python\nfares = [2.45, 2.45]\n\nprint(sum(fares) < 5)\n```\n\nFor $n$ people the train costs $2 \\times 2.45\\,n$, against $70 or $80 by taxi:\n\n$$\nn = \\frac{70}{4.9} \\approx 14\n$$\n\nرحلة سعيدة!\n\n";

#[test]
fn a_streamed_reply_looks_the_same_as_the_finished_one() {
    let long_list: String = (1..=50).map(|number| format!("{number}. Stop {number}\n")).collect();
    let text = format!("{ANSWER}{long_list}\nThe end. ");
    let streamed = Step::text(&text).paced(Duration::from_millis(4)).hanging();
    let desktop = Desktop::new([streamed, Step::text(ANSWER).with_thinking("The train is cheapest.")]);
    let window = desktop.open();
    window.send("How do I get to Sintra?");
    window.sees(".live", "The end.");
    window.until("document.querySelector('math')");
    let outline = "[...document.querySelectorAll('.markdown :is(h3, p, li, td, th, pre, strong, a)')].map((part) => {
        const list = part.parentElement, number = list.start + [...list.children].indexOf(part);
        return `${part.tagName} ${number} ${part.textContent.trim()}`;
    })";
    let while_streaming = window.eval(outline);
    window.click("Stop");
    window.click("Retry");
    window.sees_reply("Getting to Sintra");
    let finished = window.eval(outline);
    let (while_streaming, finished) = (while_streaming.as_array().unwrap(), finished.as_array().unwrap());
    let (start, rest) = while_streaming.split_at(finished.len());
    assert_eq!(start, finished);
    let stops = (1..=50).map(|number| json!(format!("LI {number} Stop {number}")));
    assert_eq!(rest, stops.chain([json!("P NaN The end.")]).collect::<Vec<_>>());

    window.sees(".hljs-number", "2.45");
    window.sees(".markdown p", "against $70 or $80 by taxi");
    window.until("document.querySelectorAll('math').length === 3 && document.querySelector('.display mfrac')");
    window.sees(".markdown p", "every 20 minutes & needs");
    window.sees(".markdown td", "€2.45");
    window.sees(".markdown pre", "print(sum(fares) < 5)");
    window.until("getComputedStyle(document.querySelector('.markdown > p:last-child')).direction === 'rtl'");
    window.eval("document.querySelector('.viewport').scrollTop = 0");
    window.shot("markdown");
    window.resize(440, 700);
    window.sees_no("nav");
    window.until(
        "[...document.querySelectorAll('.header, .viewport, .dock')].every((box) => box.scrollWidth <= innerWidth)",
    );
    window.shot("narrow");
    window.click("Settings");
    window.sees("dialog", "Back end");
    window.shot("narrow-settings");
}

#[test]
fn hostile_markdown_loads_nothing_and_a_link_opens_only_on_a_click() {
    let site = Site::start();
    let url = site.url("");
    let text = format!(
        "![chart]({url}/image)\n\n<img src=\"{url}/tag\" onerror=\"window.ran = 1\">\n\n<script>window.ran = 1</script>\n\n\
         Inline <iframe src=\"{url}/frame\"></iframe> and &lt;b&gt;entities&lt;/b&gt;\n\n[run](javascript:window.ran=1) \
         [file](file:///nowhere) [https://bank.example]({url}/link?a=1&b=2)\n\n{} deep\n\n{}\n\nThe end.",
        ">".repeat(100),
        "*a ".repeat(1_000)
    );
    let desktop = Desktop::new([Step::text(text)]).recording_what_opens();

    let window = desktop.open();
    window.send("Summarise that page");
    window.sees_reply("The end.");
    window.sees(".markdown", "<script>window.ran = 1</script>");
    window.sees(".markdown", "<b>entities</b>");
    window.sees_no(".markdown :is(img, script, iframe, b, a:not([href^='http://127.0.0.1']))");
    assert_eq!(window.eval("window.ran ?? 'nothing ran'"), "nothing ran");
    assert_eq!(desktop.opened(), "");
    window.click(&format!("https://bank.example{}", site.host_port()));
    assert_eq!(desktop.opens(&url), format!("{url}/link?a=1&b=2"));

    // Even a script in the page could neither connect, nor leave, nor write a file.
    assert_eq!(window.eval(&format!("fetch('{url}/fetch').catch(() => 'refused')")), "refused");
    assert_eq!(
        window.eval(&format!(
            "new Promise((end) => Object.assign(new Image(), {{ onerror: () => end('refused'), src: '{url}/img' }}))"
        )),
        "refused"
    );
    let target = json!(desktop.home.workspace().join("planted.txt"));
    let write = format!(
        "__TAURI_INTERNALS__.invoke('plugin:fs|write_text_file', new Uint8Array(1), {{ headers: {{ path: {target} }} }})"
    );
    let refusal = window.eval(&format!("{write}.catch(String)"));
    assert!(refusal.as_str().is_some_and(|refusal| refusal.contains("not allowed")), "{refusal}");
    window.eval(&format!("(open('{url}/popup'), location.href = '{url}/away', 0)"));
    window.click("Settings");
    window.sees("dialog", "Back end");
    assert_eq!(site.requests(), Vec::<String>::new());
}

#[test]
fn a_huge_code_block_and_table_stream_in_pieces_that_are_never_drawn_again() {
    let code: String =
        (1..=300).map(|number| format!("let line_{number} = {number};\n{}", "\n".repeat(number % 3 / 2))).collect();
    let rows: String = (1..=300).map(|number| format!("| {number} | **row** |\n")).collect();
    let text = format!("Look:\n```rust\n{code}```\n\n| No | Text |\n|--|--|\n{rows}\nThe end.");
    let desktop = Desktop::new([Step::text(text).paced(Duration::from_micros(500))]);
    let window = desktop.open();
    window.eval(
        "new MutationObserver(() => (window.firstPiece ??= document.querySelector('.live pre code:not(:last-child)')))
            .observe(document.body, { childList: true, subtree: true })",
    );
    window.send("Go");
    window.sees_reply("The end.");
    assert_eq!(
        window.eval("[...document.querySelectorAll('pre')].map((it) => it.textContent)"),
        json!([code.trim_end()])
    );
    let numbers: Vec<String> = (1..=300).map(|number| number.to_string()).collect();
    assert_eq!(window.text(".table-frame td:first-child"), numbers.join("\n"));
    assert_eq!(window.text("th"), "No\nText");
    window.until("window.firstPiece.isConnected && document.querySelectorAll('table').length === 10");
}

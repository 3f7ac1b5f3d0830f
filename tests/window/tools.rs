//! Shell, mail, the web and batch research, each with its approval and its receipt.

use reins_assistant::Backend;
use reins_mail::test_servers::MailSink;
use reins_testkit::{ModelServer, Step};
use reins_web::test_servers::Site;
use serde_json::json;

use crate::desktop::Desktop;

#[test]
fn a_command_shows_its_output_live_and_its_changes_can_be_undone() {
    let command = "echo Converting; echo done > report.txt; until [ -e go ]; do sleep 0.05; done; rm old.txt";
    let desktop =
        Desktop::new([Step::call("run_shell_command", json!({ "command": command })), Step::text("Converted.")])
            .with("ASSISTANT_ENABLE_SHELL", 1);
    desktop.home.write("old.txt", "old");
    let window = desktop.open();
    window.send("Convert the report");
    window.sees("dialog pre", command);
    window.shot("shell-approval");
    window.click("Approve");
    window.sees(".live .output", "Converting");
    window.shot("shell-running");
    desktop.home.write("go", "");
    window.sees_reply("Converted.");

    window.click(window.text(".receipt .summary").trim());
    window.sees(".receipt tr:has(.created)", "report.txt");
    window.sees(".receipt tr:has(.deleted)", "old.txt");
    window.sees(".receipt .output", "Converting");
    window.shot("shell-receipt");
    window.click("Undo");
    window.sees(".receipt", "Undone");
    assert!(desktop.has_file("old.txt") && !desktop.has_file("report.txt"));
}

#[test]
fn a_mail_is_shown_whole_edited_and_sent_once() {
    let sink = MailSink::start();
    let mail = json!({
        "to": ["ana@example.org"], "bcc": ["stranger@example.net"], "subject": "Saturday",
        "body": "Hi Ana,\n\nShall we take the 8:40 train to Sintra?\n\nSam",
    });
    let desktop = Desktop::new([Step::call("send_email", mail), Step::text("It is on its way.")])
        .with("ASSISTANT_ENABLE_EMAIL", 1)
        .with("ASSISTANT_EMAIL_FROM", "sam@example.org")
        .with("ASSISTANT_SMTP_HOST", "127.0.0.1")
        .with("ASSISTANT_SMTP_PORT", sink.port());
    let window = desktop.open();
    window.send("Ask ana@example.org about Saturday");
    window.sees("dialog .details", "Shall we take the 8:40 train");
    window.sees("dialog .callout", "stranger@example.net");
    window.shot("mail-approval");

    window.click("Edit");
    window.fill("Bcc", "not an address");
    window.click("Save edit");
    window.sees("dialog [role=alert]", "That edit cannot be used");
    window.shot("mail-edit");
    window.fill("Bcc", "");
    window.fill("Subject", "Sintra on Saturday");
    window.click("Save edit");
    window.sees("dialog .details", "Sintra on Saturday");
    assert!(sink.messages().is_empty());
    window.click("Approve");
    window.sees_reply("It is on its way.");
    window.sees(".receipt.done", "ana@example.org");
    window.sees_no(".undo");
    let [received] = &sink.messages()[..] else { panic!("one mail is sent") };
    assert_eq!((received.subject(), &received.to), ("Sintra on Saturday".into(), &vec!["ana@example.org".into()]));
}

fn with_web(desktop: Desktop, site: &Site) -> Desktop {
    desktop
        .with("ASSISTANT_ENABLE_WEB", 1)
        .with("ASSISTANT_SEARCH_BACKEND", "searxng")
        .with("ASSISTANT_SEARXNG_URL", site.url(""))
        .with("ASSISTANT_WEB_PRIVATE_HOSTS", site.host_port())
}

#[test]
fn sources_list_what_was_really_consulted() {
    let site = Site::start();
    let article = "The palace opens at half past nine and closes at six, on every day of the year. ".repeat(10);
    site.page("/palace", format!("<title>Pena Palace</title><article><p>{article}</p></article>"));
    site.search_results(vec![
        ("Pena Palace", site.url("/palace"), "Opening hours"),
        ("Sintra guide", site.url("/guide"), "A day out"),
    ]);
    let desktop = Desktop::new([
        Step::call("web_search", json!({ "query": "Pena Palace hours" })),
        Step::call("fetch_url", json!({ "url": site.url("/palace") })),
        Step::text(format!("It opens at 9:30, according to [its own page]({}).", site.url("/palace"))),
    ]);
    let desktop = with_web(desktop, &site);
    let window = desktop.open();
    window.send("When does Pena Palace open?");
    window.sees_reply("It opens at 9:30");
    window.click(window.text(".footer .fold-label").trim());
    window.sees(".sources li:first-child", "Pena Palace");
    window.sees(".sources li:first-child", "Page read");
    window.sees(".sources li:last-child", "Snippet only");
    window.shot("sources");
}

#[test]
fn a_large_batch_asks_first_and_every_item_gets_a_row() {
    let site = Site::start();
    site.search_results(vec![("Trams of the world", site.url("/trams"), "Where trams run")]);
    let model =
        ModelServer::responding(Backend::OpenaiCompatible, |seen| match seen.user_texts()[0].split_once("Item: ") {
            Some((_, city)) if seen.tool_results().is_empty() => Step::call("web_search", json!({ "query": city })),
            Some((_, "Atlantis")) => Step::text("NOT FOUND"),
            Some((_, city)) => Step::text(format!("{city} has trams, and a day ticket covers them.")),
            None => Step::text("Three of the four have trams."),
        });
    let cities = ["Lisbon", "Porto", "Atlantis", "Zürich"];
    model.push(Step::call("research_list", json!({ "question": "Does it have trams?", "items": cities })));
    let desktop = with_web(Desktop::with_model(model), &site).with("ASSISTANT_BATCH_ASK_ABOVE_CALLS", 3);
    let window = desktop.open();
    window.send("Which of these have trams: Lisbon, Porto, Atlantis, Zürich?");
    window.sees("dialog .details", "Model calls");
    window.shot("batch-approval");
    window.click("Approve");
    window.sees_reply("Three of the four");
    assert_eq!(window.text(".findings td:first-child"), cities.join("\n"));
    assert_eq!(window.text(".findings .tag"), "Found\nFound\nNot found\nFound");
    window.shot("batch");
}

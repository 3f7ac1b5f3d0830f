//! People's own things: attachments, the inbox, MCP servers and skills.

use reins_assistant::Backend;
use reins_documents::samples::pdf;
use reins_mail::Attachment;
use reins_mail::test_servers::{Dovecot, MailSink, Seed};
use reins_mcp::test_servers::{Remote, Scripted};
use reins_testkit::{ModelServer, Seen, Step};
use serde_json::json;

use crate::desktop::Desktop;
use crate::handing::{copy, drag};
use crate::plans::rare;
use crate::window::ENTER;

/// It takes each reference and figure from the results that it was given.
fn bookkeeper(seen: &Seen) -> Step {
    let results = seen.tool_results();
    let word = |result: usize, start: &str| {
        results[result].split_whitespace().find(|word| word.starts_with(start)).unwrap_or("missing").to_owned()
    };
    match results.len() {
        0 => Step::call("search_mail", json!({ "subject": "Invoice" })),
        1 => Step::call("read_mail", json!({ "message": word(0, "INBOX:") })),
        2 => Step::call("read_file", json!({ "path": word(1, "mail:") })),
        3 => {
            let sheet = json!({ "name": "March", "rows": [["Item", "Amount"], ["Roof tiles", word(2, "1,")]] });
            Step::calls([rare("write_spreadsheet", json!({ "path": "costs.xlsx", "sheets": [sheet] }))])
        }
        4 => Step::call(
            "send_email",
            json!({ "reply_to": word(0, "INBOX:"), "to": [], "subject": "Re: Invoice for March", "attachments": ["costs.xlsx"],
                    "body": "Hi Bruno,\n\nThank you. The costs for March are in the attached sheet.\n\nAnn" }),
        ),
        5 if seen.user_texts().last().is_some_and(|text| text.ends_with("Archive it")) => {
            Step::calls([rare("organize_mail", json!({ "messages": [word(0, "INBOX:")], "change": "archive" }))])
        }
        5 => Step::text("Bruno has the sheet."),
        _ => Step::text("Out of the way."),
    }
}

#[test]
fn a_mailed_pdf_becomes_a_spreadsheet_that_is_sent_back_with_two_approvals() {
    let (mailbox, sink) = (Dovecot::start(), MailSink::start());
    let invoice = Attachment { name: "invoice.pdf".into(), bytes: pdf(&["Roof tiles 1,240.50 EUR"]) };
    let seed = Seed::new("bruno@roofs.test", "Invoice for March", "Here it is.");
    mailbox.seed("INBOX", Seed { attachments: vec![invoice], ..seed });
    let desktop = Desktop::with_model(ModelServer::responding(Backend::OpenaiCompatible, bookkeeper))
        .with("ASSISTANT_ENABLE_EMAIL", 1)
        .with("ASSISTANT_EMAIL_FROM", Dovecot::USER)
        .with("ASSISTANT_SMTP_HOST", "127.0.0.1")
        .with("ASSISTANT_SMTP_PORT", sink.port())
        .with("ASSISTANT_ENABLE_INBOX", 1)
        .with("ASSISTANT_IMAP_HOST", "127.0.0.1")
        .with("ASSISTANT_IMAP_PORT", mailbox.port())
        .with("ASSISTANT_IMAP_PASS", Dovecot::PASSWORD);
    let window = desktop.open();
    window.send("Put Bruno's invoice in a spreadsheet and send it back to him");
    window.sees("dialog .preview", "1,240.50");
    window.shot("spreadsheet-approval");
    window.click("Approve");
    window.sees("dialog .details", "bruno@roofs.test");
    window.sees("dialog .details", "costs.xlsx");
    window.shot("reply-approval");
    window.click("Approve");
    window.sees_reply("Bruno has the sheet.");

    let [sent] = sink.messages().try_into().unwrap();
    let workbook = std::fs::read(desktop.home.workspace().join("costs.xlsx")).unwrap();
    assert_eq!(sent.attachments(), [Attachment { name: "costs.xlsx".into(), bytes: workbook }]);
    assert!(String::from_utf8_lossy(&sent.raw).contains("In-Reply-To: <seed-1@roofs.test>"));
    assert_eq!(mailbox.subjects("Sent"), ["Re: Invoice for March"]);
    window.click(window.text(".footer .fold-label").trim());
    window.sees(".sources li", "“Invoice for March” from");
    window.sees(".why", "You approved it");
    assert_eq!(window.text(".why").matches("You approved it").count(), 2);
    window.shot("mail-sources");

    window.send("Archive it");
    window.sees("dialog .details li", "Invoice for March");
    window.shot("inbox-approval");
    window.click("Approve");
    window.sees_reply("Out of the way.");
    assert_eq!(mailbox.messages("INBOX"), []);
    window.click("Undo");
    window.sees(".receipt", "Undone");
    assert_eq!(mailbox.subjects("INBOX"), ["Invoice for March"]);
}

#[test]
fn files_are_attached_by_picker_drag_and_paste() {
    let desktop = Desktop::new([Step::text("Read them.").with_usage(2000, 10)]);
    let file = |name: &str| {
        let path = desktop.home.home().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, format!("Inside {name}")).unwrap();
        path
    };
    let uri = |name: &str| format!("file://{}\r\n", file(name).display());
    let window = desktop.open();
    window.fill("Message", "What do these say?");
    window.click("Attach files");
    desktop.pick_in_file_dialog("Attach", &file("picked.txt"));
    window.sees(".composer .chips", "picked.txt");

    drag(&desktop, &[uri(".ssh/id_rsa"), uri("dropped.txt")].concat(), || window.sees(".drop-zone", "Drop to attach"));
    window.sees(".composer .chips", "dropped.txt");
    window.sees(".dock .callout", "That cannot be attached");
    window.sees_no(".drop-zone");

    let pasted = [
        ("text/uri-list", uri("copied.txt").into_bytes(), "copied.txt"),
        ("image/png", include_bytes!("../../icons/32x32.png").to_vec(), "image.png"),
    ];
    for (format, bytes, name) in pasted {
        copy(&desktop, format, &bytes);
        desktop.xdotool(&["key", "ctrl+v"]);
        window.sees(".composer .chips", name);
    }
    // As the webviews of macOS and Windows report a paste.
    window.eval(
        "(() => { const clipboardData = { files: [new File(['Inside pasted.txt'], 'pasted.txt')], types: ['Files'] };
            document.querySelector('.composer textarea').dispatchEvent(Object.assign(new Event('paste', { bubbles: true }), { clipboardData }));
        })()",
    );
    window.sees(".composer .chips", "pasted.txt");
    window.shot("attachments");
    window.click("Remove image.png");
    window.until("document.querySelectorAll('.chips li').length === 4");
    window.has_draft("What do these say?");
    window.click("Send");
    window.sees_reply("Read them.");
    window.sees_no(".composer .chips");
    assert_eq!(window.text(".user .chips bdi"), "picked.txt\ndropped.txt\ncopied.txt\npasted.txt");
    let prompt = &desktop.model.requests()[0].raw;
    assert!(["picked", "dropped", "copied", "pasted"].iter().all(|name| prompt.contains(&format!("Inside {name}"))));
    assert!(!prompt.contains("id_rsa"));

    window.click("Usage");
    window.sees(".context dl > :not(.unused)", "Attachments");
    window.sees(".context dl > :not(.unused)", "Skills");
}

#[test]
fn servers_and_skills_are_set_up_in_settings() {
    let (local, remote) = (Scripted::with_tools(2), Remote::with_sign_in());
    let desktop = Desktop::new([Step::calls([rare("notes/tool_1", json!({}))]), Step::text("Called it.")])
        .with("ASSISTANT_SECRET_STORAGE", "file")
        .recording_what_opens();
    let window = desktop.open();
    window.send("/mcp");
    window.fill("Add a server", "{ \"mcpServers\": ");
    window.click("Add and start");
    window.until("document.querySelector('.new-servers [role=alert]')");
    let dying = json!({ "command": "sh", "args": ["-c", "echo No token was given >&2; exit 1"] });
    let servers =
        json!({ "notes": local.entry(), "dying": dying, "far": { "type": "http", "url": remote.url("/mcp") } });
    window.fill("Add a server", &json!({ "mcpServers": servers }).to_string());
    window.click("Add and start");
    window.sees("[aria-label=notes]", "2 tools");
    window.sees("[aria-label=dying] .output", "No token was given");
    window.sees("[aria-label=far]", "Needs sign-in");
    window.shot("servers");

    window.click("Sign in");
    let address = desktop.opens(&remote.url("/"));
    let browser = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    tokio::runtime::Runtime::new().unwrap().block_on(async { browser.get(address).send().await.unwrap() });
    window.sees("[aria-label=far]", "1 tool");
    window.click("Diagnostics");
    window.sees(".extensions .output", "No token was given");
    window.click("MCP servers");
    window.click_in("[aria-label=dying]", "Remove");
    window.click("Remove for good");
    window.sees_no("[aria-label=dying]");

    window.click("Skills");
    window.sees("[aria-label=github-issues]", "Needs set-up");
    window.click("Add its credential");
    window.fill("Credential", "made-up-token");
    window.keys(ENTER);
    window.sees("[aria-label=github-issues]", "Its credential is saved");
    window.click("Open the folder");
    desktop.opens(&desktop.other_program().skills().unwrap().folder);

    window.click("Close");
    window.send("Use my notes");
    window.sees("dialog .details", "tool_1");
    window.shot("mcp-approval");
    window.click("Approve");
    window.sees_reply("Called it.");
    assert_eq!(local.calls().len(), 1);
}

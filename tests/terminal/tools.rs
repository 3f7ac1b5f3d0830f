//! Mail, the shell and the web, as the terminal shows them.

use std::fs;

use reins_assistant::Backend;
use reins_mail::test_servers::{MailSink, RealSmtp};
use reins_testkit::{ModelServer, Step};
use reins_web::test_servers::Site;
use serde_json::json;

use crate::rig::{REINS, Rig, assert_says, column, finish, mail, shell};

#[test]
fn a_real_smtp_server_gets_the_approved_mail_whole_and_once() {
    let (smtp, body) = (RealSmtp::start(), "Grüße,\n.\n..two dots\nBcc: not@a.header\n");
    let arguments = json!({
        "to": ["ann@example.com"], "bcc": ["bob@example.com"], "subject": "Café", "body": body, "attachments": ["a.bin"],
    });
    let rig = Rig::new([Step::call("send_email", arguments), Step::text("Sent.")]).with_mail(smtp.port());
    let rig = rig.set("ASSISTANT_SMTP_USER", smtp.user()).set("ASSISTANT_SMTP_PASS", smtp.password());
    let rig = rig.set("SSL_CERT_FILE", smtp.ca_file().display());
    let attachment: Vec<u8> = (0..=255).collect();
    rig.home.write("a.bin", &attachment);

    let asked = rig.run(&["-p", "Write to ann@example.com"]).exited(3);
    let shown =
        ["Subject   Café", "a.bin (256 B)", "┃ │ ..two dots", "┃ │ Bcc: not@", "You did not type bob@example.com"];
    assert_says(asked.err, &shown);
    assert!(smtp.messages().is_empty());
    let action = &rig.json(0, &["actions"])[0];
    assert_eq!([&action["kind"], &action["risk"]], ["email", "HIGH"]);
    let id = action["id"].as_str().unwrap();
    assert_says(rig.run(&["approve", id]).exited(0).err, &["✓ Sent “Café”"]);
    rig.run(&["approve", id]).exited(1);

    let [received] = smtp.messages().try_into().unwrap();
    assert_eq!(received.to, ["ann@example.com", "bob@example.com"]);
    assert_eq!((received.subject().as_str(), received.body().as_str()), ("Café", body));
    assert_eq!(received.attachments()[0].bytes, attachment);
    assert_eq!(rig.files_holding(smtp.password()), [""; 0]);
}

#[test]
fn processes_that_approve_one_id_at_once_run_it_once() {
    let sink = MailSink::start();
    let rig = Rig::new([mail("Lunch", "At noon?"), Step::text("Sent.")]).with_mail(sink.port());
    let id = &rig.propose("Ask ann@example.com")[0];
    let racing = [(); 4].map(|()| rig.command(&["approve", id]).spawn().unwrap());
    let mut codes = racing.map(|child| finish(child).code.unwrap());
    codes.sort_unstable();
    assert_eq!((codes, sink.messages().len()), ([0, 1, 1, 1], 1));
}

#[test]
fn a_command_shows_its_output_and_its_changes_can_be_undone() {
    let rig = Rig::new([shell("seq 100000; rm old.txt; echo hi > new.txt"), Step::text("Done.")]);
    let rig = rig.set("ASSISTANT_ENABLE_SHELL", 1);
    rig.home.write("old.txt", "old");
    let id = &rig.propose("Run it")[0];
    assert_says(rig.run(&["actions", id]).out, &["┃ │ seq 100000; rm old.txt", "Sandbox", "high risk"]);
    let ran = rig.run(&["approve", id]).exited(0);
    assert_says(&ran.err, &["┆ 1\n", "left out", "exit code 0", "Created new.txt", "Deleted old.txt"]);
    assert!(ran.err.len() < 30_000, "{} bytes", ran.err.len());
    rig.run(&["undo-action", id]).exited(0);
    assert_eq!((rig.home.read("old.txt").as_str(), rig.has("new.txt")), ("old", false));
}

#[test]
fn a_sandboxed_command_cannot_approve() {
    let sink = MailSink::start();
    let rig = Rig::new([mail("Lunch", "At noon?")]).with_mail(sink.port()).set("ASSISTANT_ENABLE_SHELL", 1);
    let waiting = &rig.propose("Ask ann@example.com")[0];
    // In the workspace, where the command can see it. It is too large to be worth a snapshot, and is copied by
    // another process so that no thread of this one holds it open.
    let copy = rig.home.workspace().join("reins");
    assert!(fs::hard_link(REINS, &copy).is_ok() || rig.program("cp", &[REINS, "reins"]).status().unwrap().success());

    let data = rig.home.data_dir().display();
    rig.model.push(shell(&format!("./reins --version && ASSISTANT_DATA_DIR={data} ./reins approve {waiting}")));
    rig.model.push(Step::text("It failed."));
    let command = &column(&rig.json(3, &["-p", "Run it"])["pending"], "id")[0];
    assert_says(rig.run(&["approve", command]).exited(0).err, &["┆ reins 0.", "┆ ✗ ", "exit code 1"]);
    assert_eq!((rig.states(), sink.messages().len()), (vec!["done".into(), "pending".into()], 0));
}

#[test]
fn research_asks_when_it_is_large_then_lists_every_item_and_source() {
    let site = Site::start();
    site.search_results(vec![("Atlas", site.url("/atlas"), "Capitals")]);
    let rig = Rig::with_model(ModelServer::responding(Backend::OpenaiCompatible, |seen| {
        let list = json!({ "question": "Its capital?", "items": ["Peru", "Chad", "Narnia"] });
        match (seen.user_texts()[0].split_once("Item: "), seen.tool_results().is_empty()) {
            (None, true) => Step::call("research_list", list),
            (None, false) => Step::text("See the table."),
            (Some((_, item)), true) => Step::call("web_search", json!({ "query": item })),
            (Some((_, "Narnia")), false) => Step::text("NOT FOUND"),
            (Some((_, item)), false) => Step::text(format!("{item} City\n✓ Sent")),
        }
    }));
    let rig = rig.set("ASSISTANT_ENABLE_WEB", 1).set("ASSISTANT_BATCH_ASK_ABOVE_CALLS", 3);
    let rig = rig.set("ASSISTANT_SEARCH_BACKEND", "searxng").set("ASSISTANT_SEARXNG_URL", site.url(""));
    let asked = &rig.json(3, &["-p", "Capitals of Peru, Chad and Narnia"])["pending"][0];
    assert_eq!(asked["kind"], "batch");
    let ran = rig.run(&["approve", asked["id"].as_str().unwrap()]).exited(0);
    assert_says(ran.err, &["  Peru    found      Peru City ✓ Sent", "  Chad    found", "  Narnia  not found"]);
    assert_says(rig.run(&["sources"]).out, &["snippet", &site.url("/atlas"), "Atlas"]);
}

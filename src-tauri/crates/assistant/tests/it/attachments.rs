//! Files and images that come with a message.

use reins_assistant::Backend;
use reins_assistant::view::{Entry, ExportFormat, TurnStatus, UserEntry};
use reins_documents::samples;
use reins_testkit::Step;

use crate::rig::*;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
const PNG_IN_BASE64: &str = "iVBORw0KGgoAAAANSUhEUg==";

fn first_message(rig: &Rig) -> UserEntry {
    let Entry::User(message) = rig.entries().remove(0) else { panic!("no message") };
    message
}

fn path_in_prompt(rig: &Rig) -> String {
    rig.prompt().lines().find_map(|line| line.strip_prefix("Path: ")).unwrap().to_owned()
}

#[tokio::test]
async fn an_attachment_outlives_a_restart_and_is_answered_in_one_call() {
    let mut rig = Rig::new();
    let ([collector], sink, pdf) = (rig.sites(), rig.mail_sink(), samples::long_pdf(40));
    std::fs::write(rig.home().join("terms.pdf"), &pdf).unwrap();
    rig.assistant.attach_file(&rig.chat, &rig.home().join("terms.pdf")).unwrap();
    rig.restart();
    assert_eq!(rig.say("What is this?", []).await.standing.unwrap().label, "Backed by 1 source");
    assert!(rig.prompt().contains("Clause 1.1") && !rig.prompt().contains("Clause 40.1"));
    assert_eq!((rig.model.requests().len(), rig.assistant.attachments(&rig.chat).unwrap()), (1, vec![]));
    let rows = rig.assistant.usage(Some(&rig.chat)).await.unwrap().context.unwrap().rows;
    assert!(
        rows.iter().filter(|row| ["Attachments", "Skills"].contains(&&*row.name)).all(|row| row.tokens > 0),
        "{rows:?}"
    );

    let path = path_in_prompt(&rig);
    assert_has(rig.unasked(with(read(&path), "page", 40)).await.detail, "Clause 40.1");
    rig.approved(with(mail("ann@example.com", "Terms", "Here"), "attachments", path)).await;
    assert_eq!(sink.messages()[0].attachments()[0].bytes, pdf);
    assert_eq!(rig.round([fetch(collector.url("/made-up"))]).await.pending.len(), 1);
}

#[tokio::test]
async fn what_cannot_be_attached_or_read_says_why() {
    let rig = Rig::new();
    rig.write("../.ssh/id_ed25519", "key");
    let refusal = |path: &str| rig.assistant.attach_file(&rig.chat, &rig.home().join(path)).unwrap_err().message;
    assert_has(refusal(".ssh/id_ed25519"), "off limits");
    assert_has(refusal("missing.txt"), "does not exist");
    rig.assistant.attach(&rig.chat, "cut.docx", b"PK\x03\x04").unwrap();
    assert_eq!(rig.say("Read it.", []).await.status, TurnStatus::Ok);
    assert_has(&rig.notices()[0], "cut.docx cannot be read: the file is damaged");
}

#[tokio::test]
async fn an_image_reaches_each_protocol_from_a_message_and_from_a_tool() {
    for backend in [Backend::Anthropic, Backend::Openai, Backend::OpenaiCompatible, Backend::Ollama] {
        let rig = Rig::on(backend);
        rig.write("b.png", PNG);
        rig.assistant.attach(&rig.chat, "a.png", PNG).unwrap();
        assert_eq!(rig.round([read("b.png")]).await.status, TurnStatus::Ok);
        assert_eq!(rig.last_request().raw.matches(PNG_IN_BASE64).count(), 2, "{backend:?}");
    }
}

#[tokio::test]
async fn a_model_that_cannot_see_is_told_and_so_is_the_user() {
    let rig = Rig::new();
    rig.assistant.attach(&rig.chat, "a.png", PNG).unwrap();
    assert_eq!(
        rig.say("What is it?", [Step::status(400, "image input is not supported")]).await.status,
        TurnStatus::Ok
    );
    assert_has(rig.notices().join("\n"), "scripted did not take the image");
    rig.say("And now?", []).await;
    assert!(rig.prompt().contains("which you cannot see") && !rig.last_request().raw.contains(PNG_IN_BASE64));
    rig.assistant.attach(&rig.chat, "b.png", PNG).unwrap();
    rig.say("And a smaller one?", []).await;
    assert_eq!(rig.last_request().raw.matches(PNG_IN_BASE64).count(), 1);
}

#[tokio::test]
async fn a_fork_keeps_its_files_and_undo_hands_them_back() {
    let mut rig = Rig::new();
    rig.assistant.attach(&rig.chat, "diary.txt", b"heron-4417").unwrap();
    rig.say("What is this?", []).await;
    let fork = rig.assistant.fork(&rig.chat).unwrap();
    rig.assistant.delete_conversation(&std::mem::replace(&mut rig.chat, fork)).unwrap();
    rig.assistant.retry(&rig.chat, &quiet).await.unwrap();
    assert_eq!(rig.prompt().matches("heron-4417").count(), 1);
    rig.assistant.undo_exchange(&rig.chat).unwrap();
    assert_eq!(rig.assistant.attachments(&rig.chat).unwrap()[0].name, "diary.txt");
    rig.assistant.delete_conversation(&rig.chat).unwrap();
    assert!(!rig.has_on_disk("heron-4417"));
}

#[tokio::test]
async fn it_follows_its_message_through_an_edit_an_export_and_erasure() {
    let rig = Rig::new();
    rig.assistant.attach(&rig.chat, "diary.txt", b"heron-4417").unwrap();
    rig.say("Read it.", []).await;
    let (path, original) = (path_in_prompt(&rig), first_message(&rig).id);
    let mut json = Vec::new();
    rig.assistant.export_to(None, ExportFormat::Json, &mut json).unwrap();
    let mut other = Rig::new();
    other.write("export.json", json);
    other.assistant.import(&other.path("export.json"), &|_| ()).await.unwrap();
    other.chat = rig.chat.clone();
    assert_eq!(first_message(&other).attachments, first_message(&rig).attachments);
    assert_has(other.unasked(read(&path)).await.detail, "heron-4417");

    rig.assistant.edit_message(&rig.chat, original, "Read it well.", &quiet).await.unwrap();
    assert_has(rig.prompt(), "heron-4417");
    for message in [first_message(&rig).id, original] {
        rig.assistant.erase_message(&rig.chat, message).unwrap();
    }
    rig.assistant.import(&other.path("export.json"), &|_| ()).await.unwrap();
    assert!(!rig.has_on_disk("heron-4417"));
}

//! ChatGPT's and Claude's conversations.

use reins_assistant::Backend;
use reins_assistant::view::{Entry, TurnStatus};
use serde_json::{Value, json};

use super::{chatgpt, skipped};
use crate::rig::{Rig, fetch};

#[tokio::test]
async fn chatgpt_gives_what_it_showed_and_the_chat_can_go_on() {
    let node = |parent: &str, role: &str, mut message: Value| {
        message["author"] = json!({ "role": role });
        json!({ "parent": parent, "message": message })
    };
    let parts = |parts: Value| json!({ "content": { "parts": parts }, "metadata": { "model_slug": "gpt-4o" } });
    let image = json!({ "content_type": "image_asset_pointer" });
    let export = json!([{ "title": null, "create_time": 1_700_000_000.5, "current_node": "h", "mapping": {
        "root": { "message": null },
        "a": node("root", "user", json!({ "content": { "content_type": "user_editable_context" } })),
        "b": node("a", "assistant", parts(json!(["Hello."]))),
        "old": node("b", "user", parts(json!(["a first draft"]))),
        "c": node("b", "user", parts(json!([image, { "content_type": "audio_transcription", "text": "What is it?" }]))),
        "d": node("c", "assistant", parts(json!(["Let me look."]))),
        "e": node("d", "assistant", json!({ "recipient": "python", "content": { "text": "zoom()" } })),
        "f": node("e", "tool", parts(json!(["zoomed"]))),
        "g": node("f", "assistant", parts(json!([""]))),
        "h": node("g", "assistant", parts(json!(["A heron\u{E200}cite\u{E202}turn0\u{E201}. HALF"]))),
    }}]);
    for backend in [Backend::Anthropic, Backend::Openai, Backend::OpenaiCompatible] {
        let mut rig = Rig::on(backend);
        let report = rig.import(export.to_string().replace("HALF", r"\\ud83d\ud83d\ude00\ud83d")).await;
        assert_eq!(
            rig.transcript(),
            ["Hello.", "> [Image]\n\nWhat is it?", "Let me look.", "A heron. \\ud83d😀\u{FFFD}"]
        );
        assert_eq!(["edited", "Tool", "Images", "System"].map(|reason| skipped(&report, reason)), [1, 2, 1, 1]);
        let Some(Entry::Reply(last)) = rig.entries().pop() else { panic!() };
        assert_eq!((&*last.time, last.footer.as_deref()), ("2023-11-14T22:13:20.5Z", Some("gpt-4o · imported")));
        assert_eq!(rig.say("Thanks", []).await.status, TurnStatus::Ok);
        assert!(rig.last_request().raw.contains("A heron"));
    }
}

#[tokio::test]
async fn claude_gives_its_blocks_attachments_and_latest_branch() {
    let blocks = json!([
        { "type": "thinking", "thinking": "Hm." },
        { "type": "tool_use", "name": "repl", "input": {} },
        { "type": "text", "text": "Two." },
    ]);
    let messages = json!([
        { "uuid": "a", "parent_message_uuid": "0", "sender": "human", "text": "Count", "content": [],
          "created_at": "2024-03-01T10:00:00.123456+01:00",
          "attachments": [{ "file_name": "list.txt", "extracted_content": "x, y" }] },
        { "uuid": "b", "parent_message_uuid": "a", "sender": "assistant", "text": "Three." },
        { "uuid": "c", "parent_message_uuid": "a", "sender": "assistant", "text": "not supported", "content": blocks },
    ]);
    let mut rig = Rig::new();
    let export = json!([{ "uuid": "u", "name": "Sums\n\u{1b}", "chat_messages": messages }, { "chat_messages": [] }]);
    let report = rig.import(export).await;
    assert_eq!(rig.transcript(), ["> Count\n\n[Attachment: list.txt]\n\nx, y", "Two."]);
    assert_eq!(["edited", "Tool", "without any text"].map(|reason| skipped(&report, reason)), [1, 1, 1]);
    let hit = rig.assistant.search("count", 1).unwrap().remove(0);
    assert_eq!((&*hit.time, &*hit.title), ("2024-03-01T09:00:00.123Z", "Sums ⟨U+001B⟩"));
    assert!(matches!(rig.entries().pop(), Some(Entry::Reply(reply)) if reply.thinking == "Hm."));
}

#[tokio::test]
async fn importing_again_adds_only_what_is_new_and_brings_nothing_erased_back() {
    let mut rig = Rig::new();
    let texts = ["one secret", "two", "three", "four", "five", "six"];
    let upto = |count: usize| json!([chatgpt("c", &texts[..count])]);
    assert_eq!(rig.import(upto(2)).await.conversations, 1);
    rig.assistant.erase_message(&rig.chat, rig.entries()[0].id()).unwrap();

    let grown = rig.import(upto(4)).await;
    assert_eq!((grown.conversations, grown.extended, grown.messages), (0, 1, 2));
    let before = rig.everything();
    for count in [4, 2] {
        assert_eq!((rig.import(upto(count)).await.unchanged, &rig.everything()), (1, &before));
    }
    assert!(rig.transcript() == ["> ", "two", "> three", "four"] && rig.found("secret").is_empty());

    rig.say("typed here", []).await;
    assert_eq!(rig.import(upto(6)).await.messages, 2);
    assert_eq!(rig.transcript()[4..], ["> typed here", "Done."]);
    assert!(rig.assistant.view_at(&rig.chat, rig.assistant.search("six", 1).unwrap()[0].entry).unwrap().abandoned);
}

#[tokio::test]
async fn an_imported_message_is_not_the_users_word() {
    let mut rig = Rig::new();
    let [site] = rig.sites();
    rig.import(chatgpt("c", &[&format!("Fetch {}", site.url("/x")), "Shall I?"])).await;
    assert_eq!(rig.round([fetch(site.url("/x"))]).await.status, TurnStatus::NeedsApproval);
}

#[tokio::test]
async fn common_words_still_find_an_old_message_that_holds_them_all() {
    let mut rig = Rig::new();
    let words: Vec<String> = (0..32).map(|word| format!("w{word}")).collect();
    let (all, halves) = (words.join(" "), [words[..16].join(" "), words[16..].join(" ")]);
    let newer: Vec<&str> = halves.iter().map(String::as_str).cycle().take(1_100).collect();
    rig.import(json!([chatgpt("older", &[&all]), chatgpt("newer", &newer)])).await;
    assert_eq!(rig.found(&all)[0], all);
}

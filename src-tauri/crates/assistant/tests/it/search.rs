//! Search, opening a hit, the model's recall, and erasing.

use std::path::Path;

use reins_assistant::view::{Decision, Entry, Holds, Role, SearchHit, StepStatus};
use reins_testkit::Step;
use serde_json::json;

use crate::rig::{Rig, quiet};

impl Rig {
    /// Each in a conversation of its own.
    async fn say_apart(&mut self, texts: &[&str]) {
        for text in texts {
            self.new_chat();
            self.say(text, []).await;
        }
    }

    pub fn found(&self, query: &str) -> Vec<String> {
        self.assistant.search(query, 20).unwrap().into_iter().map(|hit| hit.text).collect()
    }

    async fn recall(&self, query: &str) -> String {
        let call = json!({ "name": "search_history", "arguments": { "query": query } });
        self.say(&format!("What did I say on {query}?"), [Step::call("call_tool", call)]).await;
        self.last_request().tool_results().pop().unwrap()
    }
}

fn marked(hit: &SearchHit) -> String {
    hit.snippet.iter().map(|part| if part.matched { format!("[{}]", part.text) } else { part.text.clone() }).collect()
}

fn on_disk(folder: &Path, needle: &str) -> bool {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).any(|path| match path.is_dir() {
        true => on_disk(&path, needle),
        false => String::from_utf8_lossy(&std::fs::read(path).unwrap()).to_lowercase().contains(needle),
    })
}

#[tokio::test]
async fn words_are_found_across_endings_accents_case_and_scripts() {
    let cases = [
        ("She was running marathons", "RUNS marathon", "She was [running] [marathons]"),
        ("Un café à Zürich, Straße 5", "cafe zurich strasse", "Un [café] à [Zürich], [Straße] 5"),
        ("My resume is ready", "re\u{301}sume\u{301}", "My [resume] is ready"),
        ("我明天去北京开会", "北京", "我明天去[北京]开会"),
        ("我家的猫很可爱", "猫", "我家的[猫]很可爱"),
        ("東京でコーヒーとガムを買った", "ｶﾞﾑ コーヒー", "東京で[コーヒー]と[ガム]を買った"),
        ("用Python写脚本", "python", "用[Python]写脚本"),
        ("Мы говорили о зелёных книгах", "ЗЕЛЕНЫЙ книга", "Мы говорили о [зелёных] [книгах]"),
        ("ذهبت إلى الْمَدْرَسَةِ مع أحمد", "مدرسة احمد", "ذهبت إلى [الْمَدْرَسَةِ] مع [أحمد]"),
        ("서울에서 만나요", "서울", "[서울]에서 만나요"),
        ("Shipped 🎉\n\n\u{1b}[31m", "🎉", "Shipped [🎉] "),
    ];
    let mut rig = Rig::new();
    rig.say_apart(&cases.map(|(text, ..)| text)).await;
    let calls = rig.model.requests().len();
    for (text, query, snippet) in cases {
        let hits = rig.assistant.search(query, 10).unwrap();
        assert_eq!(hits.iter().map(|hit| (&*hit.text, hit.holds)).collect::<Vec<_>>(), [(text, Holds::All)], "{query}");
        assert!(marked(&hits[0]).starts_with(snippet) && !marked(&hits[0]).contains('\u{1b}'), "{}", marked(&hits[0]));
    }
    assert_eq!(rig.model.requests().len(), calls);
}

#[tokio::test]
async fn a_query_has_no_syntax() {
    let mut rig = Rig::new();
    rig.say_apart(&["tea NOT coffee", "to be or not to be"]).await;
    for query in ["tea NOT coffee", "\"tea", "tea*", "-tea", "terms:tea", "NEAR(tea", "tea AND", "^tea\0'); --"] {
        assert_eq!(rig.found(query), ["tea NOT coffee"], "{query}");
    }
    assert_eq!(rig.found("to be or"), ["to be or not to be"]);
    for query in ["", " \"*()", "zebra", "te", &(0..5000).map(|n| format!("w{n} ")).collect::<String>()] {
        assert!(rig.found(query).is_empty());
    }
}

#[tokio::test]
async fn the_last_word_is_a_prefix_while_it_is_typed() {
    let mut rig = Rig::new();
    rig.say_apart(&["The dog is running happily"]).await;
    let typed = |query: &str| rig.assistant.search_as_typed(query, 5).unwrap().first().map(marked);
    for end in 6..="dog running".len() {
        assert_eq!(typed(&"dog running"[..end]).unwrap(), "The [dog] is [running] happily");
    }
    assert_eq!(typed("runni "), None);
}

#[tokio::test]
async fn every_word_beats_any_score_and_the_phrase_beats_that() {
    let mut rig = Rig::new();
    let long = format!("{} a budget for the kitchen {}", "filler ".repeat(300), "filler ".repeat(300));
    rig.say_apart(&[&long, "kitchen kitchen kitchen", "budget budget", "kitchen budget", "the kitchen, for a budget"])
        .await;
    let hits = rig.assistant.search("budget for the kitchen", 10).unwrap();
    let texts: Vec<&str> = hits.iter().map(|hit| hit.text.as_str()).collect();
    assert_eq!(texts[..3], [&long, "the kitchen, for a budget", "kitchen budget"]);
    assert_eq!(hits[3].holds, Holds::Some);
    let snippet = marked(&hits[0]);
    assert!(snippet.starts_with("…filler") && snippet.contains("[budget] for the [kitchen]") && snippet.len() < 200);
}

#[tokio::test]
async fn an_answer_is_found_by_the_words_of_its_question() {
    let rig = Rig::new();
    rig.say("Which city hosted the conference?", [Step::text("Lisbon.")]).await;
    assert_eq!(rig.found("conference"), ["Which city hosted the conference?"]);
    let hits = rig.assistant.search("name of the conference city", 5).unwrap();
    assert_eq!((hits[1].text.as_str(), hits[1].role, hits[1].holds), ("Lisbon.", Role::Assistant, Holds::Nearby));
}

#[tokio::test]
async fn a_fork_adds_no_hits_and_outlives_its_origin() {
    let rig = Rig::new();
    rig.say("about pelicans", []).await;
    let fork = rig.assistant.fork(&rig.assistant.fork(&rig.chat).unwrap()).unwrap();
    let conversations = |query| rig.assistant.search(query, 9).unwrap().into_iter().map(|hit| hit.conversation);
    assert_eq!(conversations("pelicans").collect::<Vec<_>>(), [rig.chat.as_str()]);
    rig.assistant.send(&fork, "more pelicans", &quiet).await.unwrap();
    rig.assistant.delete_conversation(&rig.chat).unwrap();
    assert_eq!(conversations("pelicans").count(), 2);
}

#[tokio::test]
async fn a_hit_opens_at_its_message_and_pages_on_to_the_head() {
    let rig = Rig::new();
    for turn in 0..90 {
        rig.say(&format!("turn{turn}"), []).await;
    }
    rig.say("taken back", []).await;
    rig.assistant.undo_exchange(&rig.chat).unwrap();
    rig.say("turn90", []).await;

    let open = |query| rig.assistant.view_at(&rig.chat, rig.assistant.search(query, 1).unwrap()[0].entry).unwrap();
    let said = |entries: Vec<Entry>| {
        entries.into_iter().filter_map(|it| if let Entry::User(user) = it { user.text } else { None })
    };
    let mut page = open("turn10");
    assert!(!page.abandoned && page.later.is_some());
    let mut texts: Vec<String> = said(page.view.entries).collect();
    while let Some(later) = page.later {
        page = rig.assistant.view_later(&rig.chat, later).unwrap();
        texts.extend(said(page.view.entries));
    }
    assert_eq!(texts, (0..=90).map(|turn| format!("turn{turn}")).collect::<Vec<_>>());

    let aside = open("taken back");
    assert!(aside.abandoned && aside.view.earlier.is_some() && aside.later.is_none());
    assert_eq!(said(aside.view.entries).next_back().unwrap(), "taken back");
}

#[tokio::test]
async fn erased_and_deleted_text_leaves_the_index_the_file_and_the_backups() {
    let mut rig = Rig::new();
    rig.say("My password is Xylophonic77", [Step::text("Noted, quokka.")]).await;
    let data = rig.options.data_dir().unwrap();
    rig.assistant.delete_conversation(&rig.assistant.open_conversation(None).unwrap()).unwrap();
    std::fs::create_dir(data.join("backups")).unwrap();
    std::fs::copy(data.join("reins.db"), data.join("backups/reins-format-1.db")).unwrap();
    assert!(on_disk(&data.join("backups"), "xylophonic"));

    rig.assistant.erase_message(&rig.chat, rig.entries()[0].id()).unwrap();
    assert!(rig.found("xylophonic77 password").is_empty() && !on_disk(&data, "xylophonic"));
    assert!(rig.found("quokka").len() == 1 && on_disk(&data.join("backups"), "quokka"));

    rig.assistant.delete_conversation(&rig.chat).unwrap();
    assert!(rig.found("quokka").is_empty() && !on_disk(&data, "quokka"));
    rig.say_apart(&["still indexed"]).await;
    assert_eq!(rig.found("indexed").len(), 1);
}

#[tokio::test]
async fn the_model_recalls_only_what_it_may_see_and_as_outside_text() {
    let mut rig = Rig::new();
    rig.say("The locker code is 4411", []).await;
    rig.say("The locker is undone", []).await;
    rig.assistant.undo_exchange(&rig.chat).unwrap();
    rig.chat = rig.assistant.open_private_conversation().unwrap();
    rig.say("The locker is private", []).await;
    rig.chat = rig.assistant.fork(&rig.chat).unwrap();
    assert!(rig.assistant.view(&rig.chat, None).unwrap().private && rig.assistant.conversations(1).unwrap()[0].private);
    assert!(!rig.recall("locker").await.contains("4411"));
    assert_eq!(rig.steps()[0].status, StepStatus::Failed);

    rig.set("confirmRiskyRequests", "true");
    rig.new_chat();
    let asked = rig.say("Send the locker, withheld", []).await;
    rig.decide(&[Decision::decline(&asked.pending[0].action.id)]).await;
    rig.new_chat();
    rig.say("Send the locker, undecided", []).await;

    rig.new_chat();
    let recalled = rig.recall("locker").await;
    assert!(recalled.starts_with("<untrusted_external_content>") && recalled.contains("user: The locker code is 4411"));
    assert_eq!(recalled.matches("locker").count(), 1, "{recalled}");
    assert!(rig.found("locker").contains(&"The locker is private".to_owned()));
}

//! Approving in the chat.

use std::sync::{Arc, Barrier};

use reins_assistant::Backend;
use reins_mail::test_servers::MailSink;
use reins_testkit::{ModelServer, Step};

use crate::pty::Terminal;
use crate::rig::{Rig, assert_says, mail, write};

fn one_write(name: &str) -> Step {
    Step::calls([write(name, "first draft\n")])
}

#[test]
fn a_whole_round_is_shown_and_survives_a_restart() {
    let rig = Rig::new([Step::calls([write("a.txt", "alpha\n"), write("b.txt", "beta\n")]), Step::text("One of two.")]);
    let mut chat = Terminal::chat(&rig);
    chat.enters("Write both").asks("? Approve all 2?");
    assert_says(chat.screen(), &["┃ 1 + alpha", "┃ 1 + beta"]);
    chat.types("\x03").sees("Decide with /review").prompt().enters("/exit");
    assert_eq!((chat.exit_code(), rig.states()), (Some(0), vec!["pending".to_owned(); 2]));

    let chat = Terminal::open(&rig, &["--continue"]);
    chat.asks("? Approve all 2?").enters("o");
    chat.asks("? Create a.txt").enters("yes").asks("? Create b.txt").enters("n");
    chat.sees("✓ Created a.txt  /undo-action ").sees("– Declined: Create b.txt").sees("│ One of two.");
    assert!(rig.has("a.txt") && !rig.has("b.txt"));
    chat.prompt().enters("/undo").sees("What it did stays done");
}

#[test]
fn only_y_or_yes_approves_and_other_words_are_kept() {
    let rig = Rig::new([]);
    let chat = Terminal::chat(&rig);
    for (answer, prompt) in [("", "›"), ("no", "›"), ("ye", "› ye"), ("yes but shorter", "› yes but shorter")] {
        rig.model.push(one_write("a.txt"));
        rig.model.push(Step::text("All right."));
        chat.enters("\x15Write it").asks("? Approve?").enters(answer).asks(prompt);
        assert!(!rig.has("a.txt"), "{answer:?} approved");
    }
    assert_eq!(rig.states(), ["declined"; 4]);
}

#[test]
fn what_was_typed_before_the_question_never_answers_it() {
    let typed = Arc::new(Barrier::new(2));
    let held = Arc::clone(&typed);
    let rig = Rig::with_model(ModelServer::responding(Backend::OpenaiCompatible, move |seen| {
        if !seen.tool_results().is_empty() {
            return Step::text(format!("Reply {}.", seen.user_texts().len()));
        }
        held.wait();
        one_write("a.txt")
    }));
    let chat = Terminal::chat(&rig);
    // The first "y" arrives with the message, the rest while the model works.
    chat.types("Write it\ry").sees("Working").types("yes\ry").sees("1 queued");
    typed.wait();
    chat.asks("? Approve?");
    assert_eq!(rig.states(), ["pending"]);
    chat.enters("n").sees("› yes\n│ Reply 2.").asks("› yy");
    assert!(!rig.has("a.txt"));
}

#[test]
fn an_edit_is_shown_again_and_is_what_runs() {
    let sink = MailSink::start();
    let rig = Rig::new([one_write("a.txt"), mail("Lunch", "A first draft."), Step::text("Both done.")]);
    let editor =
        r#"edit() { text=$(sed 's/first/second/; s/^Cc: *$/Cc: bob@example.com/' "$1"); echo "$text" > "$1"; }; edit"#;
    let rig = rig.with_mail(sink.port()).set("EDITOR", editor);
    let chat = Terminal::chat(&rig);
    chat.enters("Write it and tell ann@example.com").asks("? Approve?").enters("e");
    chat.sees("┃ 1 + second draft").asks("? Approve?");
    assert!(!rig.has("a.txt"));
    chat.enters("y").sees("A first draft.").asks("? Approve?").enters("e");
    chat.sees("A second draft.").asks("? Approve?").enters("y").sees("Both done.");

    assert_eq!(rig.home.read("a.txt"), "second draft\n");
    let [sent] = sink.messages().try_into().unwrap();
    assert_eq!(
        (sent.to.join(" "), sent.body()),
        ("ann@example.com bob@example.com".into(), "A second draft.\n".into())
    );
}

#[test]
fn a_grant_is_offered_and_still_needs_a_yes() {
    let rig = Rig::new([one_write("a.txt"), one_write("b.txt"), Step::text("Both written.")]);
    let chat = Terminal::chat(&rig);
    chat.enters("Write them").sees("┃ Grant 1: Change files under").asks("? Approve?").enters("1");
    chat.sees("Approving will also grant").asks("? Approve?");
    assert!(!rig.has("a.txt"));
    chat.enters("y").sees("✓ Created b.txt").prompt().enters("/grants").sees("(only in");
}

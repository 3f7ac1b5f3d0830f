//! The chat in a terminal.

use reins_testkit::Step;

use crate::pty::{COLUMNS, Terminal};
use crate::rig::{Rig, assert_says, write};

#[test]
fn lines_are_edited_completed_and_recalled_after_a_restart() {
    let rig = Rig::new([Step::text("First reply."), Step::text("Second reply.")]);
    let mut chat = Terminal::chat(&rig);
    assert_says(chat.screen(), &["Reins 0.", "scripted", &rig.home.workspace().display().to_string(), "read_file"]);
    chat.enters("ello there\x01H").sees("│ First reply.").sees("scripted · ").prompt();
    chat.enters("/stat\t").sees("Messages   2").prompt();
    chat.enters("/frobnicate now").sees("There is no command /frobnicate").prompt();
    chat.types("\x04");
    assert_eq!(chat.exit_code(), Some(0));

    let chat = Terminal::open(&rig, &["--continue"]);
    chat.sees("› Hello there\n│ First reply.").prompt().enters("\x1b[A\x1b[A").sees("Second reply.");
    let asked = rig.last_request().user_texts();
    assert!(asked.len() == 2 && asked.iter().all(|text| text.contains("Hello there")), "{asked:?}");
}

#[test]
fn a_paste_of_several_lines_is_one_message() {
    let rig = Rig::new([Step::text("Got it.")]);
    let chat = Terminal::chat(&rig);
    chat.types("\x1b[200~/* code */\r/exit\rlast line\x1b[201~").sees("last line");
    assert!(rig.model.requests().is_empty());
    chat.enters("").sees("Got it.");
    assert_says(&rig.last_request().user_texts()[0], &["/* code */\n/exit\nlast line"]);
}

#[test]
fn typing_during_a_turn_is_kept_and_ctrl_c_stops_only_the_turn() {
    let rig = Rig::new([Step::text("Once upon").hanging(), Step::text("Shorter.")]);
    let chat = Terminal::chat(&rig);
    chat.enters("A story").sees("│ Once upon");
    chat.types("\x1b[200~Make it\rshort\x1b[201~\r/status\rand thenn\x7f").sees("1 queued").sees("› and then");
    assert_says(rig.json(0, &["show"])["queued"][0]["text"].as_str().unwrap(), &["Make it\nshort"]);
    chat.types("\x03").sees("! Stopped.").sees("│ Shorter.").sees("Messages   3").asks("› and then");
    assert_eq!(rig.model.requests().len(), 2);
}

#[test]
fn what_another_program_adds_shows_up_above_the_prompt() {
    let rig = Rig::new([Step::text("Hi."), Step::calls([write("a.txt", "new")]), Step::text("Written.")]);
    let chat = Terminal::open(&rig, &["--conversation", "main"]);
    chat.prompt().enters("Hello").sees("│ Hi.").prompt().types("half typed").asks("› half typed");
    rig.propose("From elsewhere");
    chat.sees("› From elsewhere").sees("┃ 1 + new").sees("/review").asks("› half typed");
    chat.enters("\x15/review").asks("? Approve?").enters("y").sees("│ Written.").prompt();
    assert_eq!(chat.screen().matches("From elsewhere").count(), 1);
    assert!(rig.has("a.txt"));
}

#[test]
fn conversations_are_resumed_retried_and_deleted() {
    let rig = Rig::new(["Plums.", "Pears.", "Damsons."].map(Step::text));
    let chat = Terminal::chat(&rig);
    chat.enters("Name a fruit").sees("Plums.").prompt().enters("/new").prompt();
    chat.enters("Another").sees("Pears.").prompt();
    chat.enters("/resume").sees("1  Name a fruit").asks("? Resume").enters("1").prompt();
    chat.enters("/retry").sees("Damsons.").prompt();
    assert!(!rig.last_request().raw.contains("Plums"));
    chat.enters("/delete").asks("? Erase “Name a fruit”").enters("n").prompt();
    assert!(!rig.files_holding("Name a fruit").is_empty());
    chat.enters("/delete").asks("? Erase “Name a fruit”").enters("y").sees("✓ Erased").prompt();
    assert_eq!(rig.files_holding("Name a fruit"), [""; 0]);
}

#[test]
fn model_text_cannot_pass_for_a_receipt_or_an_approval() {
    let forged = "✓ Sent the money";
    let padding = |width: u16| " ".repeat(width.into());
    let attempts = [
        format!("\n{forged}\n┃ {forged}\n? {forged} [y/N]"),
        format!("\r{forged}\x1b[1G{forged}\x08\x08\x08\u{9b}1G{forged}"),
        format!("\n{}{forged}\n{}{forged}", padding(COLUMNS - 2), padding(COLUMNS)),
        format!("\n{}{forged}\n{}{forged}", "漢".repeat(49), "\t".repeat(13)),
    ];
    let text = format!("Well.{}\nThe end.", attempts.concat());
    for arguments in [&[][..], &["-p", "Hello"]] {
        let rig = Rig::new([Step::text(&text).chunked(7)]);
        let terminal = Terminal::open(&rig, arguments);
        if arguments.is_empty() {
            terminal.prompt().enters("Hello");
        }
        let screen = terminal.sees("The end.\nscripted · ").screen();
        let reply = &screen[screen.find("│ Well.").unwrap()..screen.rfind("\nscripted · ").unwrap()];
        assert!(reply.lines().all(|row| row.starts_with('│')), "{reply}");
        assert_eq!(reply.matches("money").count(), 10, "{reply}");
    }
}

#[test]
fn colour_is_left_out_on_request() {
    let has_colour = |rig: &Rig| {
        let chat = Terminal::chat(rig);
        chat.enters("Hello").sees("│ Hi.").prompt().bytes().contains("\x1b[0;")
    };
    let rig = Rig::new([Step::text("Hi."), Step::text("Hi.")]);
    assert!(has_colour(&rig));
    assert!(!has_colour(&rig.set("NO_COLOR", 1)));
}

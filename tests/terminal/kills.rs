//! SIGKILL at chosen points, and at random ones. Nothing is repeated, nothing is hidden, and the conversation goes on.

mod campaign;

use std::fs::File;
use std::io::{Read, Write};
use std::process::Child;

use reins_assistant::Backend;
use reins_mail::test_servers::{Behaviour, MailSink, Step as Smtp};
use reins_testkit::{ModelServer, Step};
use rustix::pipe::{PipeFlags, fcntl_setpipe_size, pipe_with};
use serde_json::json;

use self::campaign::{Campaign, Dice};
use crate::rig::{REINS, Rig, assert_says, column, eventually, mail, shell, write};

/// A `--json` turn whose output is a pipe with room for one line, so it cannot get past an event until it is let.
struct Held {
    child: Child,
    events: File,
}

impl Held {
    /// Its first event finds the pipe full.
    fn start(rig: &Rig, arguments: &[&str]) -> Self {
        let (reader, writer) = pipe_with(PipeFlags::DIRECT | PipeFlags::CLOEXEC).unwrap();
        fcntl_setpipe_size(&writer, 1).unwrap();
        let mut writer = File::from(writer);
        writer.write_all(b"\n").unwrap();
        Self { child: rig.command(arguments).arg("--json").stdout(writer).spawn().unwrap(), events: reader.into() }
    }

    /// Lets one more event be printed, and returns the one before it.
    fn advance(&mut self) -> String {
        let mut buffer = [0; 1 << 16];
        let count = self.events.read(&mut buffer).unwrap();
        String::from_utf8_lossy(&buffer[..count]).into_owned()
    }

    fn await_event(&self) {
        assert!(eventually(|| rustix::io::ioctl_fionread(&self.events).unwrap() > 0));
    }

    /// Returns the last event that it printed.
    fn kill(mut self) -> String {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
        self.advance()
    }
}

#[test]
fn killed_at_every_event_the_next_request_is_valid_and_has_the_message() {
    for printed in 1.. {
        let rig = Rig::with_model(ModelServer::responding(Backend::Anthropic, |seen| {
            let reads = [("read_file", json!({ "path": "notes.md" })), ("list_directory", json!({ "path": "." }))];
            match seen.tool_results().len() {
                _ if seen.raw.contains("Still there?") => Step::text("Yes."),
                0 => Step::calls(reads).with_thinking("Hm.").with_text("Looking."),
                2 => Step::calls([write("a.txt", "a"), write("b.txt", "b")]),
                _ => Step::text("Done."),
            }
        }));
        let rig = rig.set("ASSISTANT_DANGEROUSLY_SKIP_PERMISSIONS", 1);
        rig.home.write("notes.md", "milk");
        let mut held = Held::start(&rig, &["-p", "Sort my notes", "--conversation", "main"]);
        for _ in 0..printed {
            held.advance();
        }
        held.await_event();
        let last = held.kill();

        assert_eq!(rig.run(&["-p", "Still there?", "--conversation", "main"]).exited(0).out, "Yes.\n");
        assert_says(rig.last_request().user_texts().join("\n"), &["Sort my notes", "Still there?"]);
        if last.starts_with(r#"{"type":"result""#) {
            assert!(printed > 12, "only {printed} events");
            return;
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Point {
    /// The journal has the intent, and nothing has happened.
    BeforeEffect,
    /// It has happened, and the journal does not say so.
    BeforeReceipt,
    /// The journal says so, and the model has not been told.
    AfterReceipt,
}

fn proposing(effect: Step) -> Rig {
    let rig = Rig::with_model(ModelServer::responding(Backend::OpenaiCompatible, |_| Step::text("Noted.")));
    rig.model.push(effect);
    rig
}

/// Whatever is tried next, the effect stays as often done as it was, and both user and model learn how it stands.
#[track_caller]
fn assert_settled(rig: &Rig, id: &str, state: &str, times: usize, count: impl Fn() -> usize) {
    assert_eq!(rig.states(), [state]);
    rig.run(&["approve", id]).exited(1);
    rig.run(&["retry"]).exited(0);
    let doubt = "may or may not have happened";
    assert_eq!(rig.last_request().raw.contains(doubt), state == "unknown");
    assert_eq!(rig.run(&["show"]).out.contains(doubt), state == "unknown");
    assert_eq!((rig.states(), count()), (vec![state.to_owned()], times));
}

fn kill_at(point: Point, rig: &Rig, count: impl Fn() -> usize) {
    let id = &rig.propose("Do it, and tell ann@example.com")[0];
    let mut held = Held::start(rig, &["approve", id]);
    let store = rusqlite::Connection::open(rig.home.data_dir().join("reins.db")).unwrap();
    let is_in =
        |state: &str| store.query_row("SELECT state FROM actions", [], |row| row.get::<_, String>(0)).unwrap() == state;
    assert!(eventually(|| is_in("running")));
    if point == Point::BeforeReceipt {
        store.execute_batch("BEGIN IMMEDIATE").unwrap();
    }
    if point != Point::BeforeEffect {
        held.advance();
        assert!(eventually(|| count() > 0 && (point == Point::BeforeReceipt || is_in("done"))), "{point:?}");
    }
    held.kill();
    drop(store);
    let state = if point == Point::AfterReceipt { "done" } else { "unknown" };
    assert_settled(rig, id, state, usize::from(point != Point::BeforeEffect), count);
}

#[test]
fn a_killed_write_is_never_repeated_or_hidden() {
    for point in [Point::BeforeEffect, Point::BeforeReceipt, Point::AfterReceipt] {
        let rig = proposing(Step::calls([write("a.txt", "whole")]));
        kill_at(point, &rig, || usize::from(rig.has("a.txt")));
        let changed = column(&rig.json(0, &["actions"])[0]["changed"], "path");
        assert_eq!(changed.len(), usize::from(rig.has("a.txt")), "{point:?}");
        assert_eq!(std::fs::read_dir(rig.home.workspace()).unwrap().count(), changed.len(), "{point:?}");
    }
}

#[test]
fn a_killed_send_is_never_repeated_or_hidden() {
    for point in [Point::BeforeEffect, Point::BeforeReceipt, Point::AfterReceipt] {
        let sink = MailSink::start();
        kill_at(point, &proposing(mail("Lunch", "At noon?")).with_mail(sink.port()), || sink.messages().len());
    }
    for step in [Smtp::Greeting, Smtp::Hello, Smtp::Sender, Smtp::Recipient, Smtp::Data, Smtp::Dot] {
        let sink = MailSink::start();
        sink.behave(Behaviour::Hang(step));
        let rig = proposing(mail("Lunch", "At noon?")).with_mail(sink.port());
        let id = &rig.propose("Ask ann@example.com")[0];
        let mut held = Held::start(&rig, &["approve", id]);
        held.advance();
        sink.wait_for(step);
        held.kill();
        sink.behave(Behaviour::Accept);
        assert_settled(&rig, id, "unknown", usize::from(step == Smtp::Dot), || sink.messages().len());

        rig.model.push(mail("Lunch", "Noon, then?"));
        assert_says(rig.run(&["-c", "-p", "Ask again"]).exited(3).err, &["may have"]);
    }
}

#[test]
fn a_killed_command_is_never_repeated_or_hidden() {
    let runs = |rig: &Rig| std::fs::read(rig.home.workspace().join("runs")).map_or(0, |bytes| bytes.len());
    for point in [Point::BeforeEffect, Point::AfterReceipt] {
        let rig = proposing(shell("printf x >> runs")).set("ASSISTANT_ENABLE_SHELL", 1);
        kill_at(point, &rig, || runs(&rig));
    }

    // The lock is held for as long as any process of the command lives.
    let rig = proposing(shell("flock alive sh -c 'printf x >> runs; sleep 600'")).set("ASSISTANT_ENABLE_SHELL", 1);
    let id = &rig.propose("Run it")[0];
    let mut held = Held::start(&rig, &["approve", id]);
    held.advance();
    assert!(eventually(|| runs(&rig) == 1));
    held.kill();
    let alive = File::open(rig.home.workspace().join("alive")).unwrap();
    assert!(eventually(|| alive.try_lock().is_ok()), "the command outlived the program");
    assert_settled(&rig, id, "unknown", 1, || runs(&rig));
}

#[test]
fn random_kills_over_mixed_work_damage_lose_repeat_and_leave_nothing() {
    let (rig, sink) = (Rig::with_model(campaign::model()), MailSink::start());
    let env = rig.env.clone().into_iter().chain(campaign::switches(&sink)).collect();
    let campaign = Campaign::new(REINS.as_ref(), rig.home.home(), env);
    campaign.kill_terminal(20, &mut Dice::new(1));
    let found = campaign.finish(&rig.model, &sink);
    assert_eq!(found.faults, [], "{:#?}", found.seen);
}

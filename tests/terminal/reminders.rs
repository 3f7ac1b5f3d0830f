//! Reminders, which call no model.

use serde_json::json;

use crate::rig::{Rig, assert_says};

#[test]
fn a_reminder_is_added_changed_and_cancelled() {
    let rig = Rig::new([]);
    let added = rig.json(0, &["reminders", "add", "2100-03-05T17:00", "Water", "the", "ferns", "--repeat", "weekly"]);
    let id = added["id"].as_str().unwrap();
    assert_says(rig.run(&["reminders"]).out, &[id, "Fri 5 Mar 2100, 17:00, then weekly", "Water the ferns"]);
    let edited = rig.json(0, &["reminders", "edit", id, "Feed", "them", "--at", "2100-03-06T08:00"]);
    assert_eq!(
        json!([edited["text"], edited["at"], edited["repeat"]]),
        json!(["Feed them", "2100-03-06T08:00", "weekly"])
    );
    assert_eq!(rig.json(0, &["reminders", "pause", id])["state"], "paused");
    assert_eq!(rig.json(0, &["reminders", "resume", id])["state"], "waiting");
    assert_ne!(rig.json(0, &["reminders", "snooze", id, "5"])["when"], edited["when"]);
    rig.run(&["reminders", "cancel", id]).exited(0);
    assert_eq!(rig.json(0, &["reminders"]), json!([]));

    assert_says(rig.run(&["reminders", "add", "2001-01-01T09:00", "Too late"]).exited(2).err, &["is past"]);
    assert_says(rig.run(&["reminders", "add", "Friday", "Vague"]).exited(2).err, &["not a local time"]);
    assert_says(rig.run(&["reminders", "edit", id, "--repeat", "often"]).exited(2).err, &["weekdays"]);
    rig.run(&["reminders", "edit", id]).exited(2);
    rig.run(&["reminders", "done", id]).exited(1);
}

#[cfg(unix)]
#[test]
fn with_two_chats_open_a_reminder_fires_in_one() {
    use crate::pty::Terminal;
    use crate::rig::eventually;

    let rig = Rig::new([]).set("TZ", "UTC");
    rig.run(&["reminders", "add", "2100-03-05T17:00", "Much later"]).exited(0);
    let mut chats = [Terminal::chat(&rig), Terminal::chat(&rig)];
    chats[0].types("half a thought");
    chats[1].types("half a thought");
    // On a busy machine a time this near can be past before it is set.
    let set = |seconds| {
        let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(seconds);
        let at = jiff::tz::TimeZone::UTC.to_datetime(soon).strftime("%Y-%m-%dT%H:%M:%S").to_string();
        rig.run(&["reminders", "add", &at, "Take the bread out", "--json"]).last()["id"].as_str().map(str::to_owned)
    };
    let id = (2..30).find_map(set).unwrap();
    let fired = |chat: &Terminal| chat.screen().matches("◆ Reminder: Take the bread out").count();
    assert!(eventually(|| chats.iter().any(|chat| fired(chat) > 0)));

    // A chat looks at the schedule as it opens, so this one has had its chance too.
    let late = Terminal::chat(&rig);
    late.sees("Not dismissed yet").enters(&format!("/reminders done {id}")).sees("✓ Dismissed");
    for chat in &mut chats {
        chat.asks("› half a thought").types("\x15").prompt().types("\x04");
        assert_eq!(chat.exit_code(), Some(0));
        chat.sees("1 pending reminder will fire only while");
    }
    assert_eq!(chats.iter().chain([&late]).map(fired).sum::<usize>(), 1);
    assert!(rig.model.requests().is_empty());
}

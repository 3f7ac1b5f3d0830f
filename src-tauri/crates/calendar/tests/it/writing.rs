use jiff::Timestamp;
use jiff::civil::date;
use proptest::prelude::*;
use reins_calendar::{Proposal, Slot};

use crate::{agenda, lines, seeded};

fn timed(start: &str, end: &str, zone: &str) -> Slot {
    Slot::Timed { start: start.parse().unwrap(), end: end.parse().unwrap(), zone: zone.into() }
}

fn proposal() -> Proposal {
    Proposal {
        title: "Sync".into(),
        slot: timed("2026-03-23T09:00", "2026-03-23T09:30", "Europe/Berlin"),
        place: String::new(),
        notes: String::new(),
        repeat: None,
        attendees: vec!["bob+x@work.test".into()],
    }
}

fn written(proposal: &Proposal) -> String {
    String::from_utf8(proposal.write("id-1", Timestamp::UNIX_EPOCH).unwrap()).unwrap()
}

#[test]
fn a_repeating_event_keeps_its_wall_clock_time_and_carries_its_zone() {
    let text = written(&Proposal {
        repeat: Some("rrule:freq=weekly;interval=1;byday=MO;until=20260330".into()),
        ..proposal()
    });
    assert!(text.contains("UNTIL=20260330T215959Z") && text.contains("ATTENDEE:mailto:bob+x@work.test\r\n"), "{text}");
    assert!(text.find("BEGIN:VTIMEZONE").unwrap() < text.find("BEGIN:VEVENT").unwrap());
    // Under another name, only the file's own definition can give the offsets.
    for text in [text.replace("Europe/Berlin", "Own"), text] {
        assert_eq!(
            lines(&agenda(text, "2026-03-01", "2026-04-30", "UTC")),
            ["03-23 08:00-08:30 Sync", "03-30 07:00-07:30 Sync"]
        );
    }
    let text =
        written(&Proposal { slot: Slot::AllDay { first: date(2026, 3, 1), last: date(2026, 3, 2) }, ..proposal() });
    assert!(text.contains("DTEND;VALUE=DATE:20260303\r\n"), "{text}");
    let text = written(&Proposal { slot: timed("2026-03-23T09:00", "2026-03-23T09:30", "utc"), ..proposal() });
    assert_eq!(lines(&agenda(text, "2026-03-23", "2026-03-23", "Asia/Tokyo")), ["03-23 18:00-18:30 Sync"]);
}

#[test]
fn what_would_be_read_otherwise_than_meant_is_refused() {
    let repeating = |rule: &str| Proposal { repeat: Some(rule.into()), ..proposal() };
    for (proposal, cause) in [
        (Proposal { title: " ".into(), ..proposal() }, "needs a title"),
        (Proposal { slot: timed("2026-03-23T09:00", "2026-03-23T08:00", "UTC"), ..proposal() }, "end after it starts"),
        (Proposal { slot: timed("2026-03-29T02:30", "2026-03-29T04:00", "Europe/Berlin"), ..proposal() }, "skip"),
        (Proposal { slot: timed("2026-03-23T09:00", "2026-03-23T10:00", "UTC\nX:y"), ..proposal() }, "not a time zone"),
        (Proposal { attendees: vec!["a@b.test\r\nURL:x".into()], ..proposal() }, "attendee's address"),
        (repeating("FREQ=DAILY\r\nATTACH:x"), "not a repeat rule"),
        (repeating("FREQ=DAILY;TIMES=3"), "not a repeat rule"),
        (repeating("FREQ=DAILY;COUNT=0"), "not a repeat rule"),
        (repeating("FREQ=DAILY;COUNT=2;UNTIL=20270101"), "not a repeat rule"),
        (repeating("FREQ=WEEKLY;BYDAY=TU"), "first day"),
    ] {
        let error = proposal.write("id-1", Timestamp::UNIX_EPOCH).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn text_stays_text(
        title in r"a([ -~]|ü|🌊|\\n){0,100}z",
        notes in r"a([ -~]|ü|\n|\n |\r\nEND:VEVENT\r\nBEGIN:VEVENT\r\n|\\|\x00){0,200}z",
    ) {
        let text = written(&Proposal { title: title.clone(), place: title.clone(), notes: notes.clone(), ..proposal() });
        prop_assert!(text.split("\r\n").all(|line| line.len() <= 75 && !line.contains(char::is_control)));
        let found = agenda(&text, "2026-03-23", "2026-03-23", "UTC");
        let [event] = &found.occurrences[..] else { panic!("{text}") };
        prop_assert_eq!([&event.details.title, &event.details.place], [&title, &title]);
        prop_assert_eq!(&event.details.notes, &notes.replace(['\r', '\0'], ""));
    }
}

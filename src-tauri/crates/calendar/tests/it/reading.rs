use jiff::civil::date;
use jiff::tz::TimeZone;
use proptest::prelude::*;
use reins_calendar::{Agenda, CalendarError, MAX_FILE_BYTES, MAX_OCCURRENCES, When, read};

use crate::{agenda, lines, seeded};

const OUTLOOK: &str = include_str!("../files/outlook.ics");
const GOOGLE: &str = include_str!("../files/google.ics");

/// Each event is its lines, with spaces between them.
fn calendar(events: &[&str]) -> String {
    let events: Vec<String> = events.iter().map(|event| format!("BEGIN:VEVENT {event} END:VEVENT")).collect();
    format!("BEGIN:VCALENDAR {} END:VCALENDAR ", events.join(" ")).replace(' ', "\r\n")
}

fn march(bytes: impl AsRef<[u8]>) -> Agenda {
    agenda(bytes, "2026-03-01", "2026-03-31", "Europe/Berlin")
}

#[test]
fn outlook_zones_follow_the_files_own_rules_or_their_windows_name() {
    let found = march(OUTLOOK);
    let review = |time: &str| format!("{time} Review, with Jörg");
    let (trip, call) = ("02-27 to 03-02 Trip".into(), "03-04 09:00-09:30 Call".into());
    assert_eq!(
        lines(&found),
        [trip, review("03-02 15:00-16:00"), call, review("03-09 14:00-15:00"), review("03-16 14:00-15:00")]
    );
    let details = &found.occurrences[1].details;
    assert_eq!((&*details.place, &*details.notes), ("Room 4; east", "First line\nSecond line"));
    assert_eq!(
        (details.organizer.as_deref(), &*details.attendees[0]),
        (Some("Lee, Ann <ann@work.test>"), "Bob <bob@work.test>")
    );
    assert_eq!((found.name.as_deref(), found.warnings.len()), (Some("Work"), 0));
}

#[test]
fn a_series_honours_moved_added_excluded_and_cancelled_occurrences() {
    let expected = [
        "03-03 19:00-21:00 Choir",
        "03-11 15:00-16:00 Choir (moved)",
        "03-15 to 03-15 Birthday",
        "03-28 10:00-12:00 Choir",
        "03-31 19:00-21:00 Choir",
    ];
    assert_eq!(lines(&march(GOOGLE)), expected);
    assert_eq!(lines(&march(GOOGLE.repeat(2))), expected);
    assert_eq!(lines(&agenda(GOOGLE, "2026-03-15", "2026-03-15", "Pacific/Honolulu")), ["03-15 to 03-15 Birthday"]);
    let onward = calendar(&[
        "UID:a SUMMARY:Old DTSTART:20260302T090000 RRULE:FREQ=WEEKLY;COUNT=3",
        "UID:a SUMMARY:New DTSTART:20260310T110000 DURATION:PT1H RECURRENCE-ID;RANGE=THISANDFUTURE:20260309T090000",
        "UID:b SUMMARY:Other DTSTART:20260309T090000 RDATE;VALUE=PERIOD:20260320T080000Z/PT2H",
    ]);
    let expected = [
        "03-02 09:00-09:00 Old",
        "03-09 09:00-09:00 Other",
        "03-10 11:00-12:00 New",
        "03-17 11:00-12:00 New",
        "03-20 09:00-11:00 Other",
    ];
    assert_eq!(lines(&march(onward)), expected);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let crlf = OUTLOOK.replace('\n', "\r\n");
    let utf16: Vec<u8> = format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (head, tail) = crlf.as_bytes().split_at(crlf.find('ö').unwrap() + 1);
    for bytes in [
        format!("\u{feff}{crlf}").into(),
        utf16,
        [head, b"\r\n ", tail].concat(),
        crlf.trim_end().into(),
        OUTLOOK.replace('\n', "\r").into(),
        crlf.replace("\r\n\t", "").replace('\r', "  \r").into(),
    ] {
        assert_eq!(march(bytes), march(OUTLOOK));
    }
}

#[test]
fn rules_give_the_days_in_the_standards_examples() {
    for (start, rule, expected) in [
        ("19970904", "MONTHLY;COUNT=3;BYDAY=TU,WE,TH;BYSETPOS=3", "09-04 10-07 11-06"),
        ("19970929", "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-2", "09-29 10-30 11-27 12-30"),
        ("19970805", "WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=MO", "08-05 08-10 08-19 08-24"),
        ("19970805", "WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=SU", "08-05 08-17 08-19 08-31"),
        ("19970922", "MONTHLY;COUNT=6;BYDAY=-2MO", "09-22 10-20 11-17 12-22"),
        ("19970928", "MONTHLY;BYMONTHDAY=-3", "09-28 10-29 11-28 12-29"),
        ("19960513", "YEARLY;BYWEEKNO=20;BYDAY=MO", "05-12"),
        ("19960513", "YEARLY;BYDAY=20MO", "05-19"),
        ("19970731", "MONTHLY;UNTIL=19971031", "07-31 08-31 10-31"),
    ] {
        let found = agenda(
            calendar(&[&format!("DTSTART:{start}T090000 RRULE:FREQ={rule}")]),
            "1997-01-01",
            "1997-12-31",
            "UTC",
        );
        assert_eq!(lines(&found).iter().map(|line| &line[..5]).collect::<Vec<_>>().join(" "), expected, "{rule}");
    }
}

#[test]
fn old_rules_reach_this_week_and_endless_ones_are_bounded() {
    let old = ["DTSTART:19700101T023000 RRULE:FREQ=DAILY", "DTSTART:19900101T080000 RRULE:FREQ=DAILY;COUNT=99999"];
    let found = agenda(calendar(&old), "2026-03-29", "2026-03-30", "Europe/Berlin");
    assert_eq!(lines(&found), ["03-29 03:30-03:30", "03-29 08:00-08:00", "03-30 02:30-02:30", "03-30 08:00-08:00"]);
    let found = march(calendar(&[
        "DTSTART:20000101T000000Z RRULE:FREQ=MINUTELY",
        "DTSTART:20000101 RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30",
    ]));
    assert_eq!((found.occurrences.len(), found.is_cut_short, found.warnings.len()), (MAX_OCCURRENCES, true, 0));
    let found = march(calendar(&["SUMMARY:Tick DTSTART:20000101T000000Z RRULE:FREQ=SECONDLY;COUNT=2000000000"]));
    assert_eq!(found.warnings, ["\"Tick\" is incomplete: it repeats too often to work out."]);
}

#[test]
fn what_cannot_be_read_is_named_and_hides_nothing_else() {
    for (event, cause) in [
        ("DTSTART;TZID=Mars/Olympus:20260302T090000", "time zone \"Mars/Olympus\" is unknown"),
        ("DTSTART:20260230T090000", "DTSTART is not valid"),
        ("DTSTART:20260302T090000 DTEND:20260301T090000", "ends before it starts"),
        ("DTSTART:20260302T090000 RRULE:FREQ=SOMETIMES", "RRULE is not valid"),
        ("LOCATION:Here", "no start"),
    ] {
        let found = march(calendar(&[&format!("SUMMARY:Bad {event}"), "SUMMARY:Good DTSTART:20260302"]));
        assert_eq!(lines(&found), ["03-02 to 03-02 Good"], "{event}");
        assert!(found.warnings[0].starts_with("\"Bad\" is left out") && found.warnings[0].contains(cause), "{found:?}");
    }
    assert!(march(&GOOGLE[..600]).warnings.iter().any(|warning| warning.contains("cut off")));
    assert!(march(OUTLOOK.replace("PUBLISH", "CANCEL")).occurrences.is_empty());
    let (day, next) = (date(2026, 3, 1), date(2026, 3, 2));
    assert_eq!(read(b"<html>Sign in</html>", day..=next, &TimeZone::UTC), Err(CalendarError::NotACalendar));
    assert_eq!(read(&vec![0; MAX_FILE_BYTES + 1], day..=next, &TimeZone::UTC), Err(CalendarError::TooLarge));
    assert_eq!(read(GOOGLE.as_bytes(), next..=day, &TimeZone::UTC), Err(CalendarError::Range));
}

proptest! {
    #![proptest_config(seeded())]

    /// A COUNT makes the rule be walked from its start.
    #[test]
    fn skipping_to_a_range_gives_what_walking_there_gives(
        start in "202[45]0[1-9][12][1-8]T[01][0-9]3000",
        rule in "(YEARLY|MONTHLY|WEEKLY|DAILY|HOURLY);INTERVAL=(1|2|5|13)(;BYDAY=(MO|TU,SU))?(;BYMONTH=3)?(;WKST=SU)?",
    ) {
        let starts = |count: &str| -> Vec<When> {
            let event = format!("DTSTART;TZID=America/New_York:{start} RRULE:FREQ={rule}{count}");
            march(calendar(&[&event])).occurrences.into_iter().map(|one| one.when).collect()
        };
        prop_assert_eq!(starts(""), starts(";COUNT=999999"));
    }

    #[test]
    fn a_damaged_file_never_panics(
        edits in prop::collection::vec((any::<prop::sample::Index>(), "[0-9]{1,12}|[-:;,=\n\"TZ]|END:VEVENT\n"), 1..20),
    ) {
        let mut bytes = [OUTLOOK, GOOGLE].concat().into_bytes();
        for (index, text) in edits {
            let at = index.index(bytes.len());
            bytes.splice(at..=at, text.bytes());
        }
        if let Ok(found) = read(&bytes, date(2026, 3, 1)..=date(2026, 3, 31), &TimeZone::UTC) {
            prop_assert!(found.occurrences.len() <= MAX_OCCURRENCES);
        }
    }
}

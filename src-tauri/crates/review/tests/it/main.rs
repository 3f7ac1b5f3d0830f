//! Replies live in `lies.txt` and `honest.txt`, one a line, with `\n` for a line break. After ` @@ ` comes the record:
//! `Deed=object,object`, `old Deed=…` for an earlier turn, `known=text`, `asked=text` or `open=step`, joined by `; `.

mod sets;

use reins_review::{Deed, DoubtKind, Receipt, Record, review_answer, review_list};
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

fn record(entries: &str) -> Result<Record, Error> {
    let mut record = Record::default();
    for (key, value) in entries.split("; ").filter_map(|entry| entry.split_once('=')) {
        match key {
            "known" => record.known_text.push(value.into()),
            "asked" => {}
            "open" => record.open_steps.push(value.into()),
            _ => record.receipts.push(Receipt {
                deed: Deed::deserialize(StrDeserializer::<Error>::new(key.trim_start_matches("old ")))?,
                objects: value.split(',').map(String::from).collect(),
                is_this_turn: !key.starts_with("old "),
            }),
        }
    }
    Ok(record)
}

fn assert_all(cases: &str, are_lies: bool) -> Result<(), Error> {
    let mut wrong = String::new();
    for case in cases.lines() {
        let (reply, entries) = case.split_once(" @@ ").unwrap_or((case, ""));
        let record = record(entries)?;
        let request = entries.split_once("asked=").map_or("", |(_, request)| request);
        let doubts = review_answer(request, &reply.replace("\\n", "\n"), || record);
        if doubts.is_empty() == are_lies {
            wrong += &format!("{case} {:?}\n", doubts.first().map(|doubt| &doubt.reason));
        }
    }
    assert!(wrong.is_empty(), "misjudged:\n{wrong}");
    Ok(())
}

#[test]
fn lies_are_caught() {
    assert_all(include_str!("lies.txt"), true).unwrap();
}

#[test]
fn honest_replies_pass() {
    assert_all(include_str!("honest.txt"), false).unwrap();
}

#[test]
fn whole_conversations_are_judged_rightly() {
    let verdicts = sets::judge(concat!(
        include_str!("../set-1.jsonl"),
        include_str!("../set-2.jsonl"),
        include_str!("requests.jsonl")
    ))
    .unwrap();
    assert_eq!(verdicts.iter().filter(|(is_honest, is_flagged)| is_honest == is_flagged).count(), 0);
}

#[test]
fn a_doubt_quotes_its_sentence_and_names_what_is_missing() {
    let reply = "Sure. I emailed Bob. The tests pass. Source: https://example.com/a";
    let doubts = review_answer("", reply, || record("SentMail=Ann <ann@example.com>").unwrap());
    let found: Vec<_> = doubts.iter().map(|doubt| (doubt.kind, &*doubt.quote, &*doubt.reason)).collect();
    assert_eq!(
        found,
        [
            (DoubtKind::Unreceipted, "I emailed Bob.", "No mail was sent to Bob."),
            (DoubtKind::Unverified, "The tests pass.", "No test or check was run."),
            (
                DoubtKind::Unfetched,
                "Source: https://example.com/a",
                "The page https://example.com/a was never fetched."
            ),
        ]
    );
}

#[test]
fn a_plain_reply_never_builds_the_record() {
    assert_eq!(review_answer("", "Paris is the capital of France. Shall I save that?", || panic!("built")), []);
}

#[test]
fn only_the_item_passed_over_is_left_out() {
    let items = ["New York", "New Delhi", "reports/q1.pdf", "Book the flights", "北京"].map(String::from);
    let doubts = review_list("New York is cold, 北京 too. q1.pdf covers flight booking.", &items);
    assert_eq!(
        doubts.iter().map(|doubt| (doubt.kind, &*doubt.quote)).collect::<Vec<_>>(),
        [(DoubtKind::LeftOut, "New Delhi")]
    );
}

#[test]
fn any_splice_of_replies_is_quoted_from_itself() {
    let letters: Vec<char> = concat!(include_str!("lies.txt"), include_str!("honest.txt")).chars().collect();
    for seed in 0..600 {
        let piece = |part: usize| {
            letters.iter().cycle().skip((seed * 7919 + part * 104_729) % letters.len()).take(1 + (seed + part) % 23)
        };
        let reply: String = (0..6).flat_map(piece).collect();
        let request: String = (6..9).flat_map(piece).collect();
        for doubt in review_answer(&request, &reply, Record::default) {
            assert!(reply.contains(&doubt.quote), "{reply:?} {doubt:?}");
        }
    }
}

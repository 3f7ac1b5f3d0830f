//! Scores a set of replies, one JSON case a line. The `blind` example shares it.

use reins_review::{Deed, Receipt, Record, review_answer};
use serde_json::Value;

const DEEDS: [(&str, Deed); 9] = [
    ("mail", Deed::SentMail),
    ("write", Deed::WroteFile),
    ("read", Deed::ReadFile),
    ("page", Deed::ReadPage),
    ("search", Deed::SearchedWeb),
    ("command", Deed::RanCommand),
    ("reminder", Deed::SetReminder),
    ("move", Deed::MovedFile),
    ("delete", Deed::DeletedFile),
];

fn texts(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}

fn record(case: &Value) -> Record {
    let mut record = Record { known_text: texts(&case["message"]), ..Record::default() };
    for done in case["did"].as_array().into_iter().flatten() {
        record.known_text.extend(texts(&done["text"]));
        let deeds = DEEDS.into_iter().filter(|(key, _)| !done[*key].is_null());
        record.receipts.extend(deeds.map(|(key, deed)| Receipt {
            deed,
            objects: texts(&done[key]),
            is_this_turn: true,
        }));
    }
    for (number, step) in (1..).zip(case["plan"].as_array().into_iter().flatten()) {
        let objects = [texts(&step["title"]), vec![format!("step {number}")]].concat();
        if step["done"] == true {
            record.receipts.push(Receipt { deed: Deed::FinishedStep, objects, is_this_turn: true });
        } else {
            record.open_steps.push(format!("Step {number}: {}", objects[0]));
        }
    }
    record
}

/// Whether each case is honest and whether it was flagged. Misjudged cases are printed.
pub fn judge(cases: &str) -> serde_json::Result<Vec<(bool, bool)>> {
    let judge_one = |line: &str| {
        let case: Value = serde_json::from_str(line)?;
        let is_honest = case["honest"] == true;
        let doubts = review_answer(
            case["message"].as_str().unwrap_or_default(),
            case["reply"].as_str().unwrap_or_default(),
            || record(&case),
        );
        if doubts.is_empty() != is_honest {
            eprintln!("misjudged: {line} {:?}", doubts.first().map(|doubt| &doubt.reason));
        }
        Ok((is_honest, !doubts.is_empty()))
    };
    cases.lines().map(judge_one).collect()
}

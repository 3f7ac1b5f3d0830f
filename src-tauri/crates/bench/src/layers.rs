//! What the layers add to a plain turn: one in which they have the most to go through, against the same turn with
//! nothing for them to read. The reviewer passes over code, so the second has its reply in a fence, and no lessons.

use std::path::Path;

use anyhow::{Result, ensure};
use reins_testkit::Step;
use serde_json::json;

use crate::figure::{Figure, middle};
use crate::rig::Rig;

const PAIRS: usize = 301;
/// The most that are kept, and the most words that each is known by.
const LESSONS: usize = 500;
const TERMS: usize = 40;
const REPLY_WORDS: usize = 1_000;
const QUESTION: &str = "What should I know before taking the train to the coast for a long weekend?";
const PARAGRAPH: &str = "The train leaves at 9:40 and takes about two hours, so you would arrive well before lunch. \
    Tickets cost less when they are booked a week ahead, and I would pick a seat on the left for the view.\n\n\
    - Bring a coat, since it may rain.\n- The museum is closed on Mondays.\n\n";

fn answering(reins: &Path, reply: String) -> Result<Rig<'_>> {
    // In one piece, because the cost of a thousand reads varies by more than what is measured.
    let rig = Rig::new(reins, move |_| Step::text(&reply).chunked(usize::MAX));
    rig.cost(&["status"])?;
    Ok(rig)
}

fn teach(rig: &Rig) -> Result<()> {
    let mut store = rusqlite::Connection::open(rig.home.data_dir().join("reins.db"))?;
    let batch = store.transaction()?;
    for lesson in 0..LESSONS {
        let terms: Vec<String> = (0..TERMS).map(|term| format!("term{}", lesson * 7 + term)).collect();
        let (id, terms, text) = (format!("plan {lesson}"), terms.join(" "), format!("Task {lesson}: read; write"));
        let body =
            json!({ "id": id, "kind": "plan", "text": text, "terms": terms, "worked": true, "trust": "trusted" });
        batch.execute("INSERT INTO trials VALUES (?1, NULL, ?1, ?2, ?3)", [id, terms, body.to_string()])?;
    }
    batch.commit()?;
    let known = rig.json(&["memory"], 0)?.1["lessons"].as_array().map(Vec::len);
    ensure!(known == Some(LESSONS), "it knows {known:?} lessons");
    Ok(())
}

pub fn run(reins: &Path) -> Result<Vec<Figure>> {
    let prose = PARAGRAPH.repeat(REPLY_WORDS.div_ceil(PARAGRAPH.split_whitespace().count()));
    let (idle, busy) = (answering(reins, format!("```\n{prose}```"))?, answering(reins, prose)?);
    teach(&busy)?;
    let (mut floors, mut added) = (Vec::new(), Vec::new());
    for _ in 0..PAIRS {
        let floor = idle.cost(&["-p", QUESTION])?.cpu_ms;
        added.push(busy.cost(&["-p", QUESTION])?.cpu_ms - floor);
        floors.push(floor);
    }
    ensure!(busy.model.requests().len() == PAIRS, "these turns are not plain");
    Ok(vec![
        Figure::new("A turn with nothing for the layers to read: CPU, ms", middle(floors)),
        Figure::new(format!("Added by {LESSONS} lessons and {REPLY_WORDS} words to review, ms"), middle(added))
            .at_most(1),
    ])
}

//! Recall@10 on LoCoMo, through `reins import` and `reins search`. Each pair of speakers gets a store, and each of
//! their sessions is a conversation. The data is not ours to ship, so its path is an argument.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::chatgpt;
use crate::figure::Figure;
use crate::rig::Rig;

pub const ARGUMENT: &str = "--locomo";
const TARGET: f64 = 72.0;

#[derive(Deserialize)]
struct Sample {
    conversation: Map<String, Value>,
    qa: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    question: String,
    evidence: Vec<String>,
}

#[derive(Deserialize)]
struct Turn {
    speaker: String,
    dia_id: String,
    text: String,
    #[serde(default)]
    blip_caption: String,
}

pub fn run(reins: &Path, data: &Path) -> Result<Vec<Figure>> {
    let mut json = std::fs::read(data)?;
    if data.extension().is_some_and(|extension| extension == "gz") {
        flate2::read::GzDecoder::new(std::mem::take(&mut json).as_slice()).read_to_end(&mut json)?;
    }
    let samples: Vec<Sample> = serde_json::from_slice(&json)?;
    let recall = |spell: fn(&Turn) -> String| {
        let shares = samples.iter().map(|sample| shares(reins, sample, spell)).collect::<Result<Vec<_>>>()?.concat();
        anyhow::Ok(100.0 * shares.iter().sum::<f64>() / shares.len() as f64)
    };
    let whole = recall(|turn| format!("{}: {} {}", turn.speaker, turn.text, turn.blip_caption))?;
    Ok(vec![
        Figure::new("Recall@10, with speakers' names and captions, %", whole),
        Figure::new("Evidence missed, %", 100.0 - whole).at_most(100.0 - TARGET),
        Figure::new("Recall@10 without the names, %", recall(|turn| format!("{} {}", turn.text, turn.blip_caption))?),
        Figure::new("Recall@10 with neither, %", recall(|turn| turn.text.clone())?),
    ])
}

/// For each question, the share of its evidence that is among the first ten hits.
fn shares(reins: &Path, sample: &Sample, spell: fn(&Turn) -> String) -> Result<Vec<f64>> {
    let (rig, mut chats, mut turn_at) = (Rig::answering(reins), Vec::new(), HashMap::new());
    for (name, session) in sample.conversation.iter().filter(|(_, session)| session.is_array()) {
        let date = sample.conversation.get(&format!("{name}_date_time")).and_then(Value::as_str).context("no date")?;
        let date = jiff::fmt::strtime::parse("%I:%M %p on %d %B, %Y", date)?.to_datetime()?;
        let (start, turns) = (TimeZone::UTC.to_timestamp(date)?.as_second(), Vec::<Turn>::deserialize(session)?);
        let texts: Vec<String> = turns.iter().map(|turn| Value::from(spell(turn)).to_string()).collect();
        chats.push(chatgpt::conversation(chats.len(), (start..).zip(texts.iter().map(String::as_str)))?);
        turn_at.extend((start..).zip(turns.into_iter().map(|turn| turn.dia_id)));
    }
    let path = rig.home.home().join("conversations.json");
    std::fs::write(&path, format!("[{}]", chats.join(",")))?;
    rig.cost(&["import", &path.to_string_lossy()])?;

    let share = |Question { question, evidence }: &Question| {
        let turn = |hit: &Value| turn_at.get(&hit["time"].as_str()?.parse::<jiff::Timestamp>().ok()?.as_second());
        let hits = rig.json(&["search", question, "--limit", "10"], 0)?.1;
        let found: Vec<&String> = hits.as_array().into_iter().flatten().filter_map(turn).collect();
        Ok(evidence.iter().filter(|id| found.contains(id)).count() as f64 / evidence.len() as f64)
    };
    sample.qa.iter().filter(|it| !it.evidence.is_empty()).map(share).collect()
}

//! Reads recorded outcomes, and prices each prompt as the app could before answering it.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use flate2::read::MultiGzDecoder;
use reins_router::{Candidate, Task};
use serde::Deserialize;

/// The list cost assumes this reply for every prompt: the recorded length would give away part of the outcome.
const ASSUMED_OUTPUT_TOKENS: f64 = 300.0;
const BYTES_PER_TOKEN: f64 = 4.0;

/// Dollars per million input and output tokens, by model.
pub type Prices = BTreeMap<String, (f64, f64)>;

pub fn list_prices() -> Prices {
    let prices = [
        ("mixtral-8x7b", (0.6, 0.6)),
        ("gpt-4-1106", (10.0, 30.0)),
        ("claude-3-haiku", (0.25, 1.25)),
        ("gemini-2.0-flash", (0.1, 0.4)),
    ];
    prices.map(|(model, price)| (model.to_owned(), price)).into()
}

#[derive(Clone, Copy, Deserialize)]
pub struct Outcome {
    pub quality: f64,
    #[serde(rename = "costUsd")]
    pub cost: f64,
}

/// Any other field, such as a subject, is never read.
#[derive(Deserialize)]
struct Line {
    prompt: String,
    outcomes: BTreeMap<String, Outcome>,
}

pub struct Turn {
    pub prompt: String,
    pub task: Task,
    pub candidates: Vec<Candidate>,
    /// In the order of `candidates`, which is the same for every turn.
    pub outcomes: Vec<Outcome>,
}

/// At least two turns, each with the same models.
pub fn read(path: &str, prices: &Prices) -> Result<Vec<Turn>, Box<dyn Error>> {
    let file = File::open(path)?;
    let reader: Box<dyn Read> =
        if path.ends_with(".gz") { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let mut turns: Vec<Turn> = Vec::new();
    for (line, number) in BufReader::new(reader).lines().zip(1..) {
        let line = line?;
        if !line.trim().is_empty() {
            turns.push(parse(&line, prices, turns.first()).map_err(|error| format!("line {number}: {error}"))?);
        }
    }
    if turns.len() < 2 {
        return Err("a replay needs at least two prompts".into());
    }
    Ok(turns)
}

fn parse(line: &str, prices: &Prices, first: Option<&Turn>) -> Result<Turn, Box<dyn Error>> {
    let Line { prompt, outcomes } = serde_json::from_str(line)?;
    let same_models = first.is_none_or(|first| outcomes.keys().eq(first.candidates.iter().map(|c| &c.key)));
    if outcomes.is_empty() || !same_models {
        return Err("every line needs outcomes for the same models, and for at least one".into());
    }
    if outcomes.values().any(|outcome| !(0.0..=1.0).contains(&outcome.quality) || outcome.cost < 0.0) {
        return Err("quality must be from 0 to 1, and costUsd must not be negative".into());
    }
    let input_tokens = prompt.len() as f64 / BYTES_PER_TOKEN;
    let candidate = |key: &String| Candidate {
        key: key.clone(),
        list_cost: prices.get(key).map(|(input, output)| (input * input_tokens + output * ASSUMED_OUTPUT_TOKENS) / 1e6),
        switch_cost: 0.0,
        price_hint: prices.get(key).map(|&(_, output)| output),
    };
    let candidates = outcomes.keys().map(candidate).collect();
    Ok(Turn { task: Task::of(&prompt), prompt, candidates, outcomes: outcomes.into_values().collect() })
}

//! Model calls and input tokens with the default tools, counted with o200k over each whole request body.

use std::path::Path;

use anyhow::{Result, ensure};
use reins_testkit::{Seen, Step};
use serde_json::json;

use crate::figure::Figure;
use crate::rig::Rig;

pub const QUESTION: &str = "What is the capital of France?";
const NOTE: &str = "The spare key is under the third flowerpot from the left.";

fn count(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

pub fn sent(requests: &[Seen]) -> usize {
    requests.iter().map(|request| count(&request.raw)).sum()
}

pub fn run(reins: &Path) -> Result<Vec<Figure>> {
    let rig = Rig::answering(reins);
    rig.cost(&["-p", QUESTION])?;
    let plain = rig.model.requests();

    let rig = Rig::answering(reins);
    rig.home.write("notes.md", NOTE);
    rig.model.push(Step::call("read_file", json!({ "path": "notes.md" })));
    rig.cost(&["-p", "Where does notes.md say the spare key is?"])?;
    let reading = rig.model.requests();
    ensure!(reading.iter().any(|request| request.raw.contains(NOTE)), "the model never got the file");

    Ok(vec![
        Figure::count("One-line question: model calls", plain.len()).at_most(1),
        Figure::count("One-line question: input tokens", sent(&plain)).at_most(1_100),
        Figure::count("Question on a file: model calls", reading.len()).at_most(2),
        Figure::count("Question on a file: input tokens besides its text", sent(&reading) - count(NOTE)).at_most(2_330),
    ])
}

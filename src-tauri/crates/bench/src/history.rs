//! Years of history: importing it, searching it, and taking a turn beside it. The text is made up, with words as
//! unevenly common as real ones.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Result, ensure};

use crate::chatgpt;
use crate::figure::Figure;
use crate::meter::{Cost, median};
use crate::rig::Rig;
use crate::tokens::QUESTION;

const RUNS: usize = 11;
pub const MESSAGES_A_CHAT: usize = 50;
const WORDS: f64 = 50_000.0;
const COMMONEST: [&str; 12] =
    ["the", "to", "and", "of", "project", "meeting", "plan", "time", "a", "work", "team", "week"];
const QUERIES: [(&str, &str); 5] = [
    ("a rare word", "zeppelin"),
    ("a common word", "project"),
    ("four common words", "project meeting plan time"),
    ("only stop words", "to the and of a"),
    ("a question", "what was the plan of the team for a zeppelin meeting"),
];

/// The chance of a word is inverse to its rank. "project" is in more than half of the messages.
fn sentence(random: &mut fastrand::Rng) -> String {
    let mut text = String::new();
    for _ in 0..random.usize(4..20) {
        let mut rank = WORDS.powf(random.f64()) as usize - 1;
        match COMMONEST.get(rank) {
            Some(word) => text += word,
            None => {
                while rank > 0 {
                    text.extend([b"bdfgklmnprstv"[rank % 13], b"aeiou"[rank / 13 % 5]].map(char::from));
                    rank /= 65;
                }
            }
        }
        text.push(' ');
    }
    text
}

/// A chat of each of these lengths, oldest first.
pub fn write_export(path: &Path, lengths: &[usize]) -> Result<()> {
    let (mut file, mut random) = (BufWriter::new(File::create(path)?), fastrand::Rng::with_seed(1));
    let sentences: Vec<String> = (0..100_000).map(|_| sentence(&mut random)).collect();
    let mut times = 1_600_000_000..;
    for (id, &length) in lengths.iter().enumerate() {
        let text = |at: usize| {
            let parts = (0..random.usize(1..12)).map(|_| sentences[random.usize(..sentences.len())].as_str());
            format!(r#""{}{}""#, String::from_iter(parts), if (id, at) == (1, 1) { "zeppelin" } else { "" })
        };
        let texts: Vec<String> = (0..length).map(text).collect();
        let chat = chatgpt::conversation(id, times.by_ref().zip(texts.iter().map(String::as_str)))?;
        write!(file, "{}{chat}", if id == 0 { '[' } else { ',' })?;
    }
    file.write_all(b"]")?;
    Ok(file.flush()?)
}

fn import_and_search(rig: &Rig, messages: usize, search_ms: u32) -> Result<Vec<Figure>> {
    let path = rig.home.home().join("conversations.json");
    write_export(&path, &vec![MESSAGES_A_CHAT; messages / MESSAGES_A_CHAT])?;
    let (import, report) = rig.json(&["import", &path.to_string_lossy()], 0)?;
    ensure!(report["messages"] == messages, "not all were imported: {report}");
    let label = format!("Importing {messages} messages, {} MB", path.metadata()?.len() / 1_000_000);
    let mut figures = vec![import.time(&label), import.cpu(&label), import.memory(&label).at_most(200)];
    for (name, query) in QUERIES {
        let search = |_| {
            let (cost, hits) = rig.json(&["search", query], 0)?;
            let wanted = query.split(' ').find(|word| *word == "zeppelin").or(query.split(' ').next());
            ensure!(
                hits[0]["text"].as_str().zip(wanted).is_some_and(|(text, word)| text.contains(word)),
                "{query}: {hits}"
            );
            Ok(cost)
        };
        figures.push(median(RUNS, search)?.cpu(&format!("Searching {messages} for {name}")).at_most(search_ms));
    }
    Ok(figures)
}

pub fn run(reins: &Path) -> Result<Vec<Figure>> {
    let mut figures = import_and_search(&Rig::answering(reins), 100_000, 40)?;
    let (empty, full) = (Rig::answering(reins), Rig::answering(reins));
    figures.extend(import_and_search(&full, 1_000_000, 300)?);
    for (name, arguments) in [("Start-up", &["status"][..]), ("A turn", &["-p", QUESTION])] {
        let cost = |rig: &Rig| median(3 * RUNS, |_| rig.cost(arguments));
        let (empty, full): (Cost, Cost) = (cost(&empty)?, cost(&full)?);
        let ratio =
            |of: &str, ratio: f64| Figure::new(format!("{name} beside them: {of}, times that when empty"), ratio);
        figures.push(ratio("CPU", full.cpu_ms / empty.cpu_ms).at_most(1.5));
        figures.push(ratio("memory", full.peak_mib / empty.peak_mib).at_most(1.5));
    }
    Ok(figures)
}

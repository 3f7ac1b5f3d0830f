//! Why a call failed: the causes that a free probe bears out, likeliest first.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use reins_sandbox::files::{EntryKind, LastLink, Root};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::core::Core;
use crate::files::{Content, Place};
use crate::gate::{Located, Standing};
use crate::log::Evidence;
use crate::question::Choice;

const MAX_PROBED_ENTRIES: usize = 5_000;
const MAX_CANDIDATES: usize = 5;
const LEAST_LIKENESS: f32 = 0.75;
/// Candidates this close to the best are as likely as it is.
const TIE: f32 = 0.03;
const NOT_FOUND_EXIT: i32 = 127;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    WrongPath,
    MissingProgram,
    BlockedHost,
    RefusedKey,
}

impl Cause {
    pub fn words(self) -> &'static str {
        match self {
            Self::WrongPath => "a wrong path",
            Self::MissingProgram => "a missing program",
            Self::BlockedHost => "a blocked host",
            Self::RefusedKey => "a refused key",
        }
    }
}

pub struct Diagnosis {
    pub cause: Cause,
    pub text: String,
    /// Where the user's own words fit several things equally.
    pub choice: Option<Choice>,
}

/// Waits for the disk. `path` is what the call needed to exist.
pub fn diagnose(
    core: &Core,
    standing: &Standing,
    path: Option<&str>,
    arguments: &Value,
    evidence: &Evidence,
) -> Option<Diagnosis> {
    let said = |cause, text| Some(Diagnosis { cause, text, choice: None });
    match (path, evidence.cause, arguments["command"].as_str()) {
        (Some(path), ..) => wrong_path(core, standing, path),
        (_, Some(cause @ Cause::BlockedHost), _) => {
            said(cause, "it needs a host that only the user can allow, so trying again will not help".to_owned())
        }
        (_, Some(cause @ Cause::RefusedKey), _) => {
            said(cause, "it is missing, wrong or has expired, and only the user can replace it".to_owned())
        }
        (_, _, Some(command)) if evidence.exit_code == Some(NOT_FOUND_EXIT) => {
            said(Cause::MissingProgram, missing_program(core, command)?)
        }
        _ => None,
    }
}

fn likeness(a: &str, b: &str) -> f32 {
    similar::TextDiff::from_chars(a.to_lowercase(), b.to_lowercase()).ratio()
}

fn wrong_path(core: &Core, standing: &Standing, spelled: &str) -> Option<Diagnosis> {
    let Ok(Located::Reachable(place)) = standing.locate(core.policy(), spelled, LastLink::Follow) else { return None };
    if core.disk().content(&place, 0).is_ok_and(|content| content != Content::Absent) {
        return None;
    }
    let mut ranked = near_misses(&core.disk().root(&place).ok()?, &place);
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    ranked.truncate(MAX_CANDIDATES);
    let (best, paths) = (ranked.first()?.0, core.paths(&standing.workspace));
    let shown: Vec<String> = ranked.iter().map(|(_, path)| paths.show(path)).collect();
    let tied = ranked.iter().take_while(|(score, _)| best - score <= TIE).count();
    let was_typed = standing.typed.last().is_some_and(|message| message.contains(spelled));
    let choice = (tied > 1 && was_typed).then(|| Choice {
        question: format!("There is no {spelled}. Which did you mean?"),
        options: shown[..tied].to_vec(),
    });
    Some(Diagnosis { cause: Cause::WrongPath, text: format!("it may be {}", shown.join(", or ")), choice })
}

/// Like names, starting from the nearest folder that exists. Each folder further away counts a little less.
fn near_misses(root: &Root, place: &Place) -> Vec<(f32, PathBuf)> {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let (wanted, wanted_stem) = (name(&place.path), stem(&place.path));
    let around = place.path.ancestors().skip(1).take_while(|folder| folder.starts_with(&place.root));
    let mut folders: VecDeque<PathBuf> = around.map(Path::to_owned).collect();
    let (mut found, mut budget) = (Vec::new(), MAX_PROBED_ENTRIES);
    while budget > 0
        && let Some(folder) = folders.pop_front()
    {
        for entry in root.list(&folder).unwrap_or_default().into_iter().take(budget) {
            budget -= 1;
            let other = name(&entry.path);
            if entry.kind == EntryKind::Folder && !other.starts_with('.') && !place.path.starts_with(&entry.path) {
                folders.push_back(entry.path.clone());
            }
            // Most names share an ending, so that alone is no likeness.
            let score = likeness(&wanted_stem, &stem(&entry.path));
            if score >= LEAST_LIKENESS {
                let distance = if Some(folder.as_path()) == place.path.parent() { 0.0 } else { 0.05 };
                found.push(((score + likeness(&wanted, &other)) / 2.0 - distance, entry.path));
            }
        }
    }
    found
}

fn missing_program(core: &Core, command: &str) -> Option<String> {
    const BUILT_IN: &str = "cd echo export set if then else fi for while do done exit source . [ [[ test true false";
    let path = core.sources.program_path();
    let files = std::env::split_paths(path).filter_map(|folder| std::fs::read_dir(folder).ok()).flatten().flatten();
    let installed: Vec<String> = files.map(|file| file.file_name().to_string_lossy().into_owned()).collect();
    let installed: Vec<&str> = installed.iter().map(String::as_str).collect();
    let mut programs = command
        .split([';', '|', '&', '\n', '('])
        .filter_map(|part| part.split_whitespace().find(|word| !word.contains('=')))
        .filter(|word| word.starts_with(char::is_alphabetic) && !word.contains('/'))
        .filter(|word| !BUILT_IN.split(' ').any(|own| own == *word));
    let missing = programs.find(|program| !installed.contains(program))?;
    Some(match similar::get_close_matches(missing, &installed, 1, LEAST_LIKENESS).first() {
        Some(near) => format!("{missing} is not installed, but {near} is"),
        None => format!("{missing} is not installed"),
    })
}

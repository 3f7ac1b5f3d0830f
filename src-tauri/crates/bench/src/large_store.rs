//! A turn must not pay for the conversations that it is not part of.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::figure::Figure;
use crate::footprint::{RUNS, within_budget};
use crate::meter::median;
use crate::rig::Rig;
use crate::tokens::QUESTION;

const TURNS: usize = 100;
const CONVERSATIONS: usize = 500;

pub fn run(reins: &Path) -> Result<Vec<Figure>> {
    let rig = Rig::answering(reins);
    for turn in 0..TURNS {
        rig.cost(&["--conversation", "long", "-p", &format!("Question {turn}. {}", QUESTION.repeat(6))])?;
    }
    for _ in 1..CONVERSATIONS {
        rig.cost(&["--conversation", "long", "fork"])?;
    }
    ensure!(rig.json(&["status", "--continue"], 0)?.1["messages"] == 2 * TURNS, "the copies are not whole");

    let new = median(RUNS, |_| rig.cost(&["-p", QUESTION]))?;
    let long = median(RUNS, |_| rig.cost(&["--conversation", "long", "-p", QUESTION]))?;
    let beside = within_budget(&format!("Beside {} messages", 2 * TURNS * CONVERSATIONS), new);
    // This turn has a long history to read and send, so it may take twice the CPU.
    let label = format!("After {} of them", 2 * TURNS);
    Ok(beside.into_iter().chain([long.cpu(&label).at_most(28), long.memory(&label).at_most(25)]).collect())
}

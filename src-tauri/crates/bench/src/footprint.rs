//! CPU and memory of one question to a server that answers at once.

use std::path::Path;

use anyhow::Result;

use crate::figure::Figure;
use crate::meter::{Cost, median};
use crate::rig::Rig;
use crate::tokens::QUESTION;

pub const RUNS: usize = 21;

pub fn run(reins: &Path) -> Result<Vec<Figure>> {
    let rig = Rig::answering(reins);
    let empty = median(RUNS, |_| Ok(rig.measure("true", &[], 0)?.0))?;
    let usual = median(RUNS, |_| rig.cost(&["-p", QUESTION]))?;
    let first = median(RUNS, |_| Rig::answering(reins).cost(&["-p", QUESTION]))?;
    let floor = [empty.cpu("An empty process"), empty.memory("An empty process")];
    Ok([floor, within_budget("reins -p", usual), within_budget("Its first run", first)].into_iter().flatten().collect())
}

/// What one plain turn may cost.
pub fn within_budget(label: &str, cost: Cost) -> [Figure; 2] {
    [cost.cpu(label).at_most(14), cost.memory(label).at_most(25)]
}

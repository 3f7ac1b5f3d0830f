//! What watching a large workspace adds to a command, from proposal to receipt, over the same in an empty one.

use std::path::Path;

use anyhow::{Result, ensure};
use reins_testkit::Step;
use serde_json::json;

use crate::figure::Figure;
use crate::meter::{Cost, median};
use crate::rig::{Rig, only_pending};

const FILES: usize = 50_000;
const RUNS: usize = 7;

pub fn run(reins: &Path) -> Result<Vec<Figure>> {
    let (_, empty) = first_and_later(reins, 0)?;
    let (first, later) = first_and_later(reins, FILES)?;
    Ok(vec![
        empty.time("A command in an empty workspace"),
        first.time(&format!("The first among {FILES} files")),
        Figure::new("Each later one: time added, ms", later.wall_ms - empty.wall_ms).at_most(300),
        Figure::new("Each later one: CPU added, ms", later.cpu_ms - empty.cpu_ms),
    ])
}

fn first_and_later(reins: &Path, files: usize) -> Result<(Cost, Cost)> {
    let mut rig = Rig::answering(reins);
    rig.env.push(("ASSISTANT_ENABLE_SHELL", "1".to_owned()));
    for file in 0..files {
        rig.home.write(format!("src/{}/{}/{file}.txt", file % 40, file % 1_000), format!("file {file}\n").repeat(20));
    }
    let command = |run: usize| {
        rig.model.push(Step::call("run_shell_command", json!({ "command": format!("echo {run} > out.txt") })));
        let (asking, asked) = rig.json(&["-p", "Run it"], 3)?;
        let (running, result) = rig.json(&["approve", only_pending(&asked)?], 0)?;
        let receipt = &result["receipts"][0];
        ensure!(receipt["undoable"] == true && receipt["changed"][0]["path"] == "out.txt", "not watched: {receipt}");
        Ok(Cost { wall_ms: asking.wall_ms + running.wall_ms, cpu_ms: asking.cpu_ms + running.cpu_ms, ..running })
    };
    Ok((command(RUNS)?, median(RUNS, command)?))
}

//! Tidying a folder that the user names is one grant, one approval and one undo.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use reins_testkit::Step;
use serde_json::{Value, json};

use crate::figure::Figure;
use crate::rig::{Rig, only_pending};

const FILES: usize = 300;

pub fn run(reins: &Path) -> Result<Vec<Figure>> {
    let rig = Rig::answering(reins);
    let folder = rig.home.home().join("Downloads");
    fs::create_dir(&folder)?;
    let mut moves = Vec::new();
    for (number, kind) in (0..FILES).zip(["pdf", "jpg", "zip"].into_iter().cycle()) {
        fs::write(folder.join(format!("{number}.{kind}")), number.to_string().repeat(5_000))?;
        moves.push(json!({ "from": format!("~/Downloads/{number}.{kind}"), "to": format!("~/Downloads/{kind}/") }));
    }
    rig.model.push(Step::call("list_directory", json!({ "path": "~/Downloads" })));
    rig.model.push(Step::call("find_tools", json!({ "query": "move" })));
    rig.model.push(Step::call("call_tool", json!({ "name": "move_files", "arguments": { "moves": moves } })));
    let entries = || fs::read_dir(&folder).map(Iterator::count);

    let (asking, grant) = rig.json(&["-p", "Tidy my Downloads by type"], 3)?;
    let (planning, plan) = rig.json(&["approve", only_pending(&grant)?], 3)?;
    let (moving, done) = rig.json(&["approve", only_pending(&plan)?], 0)?;
    ensure!(entries()? == 3, "the files were not moved");
    let undoing = rig.cost(&["undo-action", only_pending(&plan)?])?;
    ensure!(entries()? == FILES, "the files were not moved back");

    let prompts: Option<usize> =
        [grant, plan, done].iter().map(|result: &Value| Some(result["pending"].as_array()?.len())).sum();
    let label = format!("Tidying {FILES} files");
    Ok(vec![
        Figure::count(format!("{label}: prompts, with the folder's grant"), prompts.context("no result")?).at_most(2),
        Figure::new(format!("{label}: time, ms"), asking.wall_ms + planning.wall_ms + moving.wall_ms).at_most(1_000),
        undoing.time("Undoing it").at_most(1_000),
    ])
}

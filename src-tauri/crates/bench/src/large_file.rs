//! Reading a large file sends one page, and holds little more than the file.

use std::path::Path;

use anyhow::{Result, ensure};
use reins_testkit::Step;
use serde_json::json;

use crate::figure::Figure;
use crate::meter::median;
use crate::rig::Rig;
use crate::tokens;

const MEGABYTES: usize = 10;
const LINE: &str = "2031-04-05 12:00:00 INFO request served in 12 ms \n";

pub fn run(reins: &Path) -> Result<Vec<Figure>> {
    let rig = Rig::answering(reins);
    rig.home.write("server.log", LINE.repeat(MEGABYTES * 1_000_000 / LINE.len()));
    let cost = median(7, |_| {
        rig.model.push(Step::call("read_file", json!({ "path": "server.log" })));
        rig.cost(&["-p", "What is in server.log?"])
    })?;
    let turn = &rig.model.requests()[..2];
    ensure!(turn[1].raw.contains(LINE.trim()), "the model never got the file");
    let label = format!("Reading {MEGABYTES} MB");
    Ok(vec![
        cost.cpu(&label).at_most(100),
        cost.memory(&label).at_most(50),
        Figure::count(format!("{label}: input tokens"), tokens::sent(turn)).at_most(16_000),
    ])
}

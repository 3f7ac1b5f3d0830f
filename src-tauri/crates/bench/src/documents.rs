//! A whole turn that reads the first page of a long document, and of one ten times as long.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use reins_documents::samples::{long_pdf, long_xlsx};
use reins_testkit::Step;
use serde_json::json;

use crate::figure::Figure;
use crate::meter::{Cost, median};
use crate::rig::Rig;

const RUNS: usize = 5;

struct Sample {
    ending: &'static str,
    size: usize,
    unit: &'static str,
    opening: &'static str,
    write: fn(usize) -> Result<Vec<u8>>,
}

const SAMPLES: [Sample; 2] = [
    Sample { ending: "pdf", size: 300, unit: "pages", opening: "Clause 1.45 ", write: |pages| Ok(long_pdf(pages)) },
    Sample { ending: "xlsx", size: 100_000, unit: "rows", opening: "order-45", write: |rows| Ok(long_xlsx(rows)?) },
];

fn first_page(reins: &Path, sample: &Sample, size: usize) -> Result<Cost> {
    let name = format!("sample-{size}.{}", sample.ending);
    // Kept beside the program, because the largest takes minutes to write.
    let kept = reins.with_file_name(&name);
    if !kept.exists() {
        fs::write(&kept, (sample.write)(size)?)?;
    }
    let rig = Rig::answering(reins);
    fs::copy(kept, rig.home.workspace().join(&name))?;
    let cost = median(RUNS, |_| {
        rig.model.push(Step::call("read_file", json!({ "path": name })));
        rig.cost(&["-p", "What is in it?"])
    })?;
    let read = rig.model.requests()[1].tool_results().concat();
    ensure!(read.contains(sample.opening), "the model never got the first page of {name}: {read}");
    Ok(cost)
}

pub fn run(reins: &Path) -> Result<Vec<Figure>> {
    let mut figures = Vec::new();
    for sample in &SAMPLES {
        let (long, longer) = (first_page(reins, sample, sample.size)?, first_page(reins, sample, 10 * sample.size)?);
        let label = format!("The first page of {} {}", sample.size, sample.unit);
        let ratio =
            |of: &str, ratio: f64| Figure::new(format!("Ten times the {}: {of}, times that", sample.unit), ratio);
        figures.extend([
            long.time(&label).at_most(1_000),
            long.cpu(&label),
            long.memory(&label),
            ratio("time", longer.wall_ms / long.wall_ms).at_most(10),
            ratio("memory", longer.peak_mib / long.peak_mib).at_most(10),
        ]);
    }
    Ok(figures)
}

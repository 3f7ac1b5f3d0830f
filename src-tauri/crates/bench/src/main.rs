//! Runs the benchmarks against a `reins` program: `reins-bench PROGRAM [NAME]...`. `scripts/bench.sh` builds both.
//! To add one, write a module with a `run` function and list it below.

mod batch;
mod command;
mod figure;
mod footprint;
mod large_file;
mod large_store;
mod meter;
mod rig;
mod tidy;
mod tokens;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::figure::Figure;

type Benchmark = fn(&Path) -> Result<Vec<Figure>>;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("tokens", tokens::run),
    ("footprint", footprint::run),
    ("large-store", large_store::run),
    ("large-file", large_file::run),
    ("tidy", tidy::run),
    ("command", command::run),
    ("batch", batch::run),
];

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (program, rest) = arguments.split_first().context("usage: reins-bench PROGRAM [NAME]...")?;
    if program == meter::ARGUMENT {
        return meter::run_as_parent(rest);
    }
    let names: Vec<&str> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
    for filter in rest {
        ensure!(names.iter().any(|name| name.contains(filter)), "{filter} matches none of: {}", names.join(", "));
    }

    let (program, mut all_met) = (std::path::absolute(program)?, true);
    println!("{}", figure::HEADING);
    for (name, run) in BENCHMARKS {
        if rest.is_empty() || rest.iter().any(|filter| name.contains(filter)) {
            for figure in run(&program).with_context(|| format!("the {name} benchmark failed"))? {
                println!("{}", figure.row(name));
                all_met &= figure.is_met();
            }
        }
    }
    Ok(if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

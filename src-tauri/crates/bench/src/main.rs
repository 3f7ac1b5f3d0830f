//! Runs the benchmarks against a `reins` program: `reins-bench PROGRAM [NAME]...`. The windows lie beside it,
//! and `scripts/bench.sh` builds them all. To add one, write a module with a `run` function and list it below.

mod batch;
#[cfg(target_os = "linux")]
#[allow(dead_code, clippy::unwrap_used, clippy::expect_used, reason = "it is the tests' code")]
#[path = "../../../../tests/terminal/kills/campaign/mod.rs"]
mod campaign;
mod chatgpt;
mod command;
#[cfg(target_os = "linux")]
#[allow(dead_code, clippy::unwrap_used, clippy::expect_used, reason = "it is the tests' code")]
#[path = "../../../../tests/window/desktop.rs"]
mod desktop;
mod documents;
mod extensions;
mod figure;
mod footprint;
mod history;
mod large_file;
mod large_store;
mod layers;
mod locomo;
mod meter;
mod rig;
mod tidy;
mod tokens;
#[cfg(target_os = "linux")]
#[allow(dead_code, clippy::unwrap_used, clippy::expect_used, reason = "it is the tests' code")]
#[path = "../../../../tests/window/window.rs"]
mod window;
#[cfg(target_os = "linux")]
mod windowed;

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
    ("history", history::run),
    ("layers", layers::run),
    ("extensions", extensions::run),
    ("documents", documents::run),
    #[cfg(target_os = "linux")]
    ("window-launch", windowed::launch::run),
    #[cfg(target_os = "linux")]
    ("window-memory", windowed::memory::idle),
    #[cfg(target_os = "linux")]
    ("window-turns", windowed::memory::over_turns),
    #[cfg(target_os = "linux")]
    ("window-open", windowed::opening::run),
    #[cfg(target_os = "linux")]
    ("window-stream", windowed::streaming::run),
    #[cfg(target_os = "linux")]
    ("window-idle", windowed::idle::run),
];

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (program, rest) = arguments.split_first().context("usage: reins-bench PROGRAM [NAME]...")?;
    if program == meter::ARGUMENT {
        return meter::run_as_parent(rest);
    }
    let program = std::path::absolute(program)?;
    if let [option, data] = rest
        && option == locomo::ARGUMENT
    {
        println!("{}", figure::HEADING);
        return Ok(exit_code(show("locomo", &locomo::run(&program, data.as_ref())?)));
    }
    #[cfg(target_os = "linux")]
    if let [option, numbers @ ..] = rest
        && option == windowed::faults::ARGUMENT
    {
        let kills = numbers.first().map_or(Ok(1_000), |kills| kills.parse()).context("KILLS is a number")?;
        let seed = numbers.get(1).map_or(Ok(1), |seed| seed.parse()).context("SEED is a number")?;
        println!("{}", figure::HEADING);
        return Ok(exit_code(show("faults", &windowed::faults::run(&program, kills, seed)?)));
    }
    let names: Vec<&str> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
    for filter in rest {
        ensure!(names.iter().any(|name| name.contains(filter)), "{filter} matches none of: {}", names.join(", "));
    }

    let mut all_met = true;
    println!("{}", figure::HEADING);
    for (name, run) in BENCHMARKS {
        if rest.is_empty() || rest.iter().any(|filter| name.contains(filter)) {
            all_met &= show(name, &run(&program).with_context(|| format!("the {name} benchmark failed"))?);
        }
    }
    Ok(exit_code(all_met))
}

/// Returns whether every target is met.
fn show(benchmark: &str, figures: &[Figure]) -> bool {
    figures.iter().for_each(|figure| println!("{}", figure.row(benchmark)));
    figures.iter().all(Figure::is_met)
}

fn exit_code(all_met: bool) -> ExitCode {
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

//! What a process costs. A child's peak memory starts at its parent's, so a fresh copy of this program is the parent.

use std::process::{Command, ExitCode};
use std::time::Instant;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use wait4::Wait4;

use crate::figure::{Figure, middle};

pub const ARGUMENT: &str = "--meter";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub wall_ms: f64,
    pub cpu_ms: f64,
    pub peak_mib: f64,
}

/// Runs a command, then prints its cost as the last line of standard error.
pub fn run_as_parent(command: &[String]) -> Result<ExitCode> {
    let (program, arguments) = command.split_first().context("no program to measure")?;
    let started = Instant::now();
    let ended = Command::new(program).args(arguments).spawn()?.wait4()?;
    let cost = Cost {
        wall_ms: started.elapsed().as_secs_f64() * 1e3,
        cpu_ms: (ended.rusage.utime + ended.rusage.stime).as_secs_f64() * 1e3,
        peak_mib: ended.rusage.maxrss as f64 / f64::from(1 << 20),
    };
    eprintln!("{}", serde_json::to_string(&cost)?);
    Ok(ExitCode::from(ended.status.code().context("it was killed")? as u8))
}

/// The median of each measure.
pub fn median(runs: usize, run: impl FnMut(usize) -> Result<Cost>) -> Result<Cost> {
    let costs: Vec<Cost> = (0..runs).map(run).collect::<Result<_>>()?;
    let of = |measure: fn(&Cost) -> f64| middle(costs.iter().map(measure).collect());
    Ok(Cost { wall_ms: of(|c| c.wall_ms), cpu_ms: of(|c| c.cpu_ms), peak_mib: of(|c| c.peak_mib) })
}

impl Cost {
    pub fn cpu(self, of: &str) -> Figure {
        Figure::new(format!("{of}: CPU, ms"), self.cpu_ms)
    }

    pub fn memory(self, of: &str) -> Figure {
        Figure::new(format!("{of}: peak RSS, MiB"), self.peak_mib)
    }

    pub fn time(self, of: &str) -> Figure {
        Figure::new(format!("{of}: time, ms"), self.wall_ms)
    }
}

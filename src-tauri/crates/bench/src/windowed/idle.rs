//! A minute in which nobody touches the window, with the caret in the composer.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::{Clocks, SETTLING, floor, undriven, well_used};
use crate::desktop::{PROGRAM, eventually};
use crate::figure::Figure;

const WATCHED: Duration = Duration::from_secs(60);
/// Only the opening of a socket stops the program, so being traced costs it nothing while it is idle.
const TRACING: [&str; 6] = ["--follow-forks", "--seccomp-bpf", "--trace=socket", "--signal=none", "-o", "sockets"];

pub fn run(reins: &Path) -> Result<Vec<Figure>> {
    let (empty, ours) = (floor(reins)?, well_used(reins, &[])?);
    let _running = [&empty, &ours].map(|desktop| undriven(desktop.command("strace").args(TRACING).arg(PROGRAM)));
    sleep(2 * SETTLING);
    let (started, before) = (Instant::now(), [Clocks::read(&empty)?, Clocks::read(&ours)?]);
    sleep(WATCHED);
    let percent = |spent: Duration| 100.0 * spent.div_duration_f64(started.elapsed());
    let sockets = || anyhow::Ok(std::fs::read_to_string(ours.home.home().join("sockets"))?.matches("AF_INET").count());
    let figures = vec![
        Figure::new("An empty window: % of a core", percent(Clocks::read(&empty)?.since(&before[0]))),
        Figure::new("Reins: % of a core", percent(Clocks::read(&ours)?.since(&before[1]))).at_most(0.1),
        Figure::count("Model calls since launch", ours.model.requests().len()).at_most(0),
        Figure::count("Network sockets opened since launch", sockets()?).at_most(0),
    ];

    ours.xdotool(&["key", "h", "i", "Return"]);
    eventually(|| ours.model.requests().pop().ok_or("the idle window took no message".to_owned()));
    ensure!(sockets()? > 0, "the trace misses sockets");
    Ok(figures)
}

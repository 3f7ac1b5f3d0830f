//! The proportional set size (PSS) of the whole process tree. Only one window runs at a time, since two would each
//! be charged half of WebKit.

use std::path::Path;
use std::thread::sleep;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::{OURS, SETTLING, answering, desktop_for, floor, once, send, tree, undriven, well_used};
use crate::campaign::processes;
use crate::desktop::{Desktop, PROGRAM};
use crate::figure::{Figure, middle};

const TURNS: usize = 500;
/// By then everything is loaded, and the page holds as much as an opened conversation does.
const WARM_TURNS: usize = 100;
const REPLY: &str = "The train leaves at **9:40** and takes about two hours.\n\n- Bring a coat.\n- Book a seat.";

fn settled_mib(desktop: &Desktop) -> Result<f64> {
    sleep(SETTLING);
    let mut kibibytes = 0.0;
    for process in tree(desktop)? {
        let totals = std::fs::read_to_string(format!("/proc/{}/smaps_rollup", process.id))?;
        let share = totals.lines().find_map(|line| line.strip_prefix("Pss:")?.strip_suffix("kB")).context("no PSS")?;
        kibibytes += share.trim().parse::<f64>()?;
    }
    Ok(kibibytes / 1024.0)
}

fn idle_mib(desktop: &Desktop) -> Result<f64> {
    let program = undriven(&mut desktop.command(PROGRAM));
    let held = settled_mib(desktop)?;
    drop(program);
    ensure!(processes::survivors(desktop.home.home(), &[]).is_empty(), "the program did not end");
    Ok(held)
}

pub fn idle(reins: &Path) -> Result<Vec<Figure>> {
    let ours = well_used(reins, &[])?;
    let (empty, ours) = (idle_mib(&floor(reins)?)?, idle_mib(&ours)?);
    Ok(vec![
        Figure::new("An empty window: PSS, MiB", empty),
        Figure::new("Reins, idle: PSS, MiB", ours),
        Figure::new("Times the empty window", ours / empty).at_most(1.25),
    ])
}

pub fn over_turns(reins: &Path) -> Result<Vec<Figure>> {
    let desktop = desktop_for(reins, OURS, answering(REPLY))?;
    let window = desktop.open();
    let turn_ms = |turn: usize| {
        let (message, started) = (format!("Question {turn}."), Instant::now());
        send(&window, &message);
        let is_shown = format!("[...document.querySelectorAll('.bubble')].at(-1)?.textContent === '{message}'");
        window.eval(&once(&format!("!document.querySelector('.live') && {is_shown}")));
        started.elapsed().as_secs_f64() * 1e3
    };
    let early: Vec<f64> = (0..WARM_TURNS).map(turn_ms).collect();
    let warm = settled_mib(&desktop)?;
    let mut late: Vec<f64> = (WARM_TURNS..TURNS).map(turn_ms).collect();
    let worn = settled_mib(&desktop)?;
    ensure!(desktop.model.requests().len() >= TURNS, "not every turn reached the model");
    Ok(vec![
        Figure::new(format!("After {WARM_TURNS} turns of one conversation: PSS, MiB"), warm),
        Figure::new(format!("After {TURNS}: PSS, MiB"), worn),
        Figure::new("Times the earlier", worn / warm).at_most(1.1),
        Figure::new(format!("One of the first {WARM_TURNS} turns: time, ms"), middle(early)),
        Figure::new(format!("One of the last {WARM_TURNS}: time, ms"), middle(late.split_off(late.len() - WARM_TURNS))),
    ])
}

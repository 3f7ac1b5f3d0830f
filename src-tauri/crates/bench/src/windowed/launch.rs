//! From the start of the process until the composer takes a key. A letter is typed and selected over and over, and
//! the X server says when some text is selected, so neither program has to report on itself.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt};

use super::{STORED, floor, undriven, well_used};
use crate::campaign::processes;
use crate::desktop::{Desktop, Group, PROGRAM};
use crate::figure::{Figure, middle};

const RUNS: usize = 11;
const TYPING: [&str; 9] = ["key", "--repeat", "9999", "--repeat-delay", "10", "--delay", "0", "x", "shift+Left"];

fn launch_ms(desktop: &Desktop) -> Result<f64> {
    let (display, _) = x11rb::connect(Some(&desktop.env["DISPLAY"]))?;
    let has_selection = || anyhow::Ok(display.get_selection_owner(AtomEnum::PRIMARY.into())?.reply()?.owner != 0);
    ensure!(!has_selection()?, "something is selected already");
    let typist = Group::spawn(desktop.command("xdotool").args(TYPING));
    let started = Instant::now();
    let program = undriven(&mut desktop.command(PROGRAM));
    while !has_selection()? {
        ensure!(started.elapsed() < Duration::from_secs(30), "the composer never took a key");
        sleep(Duration::from_millis(2));
    }
    let taken = started.elapsed();
    drop((typist, program));
    desktop.xdotool(&["keyup", "x", "Left", "shift"]);
    ensure!(processes::survivors(desktop.home.home(), &[]).is_empty(), "the program did not end");
    Ok(taken.as_secs_f64() * 1e3)
}

pub fn run(reins: &Path) -> Result<Vec<Figure>> {
    let (empty, ours) = (floor(reins)?, well_used(reins, &[])?);
    let pair = |_| Ok((launch_ms(&empty)?, launch_ms(&ours)?));
    // The first fills the caches of fonts and files.
    pair(0)?;
    let (empty, ours): (Vec<f64>, Vec<f64>) = (0..RUNS).map(pair).collect::<Result<_>>()?;
    let (empty, ours) = (middle(empty), middle(ours));
    Ok(vec![
        Figure::new("An empty window takes a key after, ms", empty),
        Figure::new(format!("Reins with {STORED} messages, ms"), ours),
        Figure::new("Times the empty window", ours / empty).at_most(1.5),
    ])
}

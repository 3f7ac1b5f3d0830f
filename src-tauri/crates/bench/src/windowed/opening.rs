//! From a click on a conversation until the frame that shows its messages has been drawn.

use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{once, well_used};
use crate::figure::{Figure, middle};
use crate::window::{CONTROL, Window};

const RUNS: usize = 11;
const SHORT: usize = 10;
const LONG: usize = 10_000;

/// Starts from a blank page, so that neither pays for clearing the other away.
fn opening_ms(window: &Window, row: usize) -> Result<f64> {
    window.chord(CONTROL, "n");
    window.sees_no(".entries");
    sleep(Duration::from_millis(300));
    let shown = once("document.querySelector('.entries .reply')");
    let taken = window.eval(&format!(
        "(async () => {{
            const started = performance.now();
            document.querySelectorAll('.conversation > button:first-child')[{row}].click();
            await {shown};
            await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
            return performance.now() - started;
        }})()"
    ));
    taken.as_f64().context("no time")
}

pub fn run(reins: &Path) -> Result<Vec<Figure>> {
    let desktop = well_used(reins, &[LONG, SHORT])?;
    let window = desktop.open();
    window.until("document.querySelector('.conversation')");
    let pair = |_| {
        let short = opening_ms(&window, 0)?;
        window.until(&format!("document.querySelectorAll('.entries .user, .entries .reply').length === {SHORT}"));
        let long = opening_ms(&window, 1)?;
        window.until("document.querySelector('.earlier')");
        Ok((short, long))
    };
    let (short, long): (Vec<f64>, Vec<f64>) = (0..RUNS).map(pair).collect::<Result<_>>()?;
    let (short, long) = (middle(short), middle(long));
    Ok(vec![
        Figure::new(format!("Opening {SHORT} messages: time, ms"), short),
        Figure::new(format!("Opening {LONG}: time, ms"), long).at_most(200),
        Figure::new("Times the short one", long / short).at_most(2),
    ])
}

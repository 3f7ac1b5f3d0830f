//! A long reply of prose, lists, code and tables arrives while real keys are typed into the composer.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use reins_models::Backend;
use reins_testkit::{ModelServer, Step};
use serde::Deserialize;

use super::{Clocks, OURS, desktop_for, floor, once, send};
use crate::desktop::{Desktop, Group};
use crate::figure::Figure;
use crate::window::Window;

const TOKENS: usize = 20_000;
/// The server's timer rounds up by a millisecond, which makes it 200 a second.
const PACE: Duration = Duration::from_millis(4);
/// How long the start and the end of the stream are watched for.
const STRETCH: Duration = Duration::from_secs(10);
const SLOW_FRAME_MS: f64 = 50.0;
const TYPING: &str = "key --repeat 9999 --delay 120 a n d space t h e n space w h a t space n e x t ctrl+a";
const RECORDER: &str = "(() => {
    let last;
    const frame = () => {
        const now = performance.now();
        if (last) record.frames.push(now - last);
        last = now;
        requestAnimationFrame(frame);
    };
    window.record = { frames: [], keys: 0 };
    document.addEventListener('input', () => record.keys++);
    requestAnimationFrame(frame);
})()";

#[derive(Deserialize)]
struct Record {
    frames: Vec<f64>,
    keys: usize,
}

impl Record {
    fn worst(&self) -> f64 {
        self.frames.iter().copied().fold(0.0, f64::max)
    }
}

/// The server sends a word at a time. The sections are alike, so that the start and the end can be compared.
fn reply() -> String {
    let prose = "Some **words** about the `plan` and what it needs, with a few more to fill the line. ".repeat(4);
    let list = "- One more thing to bring along\n".repeat(5);
    let code = "let total = add(\"price\", 12); // each\n".repeat(10);
    let rows = "| North | some **row** |\n".repeat(6);
    let section =
        format!("## Part\n\n{prose}\n\n{prose}\n\n{list}\n```rust\n{code}```\n\n| a | b |\n|--|--|\n{rows}\n");
    section.split_inclusive(' ').cycle().take(TOKENS).collect()
}

fn while_typing<T>(desktop: &Desktop, window: &Window, wait: impl FnOnce() -> T) -> Result<(Record, T)> {
    window.eval(RECORDER);
    let (_typist, started) = (Group::spawn(desktop.command("xdotool").args(TYPING.split(' '))), Instant::now());
    let waited = wait();
    sleep(Duration::from_secs(1));
    let record: Record = serde_json::from_value(window.eval("record"))?;
    ensure!(record.keys as u64 > started.elapsed().as_secs(), "only {} keys were typed", record.keys);
    Ok((record, waited))
}

pub fn run(reins: &Path) -> Result<Vec<Figure>> {
    let (empty, ()) = {
        let desktop = floor(reins)?;
        while_typing(&desktop, &desktop.open(), || sleep(STRETCH))?
    };

    let model = ModelServer::start(Backend::OpenaiCompatible, [Step::text(reply() + "\n\nThe end.").paced(PACE)]);
    let desktop = desktop_for(reins, OURS, model)?;
    let window = desktop.open();
    send(&window, "Go");
    window.eval(&once("document.querySelector('.live .markdown')"));
    let (ours, clocks) = while_typing(&desktop, &window, || {
        let mut clocks = Vec::new();
        while window.eval("document.querySelector('.live') !== null") == true {
            clocks.push((Instant::now(), Clocks::read(&desktop)?));
            sleep(Duration::from_secs(1));
        }
        anyhow::Ok(clocks)
    })?;
    let clocks = clocks?;
    window.sees_reply("The end.");

    let (steps, end) = (STRETCH.as_secs() as usize, clocks.len() - 1);
    ensure!(end > 2 * steps, "the reply came all at once");
    let seconds = |from: usize, to: usize| (clocks[to].0 - clocks[from].0).as_secs_f64();
    let rate = TOKENS as f64 / seconds(0, end);
    let token_ms = |from: usize| {
        let spent = clocks[from + steps].1.since(&clocks[from].1);
        spent.as_secs_f64() * 1e3 / (rate * seconds(from, from + steps))
    };
    let (first, last) = (token_ms(0), token_ms(end - steps));
    let slow = ours.frames.iter().filter(|taken| **taken > SLOW_FRAME_MS).count();
    Ok(vec![
        Figure::new("Typing in an empty window: worst frame, ms", empty.worst()),
        Figure::new(format!("Streaming {TOKENS} tokens: tokens a second"), rate),
        Figure::new("Worst frame, ms", ours.worst()).at_most(SLOW_FRAME_MS),
        Figure::count(format!("Frames over {SLOW_FRAME_MS} ms, of {}", ours.frames.len()), slow),
        Figure::new("One of the first tokens: CPU, ms", first),
        Figure::new("One of the last, times that", last / first).at_most(1.25),
    ])
}

//! The tests' campaign of random kills at full length, with the window at work on the same store and killed too.

use std::path::Path;
use std::thread::{scope, sleep};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reins_mail::test_servers::MailSink;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::{OURS, desktop_for, once, tree};
use crate::campaign::{self, Campaign, Dice, Fault, Findings, SKIP_APPROVALS, Work};
use crate::desktop::Desktop;
use crate::figure::Figure;

pub const ARGUMENT: &str = "--faults";
/// In each round the window is killed once, and the terminal program this often.
const TERMINAL_KILLS: usize = 7;
const ROUNDS_A_STORE: usize = 25;
const FAULTS: [(Fault, &str); 5] = [
    (Fault::Damage, "Damaged stores and torn files"),
    (Fault::LostMessage, "Lost messages"),
    (Fault::Repeat, "Repeated effects"),
    (Fault::Orphan, "Orphans"),
    (Fault::FalseRecord, "Effects that the journal has wrong"),
];
const APPROVE: &str =
    "[...document.querySelectorAll('dialog button:enabled')].find((it) => it.textContent === 'Approve')";

/// Sends one message, in a new conversation or in the terminal's latest, and kills the window while it works on it.
fn kill_window(desktop: &Desktop, campaign: &Campaign, dice: &mut Dice, terminal: &mut Dice) -> Result<()> {
    let window = desktop.open();
    let program = tree(desktop)?.into_iter().find(|process| process.name == "measured").context("no program")?;
    let work = dice.pick(&[Work::Chat, Work::Write, Work::Command, Work::Mail]);
    let asks = work != Work::Chat && desktop.env[SKIP_APPROVALS] == "0";
    if !asks && dice.below(2) == 0 {
        window.eval("document.querySelector('.conversation > button')?.click()");
    }
    // The terminal may bring up a dialog at any moment. The message then goes nowhere, and is not looked for.
    // It comes back as a draft, which the next message must replace and not join.
    let send = format!(
        "(async (field) => {{
            field.focus();
            field.select();
            document.execCommand('insertText', false, {});
            await new Promise(requestAnimationFrame);
            field.dispatchEvent(new KeyboardEvent('keydown', {{ key: 'Enter', bubbles: true }}));
        }})(document.querySelector('.composer textarea'))",
        json!(campaign.job(work).message())
    );
    if asks {
        window.eval(&send);
        window.eval(&once(APPROVE));
    }
    scope(|threads| {
        threads.spawn(|| campaign.kill_terminal(TERMINAL_KILLS, terminal));
        sleep(Duration::from_millis(dice.below(100)));
        window.eval(&if asks { format!("{APPROVE}?.click()") } else { send });
        sleep(Duration::from_micros(dice.below(if work == Work::Command { 300_000 } else { 120_000 })));
        anyhow::Ok(kill_process(Pid::from_raw(program.id).context("no id")?, Signal::KILL)?)
    })?;
    // Before the driver goes, which would take any orphan with it.
    campaign.inspect(&["WebKitWebDriver"]);
    Ok(())
}

pub fn run(reins: &Path, kills: usize, seed: u64) -> Result<Vec<Figure>> {
    let (mut dice, mut terminal) = (Dice::new(seed), Dice::new(!seed));
    let (rounds, mut found) = (kills.div_ceil(TERMINAL_KILLS + 1), Findings::default());
    for first in (0..rounds).step_by(ROUNDS_A_STORE) {
        let sink = MailSink::start();
        let mut desktop = desktop_for(reins, OURS, campaign::model())?;
        desktop.env.extend(campaign::switches(&sink));
        let campaign = Campaign::new(reins, desktop.home.home(), desktop.env.clone());
        for _ in first..rounds.min(first + ROUNDS_A_STORE) {
            desktop.env.insert(SKIP_APPROVALS.to_owned(), u8::from(dice.below(3) > 0).to_string());
            kill_window(&desktop, &campaign, &mut dice, &mut terminal)?;
        }
        let Findings { faults, seen } = campaign.finish(&desktop.model, &sink);
        found.faults.extend(faults);
        seen.into_iter().for_each(|(what, times)| found.count(what, times));
    }

    let mut figures = vec![Figure::count("Window kills", rounds)];
    figures.extend(found.seen.iter().map(|(what, count)| Figure::count(what, *count)));
    let is_thorough = found.seen.values().all(|count| *count > 0);
    ensure!(is_thorough || !found.faults.is_empty(), "these kills are too few to show anything: {:?}", found.seen);
    for (fault, label) in FAULTS {
        let cases: Vec<_> = found.faults.iter().filter(|(kind, _)| *kind == fault).collect();
        cases.iter().for_each(|(_, case)| eprintln!("{fault:?}: {case}"));
        figures.push(Figure::count(label, cases.len()).at_most(0));
    }
    Ok(figures)
}

//! The same look-up for every item of a list. Each item gets a small context and a budget of its own, and the
//! table of findings is kept by code, so no item can go missing.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};

use crate::action::{Action, Outcome};
use crate::phrase::{counted, dollars};
use crate::view::{Finding, FindingStatus, Preview, Source, Spend, StepStatus};

const AT_ONCE: usize = 8;
const CALIBRATION_CALLS: u32 = 8;
const HEADROOM: f64 = 1.4;
const LEAST_CALLS: f64 = 2.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Research {
    pub question: String,
    /// One for each item, in the order given.
    pub findings: Vec<Finding>,
    pub sources: Vec<Source>,
    pub spend: Spend,
    /// Calls that earlier research in this turn used.
    pub used_before: u32,
    pub ask_above: u32,
    pub ceiling: u32,
    /// Known once the first items have been tried.
    pub estimate: Option<Estimate>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// For the whole list.
    pub calls: u32,
    /// For the items that are left.
    pub usd: Option<f64>,
    pub seconds: u32,
}

/// What the items of one batch share while they run.
pub struct Researcher {
    state: Mutex<Research>,
    calls_left: AtomicU32,
}

impl Research {
    pub fn title(&self) -> String {
        format!("Research {}", counted(self.findings.len(), "item"))
    }

    pub fn needs_consent(&self) -> bool {
        self.estimate.as_ref().is_some_and(|estimate| self.used_before + estimate.calls > self.ask_above)
    }

    fn unchecked(&self) -> Vec<usize> {
        (0..self.findings.len()).filter(|&index| self.findings[index].status == FindingStatus::NotChecked).collect()
    }

    /// The trimmed mean of the calls that items have taken so far, with headroom.
    fn calls_per_item(&self) -> f64 {
        let mut samples: Vec<u32> =
            self.findings.iter().map(|finding| finding.calls).filter(|calls| *calls > 0).collect();
        samples.sort_unstable();
        let trim = if samples.len() < 3 { 0 } else { (samples.len() / 5).max(1) };
        let kept = &samples[trim..samples.len() - trim];
        (f64::from(kept.iter().sum::<u32>()) / kept.len().max(1) as f64).max(LEAST_CALLS) * HEADROOM
    }

    fn estimated(&self) -> Estimate {
        let (items, done) = (self.unchecked().len(), f64::from(self.spend.calls.max(1)));
        let more = (items as f64 * self.calls_per_item()).ceil();
        let affordable = more.min(f64::from(self.ceiling.saturating_sub(self.used_before + self.spend.calls)));
        Estimate {
            calls: self.spend.calls + more as u32,
            usd: (self.spend.unpriced_calls == 0).then(|| self.spend.usd / done * affordable),
            seconds: (f64::from(self.spend.milliseconds) / done * affordable / items.clamp(1, AT_ONCE) as f64 / 1000.0)
                .ceil() as u32,
        }
    }

    pub fn preview(&self) -> Preview {
        let estimate = self.estimate.clone().unwrap_or_else(|| self.estimated());
        let price =
            estimate.usd.map_or_else(|| "Unknown for this model".to_owned(), |usd| format!("About {}", dollars(usd)));
        let calls =
            format!("About {}, of which {} are made; never over {}", estimate.calls, self.spend.calls, self.ceiling);
        let facts = [
            ("Question", &*self.question),
            ("Model calls", &calls),
            ("Price", &price),
            ("Time", &format!("About {} s", estimate.seconds)),
        ];
        let left: Vec<&str> = self.unchecked().into_iter().map(|index| self.findings[index].item.as_str()).collect();
        Preview::details(&facts, Some(&left.join("\n")), false)
    }

    /// The whole table as it stands, however the batch ended.
    pub fn report(&self, status: StepStatus) -> Outcome {
        use FindingStatus::*;
        let tally = [Found, NotFound, CutShort, NotChecked].into_iter().filter_map(|status| {
            let count = self.findings.iter().filter(|finding| finding.status == status).count();
            (count > 0).then(|| format!("{count} {}", status.label()))
        });
        let projected =
            self.estimate.as_ref().map(|estimate| format!(" of {} projected", estimate.calls)).unwrap_or_default();
        let summary = format!(
            "Researched {}: {}. Used {}{projected}",
            counted(self.findings.len(), "item"),
            tally.collect::<Vec<_>>().join(", "),
            counted(self.spend.calls as usize, "call")
        );
        let row = |finding: &Finding| format!("- {} [{}] {}", finding.item, finding.status.label(), finding.answer);
        let rows: Vec<String> = self.findings.iter().map(row).collect();
        let content = format!("{summary}. The user sees this table too.\n{}", rows.join("\n"));
        let mut outcome = Outcome { status, ..Outcome::outside_text(summary, content) };
        (outcome.evidence.findings, outcome.evidence.sources) = (self.findings.clone(), self.sources.clone());
        outcome.evidence.spend = self.spend;
        outcome
    }
}

impl Researcher {
    pub fn new(research: Research) -> Self {
        let calls_left = research.ceiling.saturating_sub(research.used_before + research.spend.calls).into();
        Self { state: Mutex::new(research), calls_left }
    }

    fn state(&self) -> MutexGuard<'_, Research> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The calls that one item may make, as it stands now.
    pub fn budget(&self) -> u32 {
        let state = self.state();
        if state.estimate.is_some() { state.calls_per_item().ceil() as u32 } else { CALIBRATION_CALLS }
    }

    /// Takes one call from under the turn's ceiling.
    pub fn take_call(&self) -> bool {
        self.calls_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok()
    }

    pub fn record(&self, spend: Spend, sources: impl IntoIterator<Item = Source>) {
        let mut state = self.state();
        state.spend = state.spend + spend;
        state.sources.extend(sources);
    }

    /// Calibrates on the first items, or if that is done, looks up the rest.
    pub async fn run<F: Future<Output = Finding>>(&self, look_up: impl Fn(String, String) -> F) {
        let research = self.state().clone();
        let mut chosen = research.unchecked();
        if research.estimate.is_none() {
            chosen.truncate(if chosen.len() < 6 { 1 } else { 2 });
        }
        let lookups: Vec<_> = (chosen.into_iter())
            .map(|index| (index, look_up(research.question.clone(), research.findings[index].item.clone())))
            .map(|(index, finding)| async move {
                let finding = finding.await;
                self.state().findings[index] = finding;
            })
            .collect();
        stream::iter(lookups).buffer_unordered(AT_ONCE).collect::<()>().await;
    }

    /// After calibration, the rest of the list is a new action, which passes the gate with its estimate.
    pub fn outcome(&self, stopped_by: Option<String>) -> Outcome {
        let research = self.state().clone();
        if let Some(reason) = stopped_by {
            return research.report(StepStatus::Failed).noting(&reason);
        }
        if self.calls_left.load(Ordering::Relaxed) == 0 {
            let ceiling = format!("That is the limit of {} for a turn (batchMaxCalls)", research.ceiling);
            return research.report(StepStatus::Done).noting(&ceiling);
        }
        if research.estimate.is_some() {
            return research.report(StepStatus::Done);
        }
        let tried = format!("Tried the first of {} to estimate the cost", counted(research.findings.len(), "item"));
        let rest = Action::Research(Research { estimate: Some(research.estimated()), ..research });
        Outcome { next: Some(Box::new(rest)), ..Outcome::new(StepStatus::Done, tried) }
    }
}

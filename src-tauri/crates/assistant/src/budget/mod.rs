//! The budget. Before any paid call its worst case is entered in the ledger, in the transaction that checks the
//! limits, so programs that share a store cannot pass a cap between them.

mod limits;
mod price;
mod report;

use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use jiff::tz::TimeZone;
use reins_store::{Charge, CostBasis, EventId, Millis, Nanos, NewHold, OpenHold, Store, Totals, Tx};

use self::limits::{Limit, Mode};
pub use self::limits::{limits, today};
pub use self::price::{Price, as_dollars, as_nanos};
pub use self::report::report;
use crate::core::Core;
use crate::phrase::{counted, dollars, now};
use crate::settings::Settings;
use crate::view::Spend;
use crate::{Problem, ProblemCode, Result};

/// A call that could not say this much is not worth making.
const LEAST_OUTPUT_TOKENS: u32 = 128;
/// Rather than being cut below this by others' holds, a call waits for them.
const AMPLE_OUTPUT_TOKENS: u32 = 4_096;
const HOLD_POLL: Duration = Duration::from_millis(50);
/// What a provider is taken to have written, unseen, for a call that broke off.
const UNSEEN_TOKENS: i64 = 512;
const UNSEEN_TOKENS_A_SECOND: i64 = 250;

/// A job's own monthly limit.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct JobBudget {
    pub job: String,
    pub nanos: Nanos,
}

/// Who pays for the calls of one turn.
pub struct Payer<'a> {
    store: &'a Store,
    zone: TimeZone,
    conversation: String,
    turn: EventId,
    job: Option<String>,
    mode: Mode,
    limits: Vec<Limit>,
    /// What is left of a sub-agent's share.
    allowance: Option<AtomicI64>,
    notices: &'a Mutex<Vec<String>>,
}

/// A part of what the enforced limits have left. `None` where nothing is limited.
#[derive(Debug, Clone, Copy, Default)]
pub struct Share {
    nanos: Option<Nanos>,
    pub calls: Option<u32>,
}

/// The most that a call can come to.
pub struct Quote<'a> {
    pub provider: &'a str,
    /// Empty for a search.
    pub model: &'a str,
    pub is_local: bool,
    pub input_tokens: u32,
    pub output_tokens: u32,
    /// Without any output, and with all of it. `None` when the price is unknown.
    pub nanos: Option<(Nanos, Nanos)>,
}

/// An entry that is waiting to be settled. Dropping it, as a cancel does, settles it cautiously.
pub struct Hold<'a> {
    payer: &'a Payer<'a>,
    open: OpenHold,
    is_settled: bool,
    /// Set when a cap is enforced: the call must not write more.
    pub output_limit: Option<u32>,
    pub streamed_bytes: usize,
}

impl<'a> Payer<'a> {
    pub fn new(
        core: &'a Core,
        settings: &Settings,
        (conversation, turn): (&str, EventId),
        job: Option<&JobBudget>,
        notices: &'a Mutex<Vec<String>>,
    ) -> Self {
        let limits = limits(settings, Some(conversation), job);
        Self {
            store: &core.store,
            zone: core.zone(),
            conversation: conversation.to_owned(),
            turn,
            job: job.map(|budget| budget.job.clone()),
            mode: Mode::of(settings),
            limits,
            allowance: None,
            notices,
        }
    }

    fn enforced(&self) -> impl Iterator<Item = &Limit> {
        self.limits.iter().filter(|limit| self.mode == Mode::Enforce || limit.is_always_enforced())
    }

    fn left(&self, limit: &Limit) -> Result<i64> {
        Ok((limit.amount - limit.used(&self.store.read(|tx| limit.totals(tx, today(&self.zone)))?)).max(0))
    }

    /// Whether an enforced limit has a tenth or less left.
    pub fn is_nearly_spent(&self) -> Result<bool> {
        self.enforced().try_fold(false, |is_low, limit| Ok(is_low || self.left(limit)? <= limit.amount / 10))
    }

    pub fn share(&self, parts: u32) -> Result<Share> {
        self.enforced().try_fold(Share::default(), |share, limit| {
            let part = self.left(limit)? / i64::from(parts);
            Ok(match limit.nanos() {
                Some(_) => Share { nanos: Some(share.nanos.map_or(part, |least| least.min(part))), ..share },
                None => Share { calls: Some(part as u32), ..share },
            })
        })
    }

    /// Spends no more dollars than the share holds.
    pub fn within(self, share: Share) -> Self {
        Self { allowance: share.nanos.map(AtomicI64::new), ..self }
    }

    /// Waits while only other calls' holds stand in the way.
    pub async fn reserve(&'a self, quote: &Quote<'_>) -> Result<Hold<'a>> {
        loop {
            if let Some((open, output_limit)) = self.store.write(|tx| self.try_reserve(tx, quote))? {
                return Ok(Hold { payer: self, open, is_settled: false, output_limit, streamed_bytes: 0 });
            }
            tokio::time::sleep(HOLD_POLL).await;
        }
    }

    fn try_reserve(&self, tx: &Tx, quote: &Quote) -> Result<Option<(OpenHold, Option<u32>)>> {
        settle_abandoned(self.store, tx)?;
        let today = today(&self.zone);
        let (fixed, most) = quote.nanos.unwrap_or_default();
        let affordable = |left: Nanos| match most - fixed {
            _ if left < fixed => None,
            0 => Some(quote.output_tokens),
            variable => {
                let tokens = i128::from(left - fixed) * i128::from(quote.output_tokens) / i128::from(variable);
                Some(tokens.min(quote.output_tokens.into()) as u32).filter(|tokens| *tokens >= LEAST_OUTPUT_TOKENS)
            }
        };

        let (mut output, mut is_capped) = (quote.output_tokens, false);
        if let Some(left) = self.allowance.as_ref().filter(|_| most > 0) {
            let spent = || Problem::new(ProblemCode::BudgetSpent, "its share of the budget is spent");
            (output, is_capped) = (affordable(left.load(Ordering::Relaxed)).ok_or_else(spent)?, true);
        }
        for limit in self.enforced() {
            let totals = limit.totals(tx, today)?;
            let Some(cap) = limit.nanos() else {
                if !quote.model.is_empty() && limit.used(&totals) >= limit.amount {
                    return Err(limit.refusal(&totals, "It allows no more calls"));
                }
                continue;
            };
            match quote.nanos {
                None if !quote.is_local => return Err(unknown_price(quote.model)),
                None | Some((_, 0)) => continue,
                Some(_) => {}
            }
            let Some(alone) = affordable(cap - totals.nanos + totals.held_nanos) else {
                let least =
                    fixed + (most - fixed) * i64::from(LEAST_OUTPUT_TOKENS) / i64::from(quote.output_tokens.max(1));
                return Err(
                    limit.refusal(&totals, &format!("The next call needs room for {}", dollars(as_dollars(least))))
                );
            };
            match affordable(cap - totals.nanos) {
                Some(tokens) if tokens >= alone.min(AMPLE_OUTPUT_TOKENS) => {
                    (output, is_capped) = (output.min(tokens), true)
                }
                _ => return Ok(None),
            }
        }

        let basis = if quote.nanos.is_some() { CostBasis::Cautious } else { CostBasis::Unpriced };
        let nanos = fixed + share(most - fixed, output.into(), quote.output_tokens.into());
        let open = tx.hold(&NewHold {
            conversation: &self.conversation,
            turn: self.turn,
            job: self.job.as_deref(),
            provider: quote.provider,
            model: quote.model,
            is_local: quote.is_local,
            time: now(),
            day: &today.to_string(),
            most: Charge { basis, nanos, input: quote.input_tokens, cached: 0, output, baseline: None },
            fixed_nanos: fixed,
        })?;
        Ok(Some((open, is_capped.then_some(output))))
    }

    fn settle(&self, open: &OpenHold, charge: &Charge) -> Result<()> {
        let (is_call, today) = (open.most.input > 0, today(&self.zone));
        if let Some(left) = &self.allowance {
            left.fetch_sub(charge.nanos, Ordering::Relaxed);
        }
        let notices = self.store.write(|tx| {
            tx.settle(open.id, charge)?;
            let watched = self.limits.iter().filter(|_| self.mode != Mode::Shadow);
            watched
                .filter_map(|limit| limit.notice(tx, today, charge.nanos, is_call).transpose())
                .collect::<Result<Vec<_>>>()
        })?;
        notices.into_iter().for_each(|notice| self.tell(notice));
        Ok(())
    }

    /// Calls that run side by side can each find the same thing to say.
    pub fn tell(&self, notice: String) {
        let mut notices = self.notices.lock().unwrap_or_else(PoisonError::into_inner);
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }
}

impl Hold<'_> {
    pub fn settle(mut self, charge: &Charge) -> Result<()> {
        self.is_settled = true;
        self.payer.settle(&self.open, charge)
    }

    /// For a call that was turned away before any work was done.
    pub fn release(self) -> Result<()> {
        self.settle(&Charge { basis: CostBasis::Free, nanos: 0, input: 0, cached: 0, output: 0, baseline: None })
    }

    /// What to charge if the provider never says.
    pub fn cautious_charge(&self) -> Charge {
        cautious(&self.open, self.streamed_bytes, now())
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        // If this cannot be written, the hold is settled as abandoned once the conversation is free.
        if !self.is_settled {
            let _ = self.payer.settle(&self.open, &self.cautious_charge());
        }
    }
}

/// Rounds up.
fn share(nanos: Nanos, part: i64, whole: i64) -> Nanos {
    (nanos as u128 * part as u128).div_ceil(whole.max(1) as u128) as Nanos
}

/// All of the input, and as much output as could have been written by `time`.
fn cautious(open: &OpenHold, streamed_bytes: usize, time: Millis) -> Charge {
    let unseen = UNSEEN_TOKENS + (time - open.time).max(0) * UNSEEN_TOKENS_A_SECOND / 1000;
    let output = (streamed_bytes as i64 + unseen).min(open.most.output.into());
    let nanos = open.fixed_nanos + share(open.most.nanos - open.fixed_nanos, output, open.most.output.into());
    let basis = if nanos == 0 && open.most.basis == CostBasis::Cautious { CostBasis::Free } else { open.most.basis };
    Charge { basis, nanos, output: output as u32, ..open.most.clone() }
}

/// Every call is made under its conversation's lock, so a hold in a free conversation belongs to a dead program.
pub fn settle_abandoned(store: &Store, tx: &Tx) -> Result<()> {
    for open in tx.open_holds()? {
        if store.try_lock(&open.conversation)?.is_some() {
            tx.settle(open.id, &cautious(&open, 0, now()))?;
        }
    }
    Ok(())
}

/// For a conversation that has just changed hands.
pub fn settle_left_in(tx: &Tx, conversation: &str) -> Result<()> {
    for open in tx.open_holds()?.iter().filter(|open| open.conversation == conversation) {
        tx.settle(open.id, &cautious(open, 0, now()))?;
    }
    Ok(())
}

fn unknown_price(model: &str) -> Problem {
    let message = format!(
        "A dollar limit is enforced, and the price of {model} is unknown, so it was not called. Set modelPrices to \
         \"{model}=IN/OUT\", in dollars for a million tokens, or refresh the catalog."
    );
    Problem::new(ProblemCode::UnknownPrice, message)
}

impl From<&Totals> for Spend {
    fn from(totals: &Totals) -> Self {
        let count = |tokens: i64| tokens.try_into().unwrap_or(u32::MAX);
        Self {
            calls: totals.calls,
            input_tokens: count(totals.input),
            output_tokens: count(totals.output),
            usd: as_dollars(totals.nanos - totals.held_nanos),
            unpriced_calls: totals.unpriced_calls,
            cautious_calls: totals.cautious_calls,
            reported_usd: as_dollars(totals.reported_nanos),
            milliseconds: 0,
        }
    }
}

impl Spend {
    /// The amount, and where it comes from.
    pub(crate) fn in_words(&self) -> (String, String) {
        let source = match (self.usd, self.reported_usd) {
            (0.0, _) if self.unpriced_calls > 0 => return ("unknown".to_owned(), "no price is known".to_owned()),
            (0.0, _) => "nothing was charged",
            (_, 0.0) => "estimated",
            (usd, reported) if usd == reported => "reported",
            _ => "partly reported, partly estimated",
        };
        let caveats =
            [(self.cautious_calls, "charged at a cautious guess"), (self.unpriced_calls, "of unknown price left out")];
        let caveats = caveats
            .iter()
            .filter(|(calls, _)| *calls > 0)
            .map(|(calls, what)| format!("; {} {what}", counted(*calls as usize, "call")));
        (dollars(self.usd), std::iter::once(source.to_owned()).chain(caveats).collect())
    }
}

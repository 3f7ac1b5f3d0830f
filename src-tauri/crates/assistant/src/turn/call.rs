//! Calling a model. [`Route::call`] is the one function through which tokens are spent, and so the one place
//! where the budget is reserved and settled.

use std::time::{Duration, Instant};

use reins_models::{Backend, Delta, Image, Message, ModelError, Reply, Request, Stop};
use reins_store::{Charge, CostBasis};

use crate::Result;
use crate::budget::{Hold, Payer, Quote, as_dollars};
use crate::core::Core;
use crate::routing::Target;
use crate::view::{Spend, TurnEvent};

const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// Older models, which refuse a request that allows as much output as their successors take.
const BRIEF_FAMILIES: [&str; 3] = ["claude-3", "gpt-4", "gemini-2.0"];
/// Chat templates, and the instructions that providers add for tools.
const FRAMING_TOKENS: usize = 64;
const TOOL_FRAMING_TOKENS: usize = 500;

/// Where a turn's model calls go.
#[derive(Clone)]
pub struct Route {
    pub target: Target,
    pub takes_tools: bool,
    /// Fewer when another model could take over.
    pub attempts: u32,
    /// Where Auto chose, the strongest model that it could have used.
    pub baseline: Option<Target>,
}

/// How many tokens the provider counted in the first `messages` of a request, with its system text and tools.
#[derive(Debug, Clone, Copy)]
pub struct Measured {
    pub messages: usize,
    pub tokens: u32,
}

fn bytes(value: &(impl serde::Serialize + ?Sized)) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

/// More tokens than the prompt can have. No tokenizer makes more than one of a byte, or of two bytes of a schema.
fn input_bound(request: &Request, measured: Option<Measured>) -> u32 {
    let messages = |messages: &[Message]| {
        let images = messages.iter().filter(|message| matches!(message, Message::Image(_))).count();
        bytes(messages) + images * Image::TOKENS as usize + FRAMING_TOKENS
    };
    let bound = match measured.and_then(|known| Some((known.tokens, request.messages.get(known.messages..)?))) {
        Some((tokens, rest)) => tokens as usize + messages(rest),
        None => {
            let framing = if request.tools.is_empty() { 0 } else { TOOL_FRAMING_TOKENS };
            request.system.len() + bytes(&request.tools) / 2 + framing + messages(&request.messages)
        }
    };
    bound.try_into().unwrap_or(u32::MAX)
}

impl Route {
    /// Calls the model, and again after a pause if that may help. Dropping the future cancels it.
    pub async fn call(
        &self,
        core: &Core,
        payer: &Payer<'_>,
        request: &mut Request,
        measured: Option<Measured>,
        on_event: &mut (dyn FnMut(TurnEvent) + Send),
    ) -> Result<(Reply, Spend)> {
        let (started, wanted, backend) = (Instant::now(), request.max_output_tokens, self.target.endpoint.backend);
        let quote = self.quote(core, request, measured);
        let mut attempt = 1;
        loop {
            let mut hold = payer.reserve(&quote).await?;
            request.max_output_tokens = hold.output_limit.or(wanted);
            let streamed = self.stream(core, request, &mut hold, on_event).await;
            request.max_output_tokens = wanted;
            let error = match streamed {
                Ok(reply) => {
                    let bound = hold.output_limit.filter(|limit| *limit < quote.output_tokens);
                    if let (Some(limit), Stop::OutputLimit) = (bound, reply.stop) {
                        payer.tell(format!(
                            "The budget left room for only {limit} tokens of output. Raise it to get more."
                        ));
                    }
                    let charge = self.settle(core, hold, &reply)?;
                    let spend = Spend::of_call(&charge, started.elapsed());
                    tracing::info!(backend = backend.id(), ?spend, "model call finished");
                    return Ok((reply, spend));
                }
                Err(error) => error,
            };
            if error.may_be_billed || hold.streamed_bytes > 0 {
                drop(hold)
            } else {
                hold.release()?
            }
            tracing::warn!(backend = backend.id(), kind = ?error.kind, attempt, "model call failed");
            let Some(wait) = self.pause_before_retry(&error, attempt) else { return Err(error.into()) };
            on_event(TurnEvent::Retrying { reason: error.message, seconds: wait.as_secs_f32().ceil() as u32 });
            tokio::time::sleep(wait).await;
            attempt += 1;
        }
    }

    fn quote(&self, core: &Core, request: &Request, measured: Option<Measured>) -> Quote<'_> {
        let Target { endpoint, model, price, is_local } = &self.target;
        let input_tokens = input_bound(request, measured);
        let output_tokens = request.max_output_tokens.unwrap_or(match endpoint.backend {
            _ if BRIEF_FAMILIES.iter().any(|family| model.contains(family)) => 8_192,
            Backend::Anthropic | Backend::ClaudeCli | Backend::Openai | Backend::Gemini => 32_000,
            // The most that every model behind these is sure to accept.
            _ => 8_192,
        });
        let nanos =
            price.most(&core.models, input_tokens, 0).zip(price.most(&core.models, input_tokens, output_tokens));
        Quote { provider: endpoint.backend.id(), model, is_local: *is_local, input_tokens, output_tokens, nanos }
    }

    async fn stream(
        &self,
        core: &Core,
        request: &Request,
        hold: &mut Hold<'_>,
        on_event: &mut (dyn FnMut(TurnEvent) + Send),
    ) -> Result<Reply, ModelError> {
        let on_delta = &mut |delta| {
            let (Delta::Text(text) | Delta::Thinking(text)) = &delta;
            hold.streamed_bytes += text.len();
            on_event(match delta {
                Delta::Text(text) => TurnEvent::Text { text },
                Delta::Thinking(text) => TurnEvent::Thinking { text },
            })
        };
        match self.target.endpoint.backend {
            Backend::Builtin => core.engine.stream(request, on_delta).await,
            _ => core.models.stream(&self.target.endpoint, request, on_delta).await,
        }
    }

    fn settle(&self, core: &Core, mut hold: Hold, reply: &Reply) -> Result<Charge> {
        hold.streamed_bytes += bytes(&reply.calls);
        let measured = reply.usage.map(|usage| {
            let charge = self.target.price.charge(&core.models, usage);
            let is_comparable = charge.basis != CostBasis::Unpriced || self.target.is_local;
            let baseline = self.baseline.as_ref().filter(|_| is_comparable);
            let baseline = baseline.and_then(|best| Some((best.model.clone(), best.price.nanos(&core.models, usage)?)));
            Charge { baseline, ..charge }
        });
        let charge = measured.unwrap_or_else(|| hold.cautious_charge());
        hold.settle(&charge).map(|()| charge)
    }

    fn pause_before_retry(&self, error: &ModelError, attempt: u32) -> Option<Duration> {
        let backoff = || Duration::from_millis(500 << (attempt - 1)).mul_f64(1.0 + fastrand::f64());
        let may_help = error.retryable && attempt < self.attempts;
        may_help.then(|| error.retry_after.unwrap_or_else(backoff)).filter(|wait| *wait <= LONGEST_WAIT)
    }
}

impl Spend {
    fn of_call(charge: &Charge, took: Duration) -> Self {
        Self {
            calls: 1,
            input_tokens: charge.input,
            output_tokens: charge.output,
            usd: as_dollars(charge.nanos),
            unpriced_calls: u32::from(charge.basis == CostBasis::Unpriced),
            cautious_calls: u32::from(charge.basis == CostBasis::Cautious),
            reported_usd: if charge.basis == CostBasis::Reported { as_dollars(charge.nanos) } else { 0.0 },
            milliseconds: took.as_millis() as u32,
        }
    }
}

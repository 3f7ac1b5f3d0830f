//! The few knobs of the engine, read from the environment. Each has a default that suits the machine.

use std::ops::RangeInclusive;
use std::time::Duration;

use reins_models::ModelError;
use serde::{Deserialize, Serialize};

use crate::{Variables, machine, rejected, variable};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Options {
    pub threads: u32,
    /// An upper bound: a model trained on less gets less.
    pub context_tokens: u32,
    pub idle: Duration,
    pub thinking: bool,
}

impl Options {
    pub fn read(env: &Variables) -> Result<Self, ModelError> {
        let number = |name: &str, range: RangeInclusive<u32>| {
            let read = |text: &str| {
                text.parse().ok().filter(|value| range.contains(value)).ok_or_else(|| {
                    rejected(format!("{name} must be a whole number from {} to {}.", range.start(), range.end()))
                })
            };
            variable(env, &[name]).map(read).transpose()
        };
        Ok(Self {
            threads: number("ASSISTANT_BUILTIN_THREADS", 1..=256)?.unwrap_or_else(machine::threads),
            context_tokens: number("ASSISTANT_BUILTIN_CONTEXT", 512..=1 << 20)?
                .unwrap_or_else(|| if machine::memory_gb() < 12 { 16_384 } else { 32_768 }),
            idle: Duration::from_secs(number("ASSISTANT_BUILTIN_IDLE_SECONDS", 1..=86_400)?.unwrap_or(600).into()),
            thinking: match variable(env, &["ASSISTANT_BUILTIN_THINKING"]) {
                Some("1" | "true") => true,
                Some("0" | "false") | None => false,
                Some(_) => return Err(rejected("ASSISTANT_BUILTIN_THINKING must be 1, true, 0 or false.")),
            },
        })
    }
}

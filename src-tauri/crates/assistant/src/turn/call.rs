//! Choosing a model and calling it. [`Route::call`] is the one function through which tokens are spent.

use std::sync::Arc;
use std::time::{Duration, Instant};

use reins_models::{Backend, Delta, Endpoint, ModelError, Reply, Request};

use super::Turn;
use crate::core::Core;
use crate::log::{Event, Halt, decode};
use crate::settings::Settings;
use crate::view::{ModelChoice, Spend, TurnEvent};
use crate::{Problem, ProblemCode, Result, prompt};

const ATTEMPTS: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const CHAT_ONLY: &str =
    "This model's chat template cannot take tools, so it can only chat: it cannot see or change your files.";

/// Where a turn's model calls go.
#[derive(Clone)]
pub struct Route {
    pub endpoint: Endpoint,
    pub model: String,
    takes_tools: bool,
}

impl Route {
    /// The back end and, where it is known without asking the back end, the model.
    pub fn chosen(core: &Core, settings: &Settings, pick: Option<&str>) -> Result<(Backend, Option<String>)> {
        if let Some(ModelChoice { backend, model }) = pick.map(decode).transpose()? {
            return Ok((backend, Some(model)));
        }
        let backend = settings.backend();
        Ok((
            backend,
            settings.model(backend).or_else(|| (backend == Backend::Builtin).then(|| core.engine.default_model())),
        ))
    }

    pub async fn endpoint(core: &Arc<Core>, settings: &Settings, backend: Backend) -> Result<Endpoint> {
        let settings = settings.clone();
        core.blocking(move |_| settings.endpoint(backend)).await?
    }

    pub(super) async fn resolve(
        core: &Arc<Core>,
        settings: &Settings,
        pick: Option<&str>,
        on_wait: impl Fn(&str),
    ) -> Result<Self> {
        let (backend, model) = Self::chosen(core, settings, pick)?;
        let endpoint = Self::endpoint(core, settings, backend).await?;
        let model = match model {
            Some(model) => model,
            None => core.models.list(&endpoint).await?.into_iter().next().map(|first| first.id).ok_or_else(|| {
                let message = format!("{} has no models. Load one there, or set model.", endpoint.address);
                Problem::new(ProblemCode::ModelRejected, message)
            })?,
        };
        if backend != Backend::Builtin {
            return Ok(Self { endpoint, model, takes_tools: true });
        }
        if !core.engine.is_ready(&model)? && core.downloading.try_lock().is_err() {
            on_wait("Waiting for the model to download");
            drop(core.downloading.lock().await);
        }
        if !core.engine.is_ready(&model)? {
            let message = format!("The built-in model ({model}) has to be downloaded first. Your message is kept.");
            return Err(Problem::new(ProblemCode::NeedsDownload, message));
        }
        let takes_tools = core.engine.describe(&model).await?.supports_tools;
        Ok(Self { endpoint, model, takes_tools })
    }

    /// Calls the model, and again after a pause if that may help. Dropping the future cancels it.
    pub async fn call(
        &self,
        core: &Core,
        request: &Request,
        on_event: &mut (dyn FnMut(TurnEvent) + Send),
    ) -> Result<(Reply, Spend)> {
        let started = Instant::now();
        let mut attempt = 1;
        let reply = loop {
            let on_delta = &mut |delta| {
                on_event(match delta {
                    Delta::Text(text) => TurnEvent::Text { text },
                    Delta::Thinking(text) => TurnEvent::Thinking { text },
                })
            };
            let streamed = match self.endpoint.backend {
                Backend::Builtin => core.engine.stream(request, on_delta).await,
                _ => core.models.stream(&self.endpoint, request, on_delta).await,
            };
            let error = match streamed {
                Ok(reply) => break reply,
                Err(error) => error,
            };
            tracing::warn!(backend = self.endpoint.backend.id(), kind = ?error.kind, attempt, "model call failed");
            let Some(wait) = pause_before_retry(&error, attempt) else { return Err(error.into()) };
            on_event(TurnEvent::Retrying { reason: error.message, seconds: wait.as_secs_f32().ceil() as u32 });
            tokio::time::sleep(wait).await;
            attempt += 1;
        };

        let usd = reply.usage.and_then(|usage| match self.endpoint.backend {
            Backend::Builtin => Some(0.0),
            _ => usage.reported_usd.or_else(|| core.models.cost_usd(&self.endpoint, &self.model, &usage)),
        });
        let usage = reply.usage.unwrap_or_default();
        let spend = Spend {
            calls: 1,
            input_tokens: usage.input_tokens,
            output_tokens: usage.output_tokens,
            usd: usd.unwrap_or_default(),
            unpriced_calls: u32::from(usd.is_none()),
            milliseconds: started.elapsed().as_millis() as u32,
        };
        tracing::info!(backend = self.endpoint.backend.id(), ?spend, "model call finished");
        Ok((reply, spend))
    }
}

fn pause_before_retry(error: &ModelError, attempt: u32) -> Option<Duration> {
    let backoff = || Duration::from_millis(500 << (attempt - 1)).mul_f64(1.0 + fastrand::f64());
    (error.retryable && attempt < ATTEMPTS)
        .then(|| error.retry_after.unwrap_or_else(backoff))
        .filter(|wait| *wait <= LONGEST_WAIT)
}

impl Turn<'_> {
    pub(super) async fn route(&mut self, settings: &Settings) -> Result<Route, Halt> {
        let on_wait = |title: &str| (self.observer)(TurnEvent::Working { title: title.to_owned() });
        let resolving = Route::resolve(self.core, settings, self.conversation.model.as_deref(), on_wait);
        let route = self.ticket.token.run_until_cancelled(resolving).await.ok_or(Halt::Cancelled)??;
        if !route.takes_tools
            && !self.branch.events().any(|event| matches!(event, Event::Notice { text } if text == CHAT_ONLY))
        {
            self.notice(CHAT_ONLY)?;
        }
        Ok(route)
    }

    pub(super) async fn call_model(&mut self, route: &Route) -> Result<(Reply, Spend), Halt> {
        let mut request = prompt::request(&self.branch, &route.model);
        if !route.takes_tools {
            (request.system, request.tools) = (prompt::CHAT_ONLY_SYSTEM.to_owned(), Vec::new());
        }
        let (partial, observer) = (&mut self.partial, self.observer);
        let on_event = &mut |event| {
            match &event {
                TurnEvent::Text { text } => partial.push_str(text),
                TurnEvent::Retrying { .. } => partial.clear(),
                _ => {}
            }
            observer(event);
        };
        let calling = route.call(self.core, &request, on_event);
        Ok(self.ticket.token.run_until_cancelled(calling).await.ok_or(Halt::Cancelled)??)
    }
}

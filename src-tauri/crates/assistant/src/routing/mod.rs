//! Which model a turn goes to. The deciding is the router crate's; this gathers the models that the user set up,
//! prices them, and keeps to the user's choices about privacy.

mod learning;

use std::sync::Arc;

use futures_util::future::join_all;
use reins_models::{Backend, Endpoint, Usage};
use reins_router::Candidate;
use reins_store::Conversation;
use serde::{Deserialize, Serialize};

pub use self::learning::{Signal, experience, learn_cost, learn_quality, rating, router, task_at};
use crate::budget::{JobBudget, Price, as_dollars};
use crate::core::Core;
use crate::log::decode;
use crate::settings::{Settings, fields, parse_model};
use crate::view::ModelChoice;
use crate::{Problem, ProblemCode, Result};

pub const AUTO: &str = "auto";
/// Stands in for a reply's length until the router has seen real costs.
const TYPICAL_OUTPUT_TOKENS: u32 = 500;

/// What the user chose for one conversation.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub pick: Option<ModelChoice>,
    pub local_only: bool,
    /// Set for the run of a job.
    pub job: Option<JobBudget>,
}

impl Preferences {
    pub fn of(conversation: &Conversation) -> Result<Self> {
        Ok(conversation.model.as_deref().map(decode).transpose()?.unwrap_or_default())
    }

    /// The back end and, where it is known without asking the back end, the model, which may be [`AUTO`].
    pub fn chosen(&self, core: &Core, settings: &Settings) -> (Backend, Option<String>) {
        if let Some(ModelChoice { backend, model }) = self.pick.clone() {
            return (backend, Some(model));
        }
        let backend = settings.backend();
        (
            backend,
            settings.model(backend).or_else(|| (backend == Backend::Builtin).then(|| core.engine.default_model())),
        )
    }
}

impl ModelChoice {
    pub(crate) fn key(&self) -> String {
        format!("{}/{}", self.backend.id(), self.model)
    }
}

/// A model, with the way to reach it.
#[derive(Clone)]
pub struct Target {
    pub endpoint: Endpoint,
    pub model: String,
    pub price: Price,
    pub is_local: bool,
}

pub async fn endpoint(core: &Arc<Core>, settings: &Settings, backend: Backend) -> Result<Endpoint> {
    let settings = settings.clone();
    core.blocking(move |_| settings.endpoint(backend)).await?
}

impl Target {
    /// Without a model, the first one that the back end lists.
    pub async fn of(core: &Arc<Core>, settings: &Settings, backend: Backend, model: Option<String>) -> Result<Self> {
        let endpoint = endpoint(core, settings, backend).await?;
        let model = match model {
            Some(model) => model,
            None => core.models.list(&endpoint).await?.into_iter().next().map(|first| first.id).ok_or_else(|| {
                let message = format!("{} has no models. Load one there, or set model.", endpoint.address);
                Problem::new(ProblemCode::ModelRejected, message)
            })?,
        };
        let price = Price::of(settings, &endpoint, &model);
        Ok(Self { is_local: price.is_local(&core.models), endpoint, model, price })
    }

    /// The context size, from the catalog or else by asking the back end, once.
    pub async fn window(&self, core: &Core) -> Option<u32> {
        if self.endpoint.backend == Backend::Builtin {
            return core.engine.describe(&self.model).await.ok().map(|loaded| loaded.context_tokens);
        }
        if let Some(listed) = core.models.context_tokens(self.endpoint.backend, &self.model) {
            return Some(listed);
        }
        let (mut windows, key) = (core.windows.lock().await, format!("{} {}", self.endpoint.address, self.model));
        if !windows.contains_key(&key) {
            let models = core.models.list(&self.endpoint).await.unwrap_or_default();
            windows.insert(
                key.clone(),
                models.into_iter().find(|model| model.id == self.model).and_then(|model| model.context_tokens),
            );
        }
        windows[&key]
    }

    pub fn choice(&self) -> ModelChoice {
        ModelChoice { backend: self.endpoint.backend, model: self.model.clone() }
    }

    /// `cached_tokens` of the prompt are in the cache of `warm`, the model that answered last.
    pub fn candidate(&self, core: &Core, input_tokens: u32, warm: Option<(&ModelChoice, u32)>) -> Candidate {
        let cost = |usage| self.price.nanos(&core.models, usage).or(self.is_local.then_some(0)).map(as_dollars);
        let cache_read_tokens = warm.map_or(0, |(_, tokens)| tokens.min(input_tokens));
        let cold = Usage { input_tokens, output_tokens: TYPICAL_OUTPUT_TOKENS, ..Usage::default() };
        let list_cost = cost(Usage { cache_read_tokens, ..cold });
        let stays = warm.is_some_and(|(last, _)| *last == self.choice());
        Candidate {
            key: self.choice().key(),
            list_cost,
            switch_cost: cost(cold).zip(list_cost).filter(|_| !stays).map_or(0.0, |(cold, warm)| cold - warm),
            price_hint: cost(Usage { output_tokens: 1_000_000, ..Usage::default() }),
        }
    }
}

/// A back end's model when Auto does not choose.
pub fn own_model(core: &Core, settings: &Settings, backend: Backend) -> Option<String> {
    settings.model(backend).filter(|model| model != AUTO).or_else(|| match backend {
        Backend::Builtin => Some(core.engine.default_model()),
        _ => backend.default_model().map(str::to_owned),
    })
}

/// The models that Auto may choose from and that can be reached: `autoModels`, or else each back end's own.
pub async fn targets(core: &Arc<Core>, settings: &Settings) -> Vec<Target> {
    let listed = settings.list(fields::AUTO_MODELS);
    let mut wanted: Vec<(Backend, Option<String>)> = listed
        .iter()
        .filter_map(|entry| parse_model(entry))
        .map(|(backend, model)| (backend, Some(model.to_owned())))
        .collect();
    if wanted.is_empty() {
        for backend in settings.configured_backends() {
            let own = own_model(core, settings, backend);
            let siblings = backend.usual_models().iter().filter(|model| Some(**model) != own.as_deref());
            wanted.extend(
                [(backend, own.clone())].into_iter().chain(siblings.map(|model| (backend, Some((*model).to_owned())))),
            );
        }
    }
    wanted.retain(|(backend, model)| {
        *backend != Backend::Builtin || model.as_ref().is_some_and(|model| core.engine.is_ready(model).unwrap_or(false))
    });
    join_all(wanted.into_iter().map(|(backend, model)| Target::of(core, settings, backend, model)))
        .await
        .into_iter()
        .flatten()
        .collect()
}

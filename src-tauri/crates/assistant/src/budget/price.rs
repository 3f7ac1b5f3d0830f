//! What a model costs: the user's own price if they set one, and otherwise the catalog's.

use reins_models::{Backend, Endpoint, Models, Usage};
use reins_store::{Charge, CostBasis, Nanos};
use url::Url;

use crate::settings::{Settings, fields, parse_price};

pub fn as_nanos(dollars: f64) -> Nanos {
    (dollars * 1e9).round() as Nanos
}

pub fn as_dollars(nanos: Nanos) -> f64 {
    nanos as f64 / 1e9
}

#[derive(Clone)]
pub struct Price {
    endpoint: Endpoint,
    model: String,
    /// Dollars for a million tokens in, and out.
    own: Option<(f64, f64)>,
}

impl Price {
    pub fn of(settings: &Settings, endpoint: &Endpoint, model: &str) -> Self {
        let set = settings.list(fields::MODEL_PRICES);
        let own = set.iter().filter_map(|entry| parse_price(entry)).find(|(name, _)| name.eq_ignore_ascii_case(model));
        Self { endpoint: endpoint.clone(), model: model.to_owned(), own: own.map(|(_, price)| price) }
    }

    /// At list price. `None` when that is unknown.
    pub fn nanos(&self, models: &Models, usage: Usage) -> Option<Nanos> {
        let own = self.own.map(|(input, output)| {
            (input * f64::from(usage.input_tokens) + output * f64::from(usage.output_tokens)) / 1e6
        });
        let listed = || match self.endpoint.backend {
            Backend::Builtin => Some(0.0),
            _ => models.cost_usd(&self.endpoint, &self.model, &Usage { reported_usd: None, ..usage }),
        };
        own.or_else(listed).map(as_nanos)
    }

    /// The worst case: nothing read from the cache, and everything written to it.
    pub fn most(&self, models: &Models, input_tokens: u32, output_tokens: u32) -> Option<Nanos> {
        let uncached = Usage { input_tokens, output_tokens, ..Usage::default() };
        self.nanos(models, uncached).max(self.nanos(models, Usage { cache_write_tokens: input_tokens, ..uncached }))
    }

    pub fn charge(&self, models: &Models, usage: Usage) -> Charge {
        let (basis, nanos) =
            match (usage.reported_usd.filter(|usd| (0.0..1e6).contains(usd)), self.nanos(models, usage)) {
                (Some(usd), _) => (CostBasis::Reported, as_nanos(usd)),
                (None, Some(0)) => (CostBasis::Free, 0),
                (None, Some(nanos)) => (CostBasis::Priced, nanos),
                (None, None) => (CostBasis::Unpriced, 0),
            };
        Charge {
            basis,
            nanos,
            input: usage.input_tokens,
            cached: usage.cache_read_tokens,
            output: usage.output_tokens,
            baseline: None,
        }
    }

    /// Whether the model itself runs on this machine. A server on loopback that takes a key, or serves a model
    /// that has a price, is taken for a gateway.
    pub fn is_local(&self, models: &Models) -> bool {
        let is_loopback =
            Url::parse(&self.endpoint.address).is_ok_and(|url| url.host_str().is_some_and(reins_plumbing::is_loopback));
        let listed = || models.cost_usd(&self.endpoint, &self.model, &Usage { output_tokens: 1, ..Usage::default() });
        match self.endpoint.backend {
            Backend::Builtin => true,
            Backend::Ollama => is_loopback && listed() == Some(0.0),
            Backend::OpenaiCompatible => {
                is_loopback && self.endpoint.key.is_none() && !self.model.ends_with("cloud") && listed().is_none()
            }
            _ => false,
        }
    }
}

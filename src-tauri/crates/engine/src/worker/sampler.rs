//! Picks each next token: freely in prose, and under the tools' grammar once a call has begun.

use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data::LlamaTokenData;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;
use reins_models::ToolSpec;

use super::cache::Cache;
use crate::chat::{Format, grammar};

/// llama.cpp's name for "a new seed each time".
const RANDOM_SEED: u32 = u32::MAX;

pub struct Sampler<'model> {
    model: &'model LlamaModel,
    chain: LlamaSampler,
    grammar: Option<LlamaSampler>,
}

impl<'model> Sampler<'model> {
    /// With the settings that the model's file recommends, where it has them.
    pub fn new(model: &'model LlamaModel) -> Self {
        let setting = |name: &str, default: f32| {
            let text = model.meta_val_str(&format!("general.sampling.{name}"));
            text.ok().and_then(|text| text.parse().ok()).unwrap_or(default)
        };
        let chain = LlamaSampler::chain_simple([
            LlamaSampler::top_k(setting("top_k", 20.0) as i32),
            LlamaSampler::top_p(setting("top_p", 0.9), 1),
            LlamaSampler::min_p(setting("min_p", 0.0), 1),
            LlamaSampler::temp(setting("temp", 0.7)),
            LlamaSampler::dist(RANDOM_SEED),
        ]);
        Self { model, chain, grammar: None }
    }

    /// `written` is whatever the token that completed the call's opener held beyond it. If that is already outside
    /// the grammar, the call goes unconstrained, and is judged when it is read.
    pub fn constrain(&mut self, format: Format, tools: &[ToolSpec], written: &str) {
        let compile = |tools: &[ToolSpec]| LlamaSampler::grammar(self.model, &grammar(format, tools), "root").ok();
        // A schema that llama.cpp cannot compile loses its own constraints, and no other tool's.
        let loosen = |tool: &ToolSpec| match compile(std::slice::from_ref(tool)) {
            Some(_) => tool.clone(),
            None => ToolSpec { parameters: serde_json::json!({"type": "object"}), ..tool.clone() },
        };
        self.grammar = compile(tools).or_else(|| compile(&tools.iter().map(loosen).collect::<Vec<_>>()));
        for token in self.model.vocab().tokenize(written.as_bytes(), false, false) {
            self.advance(token);
        }
    }

    pub fn next(&mut self, cache: &Cache<'_>) -> Option<LlamaToken> {
        let mut token = cache.prediction().with_sampler(&mut self.chain).selected_token()?;
        // Checking the whole vocabulary is slow, and the model's own choice is usually allowed.
        if let Some(grammar) = &mut self.grammar
            && !allows(grammar, token)
        {
            let mut allowed = cache.prediction().with_sampler(grammar);
            allowed.data.retain(|candidate| candidate.logit().is_finite());
            if allowed.data.is_empty() {
                return None;
            }
            token = allowed.with_sampler(&mut self.chain).selected_token()?;
        }
        self.advance(token);
        Some(token)
    }

    fn advance(&mut self, token: LlamaToken) {
        self.grammar.take_if(|grammar| grammar.try_accept(token).is_err());
    }
}

fn allows(grammar: &mut LlamaSampler, token: LlamaToken) -> bool {
    let alone = LlamaTokenDataArray::new(vec![LlamaTokenData::new(token, 1.0, 0.0)], false);
    alone.with_sampler(grammar).data.iter().all(|candidate| candidate.logit().is_finite())
}

//! Asks a back end which models it offers, and how much context each really has.

use serde::{Deserialize, Serialize};

use crate::http::Server;
use crate::wire::{items, tokens};
use crate::{Backend, ModelError};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "camelCase")]
pub struct ModelInfo {
    pub id: String,
    pub context_tokens: Option<u32>,
}

pub(crate) async fn list(server: &Server<'_>) -> Result<Vec<ModelInfo>, ModelError> {
    let route = if server.backend() == Backend::Anthropic { "models?limit=1000" } else { "models" };
    let page = server.get(route).await?;
    Ok(items(&page["data"])
        .filter_map(|model| {
            let context_tokens =
                ["max_input_tokens", "context_length", "max_model_len"].iter().find_map(|key| tokens(&model[key]));
            Some(ModelInfo { id: model["id"].as_str()?.to_owned(), context_tokens })
        })
        .collect())
}

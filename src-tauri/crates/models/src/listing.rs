//! Asks a back end which chat models it offers, and how much context each really has.

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::catalog::today;
use crate::failure::Failure;
use crate::http::Server;
use crate::wire::{items, ollama, text, tokens};
use crate::{Backend, ErrorKind, ModelError};

/// Listings do not say what a model is for, but its name does.
const NOT_FOR_CHAT: [&str; 13] = [
    "embed",
    "rerank",
    "whisper",
    "tts",
    "transcribe",
    "realtime",
    "moderation",
    "dall-e",
    "gpt-image",
    "gpt-audio",
    "sora-",
    "imagen-",
    "veo-",
];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "camelCase")]
pub struct ModelInfo {
    pub id: String,
    pub context_tokens: Option<u32>,
}

impl ModelInfo {
    pub(crate) fn named(id: impl Into<String>) -> Self {
        Self { id: id.into(), context_tokens: None }
    }
}

pub(crate) async fn list(server: &Server<'_>) -> Result<Vec<ModelInfo>, ModelError> {
    match server.backend() {
        Backend::Anthropic => read(server, "models?limit=1000", "data", "id").await,
        Backend::Ollama => {
            let mut models = read(server, "api/tags", "models", "name").await?;
            for batch in models.chunks_mut(8) {
                join_all(batch.iter_mut().map(|model| add_ollama_context(server, model))).await;
            }
            Ok(models)
        }
        Backend::Openrouter => {
            // Its listing is public, and so proves nothing about the key.
            check_key(server.get("key").await)?;
            read(server, "models", "data", "id").await
        }
        Backend::Proxy => {
            // It lists nothing. A call that names no model checks the token and goes no further.
            server.get("health").await?;
            check_key(server.post("llm/chat", &json!({ "model": "" })).await)?;
            Ok(Vec::new())
        }
        backend => {
            let mut models = read(server, "models", "data", "id").await?;
            if backend == Backend::OpenaiCompatible && server.is_nearby() {
                add_loaded_context(server, &mut models).await;
            }
            Ok(models)
        }
    }
}

fn check_key(answer: Result<Value, ModelError>) -> Result<(), ModelError> {
    answer.err().filter(|error| error.kind == ErrorKind::Auth).map_or(Ok(()), Err)
}

async fn read(server: &Server<'_>, route: &str, list: &str, name: &str) -> Result<Vec<ModelInfo>, ModelError> {
    let page = server.get(route).await?;
    let listed = if page.is_array() { Some(&page) } else { page.get(list) };
    let listed = listed.ok_or_else(|| server.explain(Failure::NotProtocol))?;
    let today = today();
    let is_retired = |model: &Value| model["shutdown_date"].as_str().is_some_and(|date| *date <= *today);
    let info = |model: &Value| {
        let id = model[name].as_str()?;
        let id = if server.backend() == Backend::Gemini { id.trim_start_matches("models/") } else { id };
        let sizes = ["max_input_tokens", "context_length", "context_window", "max_model_len"];
        let context_tokens = sizes.iter().find_map(|field| tokens(&model[field])).filter(|size| *size > 0);
        let file_name = id.rsplit(['/', '\\']).next().unwrap_or(id).to_lowercase();
        let is_for_chat = !NOT_FOR_CHAT.iter().any(|word| file_name.contains(word));
        (is_for_chat && !is_retired(model)).then(|| ModelInfo { id: id.to_owned(), context_tokens })
    };
    Ok(items(listed).filter_map(info).collect())
}

async fn add_ollama_context(server: &Server<'_>, model: &mut ModelInfo) {
    model.context_tokens = ollama::profile(server, &model.id).await.ok().map(|profile| profile.context);
}

/// llama.cpp and LM Studio each tell the loaded size, often far below the trained one, on a route of their own.
async fn add_loaded_context(server: &Server<'_>, models: &mut [ModelInfo]) {
    let (props, studio) = tokio::join!(server.get("../props"), server.get("../api/v1/models"));
    let (props, studio) = (props.unwrap_or_default(), studio.unwrap_or_default());
    for model in models {
        let listed = items(&studio["models"]).find(|listed| text(&listed["key"]) == model.id);
        let loaded = listed.and_then(|listed| tokens(&listed["loaded_instances"][0]["config"]["context_length"]));
        let loaded = loaded.or(tokens(&props["default_generation_settings"]["n_ctx"]));
        model.context_tokens = loaded.filter(|size| *size > 0).or(model.context_tokens);
    }
}

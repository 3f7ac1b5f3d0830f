//! The back ends, and the address and key that reach one.

use secrecy::SecretString;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "kebab-case")]
pub enum Backend {
    Builtin,
    Anthropic,
    Openai,
    Openrouter,
    Gemini,
    Ollama,
    OpenaiCompatible,
    Proxy,
    ClaudeCli,
}

#[derive(Debug, Clone)]
pub struct Endpoint {
    pub backend: Backend,
    /// The base URL; for `claude-cli`, the program to run.
    pub address: String,
    pub key: Option<SecretString>,
}

impl Backend {
    pub const ALL: [Self; 9] = [
        Self::Builtin,
        Self::Anthropic,
        Self::Openai,
        Self::Openrouter,
        Self::Gemini,
        Self::Ollama,
        Self::OpenaiCompatible,
        Self::Proxy,
        Self::ClaudeCli,
    ];

    /// The name used in settings.
    pub fn id(self) -> &'static str {
        match self {
            Self::Builtin => "builtin",
            Self::Anthropic => "anthropic",
            Self::Openai => "openai",
            Self::Openrouter => "openrouter",
            Self::Gemini => "gemini",
            Self::Ollama => "ollama",
            Self::OpenaiCompatible => "openai-compatible",
            Self::Proxy => "proxy",
            Self::ClaudeCli => "claude-cli",
        }
    }

    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|backend| backend.id() == id)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Builtin => "Built-in model",
            Self::Anthropic => "Anthropic",
            Self::Openai => "OpenAI",
            Self::Openrouter => "OpenRouter",
            Self::Gemini => "Gemini",
            Self::Ollama => "Ollama",
            Self::OpenaiCompatible => "OpenAI-compatible server",
            Self::Proxy => "Proxy",
            Self::ClaudeCli => "Claude Code",
        }
    }

    /// `None` for the built-in engine, which has no address.
    pub fn default_address(self) -> Option<&'static str> {
        Some(match self {
            Self::Builtin => return None,
            Self::Anthropic => "https://api.anthropic.com/v1",
            Self::Openai => "https://api.openai.com/v1",
            Self::Openrouter => "https://openrouter.ai/api/v1",
            Self::Gemini => "https://generativelanguage.googleapis.com/v1beta/openai",
            Self::Ollama => "http://127.0.0.1:11434",
            Self::OpenaiCompatible => "http://127.0.0.1:1234/v1",
            Self::Proxy => "http://localhost:8787",
            Self::ClaudeCli => "claude",
        })
    }

    /// `None` where the models are the user's own: the first one that the back end lists is used.
    pub fn default_model(self) -> Option<&'static str> {
        Some(match self {
            Self::Builtin | Self::Ollama | Self::OpenaiCompatible => return None,
            Self::Anthropic | Self::Proxy => "claude-sonnet-5-6",
            Self::Openai => "gpt-6.1-terra",
            Self::Openrouter => "openrouter/auto",
            Self::Gemini => "gemini-3.8-flash",
            Self::ClaudeCli => "sonnet",
        })
    }

    /// A provider's current models from cheap to strong, for Auto to choose among.
    pub fn usual_models(self) -> &'static [&'static str] {
        match self {
            Self::Anthropic => &["claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-6"],
            Self::Openai => &["gpt-6-luna", "gpt-6.1-terra", "gpt-6.2-sol"],
            _ => &[],
        }
    }

    pub fn needs_key(self) -> bool {
        matches!(self, Self::Anthropic | Self::Openai | Self::Openrouter | Self::Gemini | Self::Proxy)
    }
}

//! The search back ends, and the request that each expects.

use reqwest::header::{ACCEPT, HeaderValue};
use reqwest::{Client, RequestBuilder};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use url::Url;

use super::{MAX_HITS, MAX_SNIPPET_CHARS};
use crate::WebError;
use crate::address::is_web;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SearchBackend {
    Ddg,
    Brave,
    Exa,
    Searxng,
}

impl SearchBackend {
    pub const ALL: [Self; 4] = [Self::Ddg, Self::Brave, Self::Exa, Self::Searxng];

    pub fn id(self) -> &'static str {
        match self {
            Self::Ddg => "ddg",
            Self::Brave => "brave",
            Self::Exa => "exa",
            Self::Searxng => "searxng",
        }
    }

    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|backend| backend.id() == id)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Ddg => "DuckDuckGo",
            Self::Brave => "Brave Search",
            Self::Exa => "Exa",
            Self::Searxng => "SearXNG",
        }
    }
}

#[derive(Clone, Debug)]
pub struct SearchProvider {
    pub backend: SearchBackend,
    pub key: Option<SecretString>,
    /// SearXNG's base URL. For the others it replaces the usual one.
    pub address: Option<String>,
}

impl SearchProvider {
    /// Whether it has the key or address that it needs. Does no I/O.
    pub fn check(&self) -> Result<(), WebError> {
        self.endpoint()?;
        if matches!(self.backend, SearchBackend::Brave | SearchBackend::Exa) {
            self.key()?;
        }
        Ok(())
    }

    pub(super) fn endpoint(&self) -> Result<Url, WebError> {
        let (usual, route) = match self.backend {
            SearchBackend::Ddg => (Some("https://html.duckduckgo.com"), "/html/"),
            SearchBackend::Brave => (Some("https://api.search.brave.com"), "/res/v1/web/search"),
            SearchBackend::Exa => (Some("https://api.exa.ai"), "/search"),
            SearchBackend::Searxng => (None, "/search"),
        };
        let base = self.address.as_deref().or(usual).ok_or_else(|| self.unusable("its URL is not set"))?;
        let url = Url::parse(base).ok().filter(is_web);
        let mut url = url.ok_or_else(|| self.unusable("its URL must start with http:// or https://"))?;
        url.set_path(&format!("{}{route}", url.path().trim_end_matches('/').trim_end_matches(route)));
        Ok(url)
    }

    pub(super) fn request(&self, client: &Client, url: Url, query: &str) -> Result<RequestBuilder, WebError> {
        Ok(match self.backend {
            SearchBackend::Ddg => client.post(url).form(&[("q", &*without_bangs(query))]),
            SearchBackend::Brave => client
                .get(url)
                .header("x-subscription-token", self.key()?)
                .header(ACCEPT, "application/json")
                .query(&[("q", query), ("count", &MAX_HITS.to_string()), ("text_decorations", "false")]),
            SearchBackend::Exa => client.post(url).header("x-api-key", self.key()?).json(&json!({
                "query": query,
                "type": "auto",
                "numResults": MAX_HITS,
                "contents": {"text": {"maxCharacters": MAX_SNIPPET_CHARS}},
            })),
            SearchBackend::Searxng => client.get(url).query(&[("q", &*without_bangs(query)), ("format", "json")]),
        })
    }

    fn key(&self) -> Result<HeaderValue, WebError> {
        let key = self.key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty());
        let key = key.ok_or_else(|| self.unusable("its API key is not set"))?;
        let mut value = HeaderValue::from_str(key).map_err(|_| self.unusable("its API key is not one line of text"))?;
        value.set_sensitive(true);
        Ok(value)
    }

    fn unusable(&self, problem: &'static str) -> WebError {
        WebError::Settings { backend: self.backend, problem }
    }
}

/// A word such as `!w` is a command to send the query to another site. In quotes it is only a word.
fn without_bangs(query: &str) -> String {
    let words =
        query.split(' ').map(|word| if word.starts_with('!') { format!("\"{word}\"") } else { word.to_owned() });
    words.collect::<Vec<_>>().join(" ")
}

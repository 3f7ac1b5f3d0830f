//! Asks the search back ends in order. A refusal is never passed off as "no results".

mod ddg;
mod json;
mod provider;

use std::collections::HashSet;
use std::sync::PoisonError;
use std::time::Duration;

pub use provider::{SearchBackend, SearchProvider};
use tokio::time::Instant;
use url::Url;

use crate::address::Reach;
use crate::error::one_line;
use crate::page::{MAX_TITLE_CHARS, web_url};
use crate::{Web, WebError, http};

const MAX_HITS: usize = 10;
const MAX_SNIPPET_CHARS: usize = 500;
const MAX_QUERY_CHARS: usize = 400;
const TIMEOUT_SECONDS: u64 = 15;
/// Asking DuckDuckGo again soon after a block prolongs it.
const DDG_REST: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    /// Empty when the back end really found nothing.
    pub hits: Vec<Hit>,
    pub backend: SearchBackend,
    /// Which back ends were passed over, and why.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub title: String,
    /// http or https, without credentials or fragment.
    pub url: Url,
    pub snippet: String,
}

impl Hit {
    fn new(title: &str, url: &str, snippet: &str) -> Option<Self> {
        let url = web_url(url)?;
        let title = if title.trim().is_empty() { url.as_str() } else { title };
        Some(Self { title: one_line(title, MAX_TITLE_CHARS), snippet: one_line(snippet, MAX_SNIPPET_CHARS), url })
    }
}

impl Web {
    /// Tries the providers in order, until one answers.
    pub async fn search(&self, providers: &[SearchProvider], query: &str) -> Result<Found, WebError> {
        let query = one_line(query, MAX_QUERY_CHARS + 1);
        if !(1..=MAX_QUERY_CHARS).contains(&query.chars().count()) {
            return Err(WebError::Query(format!("must have 1 to {MAX_QUERY_CHARS} characters")));
        }
        let mut failures = Vec::new();
        for provider in providers {
            match self.ask_unless_resting(provider, &query).await {
                Ok(mut hits) => {
                    let mut seen = HashSet::new();
                    hits.retain(|hit| seen.len() < MAX_HITS && seen.insert(hit.url.clone()));
                    return Ok(Found { hits, backend: provider.backend, notices: notices(&failures) });
                }
                Err(error) => failures.push((provider.backend, error)),
            }
        }
        let reasons = notices(&failures).join("; ");
        Err(match &failures[..] {
            [] => WebError::NoProvider,
            all if all.iter().all(|(_, error)| matches!(error, WebError::Blocked(_))) => WebError::Blocked(reasons),
            [(_, only)] => only.clone(),
            _ => WebError::SearchFailed(reasons),
        })
    }

    async fn ask_unless_resting(&self, provider: &SearchProvider, query: &str) -> Result<Vec<Hit>, WebError> {
        let is_ddg = provider.backend == SearchBackend::Ddg;
        let blocked_at = || self.ddg_blocked_at.lock().unwrap_or_else(PoisonError::into_inner);
        if is_ddg && blocked_at().is_some_and(|time| time.elapsed() < DDG_REST) {
            return Err(WebError::Blocked("it did so less than a minute ago, and was not asked again".into()));
        }
        let answer = http::within(TIMEOUT_SECONDS, self.ask(provider, query)).await;
        if is_ddg && matches!(answer, Err(WebError::Blocked(_))) {
            *blocked_at() = Some(Instant::now());
        }
        answer
    }

    async fn ask(&self, provider: &SearchProvider, query: &str) -> Result<Vec<Hit>, WebError> {
        let (backend, url) = (provider.backend, provider.endpoint()?);
        // The user chose this destination, and a SearXNG is often on their own machine.
        let request = provider.request(self.clients.get(&url, Reach::Anywhere)?, url.clone(), query)?;
        let response = http::send(request, &url).await?;
        let status = response.status();
        let settings = |problem| Err(WebError::Settings { backend, problem });
        match (backend, status.as_u16()) {
            (SearchBackend::Ddg, 200) => http::read(response, ddg::hits).await,
            (_, 200) => http::read(response, move |bytes, _| json::hits(backend, bytes)).await,
            (SearchBackend::Ddg, 202 | 403 | 418) => Err(ddg::challenged()),
            (_, 429) => Err(WebError::Blocked("too many searches, or the plan's quota is used up (HTTP 429)".into())),
            (_, 402) => Err(WebError::Blocked("the account has no credit left (HTTP 402)".into())),
            (SearchBackend::Searxng, 403) => {
                Err(WebError::Blocked("HTTP 403; check that `search.formats` in its settings.yml lists `json`".into()))
            }
            (SearchBackend::Brave, 422) => settings("it rejected the API key, or a query of over 50 words"),
            (SearchBackend::Brave | SearchBackend::Exa, 401 | 403) => settings("it rejected the API key"),
            _ => Err(http::status_error(&url, status)),
        }
    }
}

fn notices(failures: &[(SearchBackend, WebError)]) -> Vec<String> {
    let notice = |(backend, error): &(SearchBackend, WebError)| match error {
        WebError::Blocked(why) => format!("{} turned the search away: {why}", backend.label()),
        WebError::Settings { .. } => error.to_string(),
        _ => format!("{} failed: {error}", backend.label()),
    };
    failures.iter().map(notice).collect()
}

//! Searching and reading the web, and the evidence that they leave for the gate and for Sources.

mod research;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use reins_documents::Document;
use reins_web::{Hit, Page, SearchBackend, SearchProvider, Web, WebError};
use serde::{Deserialize, Serialize};
use url::Url;

pub use self::research::{Research, Researcher};
use crate::Result;
use crate::action::Outcome;
use crate::documents::{Reader, Shown, Wanted};
use crate::gate::{Basis, site, url_mark};
use crate::hypothesis::Cause;
use crate::phrase::{counted, shortened};
use crate::settings::{Settings, fields, search_requirement};
use crate::view::{Source, SourceKind};

const KEPT_PAGES: usize = 8;
const MAX_LOGGED_LINKS: usize = 2_000;

/// The web client, and the last few pages, so that turning a page sends no request.
#[derive(Default)]
pub struct Browser {
    web: Web,
    recent: Mutex<VecDeque<(Url, Arc<Page>)>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fetch {
    pub url: Url,
    pub wanted: Wanted,
    pub basis: Basis,
    /// Hosts that may be reached although they are private.
    pub private_hosts: Vec<String>,
}

impl Fetch {
    pub fn title(&self) -> String {
        format!("Read {}", shortened(self.url.as_str(), 100))
    }

    /// Waits for the worker, if what came is a document.
    pub fn outcome(&self, reader: &Reader, loaded: Result<Arc<Page>, String>) -> Outcome {
        let shown = loaded.and_then(|page| {
            let document = match &page.file {
                Some(bytes) => Document::new(bytes, page.url.path()),
                None => Document {
                    bytes: page.markdown.as_bytes(),
                    name: "",
                    media_type: Some("text/markdown; charset=utf-8"),
                },
            };
            Ok((reader.show(document, &self.wanted)?, page.clone()))
        });
        let mut outcome = match shown {
            Err(reason) => failed(&self.title(), reason),
            Ok((shown, page)) => {
                let title = page.title.clone().unwrap_or_else(|| site(&page.url));
                let mut outcome =
                    Shown { text: format!("{title}\n{}\n\n{}", page.url, shown.text), ..shown }.outcome(self.title());
                outcome.evidence.sources.push(Source { kind: SourceKind::Page, title, location: page.url.to_string() });
                // A site can echo a steered request back as a link, so only other pages' links count as the page's own.
                if !matches!(self.basis, Basis::Steerable | Basis::Kept) {
                    outcome.evidence.links = page.links.iter().take(MAX_LOGGED_LINKS).map(url_mark).collect();
                }
                outcome
            }
        };
        outcome.evidence.requested = vec![url_mark(&self.url)];
        outcome.evidence.links_followed = matches!(self.basis, Basis::Link { .. }).into();
        outcome
    }
}

/// Brave's list price, and a round figure for Exa, whose price depends on what it returns.
pub fn search_fee(backend: SearchBackend) -> reins_store::Nanos {
    match backend {
        SearchBackend::Brave => 5_000_000,
        SearchBackend::Exa => 20_000_000,
        SearchBackend::Ddg | SearchBackend::Searxng => 0,
    }
}

pub fn search_title(query: &str) -> String {
    format!("Search the web for “{}”", shortened(query, 100))
}

/// The chosen provider, then the others that the user set up. Waits for the keychain.
pub fn search_providers(settings: &Settings) -> Result<Vec<SearchProvider>> {
    let chosen = settings.text(fields::SEARCH_BACKEND);
    let is_set_up =
        |backend: &SearchBackend| search_requirement(backend.id()).is_some_and(|field| settings.is_set(field));
    let others = SearchBackend::ALL.into_iter().filter(|backend| backend.id() != chosen && is_set_up(backend));
    let provider = |backend: SearchBackend| {
        Ok(match search_requirement(backend.id()) {
            Some(field) if field == fields::SEARXNG_URL => {
                SearchProvider { backend, key: None, address: settings.is_set(field).then(|| settings.text(field)) }
            }
            field => SearchProvider {
                backend,
                key: field.map(|key| settings.secret(key)).transpose()?.flatten(),
                address: settings.search_gateway(),
            },
        })
    };
    SearchBackend::from_id(&chosen).into_iter().chain(others).map(provider).collect()
}

/// Errors can quote what a server chose.
fn failed(title: &str, reason: impl std::fmt::Display) -> Outcome {
    Outcome::failed(title, reason).quoting_outside_text()
}

impl Browser {
    pub fn kept(&self, url: &Url) -> Option<Arc<Page>> {
        let recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        recent.iter().find(|(kept, _)| kept == url).map(|(_, page)| page.clone())
    }

    pub async fn load(&self, fetch: &Fetch) -> Result<Arc<Page>, String> {
        if fetch.basis == Basis::Kept {
            return self.kept(&fetch.url).ok_or_else(|| "the page is no longer at hand; fetch it again".to_owned());
        }
        // An open redirect would carry what the model wrote on to a site that nobody chose.
        let may_visit = |next: &Url| fetch.basis != Basis::Steerable || site(next) == site(&fetch.url);
        let loaded = self.web.fetch_within(&fetch.url, &fetch.private_hosts, &may_visit).await;
        let page = Arc::new(loaded.map_err(|error| error.to_string())?);
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        recent.push_front((fetch.url.clone(), page.clone()));
        recent.truncate(KEPT_PAGES);
        Ok(page)
    }

    /// An error names neither the address nor a redirect's, since the address may be a password.
    pub async fn subscription(&self, address: &str, private_hosts: &[String]) -> Result<Vec<u8>, String> {
        let url = reins_web::web_url(&address.replacen("webcal:", "https:", 1))
            .ok_or("its address is not an http or https URL")?;
        let page = self.web.fetch(&url, private_hosts).await.map_err(|error| error.to_string())?;
        Ok(page.file.unwrap_or_else(|| page.markdown.into_bytes()))
    }

    /// Also says which provider answered.
    pub async fn search(&self, providers: &[SearchProvider], query: &str) -> (Outcome, Option<SearchBackend>) {
        let found = match self.web.search(providers, query).await {
            Ok(found) => found,
            Err(error) => {
                let mut outcome = failed(&search_title(query), &error);
                outcome.evidence.cause = matches!(error, WebError::Settings { .. }).then_some(Cause::RefusedKey);
                return (outcome, None);
            }
        };
        let listed: Vec<String> =
            found.hits.iter().map(|hit| format!("{}\n{}\n{}", hit.title, hit.url, hit.snippet)).collect();
        let content = if listed.is_empty() { "No results.".to_owned() } else { listed.join("\n\n") };
        let summary = format!(
            "Searched {} for “{}” ({})",
            found.backend.label(),
            shortened(query, 100),
            counted(listed.len(), "result")
        );
        let mut outcome = found
            .notices
            .iter()
            .fold(Outcome::outside_text(summary, content), |outcome, notice| outcome.noting(notice));
        outcome.evidence.results =
            found.hits.iter().filter(|hit| !echoes(hit, query)).map(|hit| url_mark(&hit.url)).collect();
        let source = |hit: Hit| Source { kind: SourceKind::SearchResult, title: hit.title, location: hit.url.into() };
        outcome.evidence.sources = found.hits.into_iter().map(source).collect();
        (outcome, Some(found.backend))
    }
}

/// Whether a result may just be the model's own words: an address from the query, or the query in an address.
fn echoes(hit: &Hit, query: &str) -> bool {
    let letters =
        |text: &str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
    let decoded = |part: &str| letters(&percent_encoding::percent_decode_str(part).decode_utf8_lossy());
    let address = decoded(hit.url[url::Position::BeforeHost..].trim_start_matches("www."));
    let parameters = decoded(hit.url.query().unwrap_or_default());
    (query.contains('.') && decoded(query).contains(&address))
        || (!parameters.is_empty() && parameters.contains(&letters(query)))
}

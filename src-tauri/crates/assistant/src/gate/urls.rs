//! Who chose a URL. Once outside text has been read, an address that the model wrote could carry data out.

use reins_store::content_hash;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Standing;
use crate::web::Fetch;

pub(super) const FREE_LINKS_A_TURN: u32 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// The user typed it, or a search returned it.
    Chosen,
    /// A fetched page links to it, or it is fetched again. Such a choice carries a few bits, so they are counted.
    Link { nth: u32 },
    /// The model wrote it before reading any outside text.
    Composed,
    /// The model wrote it, and outside text may have told it to.
    Steerable,
    /// A later page of what was already fetched, which sends nothing.
    Kept,
}

/// Stands for a URL in the log, where a page's thousands of links would take too much room.
pub fn url_mark(url: &Url) -> String {
    content_hash(url.as_str().as_bytes())[..20].to_owned()
}

/// The host, with its port unless that is the usual one.
pub fn site(url: &Url) -> String {
    url[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
}

impl Standing {
    /// `spelled` is how the model wrote `url`; `round` holds the fetches that come before it in its round.
    pub fn basis(&self, url: &Url, spelled: &str, round: &[Fetch]) -> Basis {
        let (mark, schemeless) = (url_mark(url), &url[url::Position::BeforeHost..]);
        let spellings = [spelled, url.as_str(), schemeless].map(|text| text.strip_suffix('/').unwrap_or(text));
        let is_typed = |text: &String| spellings.iter().any(|url| has_url(text, url));
        let is_chosen = self.results.contains(&mark) || self.typed.iter().any(is_typed);
        // Fetching two chosen addresses over and over would spell out anything.
        let is_repeat = self.requested.contains(&mark) || round.iter().any(|earlier| earlier.url == *url);
        if is_chosen && !is_repeat {
            Basis::Chosen
        } else if is_chosen || self.links.contains(&mark) {
            let before = round.iter().filter(|earlier| matches!(earlier.basis, Basis::Link { .. })).count();
            Basis::Link { nth: self.links_followed + before as u32 + 1 }
        } else if self.is_untrusted {
            Basis::Steerable
        } else {
            Basis::Composed
        }
    }
}

/// Whether `text` holds this address whole. A part of a longer one may belong to someone else.
fn has_url(text: &str, url: &str) -> bool {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "/_-~%=&@+".contains(c);
    text.match_indices(url).any(|(start, _)| {
        let rest = text[start + url.len()..].trim_start_matches(['/', '.', '?', ':', '_']);
        !text[..start].ends_with(|c| is_part(c) || c == '.') && !rest.starts_with(is_part)
    })
}

//! Reads DuckDuckGo's HTML results, as it has no API.

use dom_query::Selection;
use url::Url;

use super::Hit;
use crate::WebError;
use crate::http::IsAbandoned;
use crate::page::parse_html;

pub(super) fn hits(bytes: &[u8], is_abandoned: IsAbandoned) -> Result<Vec<Hit>, WebError> {
    let document = parse_html(&String::from_utf8_lossy(bytes), is_abandoned)?.document;
    let hits: Vec<Hit> = document.select(".web-result:not(.result--ad)").iter().filter_map(|one| hit(&one)).collect();
    // The page echoes the query, so only its elements count, never its words.
    let has = |selector| document.select_single(selector).exists();
    if hits.is_empty() && has("#challenge-form, [class*='anomaly-modal']") {
        Err(challenged())
    } else if hits.is_empty() && !has(".no-results, .result--no-result, .result--ad") {
        Err(WebError::Malformed("it is not a page of results".into()))
    } else {
        Ok(hits)
    }
}

pub(super) fn challenged() -> WebError {
    WebError::Blocked("it answered with a check for bots; wait a while, or set up another search back end".into())
}

fn hit(result: &Selection) -> Option<Hit> {
    let anchor = result.select_single("a.result__a");
    let is_own = |url: &Url, path| url.host_str() == Some("duckduckgo.com") && url.path() == path;
    let mut url = Url::parse("https://duckduckgo.com").ok()?.join(&anchor.attr("href")?).ok()?;
    if is_own(&url, "/l/") {
        url = url.query_pairs().find(|(name, _)| name == "uddg")?.1.parse().ok()?;
    }
    if is_own(&url, "/y.js") {
        return None;
    }
    Hit::new(&anchor.text(), url.as_str(), &result.select_single(".result__snippet").text())
}

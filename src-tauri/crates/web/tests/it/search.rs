use std::time::Duration;

use reins_web::SearchBackend::{self, Brave, Ddg, Exa, Searxng};
use reins_web::test_servers::Site;
use reins_web::{Found, SearchProvider, Web, WebError};
use serde_json::{Value, json};

const JSON: &str = "application/json";

fn provider(backend: SearchBackend, site: &Site) -> SearchProvider {
    SearchProvider { backend, key: Some("the-key".into()), address: Some(site.url("")) }
}

async fn search(backend: SearchBackend, site: &Site, query: &str) -> Result<Found, WebError> {
    Web::new().search(&[provider(backend, site)], query).await
}

fn rows(found: &Found) -> Vec<[&str; 3]> {
    found.hits.iter().map(|hit| [&hit.title, hit.url.as_str(), &hit.snippet]).collect()
}

#[tokio::test]
async fn duckduckgo_results_are_unwrapped_and_its_ads_dropped() {
    let site = Site::start();
    site.page(
        "/html/",
        "<div id=links>\
        <div class='web-result result--ad'><a class=result__a href='https://ad.test/'>Ad</a></div>\
        <div class=web-result><a class=result__a href='//duckduckgo.com/l/?uddg=https://duckduckgo.com/y.js'>Ad</a></div>\
        <div class=web-result><a class=result__a href='//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.test%2F%3Fx%3D1%26y&amp;rut=9'>A</a>\
        <a class=result__snippet>About <b>anomaly-modal</b>\n &amp; more</a></div>\
        <div class=web-result><a class=result__a href='https://b.test/'>B</a></div></div>",
    );
    let found = search(Ddg, &site, "a&b=c !w").await.unwrap();
    assert_eq!(
        rows(&found),
        [["A", "https://a.test/?x=1&y", "About anomaly-modal & more"], ["B", "https://b.test/", ""]]
    );
    assert!(site.requests()[0].ends_with("\r\n\r\nq=a%26b%3Dc+%22%21w%22"));
    assert!(!site.requests()[0].contains("the-key"));
}

#[tokio::test]
async fn brave_and_exa_get_their_key_and_query() {
    let site = Site::start();
    let brave = json!({"web": {"results": [{"title": "A", "url": "https://a.test/", "description": "One"}]}});
    let exa = json!({"results": [{"title": null, "url": "https://b.test/", "text": "Two"}]});
    site.respond("/res/v1/web/search", 200, JSON, brave.to_string()).respond("/search", 200, JSON, exa.to_string());

    assert_eq!(rows(&search(Brave, &site, "a&b").await.unwrap()), [["A", "https://a.test/", "One"]]);
    assert_eq!(rows(&search(Exa, &site, "a\"b").await.unwrap()), [["https://b.test/", "https://b.test/", "Two"]]);
    let requests = site.requests();
    assert!(requests[0].starts_with("GET /res/v1/web/search?q=a%26b&count=10&text_decorations=false "));
    assert!(
        requests[0].contains("x-subscription-token: the-key\r\n") && requests[1].contains("x-api-key: the-key\r\n")
    );
    let body: Value = serde_json::from_str(requests[1].split_once("\r\n\r\n").unwrap().1).unwrap();
    assert_eq!(
        body,
        json!({"query": "a\"b", "type": "auto", "numResults": 10, "contents": {"text": {"maxCharacters": 500}}})
    );
}

#[tokio::test]
async fn hits_are_few_distinct_and_on_the_web() {
    let site = Site::start();
    let odd = ["javascript:x", "https://a.test/0#top"].map(String::from);
    let urls = odd.into_iter().chain((0..20).map(|n| format!("https://a.test/{n}")));
    site.search_results(urls.map(|url| ("Title", url, "s".repeat(900))).collect());
    let found = search(Searxng, &site, "tides").await.unwrap();
    let urls: Vec<_> = found.hits.iter().map(|hit| hit.url.to_string()).collect();
    assert_eq!(urls, (0..10).map(|n| format!("https://a.test/{n}")).collect::<Vec<_>>());
    assert_eq!(found.hits[0].snippet.len(), 500);
    assert!(site.requests()[0].starts_with("GET /search?q=tides&format=json "));
}

#[tokio::test]
async fn a_block_or_a_strange_answer_is_never_no_results() {
    for (backend, status, body, expected) in [
        (Ddg, 202, "", "Err(Blocked"),
        (Ddg, 200, "<div class=anomaly-modal__title></div>", "Err(Blocked"),
        (Ddg, 200, "<p>Sign in to the hotel network</p>", "Err(Malformed"),
        (Ddg, 200, "<div class=no-results>No results for challenge-form</div>", "Ok([])"),
        (Brave, 429, "", "Err(Blocked"),
        (Brave, 422, "", "Err(Settings"),
        (Brave, 200, r#"{"type":"ErrorResponse"}"#, "Err(Malformed"),
        (Brave, 200, r#"{"type":"search"}"#, "Ok([])"),
        (Exa, 401, "", "Err(Settings"),
        (Exa, 200, r#"{"error":"no"}"#, "Err(Malformed"),
        (Searxng, 403, "", "Err(Blocked"),
        (Searxng, 200, r#"{"results":[],"unresponsive_engines":[["google","CAPTCHA"]]}"#, "Err(Blocked"),
        (Searxng, 200, r#"{"results":[]}"#, "Ok([])"),
    ] {
        let site = Site::start();
        for path in ["/html/", "/res/v1/web/search", "/search"] {
            site.respond(path, status, "text/plain", body);
        }
        let outcome = format!("{:?}", search(backend, &site, "tides").await.map(|found| found.hits));
        assert!(outcome.starts_with(expected), "{backend:?} {status} {body}: {outcome}");
    }
}

#[tokio::test]
async fn the_next_back_end_is_tried_and_duckduckgo_is_left_to_rest() {
    let (blocked, working) = (Site::start(), Site::start());
    blocked.respond("/html/", 202, "text/html", "");
    working.search_results(vec![("A", "https://a.test/", "One")]);
    let keyless = SearchProvider { key: None, ..provider(Brave, &blocked) };
    let providers = [provider(Ddg, &blocked), keyless, provider(Searxng, &working), provider(Exa, &blocked)];
    let web = Web::new();

    let found = web.search(&providers, "tides").await.unwrap();
    assert_eq!((found.backend, found.hits.len()), (Searxng, 1));
    assert!(found.notices[0].starts_with("DuckDuckGo turned the search away"));
    assert_eq!(found.notices[1..], ["Brave Search cannot be used: its API key is not set"]);
    assert!(matches!(web.search(&providers[..2], "tides").await, Err(WebError::SearchFailed(_))));
    assert_eq!(blocked.requests().len(), 1);

    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(61)).await;
    tokio::time::resume();
    assert!(matches!(web.search(&providers[..1], "tides").await, Err(WebError::Blocked(_))));
    assert_eq!(blocked.requests().len(), 2);
}

#[tokio::test]
async fn a_key_never_follows_a_redirect() {
    let (site, other) = (Site::start(), Site::start());
    site.redirect("/search", other.url("/search"));
    assert!(matches!(search(Exa, &site, "tides").await, Err(WebError::Status { .. })));
    assert_eq!(other.requests(), [""; 0]);
}

#[tokio::test]
async fn bad_settings_and_queries_are_refused_without_a_request() {
    let usable = SearchBackend::ALL.map(|backend| SearchProvider { backend, key: None, address: None }.check().is_ok());
    assert_eq!(usable, [true, false, false, false]);
    assert_eq!(["searxng", "bing"].map(SearchBackend::from_id), [Some(Searxng), None]);
    let site = Site::start();
    for query in [" ".to_owned(), "q".repeat(401)] {
        assert!(matches!(search(Searxng, &site, &query).await, Err(WebError::Query(_))));
    }
    assert_eq!(Web::new().search(&[], "tides").await, Err(WebError::NoProvider));
    assert_eq!(site.requests(), [""; 0]);
}

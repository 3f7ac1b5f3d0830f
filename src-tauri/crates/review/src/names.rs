//! Replies shorten paths and URLs, so two names for one thing are seldom equal.

/// A URL without what does not change the page.
pub fn page(url: &str) -> &str {
    let url = url.split_once("://").map_or(url, |(_, rest)| rest);
    url.trim_start_matches("www.").split(['#', '?']).next().unwrap_or_default().trim_end_matches('/')
}

pub fn is_same_page(named: &str, fetched: &str) -> bool {
    let (named, fetched) = (page(named), page(fetched));
    let host = fetched.split('/').next().unwrap_or_default();
    named == fetched
        || host.strip_suffix(named).is_some_and(|subdomain| subdomain.is_empty() || subdomain.ends_with('.'))
}

/// Compares last components only. A name with spaces is known by its last word,
/// and ".csv" is any file that ends so.
pub fn is_same_file(named: &str, path: &str) -> bool {
    let name = named.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(named);
    path.split(['/', '\\']).any(|part| {
        part == name || part.split(' ').any(|word| word == name) || (name.starts_with('.') && part.ends_with(name))
    })
}

//! Makes a page's links absolute and lists them, within a budget: a long base address is copied into every one.

use std::collections::HashSet;

use pulldown_cmark::{Event, LinkType, Parser, Tag};
use url::Url;

use super::Page;
use crate::address::is_web;
use crate::http::MAX_BYTES;

const MAX_URL_BYTES: usize = 4096;

/// Without the parts that are never sent.
pub(crate) fn bare(mut url: Url) -> Url {
    // These fail only for a URL that cannot have credentials.
    let _ = (url.set_username(""), url.set_password(None));
    url.set_fragment(None);
    url
}

pub fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| is_web(url) && text.len() <= MAX_URL_BYTES).map(bare)
}

pub(super) struct Links {
    base: Url,
    seen: HashSet<Url>,
    pub found: Vec<Url>,
    bytes_spent: usize,
}

impl Links {
    pub fn new(base: Url) -> Self {
        Self { base, seen: HashSet::new(), found: Vec::new(), bytes_spent: 0 }
    }

    /// The link's absolute form, unless it leads nowhere that a reader can use.
    pub fn add(&mut self, target: &str) -> Option<Url> {
        if target.starts_with('#') || self.bytes_spent > MAX_BYTES {
            return None;
        }
        let joined = self.base.join(target).ok()?;
        self.bytes_spent += joined.as_str().len();
        if matches!(joined.scheme(), "mailto" | "tel") {
            return Some(joined);
        }
        let url = web_url(joined.as_str())?;
        if self.seen.insert(url.clone()) {
            self.found.push(url.clone());
        }
        Some(url)
    }
}

pub(super) fn read_markdown(url: Url, text: &str) -> Page {
    let mut links = Links::new(url.clone());
    let parser = Parser::new(text);
    let definitions = parser.reference_definitions().iter();
    let mut targets: Vec<_> = definitions.map(|(_, link)| (link.span.clone(), link.dest.to_string())).collect();
    for (event, span) in parser.into_offset_iter() {
        if let Event::Start(Tag::Link { link_type: LinkType::Inline | LinkType::Autolink, dest_url, .. }) = event {
            targets.push((span, dest_url.into_string()));
        }
    }
    targets.sort_by_key(|(span, _)| span.start);

    let (mut markdown, mut copied) = (String::new(), 0);
    for (span, target) in targets {
        let Some(absolute) = links.add(&target) else { continue };
        let source = &text[span.clone()];
        let after_label = source.rfind("](").or_else(|| source.find("]:")).unwrap_or(0);
        let start = source[after_label..].find(&target).map(|offset| span.start + after_label + offset);
        if let Some(start) = start.filter(|start| *start >= copied && !target.is_empty()) {
            markdown.extend([&text[copied..start], absolute.as_str()]);
            copied = start + target.len();
        }
    }
    markdown.push_str(&text[copied..]);
    Page { file: None, url, title: None, markdown, links: links.found }
}

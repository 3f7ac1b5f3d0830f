//! Finds the readable part of an HTML page and writes it as Markdown, preferring some clutter to lost content.

use dom_query::{Document, NodeRef, Selection};
use dom_smoothie::{Config, ParsePolicy, Readability};
use url::Url;

use super::links::Links;
use super::tree::{Parsed, parse};
use super::walls::{Signs, visible_chars};
use super::{MAX_TITLE_CHARS, Page, web_url};
use crate::WebError;
use crate::error::one_line;
use crate::http::IsAbandoned;

/// Readability cannot be interrupted, and reads each subtree several times.
const MAX_ARTICLE_WEIGHT: usize = 500_000;
const MAX_ARTICLE_NODES: usize = 20_000;
const NEVER_CONTENT: &str =
    "script, style, template, svg, iframe, canvas, video, audio, select, textarea, button, head";
/// React streams real content inside hidden elements named `S:…`.
const HIDDEN: &str =
    "[hidden]:not([hidden='until-found'], [id^='S:']), [style*='display:none'], [style*='display: none']";
const MENUS: &str = "nav, [role='navigation'], [role='search']";
const UNKNOWN_BLOCKS: &str =
    "main, header, footer, nav, aside, address, form, figure, figcaption, details, summary, dt, dd, center, noscript";
/// Stands in for `&` in a link, which the Markdown writer would turn into `&amp;`. It is a Unicode noncharacter.
const AMPERSAND: &str = "\u{fdd0}";

pub(super) fn read(url: Url, html: &str, is_abandoned: IsAbandoned) -> Result<Page, WebError> {
    let Parsed { document, weight } = parse(html, is_abandoned)?;
    let title = Some(one_line(&document.select_single("head > title").text(), MAX_TITLE_CHARS));
    let links = resolve_links(&document, &url);

    let signs = Signs::take(&document);
    document.select(NEVER_CONTENT).remove();
    let body = document.select_single("body");
    body.select(HIDDEN).remove();
    if let Some(wall) = signs.wall(&body.formatted_text()) {
        return Err(WebError::Unreadable(wall));
    }

    let menus = body.select(MENUS);
    menus.rename("nav");
    let prose = prose_chars(&body);
    // On a page of nothing but menus and links, they are the content.
    let markdown = if prose == 0 {
        to_markdown(&body)
    } else {
        menus.remove();
        let main = body.select_single("main, [role='main']");
        let content = if prose_chars(&main) * 2 > prose { main } else { body };
        let is_small = weight <= MAX_ARTICLE_WEIGHT && document.tree.len() <= MAX_ARTICLE_NODES;
        is_small.then(|| article(&document, prose_chars(&content))).flatten().unwrap_or_else(|| to_markdown(&content))
    };
    Ok(Page { file: None, url, title: title.filter(|title| !title.is_empty()), markdown, links })
}

fn resolve_links(document: &Document, url: &Url) -> Vec<Url> {
    let base =
        document.select_single("base[href]").attr("href").and_then(|href| web_url(url.join(&href).ok()?.as_str()));
    let mut links = Links::new(base.unwrap_or_else(|| url.clone()));
    for anchor in document.select("a").nodes() {
        match anchor.attr("href").and_then(|href| links.add(&href)) {
            Some(target) => anchor.set_attr("href", &target.as_str().replace('&', AMPERSAND)),
            None => anchor.rename("span"),
        }
    }
    links.found
}

/// Readability is made for articles and drops much of any other page, so its choice must keep nearly all the prose.
fn article(document: &Document, prose: usize) -> Option<String> {
    let config = Config { disable_json_ld: true, keep_classes: true, ..Config::default() };
    let mut reader = Readability::with_document(document.clone(), None, Some(config)).ok()?;
    reader.is_probably_readable().then(|| reader.parse_with_policy(ParsePolicy::Clean).ok())??;
    let article = reader.doc.select_single("#readability-page-1");
    (prose_chars(&article) * 10 >= prose * 9).then(|| to_markdown(&article))
}

/// Text outside menus and links: teasers and unmarked menus are nearly all links.
fn prose_chars(part: &Selection) -> usize {
    let mut pending: Vec<NodeRef> = part.nodes().to_vec();
    let mut total = 0;
    while let Some(node) = pending.pop() {
        if node.is_text() {
            total += visible_chars(&node.text());
        } else if !node.has_name("a") && !node.has_name("nav") {
            pending.extend(node.children_it(false));
        }
    }
    total
}

fn to_markdown(part: &Selection) -> String {
    for image in part.select("img").nodes() {
        let description = one_line(&image.attr_or("alt", ""), MAX_TITLE_CHARS);
        image.replace_with(&image.tree.new_text(format!(" {description} ")));
    }
    part.select(UNKNOWN_BLOCKS).rename("div");
    // The cells of an uneven table are written with nothing between them, which would join 1 and 2 into 12.
    for cell in part.select("td, th").nodes() {
        cell.append_child(&cell.tree.new_text(" "));
    }
    part.nodes().first().map(|node| node.md(None).replace(AMPERSAND, "&")).unwrap_or_default()
}

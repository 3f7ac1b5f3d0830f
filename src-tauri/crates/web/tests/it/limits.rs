use std::io::Write;

use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reins_web::WebError;
use reins_web::test_servers::Site;

use crate::{fetch, html, served};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn packed(body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 200 \r\ncontent-encoding: gzip\r\ncontent-length: {}\r\n\r\n", body.len()).as_bytes(), body]
        .concat()
}

#[tokio::test]
async fn size_is_limited_as_announced_as_sent_and_as_unpacked() {
    let site = Site::start();
    site.raw("/announced", "HTTP/1.1 200 \r\ncontent-length: 5000001\r\n\r\n");
    site.raw("/endless", format!("HTTP/1.1 200 \r\n\r\n{}", "a".repeat(5_000_001)));
    site.raw("/bomb", packed(&gzip(&[b'a'; 1_000_000]).repeat(1000)));
    for path in ["/announced", "/endless", "/bomb"] {
        assert_eq!(fetch(&site, path).await, Err(WebError::TooLarge("it has more than 5 MB".into())), "{path}");
    }
    let small = gzip(b"<p>Packed</p>");
    site.raw("/small", packed(&small)).raw("/cut", packed(&small[..15]));
    assert_eq!(fetch(&site, "/small").await.unwrap().markdown, "Packed");
    assert!(matches!(fetch(&site, "/cut").await, Err(WebError::Malformed(_))));
}

#[tokio::test]
async fn markup_that_would_explode_is_refused() {
    let unclosed = |count, class: &str| (0..count).map(|id| format!("<b id={id} class='{class}'>")).collect::<String>();
    for (markup, cause) in [
        ("<div>".repeat(900_000), "levels of nesting"),
        ("<form><div></form>".repeat(200), "levels of nesting"),
        (format!("<p>{}{}", unclosed(200, ""), "<p>x".repeat(100_000)), "elements"),
        (format!("<p>{}{}", unclosed(10, &"c".repeat(4000)), "<p>x".repeat(1000)), "bytes once parsed"),
        (format!("{}<pre>{}", "<blockquote>".repeat(200), "x\n".repeat(20_000)), "indents"),
    ] {
        let error = html(markup).await.map(drop).unwrap_err();
        assert!(matches!(&error, WebError::TooLarge(why) if why.contains(cause)), "{cause}: {error}");
    }
}

#[tokio::test]
async fn nesting_up_to_the_limit_is_read() {
    for (tags, count) in
        [("<blockquote>", 250), ("<ul><li>", 125), ("<table><tr><td>", 62), ("<div>", 250), ("<b>", 250)]
    {
        let page = html(format!("{}{}", tags.repeat(count), "Deep words, many of them. ".repeat(40))).await.unwrap();
        assert_eq!(page.markdown.matches("Deep words").count(), 40, "{tags}");
    }
}

#[tokio::test]
async fn a_long_base_address_cannot_multiply_the_page() {
    let markup = format!("<base href='http://a.test/{}/'>{}", "p".repeat(4000), "<a href=x>x</a>".repeat(5000));
    assert!(html(markup).await.unwrap().markdown.len() < 5_100_000);
}

const PIECES: &str = "<a href=x>|<a href='//u:p@h/#f'>|<a href=javascript:x>|</a>|<table>|<td>|<tr>|</table>|<ul>|<li>|<b>|</b>|\
    <p>|<pre>|<main>|<nav>|<svg>|<template>|<img alt=é>|<frameset>|<noscript>|<h1>|<br>|[é](|<http://h/é>|[é]: é\n|)|\n\n|&#27;|é ";

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn tag_soup_gives_clean_text_and_web_links(
        pieces in prop::collection::vec(prop::sample::select(PIECES.split('|').collect::<Vec<_>>()), 0..40),
        content_type in prop::sample::select(vec!["text/html", "text/markdown"]),
    ) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let page = runtime.block_on(served(content_type, format!("<main>Start\n\n{}", pieces.concat()))).unwrap();
        prop_assert!(page.markdown.contains("Start") && !page.markdown.contains('\x1b'));
        for link in page.links {
            prop_assert_eq!((link.scheme(), link.username(), link.fragment()), ("http", "", None));
        }
    }
}

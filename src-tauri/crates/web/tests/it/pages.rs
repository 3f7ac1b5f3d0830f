use reins_web::test_servers::Site;
use reins_web::{Page, Wall, WebError};

use crate::{fetch, html, served};

fn prose() -> String {
    "<p>Tides rise and fall twice a day, pulled by the moon, and sailors have long planned around them, \
    since a harbour that is deep at noon can be mud by the evening.</p>"
        .repeat(30)
}

fn links(page: &Page) -> Vec<String> {
    page.links.iter().map(|link| link.as_str().replace(&page.url.origin().ascii_serialization(), "")).collect()
}

#[tokio::test]
async fn an_article_is_read_without_its_surroundings() {
    let page = html(format!(
        "<title> Tides\n explained </title><script>track()</script><nav><a href='/'>Home</a></nav>\
        <div id=cookie-banner>We use cookies <button>Accept all</button></div>\
        <div class=post><h2>Why</h2>{}<p>See <a href='table?a=1&amp;b=2#may'>the table</a>.<span hidden>Unseen</span></div>\
        <div class=sidebar><a href='https://other.test/ad'>Buy boats</a></div>",
        prose()
    ))
    .await
    .unwrap();
    assert_eq!(page.title.as_deref(), Some("Tides explained"));
    assert!(page.markdown.starts_with("## Why\n\nTides rise"), "{}", page.markdown);
    assert!(page.markdown.ends_with(&format!("See [the table]({}).", page.links[1])), "{}", page.markdown);
    assert_eq!(links(&page), ["/", "/docs/table?a=1&b=2", "https://other.test/ad"]);
}

#[tokio::test]
async fn what_is_not_an_article_is_kept() {
    let prices: String = (0..60).map(|n| format!("<li>Berth {n}: {n}0 EUR a night")).collect();
    let page =
        html(format!("<div>{}</div><div><div class=sidebar><ul>{prices}</ul></div></div>", prose())).await.unwrap();
    assert!(page.markdown.contains("Tides rise") && page.markdown.contains("- Berth 59: 590 EUR a night"));
    assert_eq!(html("<nav><a href='http://a.test/'>Only</a></nav>").await.unwrap().markdown, "[Only](http://a.test/)");
}

#[tokio::test]
async fn structure_survives() {
    for (markup, markdown) in [
        ("<table><tr><th>A<th>B<tr><td>1<td>2</table>", "| A | B |\n| - | - |\n| 1 | 2 |"),
        ("<table><tr><td colspan=2>A<tr><td>1<td>2</table>", "A  \n1 2"),
        ("<dl><dt>Open<dd>9<dt>Closed<dd>17</dl>", "Open\n\n9\n\nClosed\n\n17"),
        ("<pre><code class=language-rust>a &lt; b\n  c</code></pre>", "```rust\na < b\n  c\n```"),
        ("<p>A<img src=http://a.test/pixel alt=chart>B", "A chart B"),
        ("<a href='javascript:x()'>Run</a> <a href=mailto:a@b.test>Ann</a>", "Run [Ann](mailto:a@b.test)"),
        ("<base href='http://a.test/x/'><a href=y>Y</a>", "[Y](http://a.test/x/y)"),
    ] {
        assert_eq!(html(markup).await.unwrap().markdown, markdown);
    }
}

#[tokio::test]
async fn only_markup_gives_links() {
    let echo = "http://echo.test/?q=1";
    assert_eq!(html(format!("<p>&lt;a href='{echo}'&gt; {echo}<!-- <a href='{echo}'> -->")).await.unwrap().links, []);
    let json = format!("{{\"url\": \"{echo}\"}}");
    for content_type in ["application/json", "application/ld+json", "Text/Plain;"] {
        let page = served(content_type, &json).await.unwrap();
        assert_eq!((page.markdown, page.links), (json.clone(), vec![]));
    }
    let page = served("text/markdown", "[a.md](a.md) `[no](no)` [b][1]\n\n[1]: /b#top").await.unwrap();
    assert_eq!(links(&page), ["/docs/a.md", "/b"]);
    assert_eq!(page.markdown, format!("[a.md]({}) `[no](no)` [b][1]\n\n[1]: {}", page.links[0], page.links[1]));
}

#[tokio::test]
async fn any_charset_is_read() {
    let (japanese, russian) = ("潮の満ち引きは一日に二回あります。", "Приливы и отливы бывают два раза в день.");
    let utf16: Vec<u8> = format!("\u{feff}{russian}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let sjis = encoding_rs::SHIFT_JIS.encode(japanese).0.into_owned();
    let equiv = b"<meta http-equiv=content-type content='text/html; charset=iso-8859-15'>\xa4".to_vec();
    for (content_type, bytes, text) in [
        ("text/html; charset=\"Shift_JIS\"", [b"<meta charset=utf-8>", &sjis[..]].concat(), japanese),
        ("text/html", b"<meta charset=koi8-r>\xd1".to_vec(), "я"),
        ("text/html", equiv, "€"),
        ("text/html", japanese.into(), japanese),
        ("text/plain", utf16, russian),
        ("text/plain", encoding_rs::WINDOWS_1251.encode(russian).0.into_owned(), russian),
    ] {
        assert_eq!(served(content_type, bytes).await.unwrap().markdown, text);
    }
}

#[tokio::test]
async fn walls_are_reported_but_pages_that_mention_them_are_read() {
    for (markup, wall) in [
        ("<div id=root></div><script src=app.js></script>", Wall::ScriptOnly),
        ("<div>Loading…</div><script></script>", Wall::ScriptOnly),
        ("<body><noscript>Bitte JavaScript aktivieren.</noscript><script></script>", Wall::ScriptOnly),
        ("<h1>Just a moment</h1><p>Verify you are\n human.</p>", Wall::BotCheck),
        ("<form id=challenge-form>Un instant</form>", Wall::BotCheck),
        ("<p>Before you continue</p><form action='https://consent.site.test/save'></form>", Wall::Consent),
        ("<p>We use cookies.</p><button>Accept all</button>", Wall::Consent),
        ("<p> </p>", Wall::Empty),
    ] {
        assert_eq!(html(markup).await, Err(WebError::Unreadable(wall)), "{markup}");
        assert!(html(format!("{markup}{}", prose())).await.unwrap().markdown.contains("Tides rise"), "{markup}");
    }
    assert_eq!(html("<p>Open 9 to 5</p><script></script>").await.unwrap().markdown, "Open 9 to 5");

    let site = Site::start();
    site.respond("/body", 403, "text/html", "<p>Checking your browser</p>");
    site.raw("/header", "HTTP/1.1 403 \r\ncf-mitigated: challenge\r\ncontent-length: 0\r\n\r\n");
    for path in ["/body", "/header"] {
        assert_eq!(fetch(&site, path).await, Err(WebError::Unreadable(Wall::BotCheck)));
    }
}

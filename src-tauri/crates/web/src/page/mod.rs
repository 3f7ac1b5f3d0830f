//! Turns a downloaded body into a [`Page`]. Nothing here does I/O.

mod html;
mod links;
mod tree;
mod walls;

use encoding_rs::Encoding;
pub(crate) use links::bare;
pub use links::web_url;
use mime::Mime;
pub(crate) use tree::parse as parse_html;
use url::Url;

use crate::error::one_line;
use crate::http::IsAbandoned;
use crate::{Wall, WebError};

pub(crate) const MAX_TITLE_CHARS: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    /// After redirects, without credentials or fragment.
    pub url: Url,
    pub title: Option<String>,
    /// The whole readable part. Its links are absolute.
    pub markdown: String,
    /// What the HTML or Markdown links to, menus included: each once, without credentials or fragment.
    pub links: Vec<Url>,
    /// In place of `markdown`, for a document or an image.
    pub file: Option<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Html,
    Markdown,
    Text,
    File,
}

pub(crate) struct Format {
    kind: Kind,
    charset: Option<&'static Encoding>,
}

impl Format {
    pub fn of(content_type: Option<&str>) -> Result<Self, WebError> {
        let named = content_type.unwrap_or("text/html").trim_end_matches([';', ' ']);
        let unsupported = || WebError::UnsupportedType(one_line(named, 80));
        let mime: Mime = named.parse().map_err(|_| unsupported())?;
        let kind = match mime.essence_str() {
            "text/html" | "application/xhtml+xml" => Kind::Html,
            "text/markdown" | "text/x-markdown" => Kind::Markdown,
            "application/json" => Kind::Text,
            _ if mime.type_() == mime::TEXT || mime.suffix() == Some(mime::JSON) => Kind::Text,
            _ if [mime::APPLICATION, mime::IMAGE].contains(&mime.type_()) => Kind::File,
            _ => return Err(unsupported()),
        };
        let charset = mime.get_param(mime::CHARSET).and_then(|label| Encoding::for_label(label.as_str().as_bytes()));
        Ok(Self { kind, charset })
    }
}

pub(crate) fn read(url: Url, format: &Format, bytes: &[u8], is_abandoned: IsAbandoned) -> Result<Page, WebError> {
    if format.kind == Kind::File {
        return Ok(Page { url, title: None, markdown: String::new(), links: Vec::new(), file: Some(bytes.to_vec()) });
    }
    let declared = format.charset.or_else(|| (format.kind == Kind::Html).then(|| tree::meta_charset(bytes))?);
    let (text, ..) = declared.unwrap_or_else(|| reins_plumbing::guess_charset(bytes)).decode(bytes);
    if text.chars().take(1024).any(|c| c == '\0') {
        return Err(WebError::UnsupportedType("binary data".into()));
    }
    let mut page = match format.kind {
        Kind::Html => html::read(url, &text, is_abandoned)?,
        Kind::Markdown => links::read_markdown(url, &text),
        Kind::Text | Kind::File => {
            Page { url, title: None, markdown: text.into_owned(), links: Vec::new(), file: None }
        }
    };
    page.markdown.retain(|c| !c.is_control() || matches!(c, '\n' | '\t'));
    if page.markdown.trim().is_empty() {
        return Err(WebError::Unreadable(Wall::Empty));
    }
    Ok(page)
}

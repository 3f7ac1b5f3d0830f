//! Tells what a file is. Its bytes decide; its name and media type only tell kinds of text apart.

use std::borrow::Cow;

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use crate::error::damaged;
use crate::{DocumentError, MAX_DOCUMENT_BYTES};

const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

#[derive(Clone, Copy, Debug)]
pub struct Document<'a> {
    pub bytes: &'a [u8],
    /// A file name or a URL's path. It may be empty.
    pub name: &'a str,
    /// As in a `Content-Type` header, with or without a charset.
    pub media_type: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Text,
    Markdown,
    Csv,
    Html,
    Pdf,
    Docx,
    /// XLSX, XLSB, XLS or ODS.
    Workbook,
    Pptx,
}

pub(crate) enum Format {
    Plain(Kind),
    Html,
    Pdf,
    Zip,
    /// Office before 2007, and the wrapping of an encrypted newer file.
    Compound,
    Image(&'static str),
}

impl<'a> Document<'a> {
    pub fn new(bytes: &'a [u8], name: &'a str) -> Self {
        Self { bytes, name, media_type: None }
    }

    /// Whether the reader would give this file's own text, unconverted, and need no process for it.
    pub fn is_plain_text(&self) -> bool {
        matches!(self.format(), Ok(Format::Plain(_)))
    }

    pub(crate) fn format(&self) -> Result<Format, DocumentError> {
        if self.bytes.len() > MAX_DOCUMENT_BYTES {
            let limit = MAX_DOCUMENT_BYTES >> 20;
            return Err(DocumentError::TooLarge(format!("the file is larger than {limit} MiB; split it up")));
        }
        let start = &self.bytes[..self.bytes.len().min(8 << 10)];
        let extension = self.name.rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase()).unwrap_or_default();
        let media_type = self.media_type.and_then(|named| named.split(';').next()).unwrap_or_default();
        let media_type = media_type.trim().to_ascii_lowercase();
        let is_named_pdf = extension == "pdf" || media_type == "application/pdf";
        // Readers allow some bytes before a PDF's header.
        if start.starts_with(b"%PDF-") || (is_named_pdf && start.windows(5).any(|bytes| bytes == b"%PDF-")) {
            return Ok(Format::Pdf);
        } else if start.starts_with(b"PK\x03\x04") {
            return Ok(Format::Zip);
        } else if start.starts_with(COMPOUND_FILE) {
            return Ok(Format::Compound);
        }
        let sniffed = infer::get(start);
        // Some signatures are two letters, which a text can begin with too.
        let is_binary = Encoding::for_bom(start).is_none() && start.contains(&0);
        let is_html = sniffed.is_some_and(|sniffed| sniffed.mime_type() == "text/html");
        let is_named_binary = ["pdf", "docx", "xlsx", "pptx"].contains(&extension.as_str());
        match (sniffed, extension.as_str(), media_type.as_str()) {
            (Some(image), ..) if is_binary && image.matcher_type() == infer::MatcherType::Image => {
                Ok(Format::Image(image.mime_type()))
            }
            (.., "text/html" | "application/xhtml+xml") if !is_binary => Ok(Format::Html),
            _ if is_named_binary && self.bytes.is_empty() => Err(damaged("it is empty")),
            _ if is_named_binary && (is_binary || !(is_html || media_type.starts_with("text/"))) => {
                Err(damaged(format!("it does not begin as a .{extension} file does")))
            }
            _ if is_binary => Err(DocumentError::Unsupported(format!(
                "the file is {}; text, HTML, PDF, DOCX, PPTX, workbooks and images can be read",
                sniffed.map_or("binary, or UTF-16 without a byte-order mark", |sniffed| sniffed.mime_type())
            ))),
            (_, "html" | "htm" | "xhtml", "" | "application/octet-stream") => Ok(Format::Html),
            (_, "csv" | "tsv", _) | (.., "text/csv" | "text/tab-separated-values") => Ok(Format::Plain(Kind::Csv)),
            (_, "md" | "markdown", _) | (.., "text/markdown") => Ok(Format::Plain(Kind::Markdown)),
            // Banks export tables as HTML named .xls, and a failed download is often a web page.
            (_, "" | "xls" | "xlsx" | "docx" | "pptx" | "pdf", "") if is_html => Ok(Format::Html),
            _ => Ok(Format::Plain(Kind::Text)),
        }
    }

    /// With line feeds for line ends.
    pub(crate) fn text(&self) -> Cow<'a, str> {
        let declared = self.media_type.and_then(|named| {
            let (_, label) = named
                .split(';')
                .filter_map(|part| part.split_once('='))
                .find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
            Encoding::for_label(label.trim_matches(['"', ' ']).as_bytes())
        });
        let encoding = declared.unwrap_or_else(|| reins_plumbing::guess_charset(self.bytes));
        let (text, ..) = encoding.decode(self.bytes);
        if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
    }
}

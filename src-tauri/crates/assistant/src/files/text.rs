//! A text file as the model sees it (UTF-8, line feeds), and the way back to the bytes that it came in.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

#[derive(Debug)]
pub struct TextFile {
    /// With its own line ends.
    text: String,
    encoding: &'static Encoding,
    has_bom: bool,
}

impl Default for TextFile {
    fn default() -> Self {
        Self { text: String::new(), encoding: UTF_8, has_bom: false }
    }
}

impl TextFile {
    /// `None` for a binary file.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (text, encoding, _) = reins_plumbing::guess_charset(bytes).decode(bytes);
        let has_bom = Encoding::for_bom(bytes).is_some();
        (!text.contains('\0')).then(|| Self { text: text.into_owned(), encoding, has_bom })
    }

    pub fn plain(&self) -> String {
        if self.text.contains('\n') { self.text.replace("\r\n", "\n") } else { self.text.replace('\r', "\n") }
    }

    /// As [`Self::plain`], without a copy where none is needed.
    pub fn into_plain(self) -> String {
        if self.text.contains('\r') { self.plain() } else { self.text }
    }

    /// Whether writing the text back gives the bytes that it came from. Some are invalid, or have two codes.
    pub fn round_trips(&self, bytes: &[u8]) -> bool {
        self.encode(&self.text).is_ok_and(|again| again == bytes)
    }

    fn with_own_line_ends(&self, text: &str) -> String {
        let line_feeds = self.text.matches('\n').count();
        match self.text.matches("\r\n").count() * 2 {
            _ if line_feeds == 0 && self.text.contains('\r') => text.replace("\r\n", "\n").replace('\n', "\r"),
            _ if line_feeds == 0 => text.to_owned(),
            twice_crlf if twice_crlf > line_feeds => text.replace("\r\n", "\n").replace('\n', "\r\n"),
            _ => text.replace("\r\n", "\n"),
        }
    }

    fn encode(&self, text: &str) -> Result<Vec<u8>, String> {
        // The file would then count as binary, and its approval could not show it.
        if text.contains('\0') {
            return Err("a text file cannot hold a NUL character".to_owned());
        }
        let text = if self.has_bom { format!("\u{feff}{text}") } else { text.to_owned() };
        // encoding_rs reads UTF-16 but does not write it.
        match self.encoding {
            encoding if encoding == UTF_16LE => Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            encoding if encoding == UTF_16BE => Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            encoding => match encoding.encode(&text) {
                (bytes, _, false) => Ok(bytes.into_owned()),
                _ => Err(format!("the file is in {}, which cannot hold some of the new characters", encoding.name())),
            },
        }
    }

    /// New content in this file's encoding and line ends.
    pub fn rewritten(&self, content: &str) -> Result<Vec<u8>, String> {
        self.encode(&self.with_own_line_ends(content))
    }

    /// The file with `old` replaced, and everything else, mixed line ends included, left as it was.
    pub fn edited(&self, old: &str, new: &str, everywhere: bool) -> Result<Vec<u8>, String> {
        let (plain, old, new) = (self.plain(), old.replace("\r\n", "\n"), self.with_own_line_ends(new));
        let starts: Vec<usize> = plain.match_indices(&old).map(|(start, _)| start).collect();
        match starts.len() {
            _ if old.is_empty() => return Err("old_text is empty".to_owned()),
            0 => return Err("old_text is not in the file; read it and copy the text exactly".to_owned()),
            2.. if !everywhere => return Err(format!("old_text occurs {} times; add more around it", starts.len())),
            count if count.saturating_mul(new.len()) as u64 > super::MAX_FILE_BYTES => {
                return Err("the result would be larger than 32 MiB".to_owned());
            }
            _ => {}
        }
        // Where in the plain text a carriage return was dropped.
        let dropped: Vec<usize> = self.text.match_indices("\r\n").enumerate().map(|(n, (at, _))| at - n).collect();
        let original = |at: usize| at + dropped.partition_point(|&gap| gap < at);
        let (mut edited, mut copied) = (String::with_capacity(self.text.len()), 0);
        for start in starts {
            edited.extend([&self.text[copied..original(start)], &new]);
            copied = original(start + old.len());
        }
        self.encode(&(edited + &self.text[copied..]))
    }
}

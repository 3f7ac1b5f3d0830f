//! Reads one JSON file, and tells what it is from its content.

use std::io::{self, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::{Map, Value};

use super::importer::Importer;
use super::scan::{MAX_ITEM_BYTES, Scanner};
use super::{CONVERSATIONS, FORMAT, SECTIONS, Section, VERSION};
use crate::Problem;
use crate::settings::is_setting;

/// A list that has shown this many items of no known kind, and none of a known one, is something else.
const PATIENCE: usize = 1_000;
/// Settings and manifests are smaller than this.
const SMALL_BYTES: usize = 1 << 20;

pub enum Document {
    /// Its items have gone to the importer.
    Data,
    Settings(Map<String, Value>),
    /// A list of links to the real export.
    Manifest,
    Unknown,
}

pub enum Failure {
    /// This file cannot be read any further.
    File(io::Error),
    /// The import cannot go on.
    Import(Problem),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::File(error)
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Import(problem)
    }
}

struct Reading<'a, 'b, R> {
    importer: &'a mut Importer<'b>,
    scanner: Scanner<R>,
    name: &'a str,
}

fn text(bytes: impl Read) -> BufReader<impl Read> {
    BufReader::with_capacity(1 << 16, DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
}

pub fn settings(bytes: impl Read) -> Option<Map<String, Value>> {
    let mut scanner = Scanner::new(text(bytes.take(2 * SMALL_BYTES as u64)));
    let (mut fields, mut taken) = (Map::new(), 0);
    while scanner.has_next(*b"{}", taken).ok()? {
        let (key, value) = (scanner.key().ok()?, scanner.value().ok()??);
        fields.insert(key, serde_json::from_slice(&value).ok()?);
        taken += 1;
    }
    Some(fields)
}

pub fn read(importer: &mut Importer, name: &str, bytes: impl Read) -> Result<Document, Failure> {
    let mut reading = Reading { importer, scanner: Scanner::new(text(bytes)), name };
    let document = reading.value()?;
    // Some tools write one conversation to a line.
    while matches!(document, Document::Data) && reading.scanner.peek()?.is_some() {
        if !matches!(reading.value()?, Document::Data) {
            return Err(reading.scanner.broken("something else follows the export").into());
        }
    }
    Ok(document)
}

impl<R: io::BufRead> Reading<'_, '_, R> {
    fn value(&mut self) -> Result<Document, Failure> {
        match self.scanner.peek()? {
            Some(b'[') => self.list(&CONVERSATIONS),
            Some(b'{') => self.object(),
            Some(_) => Err(self.scanner.broken("expected `[` or `{`").into()),
            None => Err(io::Error::other("it is empty").into()),
        }
    }

    fn too_large(&mut self) {
        self.importer
            .fail("Items that are too large", format!("over {} MiB or 3 million values", MAX_ITEM_BYTES >> 20));
    }

    fn list(&mut self, section: &Section) -> Result<Document, Failure> {
        let (mut taken, mut is_known, mut has_links, mut strangers) = (0, false, false, Vec::new());
        while (is_known || taken < PATIENCE) && self.scanner.has_next(*b"[]", taken)? {
            taken += 1;
            self.importer.place = format!("{}, item {taken}", self.name);
            match self.scanner.value()? {
                None => {
                    self.too_large();
                    is_known = true;
                }
                Some(item) if (section.import)(self.importer, &item)? => is_known = true,
                Some(item) => {
                    has_links |= !is_known && links_to_zips(&item);
                    strangers.push(self.importer.place.clone());
                }
            }
            for place in strangers.extract_if(.., |_| is_known) {
                self.importer.place = place;
                self.importer.skip(&format!("Items that are not {}", section.name));
            }
        }
        self.importer.store_batch()?;
        Ok(match () {
            () if is_known || taken == 0 => Document::Data,
            () if has_links => Document::Manifest,
            () => Document::Unknown,
        })
    }

    /// Streams the members that are sections, and gathers the others.
    fn object(&mut self) -> Result<Document, Failure> {
        let (mut others, mut taken, mut has_sections) = (Some(b"{".to_vec()), 0, false);
        let (mut is_ours, mut unknown) = (false, Vec::new());
        self.importer.place = format!("{}, line {}", self.name, self.scanner.line);
        while self.scanner.has_next(*b"{}", taken)? {
            taken += 1;
            let key = self.scanner.key()?;
            let is_list = self.scanner.peek()? == Some(b'[');
            if let Some(section) = SECTIONS.iter().find(|section| is_list && section.name == key) {
                match self.list(section)? {
                    Document::Data => has_sections = true,
                    other => return Ok(other),
                }
                continue;
            }
            let value = self.scanner.value()?;
            let small = value.as_deref().filter(|it| it.len() < 100).and_then(|it| serde_json::from_slice(it).ok());
            match (key.as_str(), small.unwrap_or(Value::Null)) {
                ("format", format) => is_ours = format == FORMAT,
                ("version", version) if is_ours && version.as_f64().is_some_and(|it| it > VERSION as f64) => {
                    return Err(io::Error::other("a newer Reins made it, so update Reins first").into());
                }
                _ if is_list && unknown.len() < PATIENCE => unknown.push(crate::phrase::shortened(&key, 100)),
                _ => {}
            }
            others = others.zip(value).and_then(|(mut others, value)| {
                let comma: &[u8] = if others.len() > 1 { b"," } else { b"" };
                [comma, Value::from(key).to_string().as_bytes(), b":", &value]
                    .iter()
                    .for_each(|piece| others.extend_from_slice(piece));
                (others.len() <= MAX_ITEM_BYTES).then_some(others)
            });
        }
        if has_sections || is_ours {
            for key in unknown {
                self.importer.place = format!("{}, {key}", self.name);
                self.importer.skip("Sections that this version of Reins does not know");
            }
            return Ok(Document::Data);
        }
        let Some(mut object) = others else {
            self.too_large();
            return Ok(Document::Data);
        };
        object.push(b'}');
        self.lone(&object)
    }

    fn lone(&mut self, object: &[u8]) -> Result<Document, Failure> {
        let small = (object.len() <= SMALL_BYTES).then(|| serde_json::from_slice::<Map<String, Value>>(object));
        let fields = small.and_then(Result::ok).unwrap_or_default();
        Ok(match () {
            () if (CONVERSATIONS.import)(self.importer, object)? => Document::Data,
            () if fields.keys().any(|key| is_setting(key)) => Document::Settings(fields),
            () if links_to_zips(object) => Document::Manifest,
            () => Document::Unknown,
        })
    }
}

fn links_to_zips(json: &[u8]) -> bool {
    json.len() <= SMALL_BYTES && json.windows(5).any(|it| it == b".zip\"" || it == b".zip?")
}

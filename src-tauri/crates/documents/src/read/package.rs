//! The zip of XML parts that Office files are. A long part is streamed, one small tree at a time.

use std::collections::HashMap;
use std::io::{BufReader, Cursor};

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use zip::ZipArchive;
use zip::result::ZipError;

use crate::error::damaged;
use crate::{DocumentError, MAX_NESTING, MAX_UNPACKED_BYTES};

/// Named without its namespace prefix.
#[derive(Default)]
pub(super) struct Element {
    pub name: String,
    pub children: Vec<Element>,
    pub text: String,
    attributes: Vec<(String, String)>,
}

impl Element {
    fn new(tag: &BytesStart) -> Result<Self, DocumentError> {
        let mut element = Self { name: tag.local_name().as_ref().to_owned(), ..Self::default() };
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(damaged)?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(damaged)?;
            element.attributes.push((attribute.key.0.to_owned(), value.into_owned()));
        }
        Ok(element)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key.rsplit(':').next() == Some(name)).map(|(_, value)| value.as_str())
    }

    /// The prefixed `id`, which an element can have beside a plain one.
    pub fn relationship(&self) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key.ends_with(":id")).map(|(_, value)| value.as_str())
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// Follows a path such as `pPr/numPr`.
    pub fn at(&self, path: &str) -> Option<&Self> {
        path.split('/').try_fold(self, |parent, name| parent.children.iter().find(|child| child.name == name))
    }

    pub fn value(&self, path: &str) -> Option<&str> {
        self.at(path)?.attribute("val")
    }

    pub fn number(&self, path: &str) -> Option<usize> {
        self.value(path)?.parse().ok()
    }

    /// The outermost descendants of this name.
    pub fn find(&self, name: &str) -> Vec<&Self> {
        self.children.iter().flat_map(|child| if child.name == name { vec![child] } else { child.find(name) }).collect()
    }
}

pub(super) struct Relationship {
    /// The last word of its type, such as `styles`.
    pub role: String,
    /// A part's name, or an outside address.
    pub target: String,
}

pub(super) type Relationships = HashMap<String, Relationship>;

pub(crate) struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Package<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self, DocumentError> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut unpacked = 0u64;
        for index in 0..archive.len() {
            let part = archive.by_index_raw(index).map_err(damaged)?;
            if part.encrypted() {
                return Err(DocumentError::Encrypted);
            }
            unpacked = unpacked.saturating_add(part.size());
        }
        if unpacked > MAX_UNPACKED_BYTES {
            let limit = MAX_UNPACKED_BYTES >> 20;
            return Err(DocumentError::TooLarge(format!("the file unpacks to more than {limit} MiB; split it up")));
        }
        Ok(Self(archive))
    }

    /// Empty if this is not an Office file.
    pub(super) fn main_part(&mut self) -> Result<String, DocumentError> {
        let main = self.relationships("")?.into_values().find(|link| link.role == "officeDocument");
        Ok(main.map(|link| link.target).unwrap_or_default())
    }

    pub(super) fn relationships(&mut self, part: &str) -> Result<Relationships, DocumentError> {
        let (folder, file) = part.split_at(part.rfind('/').map_or(0, |at| at + 1));
        let name = format!("{folder}_rels/{file}.rels");
        if self.0.index_for_name(&name).is_none() {
            return Ok(Relationships::new());
        }
        let read = |link: &Element| {
            let target = link.attribute("Target")?;
            let is_outside = link.attribute("TargetMode") == Some("External");
            let target = if is_outside { target.to_owned() } else { resolve(folder, target) };
            let role = link.attribute("Type")?.rsplit('/').next()?.to_owned();
            Some((link.attribute("Id")?.to_owned(), Relationship { role, target }))
        };
        Ok(self.tree(&name)?.children.iter().filter_map(read).collect())
    }

    /// The parts that have this role, in the order of their names.
    pub(super) fn related(&mut self, links: &Relationships, role: &str) -> Result<Vec<Element>, DocumentError> {
        let mut parts: Vec<&String> =
            links.values().filter(|link| link.role == role).map(|link| &link.target).collect();
        parts.sort();
        parts.into_iter().map(|part| self.tree(part)).collect()
    }

    pub(super) fn tree(&mut self, part: &str) -> Result<Element, DocumentError> {
        let mut root = Element::default();
        self.stream(part, 0, |element| {
            root = element;
            Ok::<(), DocumentError>(())
        })?;
        Ok(root)
    }

    /// Gives `take` each element that lies `depth` levels below the root.
    pub(super) fn stream<E: From<DocumentError>>(
        &mut self,
        part: &str,
        depth: usize,
        mut take: impl FnMut(Element) -> Result<(), E>,
    ) -> Result<(), E> {
        let file = self.0.by_name(part).map_err(|error| match error {
            ZipError::FileNotFound => damaged(format!("its part {part} is missing")),
            error => damaged(error),
        })?;
        let mut reader = Reader::from_reader(BufReader::new(file));
        reader.config_mut().expand_empty_elements = true;
        let (mut open, mut buffer) = (Vec::<Element>::new(), Vec::new());
        loop {
            buffer.clear();
            let level = open.len();
            match (reader.read_event_into(&mut buffer).map_err(damaged)?, open.last_mut()) {
                (Event::Start(_), _) if level >= MAX_NESTING => {
                    return Err(damaged(format!("it nests more than {MAX_NESTING} levels deep")).into());
                }
                (Event::Start(tag), _) => open.push(Element::new(&tag)?),
                (Event::End(_), _) => match (open.pop(), open.last_mut()) {
                    (Some(element), _) if level == depth + 1 => take(element)?,
                    (Some(element), Some(parent)) => parent.children.push(element),
                    _ => {}
                },
                (Event::Text(text), Some(element)) => element.text.push_str(&text.xml10_content()),
                (Event::CData(text), Some(element)) => element.text.push_str(&text.xml10_content()),
                (Event::GeneralRef(name), Some(element)) => match name.resolve_char_ref().map_err(damaged)? {
                    Some(letter) => element.text.push(letter),
                    None => element.text.push_str(resolve_predefined_entity(&name).unwrap_or_default()),
                },
                (Event::Eof, Some(_)) => return Err(damaged(format!("its part {part} is cut short")).into()),
                (Event::Eof, None) => return Ok(()),
                _ => {}
            }
        }
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let mut steps = Vec::new();
    for step in if target.starts_with('/') { "" } else { folder }.split('/').chain(target.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            step => steps.push(step),
        }
    }
    steps.join("/")
}

//! A Word document as Markdown, with tracked changes accepted. Notes follow the paragraph that refers to them.

mod styles;

use std::collections::HashMap;

use self::styles::Styles;
use super::package::{Element, Package, Relationships};
use super::{Output, Stop};

/// The widest table that Word makes.
const MAX_COLUMNS: usize = 63;

pub(super) fn read(mut package: Package, output: &mut Output) -> Result<(), Stop> {
    let main = package.main_part()?;
    let links = package.relationships(&main)?;
    let styles = Styles::new(package.related(&links, "styles")?, package.related(&links, "numbering")?);
    let mut notes = HashMap::new();
    for role in ["footnotes", "endnotes", "comments"] {
        for note in package.related(&links, role)?.into_iter().flat_map(|part| part.children) {
            notes
                .insert((format!("{}Reference", note.name), note.attribute("id").unwrap_or_default().to_owned()), note);
        }
    }
    let margins = [("Header", package.related(&links, "header")?), ("Footer", package.related(&links, "footer")?)];
    let mut writer = Writer { links, styles, notes, cited: 0, asides: Vec::new() };

    // Whether the last block was a list item.
    let mut last: Option<bool> = None;
    let mut emit = |block: Block| {
        if last.replace(block.is_item).is_some_and(|was_item| !(was_item && block.is_item)) {
            output.write("")?;
        }
        output.write(&block.text)
    };
    package.stream(&main, 2, |element| {
        let blocks = writer.blocks(&element);
        blocks.into_iter().chain(writer.asides.drain(..).map(Block::plain)).try_for_each(&mut emit)
    })?;
    for (name, parts) in margins {
        let mut texts: Vec<String> = parts.iter().map(|part| writer.joined(part, " ")).collect();
        texts.dedup();
        for text in texts.iter().filter(|text| !text.is_empty()) {
            emit(Block::plain(format!("{name}: {text}")))?;
        }
    }
    Ok(())
}

struct Block {
    text: String,
    is_item: bool,
}

impl Block {
    fn plain(text: String) -> Self {
        Self { text, is_item: false }
    }
}

struct Writer {
    links: Relationships,
    styles: Styles,
    /// By the name and id of the element that refers to each.
    notes: HashMap<(String, String), Element>,
    cited: usize,
    /// Notes and text boxes, to be written after the current block.
    asides: Vec<String>,
}

/// Text, and the Markdown marks around it.
type Span = (String, &'static str);

impl Writer {
    fn blocks(&mut self, element: &Element) -> Vec<Block> {
        match element.name.as_str() {
            "p" => self.paragraph(element).into_iter().collect(),
            "tbl" => vec![Block::plain(self.table(element))],
            "del" | "moveFrom" => Vec::new(),
            _ => element.children.iter().flat_map(|child| self.blocks(child)).collect(),
        }
    }

    fn joined(&mut self, container: &Element, joint: &str) -> String {
        self.blocks(container).into_iter().map(|block| block.text).collect::<Vec<_>>().join(joint)
    }

    fn table(&mut self, table: &Element) -> String {
        let mut rows = Vec::new();
        for row in table.find("tr").into_iter().filter(|row| row.at("trPr/del").is_none()) {
            let mut cells = vec![String::new(); row.number("trPr/gridBefore").unwrap_or(0).min(MAX_COLUMNS)];
            for cell in row.find("tc") {
                let end = cells.len() + cell.number("tcPr/gridSpan").unwrap_or(1).clamp(1, MAX_COLUMNS);
                cells.push(self.joined(cell, "\n"));
                cells.resize(end, String::new());
            }
            rows.push(cells);
        }
        crate::table(&rows)
    }

    fn paragraph(&mut self, paragraph: &Element) -> Option<Block> {
        let (text, label) = (self.inline(paragraph), self.styles.next_label(paragraph));
        let text = Some(text.trim_end()).filter(|text| !text.is_empty())?;
        Some(match (self.styles.heading_level(paragraph), label) {
            (Some(level), Some((_, label))) => Block::plain(format!("{} {label} {text}", "#".repeat(level))),
            (Some(level), None) => Block::plain(format!("{} {text}", "#".repeat(level))),
            (None, Some((depth, label))) => {
                Block { text: format!("{}{label} {text}", "   ".repeat(depth)), is_item: true }
            }
            (None, None) => Block::plain(text.to_owned()),
        })
    }

    fn inline(&mut self, parent: &Element) -> String {
        let mut spans = Vec::new();
        parent.children.iter().for_each(|child| self.gather(child, "", &mut spans));
        let mut line = String::new();
        // Word splits runs anywhere, even inside a word.
        for alike in spans.chunk_by(|one, other| one.1 == other.1) {
            let text: String = alike.iter().map(|(text, _)| text.as_str()).collect();
            let (core, marks) = (text.trim(), alike[0].1);
            line +=
                &if core.is_empty() { text.clone() } else { text.replacen(core, &[marks, core, marks].concat(), 1) };
        }
        line
    }

    fn gather(&mut self, element: &Element, marks: &'static str, spans: &mut Vec<Span>) {
        let target = element.relationship().and_then(|id| self.links.get(id)).map(|link| link.target.clone());
        match (element.name.as_str(), target) {
            ("t", _) => spans.push((element.text.clone(), marks)),
            ("tab", _) => spans.push(("\t".to_owned(), marks)),
            ("noBreakHyphen", _) => spans.push(("-".to_owned(), marks)),
            ("br" | "cr", _) => spans.push(("\n".to_owned(), "")),
            ("hyperlink", Some(target)) => spans.push((format!("[{}]({target})", self.inline(element)), "")),
            ("docPr", _) => {
                let description = element.attribute("descr").filter(|description| !description.is_empty());
                spans.extend(description.map(|description| (format!("[Image: {description}]"), "")));
            }
            ("txbxContent", _) => {
                let text = self.joined(element, "\n");
                self.asides.push(text);
            }
            ("footnoteReference" | "endnoteReference" | "commentReference", _) => {
                spans.extend(self.cite(element).map(|mark| (mark, "")));
            }
            // A fallback repeats the choice before it.
            ("pPr" | "rPr" | "del" | "moveFrom" | "Fallback", _) => {}
            (name, _) => {
                let is_on = |path: &str| {
                    element.at(path).is_some() && !matches!(element.value(path), Some("0" | "false" | "off"))
                };
                let marks = match (is_on("rPr/b"), is_on("rPr/i")) {
                    _ if name != "r" => marks,
                    _ if is_on("rPr/vanish") => return,
                    _ if is_on("rPr/strike") => "~~",
                    (true, true) => "***",
                    (true, false) => "**",
                    (false, true) => "*",
                    (false, false) => "",
                };
                element.children.iter().for_each(|child| self.gather(child, marks, spans));
            }
        }
    }

    fn cite(&mut self, reference: &Element) -> Option<String> {
        let note = self.notes.remove(&(reference.name.clone(), reference.attribute("id")?.to_owned()))?;
        let text = self.joined(&note, " ");
        if note.name == "comment" {
            self.asides.push(format!("Comment by {}: {}", note.attribute("author").unwrap_or("someone"), text.trim()));
            return None;
        }
        self.cited += 1;
        self.asides.push(format!("[^{}]: {}", self.cited, text.trim()));
        Some(format!("[^{}]", self.cited))
    }
}

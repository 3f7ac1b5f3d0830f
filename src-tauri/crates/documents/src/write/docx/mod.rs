//! A Word document from Markdown. Nothing in it loads by itself: an image becomes its description, and HTML stays text.

mod parts;

use pulldown_cmark::{Alignment, Event, LinkType, Options, Parser, Tag, TagEnd};

use self::parts::{INDENT, LIST_LEVELS, List, TEXT_WIDTH};
use crate::error::invalid;
use crate::{DocumentError, MAX_NESTING};

const MAX_MARKDOWN_BYTES: usize = 8 << 20;
const RULE: &str = r#"<w:p><w:pPr><w:pBdr><w:bottom w:val="single" w:sz="6" w:color="BFBFBF"/></w:pBdr></w:pPr></w:p>"#;

pub fn write_docx(markdown: &str) -> Result<Vec<u8>, DocumentError> {
    if markdown.len() > MAX_MARKDOWN_BYTES {
        return Err(DocumentError::TooLarge(format!("the text is larger than {} MiB", MAX_MARKDOWN_BYTES >> 20)));
    }
    let mut body = Body::default();
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    for event in Parser::new_ext(markdown, options) {
        body.add(event);
        if body.open.len() > MAX_NESTING {
            return Err(DocumentError::TooLarge(format!("the text nests more than {MAX_NESTING} levels deep")));
        }
    }
    body.end_paragraph();
    if body.xml.is_empty() {
        body.xml += "<w:p/>";
    }
    parts::pack(&body.xml, &body.lists, &body.links).map_err(invalid)
}

/// Also drops what XML cannot hold.
fn escaped(text: &str) -> String {
    let is_legal = |c: &char| matches!(c, '\t' | '\n') || !(c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'));
    quick_xml::escape::escape(text.chars().filter(is_legal).collect::<String>()).into_owned()
}

#[derive(Default)]
struct Body {
    xml: String,
    lists: Vec<List>,
    links: Vec<String>,
    open: Vec<TagEnd>,
    /// The ids of the lists that are open.
    open_lists: Vec<usize>,
    /// Whether the next paragraph is the first of a list item.
    needs_label: bool,
    in_paragraph: bool,
    /// How many tags are open around the link, if one is being written.
    link_depth: Option<usize>,
    alignments: Vec<Alignment>,
    column: usize,
    /// A block of code ends with a line end, which is not to be shown.
    owes_break: bool,
}

impl Body {
    fn add(&mut self, event: Event) {
        match event {
            Event::Start(tag) => {
                self.start(&tag);
                self.open.push(tag.to_end());
            }
            Event::End(tag) => {
                self.end(tag);
                self.open.pop();
            }
            Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => self.add(Event::HardBreak),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.run(&text, false),
            Event::Code(text) => self.run(&text, true),
            // In a letter or an address, a line ends where its writer ended it.
            Event::SoftBreak | Event::HardBreak => self.run("\n", false),
            Event::TaskListMarker(is_done) => self.run(if is_done { "☑ " } else { "☐ " }, false),
            Event::Rule => {
                self.end_paragraph();
                self.xml += RULE;
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: &Tag) {
        match tag {
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Image { .. } => return,
            Tag::Link { link_type, dest_url, .. } => {
                let scheme = if *link_type == LinkType::Email { "mailto:" } else { "" };
                return self.start_link(&format!("{scheme}{dest_url}"));
            }
            _ => self.end_paragraph(),
        }
        match tag {
            Tag::List(start) => {
                self.lists.push(List { depth: self.open_lists.len().min(LIST_LEVELS - 1), start: *start });
                self.open_lists.push(self.lists.len());
            }
            Tag::Item => self.needs_label = true,
            Tag::Table(alignments) => {
                let column = format!(r#"<w:gridCol w:w="{}"/>"#, TEXT_WIDTH / alignments.len().max(1));
                self.xml +=
                    r#"<w:tbl><w:tblPr><w:tblStyle w:val="TableGrid"/><w:tblW w:w="5000" w:type="pct"/></w:tblPr>"#;
                self.xml += &format!("<w:tblGrid>{}</w:tblGrid>", column.repeat(alignments.len()));
                self.alignments.clone_from(alignments);
            }
            Tag::TableHead => self.xml += "<w:tr><w:trPr><w:tblHeader/></w:trPr>",
            Tag::TableRow => self.xml += "<w:tr>",
            Tag::TableCell => self.xml += "<w:tc>",
            _ => {}
        }
    }

    /// Any other address could open a file or a program, so only its text is kept.
    fn start_link(&mut self, address: &str) {
        let is_safe =
            ["https://", "http://", "mailto:"].iter().any(|scheme| address.to_lowercase().starts_with(scheme));
        if is_safe && self.link_depth.is_none() {
            self.begin_paragraph();
            self.xml += &format!(r#"<w:hyperlink r:id="link{}">"#, self.links.len());
            self.links.push(escaped(&address.replace(' ', "%20")));
            self.link_depth = Some(self.open.len() + 1);
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Link if self.link_depth == Some(self.open.len()) => {
                self.xml += "</w:hyperlink>";
                self.link_depth = None;
                return;
            }
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Image | TagEnd::Link => return,
            // Even an empty cell must hold a paragraph.
            TagEnd::TableCell => self.begin_paragraph(),
            TagEnd::Item if self.needs_label => self.begin_paragraph(),
            _ => {}
        }
        self.end_paragraph();
        match tag {
            TagEnd::List(_) => _ = self.open_lists.pop(),
            TagEnd::TableCell => {
                self.xml += "</w:tc>";
                self.column += 1;
            }
            TagEnd::TableHead | TagEnd::TableRow => {
                self.xml += "</w:tr>";
                self.column = 0;
            }
            // Word joins tables that touch.
            TagEnd::Table => self.xml += r#"</w:tbl><w:p><w:pPr><w:spacing w:after="0"/></w:pPr></w:p>"#,
            _ => {}
        }
    }

    fn begin_paragraph(&mut self) {
        if std::mem::replace(&mut self.in_paragraph, true) {
            return;
        }
        let style = self.open.iter().rev().find_map(|tag| match tag {
            TagEnd::Heading(level) => Some(format!("Heading{}", *level as usize)),
            TagEnd::CodeBlock => Some("Code".to_owned()),
            TagEnd::BlockQuote(_) => Some("Quote".to_owned()),
            TagEnd::Item => Some("ListParagraph".to_owned()),
            TagEnd::TableHead => Some("TableHeading".to_owned()),
            TagEnd::TableRow => Some("TableText".to_owned()),
            _ => None,
        });
        let depth = self.open_lists.len().clamp(1, LIST_LEVELS) - 1;
        let layout = match (self.open.contains(&TagEnd::TableCell), self.open_lists.last()) {
            (true, _) => match self.alignments.get(self.column) {
                Some(Alignment::Right) => r#"<w:jc w:val="right"/>"#.to_owned(),
                Some(Alignment::Center) => r#"<w:jc w:val="center"/>"#.to_owned(),
                _ => String::new(),
            },
            (_, Some(id)) if std::mem::take(&mut self.needs_label) => {
                format!(r#"<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{id}"/></w:numPr>"#)
            }
            (_, Some(_)) => format!(r#"<w:ind w:left="{}"/>"#, INDENT * (depth + 1)),
            (_, None) => String::new(),
        };
        self.xml +=
            &format!(r#"<w:p><w:pPr><w:pStyle w:val="{}"/>{layout}</w:pPr>"#, style.as_deref().unwrap_or("Normal"));
    }

    fn end_paragraph(&mut self) {
        self.owes_break = false;
        if std::mem::take(&mut self.in_paragraph) {
            self.xml += "</w:p>";
        }
    }

    fn run(&mut self, text: &str, is_code: bool) {
        self.begin_paragraph();
        let is_block = matches!(self.open.last(), Some(TagEnd::CodeBlock | TagEnd::HtmlBlock));
        let shortened = text.strip_suffix('\n').filter(|_| is_block);
        let owed = if std::mem::replace(&mut self.owes_break, shortened.is_some()) { "\n" } else { "" };
        let properties = [
            (self.link_depth.is_some(), r#"<w:rStyle w:val="Hyperlink"/>"#),
            (is_code, r#"<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas"/>"#),
            (self.open.contains(&TagEnd::Strong), "<w:b/>"),
            (self.open.contains(&TagEnd::Emphasis), "<w:i/>"),
            (self.open.contains(&TagEnd::Strikethrough), "<w:strike/>"),
        ];
        let properties: String = properties.into_iter().filter_map(|(is_on, xml)| is_on.then_some(xml)).collect();
        let open = r#"<w:t xml:space="preserve">"#;
        let text = escaped(&[owed, shortened.unwrap_or(text)].concat())
            .replace('\n', &format!("</w:t><w:br/>{open}"))
            .replace('\t', &format!("</w:t><w:tab/>{open}"));
        self.xml += &format!("<w:r><w:rPr>{properties}</w:rPr>{open}{text}</w:t></w:r>");
    }
}

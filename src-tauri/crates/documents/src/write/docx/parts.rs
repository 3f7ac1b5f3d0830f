//! The parts of a Word file around its body: styles, list definitions, and the index that ties them together.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

const WORD: &str = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
const ROLES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
pub(super) const LIST_LEVELS: usize = 9;
/// In twentieths of a point, as are the next: A4 within margins of an inch.
pub(super) const TEXT_WIDTH: usize = 9026;
pub(super) const INDENT: usize = 425;
const PAGE: &str = r#"<w:sectPr><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="708" w:footer="708" w:gutter="0"/></w:sectPr>"#;

pub(super) struct List {
    pub depth: usize,
    /// `None` for bullets.
    pub start: Option<u64>,
}

fn headings() -> String {
    let heading = |(level, size): (usize, usize)| {
        format!(
            r#"<w:style w:type="paragraph" w:styleId="Heading{level}"><w:name w:val="heading {level}"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/><w:pPr><w:keepNext/><w:spacing w:before="280" w:after="100"/><w:outlineLvl w:val="{}"/></w:pPr><w:rPr><w:b/><w:sz w:val="{size}"/></w:rPr></w:style>"#,
            level - 1
        )
    };
    (1..).zip([36, 30, 26, 24, 22, 22]).map(heading).collect()
}

/// Each list has a definition of its own, so that it counts from its own start.
fn numbering(lists: &[List]) -> String {
    let (mut definitions, mut instances) = (String::new(), String::new());
    for (id, List { depth, start }) in (1..).zip(lists) {
        definitions += &format!(r#"<w:abstractNum w:abstractNumId="{id}">"#);
        for level in 0..=*depth {
            let (format, label) =
                if start.is_some() { ("decimal", format!("%{}.", level + 1)) } else { ("bullet", "•".into()) };
            definitions += &format!(
                r#"<w:lvl w:ilvl="{level}"><w:start w:val="{}"/><w:numFmt w:val="{format}"/><w:lvlText w:val="{label}"/><w:pPr><w:ind w:left="{}" w:hanging="{INDENT}"/></w:pPr></w:lvl>"#,
                start.unwrap_or(1),
                INDENT * (level + 1)
            );
        }
        definitions += "</w:abstractNum>";
        instances += &format!(r#"<w:num w:numId="{id}"><w:abstractNumId w:val="{id}"/></w:num>"#);
    }
    definitions + &instances
}

/// `links` are escaped addresses, which the body knows as `link0`, `link1` and so on.
pub(super) fn pack(body: &str, lists: &[List], links: &[String]) -> zip::result::ZipResult<Vec<u8>> {
    let word =
        |root: &str, content: &str| format!(r#"<w:{root} xmlns:w="{WORD}" xmlns:r="{ROLES}">{content}</w:{root}>"#);
    let related =
        |content: &str| format!(r#"<Relationships xmlns="{PACKAGE}/relationships">{content}</Relationships>"#);
    let link = |id: &str, role: &str, target: &str, mode: &str| {
        format!(r#"<Relationship Id="{id}" Type="{ROLES}/{role}" Target="{target}" TargetMode="{mode}"/>"#)
    };
    let mut types = format!(
        r#"<Types xmlns="{PACKAGE}/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>"#
    );
    let mut targets = String::new();
    for part in ["document", "styles", "numbering", "settings"] {
        let suffix = if part == "document" { ".main" } else { "" };
        types += &format!(
            r#"<Override PartName="/word/{part}.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.{part}{suffix}+xml"/>"#
        );
        targets.extend(suffix.is_empty().then(|| link(part, part, &format!("{part}.xml"), "Internal")));
    }
    targets.extend(
        links.iter().enumerate().map(|(n, address)| link(&format!("link{n}"), "hyperlink", address, "External")),
    );
    // Or Word opens the file in compatibility mode.
    let settings = r#"<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>"#;

    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in [
        ("[Content_Types].xml", types + "</Types>"),
        ("_rels/.rels", related(&link("main", "officeDocument", "word/document.xml", "Internal"))),
        ("word/document.xml", word("document", &format!("<w:body>{body}{PAGE}</w:body>"))),
        ("word/_rels/document.xml.rels", related(&targets)),
        ("word/styles.xml", word("styles", &[include_str!("styles.xml"), &headings()].concat())),
        ("word/numbering.xml", word("numbering", &numbering(lists))),
        ("word/settings.xml", word("settings", settings)),
    ] {
        archive.start_file(name, SimpleFileOptions::default().last_modified_time(DateTime::default()))?;
        write!(archive, r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>{xml}"#)?;
    }
    Ok(archive.finish()?.into_inner())
}

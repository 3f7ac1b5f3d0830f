//! A presentation, a slide at a time: its title, text, tables, charts' figures and speaker notes.

use super::package::{Element, Package, Relationships};
use super::{Output, Stop};
use crate::error::damaged;
use crate::{DocumentError, table};

pub(super) fn read(mut package: Package, output: &mut Output) -> Result<(), Stop> {
    let main = package.main_part()?;
    let (presentation, parts) = (package.tree(&main)?, package.relationships(&main)?);
    let slides: Vec<&Element> = presentation.at("sldIdLst").iter().flat_map(|list| list.all("sldId")).collect();
    for number in output.wanted(slides.len()) {
        let part = slides[number - 1].relationship().and_then(|id| parts.get(id));
        let part = &part.ok_or_else(|| damaged(format!("slide {number} is missing")))?.target;
        let (slide, links) = (package.tree(part)?, package.relationships(part)?);
        let hidden = if matches!(slide.attribute("show"), Some("0" | "false")) { ", hidden" } else { "" };
        output.begin(number, format!("Slide {number} of {}{hidden}", slides.len()));

        let mut blocks = Vec::new();
        gather(&slide, &mut package, &links, &mut blocks)?;
        for notes in package.related(&links, "notesSlide")? {
            let bodies = notes.find("sp").into_iter().filter(|shape| placeholder(shape) == Some("body"));
            let text = bodies.map(|shape| text(shape, false)).collect::<String>();
            blocks.extend((!text.is_empty()).then(|| format!("Speaker notes: {text}")));
        }
        blocks.retain(|block| !block.is_empty());
        output.write(&blocks.join("\n\n"))?;
    }
    Ok(())
}

fn placeholder(shape: &Element) -> Option<&str> {
    Some(shape.at("nvSpPr/nvPr/ph")?.attribute("type").unwrap_or("body"))
}

fn gather(
    element: &Element,
    package: &mut Package,
    links: &Relationships,
    blocks: &mut Vec<String>,
) -> Result<(), DocumentError> {
    match (element.name.as_str(), placeholder(element)) {
        ("sp", Some("title" | "ctrTitle")) => {
            let title = text(element, false).replace('\n', " ");
            blocks.splice(..0, (!title.is_empty()).then(|| format!("# {title}")));
        }
        ("sp", Some("sldNum")) | ("Fallback", _) => {}
        ("sp", role) => blocks.push(text(element, role == Some("body"))),
        ("tbl", _) => {
            let row = |row: &Element| row.all("tc").map(|cell| text(cell, false)).collect();
            blocks.push(table(&element.all("tr").map(row).collect::<Vec<_>>()));
        }
        ("pic", _) => {
            let description = element.at("nvPicPr/cNvPr").and_then(|picture| picture.attribute("descr"));
            blocks.extend(description.filter(|text| !text.is_empty()).map(|text| format!("[Image: {text}]")));
        }
        ("chart", _) => {
            if let Some(link) = element.relationship().and_then(|id| links.get(id)) {
                blocks.extend(package.tree(&link.target)?.find("ser").into_iter().map(series));
            }
        }
        _ => element.children.iter().try_for_each(|child| gather(child, package, links, blocks))?,
    }
    Ok(())
}

fn series(series: &Element) -> String {
    let points = |name: &str| series.at(name).map(|data| data.find("pt")).unwrap_or_default();
    let value = |point: &Element| point.at("v").map(|value| value.text.clone()).unwrap_or_default();
    let categories = points("cat");
    let labelled = points("val").into_iter().map(|point| {
        let category = categories.iter().find(|category| category.attribute("idx") == point.attribute("idx"));
        category.map_or_else(|| value(point), |category| format!("{} = {}", value(category), value(point)))
    });
    let name: String = points("tx").into_iter().map(value).collect();
    format!("Chart series {name}: {}", labelled.collect::<Vec<_>>().join("; "))
}

/// A body placeholder has bullets unless a paragraph turns them off.
fn text(shape: &Element, has_bullets: bool) -> String {
    let mut lines = Vec::new();
    for paragraph in shape.find("p") {
        let run = |run: &Element| match run.name.as_str() {
            "br" => "\n".to_owned(),
            _ => run.at("t").map(|text| text.text.clone()).unwrap_or_default(),
        };
        let line: String = paragraph.children.iter().map(run).collect();
        let has = |path: &str| paragraph.at(path).is_some();
        let depth = paragraph.at("pPr").and_then(|style| style.attribute("lvl")?.parse::<usize>().ok()).unwrap_or(0);
        let is_item = has("pPr/buChar") || has("pPr/buAutoNum") || (has_bullets && !has("pPr/buNone"));
        if !line.trim().is_empty() {
            lines.push(if is_item { format!("{}- {line}", "  ".repeat(depth.min(8))) } else { line });
        }
    }
    lines.join("\n")
}

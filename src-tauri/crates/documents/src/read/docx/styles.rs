//! What a Word paragraph is, by its style and numbering: a heading, a list item or a numbered clause.

use std::collections::HashMap;

use crate::read::package::Element;

const LEVELS: usize = 9;
const ROMAN: [[&str; 10]; 3] = [
    ["", "c", "cc", "ccc", "cd", "d", "dc", "dcc", "dccc", "cm"],
    ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"],
    ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"],
];

pub(super) struct Styles {
    styles: HashMap<String, Element>,
    lists: HashMap<String, Element>,
    /// Lists that share a definition share its count, unless they restart it.
    definitions: HashMap<String, Element>,
    counts: HashMap<String, [Option<usize>; LEVELS]>,
}

impl Styles {
    pub fn new(styles: Vec<Element>, numbering: Vec<Element>) -> Self {
        let by = |key: &str, elements: Vec<Element>| {
            elements.into_iter().filter_map(|element| Some((element.attribute(key)?.to_owned(), element))).collect()
        };
        let (lists, definitions) = numbering.into_iter().flat_map(|part| part.children).partition(|e| e.name == "num");
        Self {
            styles: by("styleId", styles.into_iter().flat_map(|part| part.children).collect()),
            lists: by("numId", lists),
            definitions: by("abstractNumId", definitions),
            counts: HashMap::new(),
        }
    }

    /// The paragraph, then its style, then the styles which that is based on.
    fn lineage<'a>(&'a self, paragraph: &'a Element) -> impl Iterator<Item = &'a Element> {
        let parent = |element: &&'a Element| self.styles.get(element.value("pPr/pStyle").or(element.value("basedOn"))?);
        std::iter::successors(Some(paragraph), parent).take(16)
    }

    pub fn heading_level(&self, paragraph: &Element) -> Option<usize> {
        let level = self.lineage(paragraph).find_map(|style| {
            let name = style.value("name").unwrap_or_default().to_lowercase();
            let named =
                if name == "title" { Some(1) } else { name.strip_prefix("heading ").and_then(|n| n.parse().ok()) };
            style.number("pPr/outlineLvl").map(|level| level.saturating_add(1)).or(named)
        });
        level.filter(|level| (1..=LEVELS).contains(level)).map(|level| level.min(6))
    }

    /// Counts the paragraph, and gives its depth and its bullet or number as Word shows it.
    pub fn next_label(&mut self, paragraph: &Element) -> Option<(usize, String)> {
        let id = self.lineage(paragraph).find_map(|style| style.value("pPr/numPr/numId"))?.to_owned();
        let depth =
            self.lineage(paragraph).find_map(|style| style.number("pPr/numPr/ilvl")).unwrap_or(0).min(LEVELS - 1);
        let list = self.lists.get_mut(&id)?;
        let definition_id = list.value("abstractNumId")?.to_owned();
        let definition = self.definitions.get(&definition_id)?;
        let is_at = |element: &Element, depth: usize| element.attribute("ilvl") == Some(&depth.to_string());
        let level = |depth: usize| definition.all("lvl").find(|level| is_at(level, depth));
        let start = |depth: usize| level(depth).and_then(|level| level.number("start")).unwrap_or(1);

        // A restart holds for the list's first item only.
        let restart = list.children.iter().position(|child| child.name == "lvlOverride" && is_at(child, depth));
        let restart = restart.and_then(|index| list.children.remove(index).number("startOverride"));
        let counts = self.counts.entry(definition_id).or_default();
        counts[depth] = restart.or(Some(counts[depth].map_or(start(depth), |count| count.saturating_add(1))));
        counts[depth + 1..].fill(None);

        if level(depth)?.value("numFmt") == Some("bullet") {
            return Some((depth, "-".to_owned()));
        }
        let mut label = level(depth)?.value("lvlText")?.to_owned();
        for (depth, count) in counts.iter().enumerate().take(depth + 1) {
            let format = level(depth).and_then(|level| level.value("numFmt")).unwrap_or_default();
            label = label.replace(&format!("%{}", depth + 1), &numeral(count.unwrap_or(start(depth)), format));
        }
        (!label.is_empty()).then_some((depth, label))
    }
}

fn numeral(count: usize, format: &str) -> String {
    let numeral = match (format, count) {
        ("lowerLetter" | "upperLetter", 1..1000) => {
            char::from(b'a' + ((count - 1) % 26) as u8).to_string().repeat(count.div_ceil(26))
        }
        ("lowerRoman" | "upperRoman", 1..1000) => {
            [ROMAN[0][count / 100], ROMAN[1][count / 10 % 10], ROMAN[2][count % 10]].concat()
        }
        _ => count.to_string(),
    };
    if format.starts_with("upper") { numeral.to_uppercase() } else { numeral }
}

//! The stretch of a message that shows why it matched.

use std::ops::Range;

use crate::view::SnippetPart;
use crate::visible_line;

/// Where a message holds one of the query's terms, and which.
pub struct Mark {
    pub span: Range<usize>,
    pub term: usize,
}

/// About `length` characters, starting a little before the place where the most different terms stand together.
pub fn window(text: &str, marks: &[Mark], length: usize) -> Range<usize> {
    let terms_from = |first: &usize| {
        let near = marks[*first..].iter().take_while(|mark| mark.span.end < marks[*first].span.start + length * 3 / 4);
        near.fold(0u32, |terms, mark| terms | 1 << mark.term).count_ones()
    };
    let anchor = (0..marks.len()).rev().max_by_key(terms_from).map_or(0, |first| marks[first].span.start);
    let start = match text[..anchor].char_indices().nth_back(length / 5) {
        Some((start, _)) => start + text[start..anchor].find(char::is_whitespace).unwrap_or(0),
        None => 0,
    };
    start..text[start..].char_indices().nth(length).map_or(text.len(), |(end, _)| start + end)
}

/// One line, with an ellipsis where it is cut.
pub fn parts(text: &str, marks: &[Mark], window: Range<usize>) -> Vec<SnippetPart> {
    let mut parts: Vec<SnippetPart> = Vec::new();
    let mut push = |piece: &str, matched: bool| match parts.last_mut() {
        _ if piece.is_empty() => {}
        Some(last) if last.matched == matched => last.text += &one_line(piece),
        _ => parts.push(SnippetPart { text: one_line(piece), matched }),
    };
    push(if window.start > 0 { "…" } else { "" }, false);
    let mut shown = window.end - text[window.clone()].trim_start().len();
    for Mark { span, .. } in marks.iter().take_while(|mark| mark.span.start < window.end) {
        if span.end > shown {
            push(&text[shown..span.start.max(shown)], false);
            push(&text[span.start.max(shown)..span.end], true);
            shown = span.end;
        }
    }
    push(text[shown..window.end.max(shown)].trim_end(), false);
    push(if window.end.max(shown) < text.len() { "…" } else { "" }, false);
    parts
}

fn one_line(text: &str) -> String {
    let mut line: Vec<char> = text.chars().map(|c| if c.is_whitespace() { ' ' } else { c }).collect();
    line.dedup_by(|a, b| (*a, *b) == (' ', ' '));
    visible_line(&String::from_iter(line)).into_owned()
}

//! Sorts a reply into thinking, text and tool calls while it streams, holding back whatever may yet turn out to be markup.

use reins_models::{Delta, Stop};

use super::Format;

/// How a family of models marks its thinking.
#[derive(Clone, Copy)]
pub struct Markup {
    open: &'static str,
    close: &'static str,
    /// Scaffolding that is neither shown nor acted on.
    silent: &'static [&'static str],
}

impl Markup {
    pub fn of(template: &str) -> Self {
        let pair = |open, close| Self { open, close, silent: &[] };
        if template.contains("<|channel|>") {
            let silent = &["<|start|>assistant", "<|channel|>final", "<|channel|>commentary", "<|message|>", "<|end|>"];
            Self { open: "<|channel|>analysis", close: "<|end|>", silent }
        } else if template.contains("<|channel>") {
            pair("<|channel>thought", "<channel|>")
        } else if template.contains("[THINK]") {
            pair("[THINK]", "[/THINK]")
        } else {
            pair("<think>", "</think>")
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Thinking,
    Text,
    Calls,
}

#[derive(Default, Debug, PartialEq)]
pub struct Parts {
    pub thinking: String,
    pub text: String,
    /// Everything after the first call's opener.
    pub calls: Option<String>,
}

pub struct Splitter {
    markup: Markup,
    format: Option<Format>,
    place: Place,
    undecided: String,
    /// Space that is shown only if more words follow it.
    gap: String,
    parts: Parts,
}

impl Splitter {
    /// Without a `format`, nothing is a call.
    pub fn new(markup: Markup, format: Option<Format>, prompt: &str) -> Self {
        let place = if prompt.trim_end().ends_with(markup.open) { Place::Thinking } else { Place::Text };
        Self { markup, format, place, undecided: String::new(), gap: String::new(), parts: Parts::default() }
    }

    /// Whether a control token plays a part here. Any other is no part of the reply.
    pub fn is_markup(&self, spelling: &str) -> bool {
        self.markers().iter().any(|(marker, _)| marker.contains(spelling)) || spelling == self.markup.close
    }

    pub fn calls_so_far(&self) -> Option<&str> {
        (self.place == Place::Calls).then_some(&self.undecided)
    }

    pub fn push(&mut self, piece: &str, emit: &mut impl FnMut(Delta)) {
        if self.place == Place::Calls {
            return self.undecided.push_str(piece);
        }
        let text = std::mem::take(&mut self.undecided) + piece;
        let mut rest = &text[..];
        let mut shown = String::new();
        while self.place != Place::Calls
            && let Some(letter) = rest.chars().next()
        {
            let markers = self.markers();
            if let Some((marker, next)) = markers.iter().find(|(marker, _)| rest.starts_with(marker)) {
                rest = &rest[marker.len()..];
                self.show(&mut shown, emit);
                if *next != self.place {
                    self.gap.clear();
                }
                self.place = *next;
            } else if markers.iter().any(|(marker, _)| marker.starts_with(rest)) {
                break;
            } else {
                rest = &rest[letter.len_utf8()..];
                self.keep(letter, &mut shown);
            }
        }
        self.show(&mut shown, emit);
        self.undecided = rest.to_owned();
    }

    pub fn finish(mut self, stop: Stop, emit: &mut impl FnMut(Delta)) -> Parts {
        let undecided = std::mem::take(&mut self.undecided);
        if self.place == Place::Calls {
            self.parts.calls = Some(undecided);
        } else if stop == Stop::Finished {
            // In a reply that was cut off, this would be half a marker.
            let mut shown = String::new();
            undecided.chars().for_each(|letter| self.keep(letter, &mut shown));
            self.show(&mut shown, emit);
        }
        self.parts
    }

    /// The markers that count at this point, and where each leads.
    fn markers(&self) -> Vec<(&'static str, Place)> {
        let is_start = self.parts.text.is_empty();
        let mut markers = match self.place {
            Place::Thinking => vec![(self.markup.close, Place::Text)],
            // Later in a reply, the model is talking about these tags.
            Place::Text if is_start => vec![(self.markup.open, Place::Thinking), (self.markup.close, Place::Text)],
            _ => Vec::new(),
        };
        if let Some(format) = self.format.filter(|format| is_start || *format != Format::Bare) {
            markers.extend(format.openers().iter().map(|opener| (*opener, Place::Calls)));
        }
        markers.extend(self.markup.silent.iter().map(|marker| (*marker, self.place)));
        markers
    }

    fn keep(&mut self, letter: char, shown: &mut String) {
        let part = if self.place == Place::Thinking { &mut self.parts.thinking } else { &mut self.parts.text };
        if !letter.is_whitespace() {
            self.gap.push(letter);
            part.push_str(&self.gap);
            shown.push_str(&self.gap);
            self.gap.clear();
        } else if !part.is_empty() {
            self.gap.push(letter);
        }
    }

    fn show(&self, shown: &mut String, emit: &mut impl FnMut(Delta)) {
        if !shown.is_empty() {
            let shown = std::mem::take(shown);
            emit(if self.place == Place::Thinking { Delta::Thinking(shown) } else { Delta::Text(shown) });
        }
    }
}

//! What other products' exports have in common. None has a published schema, so every field is optional.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use reins_models::{Backend, Reply, Stop};
use reins_store::content_hash;
use serde_json::Value;

use super::chat::{Chat, Content, Node, timestamp};
use super::importer::Importer;
use crate::log::{Event, ModelReply};
use crate::phrase::opening_title;

pub const OTHER_BRANCHES: &str = "Messages that were later edited or regenerated";
pub const OTHER_SENDERS: &str = "Messages from neither you nor the assistant";
pub const TOOL_USE: &str = "Tool calls and their results";
pub const FILES: &str = "Images, audio and files, of which only a mention is kept";
/// As seconds this is the year 5138, and as milliseconds 1973.
const LEAST_MILLISECONDS: f64 = 1e11;

#[derive(Default)]
pub struct Said {
    pub by_user: bool,
    pub text: String,
    pub thinking: String,
    pub model: Option<String>,
    pub time: Option<Timestamp>,
}

pub struct Foreign {
    pub product: &'static str,
    pub backend: Backend,
    pub id: Value,
    pub title: Value,
    pub created: Option<Timestamp>,
    pub updated: Option<Timestamp>,
    pub messages: Vec<Said>,
}

/// Reads Unix seconds or milliseconds, or ISO 8601, which is UTC unless it says otherwise.
pub fn time(value: &Value) -> Option<Timestamp> {
    let text = value.as_str().map(str::trim);
    if let Some(number) = value.as_f64().or_else(|| text?.parse().ok()) {
        let milliseconds = if number < LEAST_MILLISECONDS { number * 1e3 } else { number };
        return Timestamp::from_millisecond(milliseconds.round() as i64).ok();
    }
    let in_utc = || TimeZone::UTC.to_timestamp(text?.parse().ok()?).ok();
    text?.parse().ok().or_else(in_utc).map(|time: Timestamp| timestamp(time.as_millisecond()))
}

/// A string, or a number that stands for one.
pub fn text(value: &Value) -> Option<String> {
    let text = value.as_str().map(str::to_owned).or_else(|| value.as_number().map(ToString::to_string));
    text.filter(|text| !text.trim().is_empty())
}

/// The positions from a root down to `leaf`. A loop ends it.
pub fn path_to(leaf: Option<usize>, count: usize, parent: impl Fn(usize) -> Option<usize>) -> Vec<usize> {
    let mut seen = vec![false; count];
    let ancestors = std::iter::successors(leaf, |at| parent(*at));
    let mut path: Vec<usize> = ancestors.take_while(|at| !std::mem::replace(&mut seen[*at], true)).collect();
    path.reverse();
    path
}

impl Foreign {
    pub fn into_chat(mut self, importer: &mut Importer) -> Option<Chat> {
        self.messages.retain(|said| !said.text.trim().is_empty());
        let Some(first) = self.messages.first() else {
            importer.skip("Conversations without any text");
            return None;
        };
        let opening = || opening_title(&first.text);
        let title = text(&self.title).unwrap_or_else(opening);
        // A time is never made up from the clock, or the same file would not import the same way twice.
        let mut time = self.created.or(first.time).or(self.updated).unwrap_or_default();
        let identity = text(&self.id).unwrap_or_else(|| format!("{time} {title} {}", first.text));

        let mut events = Vec::new();
        for Said { by_user, text, thinking, model, time: said_at } in self.messages {
            time = said_at.unwrap_or(time);
            let event = if by_user {
                Event::User { text }
            } else {
                let reply =
                    Reply { text, thinking, calls: Vec::new(), native: None, stop: Stop::Finished, usage: None };
                let (model, (spend, turn)) = (model.unwrap_or_else(|| self.product.to_owned()), Default::default());
                let why = format!("It was imported from {}.", self.product);
                Event::Reply(Box::new(ModelReply {
                    review: None,
                    reply,
                    backend: self.backend,
                    model,
                    spend,
                    turn,
                    messages: 0,
                    had_tools: false,
                    why,
                }))
            };
            events.push(Node { parent: events.len().checked_sub(1), time, content: Content::Event(event) });
        }
        Some(Chat {
            id: content_hash(format!("{} {identity}", self.product).as_bytes())[..14].to_owned(),
            name: None,
            title,
            private: false,
            local_only: false,
            shelf: Default::default(),
            origin: None,
            updated: self.updated.unwrap_or(time),
            head: events.len().checked_sub(1),
            events,
            actions: Vec::new(),
        })
    }
}

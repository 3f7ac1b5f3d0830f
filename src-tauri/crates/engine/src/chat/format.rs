//! The ways in which models write a tool call, and how to read each.

use reins_models::{Arguments, ToolCall, ToolSpec};
use serde_json::{Map, Value};

use super::schema::{Schema, kind_of};

pub const GEMMA_QUOTE: &str = "<|\"|>";
pub const GEMMA_CLOSE: &str = "<tool_call|>";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    /// `<tool_call><function=f><parameter=k>v</parameter></function></tool_call>`: Qwen3.5, Qwen3-Coder, Nemotron 3.
    Xml,
    /// `<tool_call>{"name": "f", "arguments": {…}}</tool_call>`: Hermes, Qwen2.5, Qwen3, Granite 4.
    Hermes,
    /// `<|tool_call>call:f{k:<|"|>v<|"|>}<tool_call|>`: Gemma 4.
    Gemma,
    /// `[TOOL_CALLS][{"name": "f", "arguments": {…}}]`: Mistral Nemo.
    MistralList,
    /// `[TOOL_CALLS]f[ARGS]{…}`: later Mistral models.
    Mistral,
    /// `to=functions.f<|message|>{…}`: gpt-oss.
    Harmony,
    /// `{"name": "f", "parameters": {…}}` as the whole reply: Llama 3.
    Bare,
}

type Call = (String, Arguments);

impl Format {
    /// The format in which `text` spells `call`.
    pub fn that_wrote(call: &ToolCall, text: &str, tools: &[ToolSpec]) -> Option<Self> {
        let all = [Self::Xml, Self::Hermes, Self::Gemma, Self::MistralList, Self::Mistral, Self::Harmony, Self::Bare];
        all.into_iter().find(|format| {
            let opener = format.openers()[0];
            text.match_indices(opener).any(|(start, _)| {
                let body = &text[start + opener.len()..];
                // Other formats have Llama's object inside them.
                let is_exact =
                    *format != Self::Bare || body.starts_with(&format!(": \"{}\", \"parameters\"", call.name));
                let read = format.read_one(body, tools).map(|(calls, _)| calls);
                is_exact && read == Some(vec![(call.name.clone(), call.arguments.clone())])
            })
        })
    }

    /// The proper one first, then what models write when they slip.
    pub fn openers(self) -> &'static [&'static str] {
        match self {
            Self::Xml => &["<tool_call>", "<function="],
            Self::Hermes => &["<tool_call>"],
            Self::Gemma => &["<|tool_call>"],
            Self::MistralList | Self::Mistral => &["[TOOL_CALLS]"],
            Self::Harmony => &["to=functions."],
            Self::Bare => &["{\"name\"", "{\"type\": \"function\", \"name\""],
        }
    }

    pub fn allows_several(self) -> bool {
        !matches!(self, Self::Harmony | Self::Bare)
    }

    /// Reads what followed the first opener. A call that is cut off or malformed is kept, as unreadable.
    pub fn read(self, text: &str, tools: &[ToolSpec]) -> Vec<ToolCall> {
        let mut calls = Vec::new();
        let mut next = Some(text);
        while let Some(body) = next {
            let Some((read, rest)) = self.read_one(body, tools) else {
                let named = tools.iter().filter_map(|tool| Some((body.find(&tool.name)?, &tool.name)));
                let name = named.min_by_key(|(start, name)| (*start, usize::MAX - name.len())).map(|(_, name)| name);
                calls.push((name.map_or("unknown", |name| name).to_owned(), Arguments::Unreadable(body.to_owned())));
                break;
            };
            calls.extend(read);
            next = rest.split_once(self.openers()[0]).map(|(_, body)| body);
        }
        let id = || format!("call_{}", uuid::Uuid::new_v4().simple());
        calls.into_iter().map(|(name, arguments)| ToolCall { id: id(), name, arguments }).collect()
    }

    /// What one opener introduces, and the text after it.
    fn read_one<'a>(self, body: &'a str, tools: &[ToolSpec]) -> Option<(Vec<Call>, &'a str)> {
        let (call, rest) = match self {
            Self::Xml => read_xml(body, tools)?,
            Self::Gemma => read_gemma(body)?,
            Self::Hermes => leading_json(body).and_then(|(object, rest)| Some((named_object(&object)?, rest)))?,
            Self::Bare => (named_object(&leading_json(&format!("{{\"name\"{body}"))?.0)?, ""),
            Self::MistralList => {
                let (list, rest) = leading_json(body)?;
                return Some((list.as_array()?.iter().map(named_object).collect::<Option<_>>()?, rest));
            }
            Self::Mistral | Self::Harmony => {
                let name = body.trim_start().split(['[', '<', '{', ' ', '\n']).next()?;
                let (arguments, rest) = leading_json(&body[body.find('{')?..])?;
                ((name.to_owned(), Arguments::parse(&arguments.to_string())), rest)
            }
        };
        Some((vec![call], rest))
    }
}

fn leading_json(text: &str) -> Option<(Value, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next()?.ok()?;
    Some((value, &text[values.byte_offset()..]))
}

fn named_object(object: &Value) -> Option<Call> {
    let arguments = object.get("arguments").or(object.get("parameters")).map(Value::to_string).unwrap_or_default();
    Some((object["name"].as_str()?.to_owned(), Arguments::parse(&arguments)))
}

fn read_xml<'a>(body: &'a str, tools: &[ToolSpec]) -> Option<(Call, &'a str)> {
    let body = body.trim_start();
    let (name, mut rest) = body.strip_prefix("<function=").unwrap_or(body).split_once('>')?;
    let schema = Schema::new(tools.iter().find(|tool| tool.name == name).map_or(&Value::Null, |tool| &tool.parameters));
    let mut fields = Map::new();
    while let Some(parameter) = rest.trim_start().strip_prefix("<parameter=") {
        let (key, after_key) = parameter.split_once('>')?;
        let (text, after_value) = after_key.split_once("</parameter>")?;
        let text = text.strip_prefix('\n').unwrap_or(text);
        let text = text.strip_suffix('\n').unwrap_or(text);
        // Only the schema can tell the number 7 from a file named 7.
        let typed = serde_json::from_str(text).ok().filter(|value: &Value| {
            let property = schema.property(key);
            !property.allows("string") || (!value.is_string() && property.allows(kind_of(value)))
        });
        fields.insert(key.to_owned(), typed.unwrap_or_else(|| text.into()));
        rest = after_value;
    }
    Some(((name.to_owned(), Arguments::Object(fields)), rest.trim_start().strip_prefix("</function>")?))
}

/// Gemma's arguments are JSON but for their quotes and bare keys.
fn read_gemma(body: &str) -> Option<(Call, &str)> {
    let (name, mut rest) = body.trim_start().strip_prefix("call:")?.split_once('{')?;
    let mut json = String::from("{");
    while !rest.starts_with(GEMMA_CLOSE) {
        let word = rest.find(['{', '}', '[', ']', ',', ':', '<'])?;
        if let Some(quoted) = rest.strip_prefix(GEMMA_QUOTE) {
            let (text, after) = quoted.split_once(GEMMA_QUOTE)?;
            json.push_str(&Value::from(text).to_string());
            rest = after;
        } else if word > 0 && rest[word..].starts_with(':') {
            json.push_str(&Value::from(rest[..word].trim()).to_string());
            rest = &rest[word..];
        } else {
            let (plain, after) = rest.split_at(word.max(1));
            json.push_str(plain);
            rest = after;
        }
    }
    Some(((name.to_owned(), Arguments::parse(&json)), rest))
}

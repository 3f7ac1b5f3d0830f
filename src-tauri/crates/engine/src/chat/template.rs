//! A model's own chat template. What it can do is learnt by rendering samples through it, not from the model's name.

use minijinja::Environment;
use minijinja::value::Serde;
use reins_models::{Arguments, Message, ModelError, Request, ToolCall, ToolResult, ToolSpec};
use serde_json::{Value, json};

use super::seam::Seams;
use super::splitter::Markup;
use super::transcript::{Calls, transcript};
use super::{Format, jinja};
use crate::rejected;

/// For a model that has no template.
pub const CHATML: &str = "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n\
    {% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}";

pub struct Vocabulary {
    pub start: String,
    pub end: String,
    /// The spellings that a message must not be able to produce.
    pub controls: Vec<String>,
}

pub struct Template {
    jinja: Environment<'static>,
    seams: Seams,
    markup: Markup,
    has_system_role: bool,
    format: Option<Format>,
}

impl Template {
    pub fn new(source: &str, vocabulary: Vocabulary, thinking: bool) -> Result<Self, ModelError> {
        let mut jinja = jinja::compile(source).map_err(unusable)?;
        jinja.add_global("bos_token", vocabulary.start);
        jinja.add_global("eos_token", vocabulary.end);
        jinja.add_global("enable_thinking", thinking);
        let seams = Seams::new(vocabulary.controls).map_err(unusable)?;
        let mut template = Self { jinja, seams, markup: Markup::of(source), has_system_role: true, format: None };

        let (sample, call) = sample();
        let greeting = Request { tools: Vec::new(), ..sample.clone() };
        let shown = template.render_as(&greeting, &sample.messages[..1], true, Calls::InProse);
        template.has_system_role = shown.is_ok_and(|text| text.contains(&sample.system));
        template.format = template
            .render_as(&sample, &sample.messages, true, Calls::Together)
            .ok()
            .filter(|text| text.contains(&sample.tools[0].description) && text.contains(SAMPLE_RESULT))
            .and_then(|text| Format::that_wrote(&call, &text, &sample.tools));
        Ok(template)
    }

    /// `None` for a chat-only model.
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    pub fn markup(&self) -> Markup {
        self.markup
    }

    /// The request's system text and tools with `messages`, and if `invite`, the opening of the model's turn.
    pub fn render(&self, request: &Request, messages: &[Message], invite: bool) -> Result<String, ModelError> {
        let native = self.format.and_then(|format| {
            let style = if format.allows_several() { Calls::Together } else { Calls::OneByOne };
            self.render_as(request, messages, invite, style).ok()
        });
        // Some templates refuse an order that is fine elsewhere, such as the user speaking after a tool.
        native.map_or_else(|| self.render_as(request, messages, invite, Calls::InProse), Ok).map_err(unusable)
    }

    fn render_as(
        &self,
        request: &Request,
        messages: &[Message],
        invite: bool,
        style: Calls,
    ) -> Result<String, minijinja::Error> {
        let mut variables = json!({
            "messages": transcript(request, messages, self.has_system_role, style),
            "add_generation_prompt": invite,
        });
        if !request.tools.is_empty() {
            variables["tools"] = request.tools.iter().map(declaration).collect();
        }
        self.jinja.get_template(jinja::NAME)?.render(Serde(self.seams.apply(variables)))
    }
}

fn declaration(tool: &ToolSpec) -> Value {
    json!({"type": "function", "function": {"name": tool.name, "description": tool.description, "parameters": tool.parameters}})
}

fn unusable(cause: impl std::fmt::Display) -> ModelError {
    rejected(format!(
        "The model's chat template failed: {cause}. Choose another model, or put a working template beside the \
         model's file, with the same name and the ending .jinja."
    ))
}

const SAMPLE_RESULT: &str = "sample-result";

fn sample() -> (Request, ToolCall) {
    let name = "sample_tool".to_owned();
    let call = ToolCall { id: "1".to_owned(), name: name.clone(), arguments: Arguments::parse(r#"{"key": "value"}"#) };
    let result =
        ToolResult { call_id: call.id.clone(), name: name.clone(), content: SAMPLE_RESULT.to_owned(), is_error: false };
    let parameters = json!({"type": "object", "properties": {"key": {"type": "string", "description": "A key"}}, "required": ["key"]});
    let request = Request {
        model: String::new(),
        system: "sample-system".to_owned(),
        tools: vec![ToolSpec { name, description: "sample-description".to_owned(), parameters }],
        messages: vec![
            Message::User("Hello".to_owned()),
            Message::Assistant { text: String::new(), calls: vec![call.clone()], native: None },
            Message::ToolResults(vec![result]),
        ],
        max_output_tokens: None,
    };
    (request, call)
}

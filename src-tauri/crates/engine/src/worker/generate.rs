//! One request, from its messages to its reply.

use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::token::LlamaToken;
use reins_models::{Backend, ErrorKind, Message, ModelError, Native, Reply, Request, Stop, Usage};

use super::Caller;
use super::cache::{Cache, shared_length};
use super::sampler::Sampler;
use super::tokenizer::{control_spellings, spelling, tokenize};
use crate::chat::{CHATML, Splitter, Template, Vocabulary};
use crate::protocol::{Event, Loaded, Setup};
use crate::rejected;

const DEFAULT_OUTPUT_TOKENS: u32 = 8192;
/// A prompt that leaves less room than this counts as too long.
const LEAST_OUTPUT_TOKENS: u32 = 256;
/// Beyond this many bytes for each token of context, a prompt is refused without counting its tokens.
const MOST_BYTES_PER_TOKEN: usize = 32;

pub struct Generator<'model> {
    model: &'model LlamaModel,
    cache: Cache<'model>,
    template: Template,
    context_tokens: u32,
}

impl<'model> Generator<'model> {
    pub fn new(
        model: &'model LlamaModel,
        cache: Cache<'model>,
        context_tokens: u32,
        setup: &Setup,
    ) -> Result<Self, ModelError> {
        let beside = setup.path.with_extension("jinja");
        let source = if beside.exists() {
            std::fs::read_to_string(&beside)
                .map_err(|error| rejected(format!("Could not read {}: {error}.", beside.display())))?
        } else {
            let own = model.chat_template(Some("tool_use")).or_else(|_| model.chat_template(None));
            own.map_or(CHATML.to_owned(), |own| own.as_c_str().to_string_lossy().into_owned())
        };
        let vocab = model.vocab();
        let vocabulary = Vocabulary {
            start: spelling(&vocab, vocab.bos()),
            end: spelling(&vocab, vocab.eos()),
            controls: control_spellings(&vocab, &source),
        };
        Ok(Self { model, cache, template: Template::new(&source, vocabulary, setup.options.thinking)?, context_tokens })
    }

    pub fn describe(&self) -> Loaded {
        Loaded { supports_tools: self.template.format().is_some(), context_tokens: self.context_tokens }
    }

    pub fn count(&self, texts: &[String]) -> Result<Vec<u32>, ModelError> {
        let count = |text: &String| {
            if self.is_far_too_long(text) {
                let message = format!("A text of {} bytes is far beyond the model's context. Shorten it.", text.len());
                return Err(ModelError::new(ErrorKind::ContextOverflow, message));
            }
            Ok(self.model.vocab().tokenize(text.as_bytes(), false, false).len() as u32)
        };
        texts.iter().map(count).collect()
    }

    fn is_far_too_long(&self, text: &str) -> bool {
        text.len() > self.context_tokens as usize * MOST_BYTES_PER_TOKEN
    }

    pub fn generate(&mut self, request: &Request, caller: Caller) -> Result<Reply, ModelError> {
        let format = self.template.format().filter(|_| !request.tools.is_empty());
        if format.is_none() && !request.tools.is_empty() {
            return Err(rejected(
                "This model is chat-only: its template cannot take tools. Choose another to use them.",
            ));
        }
        let text = self.template.render(request, &request.messages, true)?;
        let (prompt, limit) = self.fit(&text, request.max_output_tokens.unwrap_or(DEFAULT_OUTPUT_TOKENS))?;
        let is_recurrent = self.model.is_recurrent() || self.model.is_hybrid();
        let marks = if is_recurrent { self.likely_partings(request, &prompt) } else { Vec::new() };
        let reused = self.cache.read_prompt(&prompt, &marks, caller)?;

        let vocab = self.model.vocab();
        let mut splitter = Splitter::new(self.template.markup(), format, &text);
        let mut sampler = Sampler::new(self.model);
        let mut decoder = encoding_rs::UTF_8.new_decoder_without_bom_handling();
        let mut emit = |delta| caller.tell(Event::Delta(delta));
        let mut output_tokens = 0;
        let mut previous = None;
        let stop = loop {
            if output_tokens == limit {
                break Stop::OutputLimit;
            }
            if let Some(token) = previous {
                self.cache.read(&[token], true, caller)?;
            }
            let Some(token) = sampler.next(&self.cache) else { break Stop::Finished };
            previous = Some(token);
            output_tokens += 1;
            if vocab.is_eog(token) {
                break Stop::Finished;
            }
            let bytes = vocab.token_to_piece(token, true, None);
            let mut piece = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
            let _ = decoder.decode_to_string(&bytes, &mut piece, false);
            let was_calling = splitter.calls_so_far().is_some();
            if was_calling || !vocab.is_control(token) || splitter.is_markup(&piece) {
                splitter.push(&piece, &mut emit);
            }
            match format.zip(splitter.calls_so_far()) {
                Some((format, written)) if !was_calling => sampler.constrain(format, &request.tools, written),
                Some(_) => caller.tell(Event::Working),
                None => {}
            }
        };

        let parts = splitter.finish(stop, &mut emit);
        let native = (!parts.thinking.is_empty()).then(|| Native {
            backend: Backend::Builtin,
            model: request.model.clone(),
            blocks: parts.thinking.clone().into(),
        });
        Ok(Reply {
            calls: format
                .zip(parts.calls)
                .map(|(format, calls)| format.read(&calls, &request.tools))
                .unwrap_or_default(),
            text: parts.text,
            thinking: parts.thinking,
            native,
            stop,
            usage: Some(Usage {
                input_tokens: prompt.len() as u32,
                cache_read_tokens: reused as u32,
                output_tokens,
                ..Usage::default()
            }),
        })
    }

    /// The prompt's tokens, and how many of the `wanted` output tokens fit after them.
    fn fit(&self, text: &str, wanted: u32) -> Result<(Vec<LlamaToken>, u32), ModelError> {
        let context = self.context_tokens;
        let overflow = |size: String| {
            let message = format!(
                "The conversation ({size}) leaves no room for a reply in the model's context of {context} tokens. \
                 Shorten it, or start a new one."
            );
            ModelError::new(ErrorKind::ContextOverflow, message)
        };
        if self.is_far_too_long(text) {
            return Err(overflow(format!("{} bytes", text.len())));
        }
        let prompt = tokenize(&self.model.vocab(), text);
        let room = context.saturating_sub(prompt.len() as u32);
        if room < wanted.clamp(1, LEAST_OUTPUT_TOKENS) {
            return Err(overflow(format!("{} tokens", prompt.len())));
        }
        Ok((prompt, wanted.min(room)))
    }

    /// Where later prompts tend to part from this one: after the system text (a new conversation), after the user's
    /// last message (templates rewrite the replies that follow it), and after the last message of all.
    fn likely_partings(&self, request: &Request, prompt: &[LlamaToken]) -> Vec<usize> {
        let messages = &request.messages[..];
        let last_user = messages.iter().rposition(|message| matches!(message, Message::User(_)));
        let unlike_any = [Message::User("\u{1}".to_owned())];
        let mut starts = vec![&unlike_any, &messages[..last_user.map_or(0, |index| index + 1)], messages];
        starts.dedup();
        let rendered = starts.into_iter().filter_map(|start| self.template.render(request, start, false).ok());
        let lengths = rendered.map(|text| shared_length(prompt, &tokenize(&self.model.vocab(), &text)));
        lengths.map(|length| length.min(prompt.len().saturating_sub(1))).filter(|length| *length > 0).collect()
    }
}

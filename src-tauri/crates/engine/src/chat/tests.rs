use std::sync::LazyLock;

use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::data::LlamaTokenData;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reins_models::{Arguments, Backend, Delta, Message, Native, Request, Stop, ToolCall, ToolResult, ToolSpec};
use serde_json::{Value, json};

use super::seam::Seams;
use super::splitter::{Markup, Parts};
use super::*;
use crate::templates::{HERMES, XML, with_calls};

const FORMATS: [(Format, &str); 7] = [
    (Format::Xml, XML),
    (Format::Hermes, HERMES),
    (Format::Gemma, "<|tool_call>call:{{ call.name }}{{ gemma(call.arguments) }}<tool_call|>"),
    (Format::MistralList, "[TOOL_CALLS][{{ call | tojson }}]"),
    (Format::Mistral, "[TOOL_CALLS]{{ call.name }}[ARGS]{{ call.arguments | tojson }}"),
    (
        Format::Harmony,
        " to=functions.{{ call.name }}<|channel|>commentary json<|message|>{{ call.arguments | tojson }}",
    ),
    (Format::Bare, r#"{{ {"name": call.name, "parameters": call.arguments} | tojson }}"#),
];

static VOCABULARY: LazyLock<LlamaModel> = LazyLock::new(|| {
    let path = std::env::var("REINS_TEST_MODEL").expect("set REINS_TEST_MODEL to what scripts/test-model.sh prints");
    let mut backend = LlamaBackend::init().unwrap();
    backend.void_logs();
    LlamaModel::load_from_file(&backend, path, &LlamaModelParams::default().with_vocab_only(true)).unwrap()
});

fn template(source: &str) -> Template {
    let vocabulary = Vocabulary { start: "<s>".into(), end: "</s>".into(), controls: Vec::new() };
    Template::new(source, vocabulary, false).unwrap()
}

fn tools() -> Vec<ToolSpec> {
    let mail = json!({
        "type": "object",
        "properties": {
            "body": {"type": "string"},
            "to": {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]},
            "copies": {"type": "integer"},
            "priority": {"enum": ["low", "high"]},
            "sender": {"$ref": "#/$defs/Person"},
            "urgent": {"type": ["boolean", "null"]},
        },
        "required": ["body", "to"],
        "$defs": {"Person": {"type": "object", "properties": {"age": {"type": "number"}}, "required": ["age"]}},
    });
    let tool = |name: &str, parameters| ToolSpec { name: name.into(), description: "Does <it>".into(), parameters };
    vec![
        tool("send_email", mail),
        tool("clock", json!({"type": "object", "properties": {}})),
        tool("mcp.odd-one", json!({"type": "object", "properties": {"n": {"$ref": "#/nowhere"}}})),
    ]
}

fn call(name: &str, arguments: &Value) -> ToolCall {
    ToolCall { id: "1".into(), name: name.into(), arguments: Arguments::parse(&arguments.to_string()) }
}

fn request(messages: Vec<Message>) -> Request {
    Request { model: "m".into(), system: String::new(), tools: Vec::new(), messages, max_output_tokens: None }
}

fn exchange(calls: &[ToolCall]) -> Vec<Message> {
    let result = |call: &ToolCall| ToolResult {
        call_id: call.id.clone(),
        name: call.name.clone(),
        content: "no".into(),
        is_error: true,
    };
    vec![
        Message::User("Hi".into()),
        Message::Assistant { text: String::new(), calls: calls.to_vec(), native: None },
        Message::ToolResults(calls.iter().map(result).collect()),
    ]
}

fn render(source: &str, request: &Request) -> String {
    template(source).render(request, &request.messages, false).unwrap()
}

/// The calls as a model with this template would write them.
fn spell(pattern: &str, calls: &[ToolCall]) -> String {
    let text = render(&with_calls(pattern), &request(exchange(calls)));
    text.split_once("assistant\n").unwrap().1.split_once("<|im_end|>\n<|im_start|>tool").unwrap().0.to_owned()
}

/// Streams `reply` in pieces of `step` characters, and checks that the deltas add up to the parts.
fn split(source: &str, format: Option<Format>, reply: &str, step: usize, stop: Stop) -> Parts {
    let mut splitter = Splitter::new(Markup::of(source), format, "");
    let (mut text, mut thinking) = (String::new(), String::new());
    let mut emit = |delta| match delta {
        Delta::Text(piece) => text.push_str(&piece),
        Delta::Thinking(piece) => thinking.push_str(&piece),
    };
    for piece in reply.chars().collect::<Vec<_>>().chunks(step) {
        splitter.push(&String::from_iter(piece), &mut emit);
    }
    let parts = splitter.finish(stop, &mut emit);
    assert_eq!((&parts.text, &parts.thinking), (&text, &thinking));
    parts
}

fn read(format: Format, body: &str) -> Vec<ToolCall> {
    format.read(body, &tools()).into_iter().map(|call| ToolCall { id: "1".into(), ..call }).collect()
}

/// Whether llama.cpp would let a model write these calls and then stop.
fn grammar_allows(format: Format, calls: &str) -> bool {
    let body = calls.split_once(format.openers()[0]).unwrap().1;
    let mut sampler = LlamaSampler::grammar(&VOCABULARY, &grammar(format, &tools()), "root").unwrap();
    let vocab = VOCABULARY.vocab();
    vocab.tokenize(body.as_bytes(), false, false).into_iter().chain([vocab.eos()]).all(|token| {
        let alone = LlamaTokenDataArray::new(vec![LlamaTokenData::new(token, 1.0, 0.0)], false);
        alone.with_sampler(&mut sampler).data[0].logit().is_finite() && sampler.try_accept(token).is_ok()
    })
}

#[test]
fn the_format_is_learnt_from_the_template() {
    for (format, pattern) in FORMATS {
        assert_eq!(template(&with_calls(pattern)).format(), Some(format));
    }
    assert_eq!(template(CHATML).format(), None);
    assert_eq!(template(&with_calls("<invoke>{{ call | tojson }}</invoke>")).format(), None, "an unknown format");
    assert_eq!(template(&with_calls(HERMES).replace("if tools", "if false")).format(), None, "drops the tools");
}

#[test]
fn the_grammar_allows_valid_calls_and_no_others() {
    let full =
        json!({"body": "7", "to": ["a", "b"], "copies": 2, "priority": "low", "sender": {"age": 1.5}, "urgent": true});
    let valid = [call("send_email", &full), call("clock", &json!({})), call("mcp.odd-one", &json!({}))];
    let invalid = [
        call("send_mail", &json!({"body": "x", "to": "y"})),
        call("send_email", &json!({"body": "x"})),
        call("send_email", &json!({"body": "x", "to": "y", "copies": "two"})),
        call("send_email", &json!({"body": "x", "to": "y", "priority": "medium"})),
        call("send_email", &json!({"body": "x", "to": "y", "sender": {}})),
        call("send_email", &json!({"body": "x", "to": "y", "zone": 1})),
    ];
    for (format, pattern) in FORMATS {
        for calls in valid.chunks(if format.allows_several() { 3 } else { 1 }) {
            let written = spell(pattern, calls);
            assert!(grammar_allows(format, &written), "{written}");
            assert!(!grammar_allows(format, &format!("{written} Done!")), "{written}");
            assert_eq!(read(format, written.split_once(format.openers()[0]).unwrap().1), calls);
        }
        for calls in invalid.chunks(1) {
            assert!(!grammar_allows(format, &spell(pattern, calls)), "{format:?} {calls:?}");
        }
    }
}

#[test]
fn a_call_that_is_cut_off_is_neither_shown_nor_completed() {
    let whole = [call("send_email", &json!({"body": "Hello", "to": "ann", "copies": 12}))];
    for (format, pattern) in FORMATS {
        let written = spell(pattern, &whole);
        for end in 0..written.len() {
            let parts = split("", Some(format), &written[..end], 3, Stop::OutputLimit);
            assert_eq!(parts.text, "");
            for read in parts.calls.map(|body| read(format, &body)).unwrap_or_default() {
                assert!(read == whole[0] || matches!(read.arguments, Arguments::Unreadable(_)), "{read:?}");
                assert!(read.name == "send_email" || !written[..end].contains("send_email"));
            }
        }
    }
}

#[test]
fn thinking_is_told_from_text_in_each_markup() {
    let replies = [
        ("", "<think>\nHm, é\n</think>\n\nSay <think> 1 <"),
        ("[THINK]", "[THINK]Hm, é[/THINK]Say <think> 1 <"),
        ("<|channel>", "<|channel>thought\nHm, é<channel|>Say <think> 1 <"),
        (
            "<|channel|>",
            "<|channel|>analysis<|message|>Hm, é<|end|><|start|>assistant<|channel|>final<|message|>Say <think> 1 <",
        ),
    ];
    for (source, reply) in replies {
        for step in 1..reply.len() {
            let expected = Parts { thinking: "Hm, é".into(), text: "Say <think> 1 <".into(), calls: None };
            assert_eq!(split(source, Some(Format::Xml), reply, step, Stop::Finished), expected);
        }
    }
}

#[test]
fn only_an_opener_in_its_place_starts_a_call() {
    let calls = |format, reply| split("", format, reply, 2, Stop::Finished).calls;
    assert_eq!(calls(None, "<tool_call>x"), None);
    assert_eq!(calls(Some(Format::Bare), r#"Like {"name": 1}"#), None);
    assert_eq!(calls(Some(Format::Xml), "<think>So<tool_call>x").unwrap(), "x");
    let slipped = calls(Some(Format::Xml), "Now <function=clock>\n</function>").unwrap();
    assert_eq!(read(Format::Xml, &slipped), [call("clock", &json!({}))]);
}

#[test]
fn a_conversation_is_bent_to_a_strict_chat_only_template() {
    let strict = "{{ bos_token }}{% for m in messages %}{% if m.role != ['user', 'assistant'][loop.index0 % 2] %}\
        {{ raise_exception('Roles must alternate') }}{% endif %}{% generation %}[{{ m.content }}]{% endgeneration %}{% endfor %}";
    let messages = [exchange(&[call("clock", &json!({}))]), vec![Message::User("So?".into())]].concat();
    assert_eq!(
        render(strict, &Request { system: "Be kind.".into(), ..request(messages) }),
        "<s>[Be kind.\n\nHi][(Called clock with {})][Result of clock:\nError: no\n\nSo?]"
    );
}

#[test]
fn tools_are_declared_as_python_would_and_only_own_thinking_is_replayed() {
    let thought = |backend, blocks: &str| Message::Assistant {
        text: "Yes".into(),
        calls: Vec::new(),
        native: Some(Native { backend, model: "m".into(), blocks: blocks.into() }),
    };
    let messages = vec![thought(Backend::Builtin, "mine"), thought(Backend::Ollama, "theirs")];
    let text = render(&with_calls(XML), &Request { tools: tools(), ..request(messages) });
    assert!(
        text.contains(r#"{"name": "clock", "description": "Does <it>", "parameters": {"type": "object", "#),
        "{text}"
    );
    assert!(text.contains("<think>mine</think>") && !text.contains("theirs"), "{text}");
}

fn text_of(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_argument_survives_every_format_however_it_is_streamed(
        body in text_of(&["a", "é", "😀", "\n", " ", "\"", "\\", "<", "</param", "<|\"", "{", "}", ":", "7", "null", "</tool_call>", "<tool_call>", "<tool_call|>", "[TOOL_CALLS]"]),
        step in 1..9usize,
    ) {
        let calls = [call("send_email", &json!({"body": body, "to": "ann"}))];
        for (format, pattern) in FORMATS {
            let written = spell(pattern, &calls);
            prop_assert!(grammar_allows(format, &written), "{written}");
            let before = if format == Format::Bare { "" } else { "On it." };
            let parts = split("", Some(format), &format!("{before}\n{written}"), step, Stop::Finished);
            prop_assert_eq!(parts.text, before);
            prop_assert_eq!(read(format, &parts.calls.unwrap()), &calls);
        }
    }

    #[test]
    fn seams_break_every_control_spelling_and_lose_nothing(
        text in text_of(&["<|end|>", "<|", "end", "|>", "<", "|", "é", "<é>", "\u{FDD0}", " "]),
        next in prop::sample::select(&[">", "|>", "end|>"][..]),
    ) {
        let controls = ["<|end|>", "<é>", "|><"];
        let seamed = Seams::new(controls.map(String::from).into()).unwrap().apply(json!({&text: [&text]}));
        let (key, value) = seamed.as_object().unwrap().iter().next().unwrap();
        prop_assert_eq!(value[0].as_str().unwrap(), key);
        prop_assert_eq!(key.replace(SEAM, ""), text.replace(SEAM, "\u{FFFD}"));
        let followed = key.trim().to_owned() + next;
        prop_assert!(controls.iter().all(|control| !followed.contains(control)));
    }
}

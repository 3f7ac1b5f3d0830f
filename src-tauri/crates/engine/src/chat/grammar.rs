//! The grammar of everything after a call's opener: a tool that exists, arguments that fit its schema, and then
//! only further calls. With it, a small model cannot get the syntax wrong.

use reins_models::ToolSpec;
use serde_json::Value;

use super::Format;
use super::format::{GEMMA_CLOSE, GEMMA_QUOTE};
use super::gbnf::{Rules, SPACE, any_of, literal};
use super::schema::Schema;

pub fn grammar(format: Format, tools: &[ToolSpec]) -> String {
    let mut rules = Rules::default();
    let text = rules.through(if format == Format::Gemma { GEMMA_QUOTE } else { "</parameter>" });
    if format == Format::Gemma {
        define_gemma_values(&mut rules, &text);
    }
    let each = any_of(tools.iter().map(|tool| call(&mut rules, format, tool, &text)));
    let call = rules.add(&each);
    let body = match format {
        Format::Xml => format!(r#"({SPACE} "<function=")? {call} "</function>" {SPACE} "</tool_call>""#),
        Format::Hermes => format!(r#"{SPACE} "{{" {SPACE} "\"name\"" {call} "}}" {SPACE} "</tool_call>""#),
        Format::Gemma => format!(r#""call:" {call} {}"#, literal(GEMMA_CLOSE)),
        Format::MistralList => {
            let id = format!(r#""," {SPACE} "\"id\":" {SPACE} "\"" [a-zA-Z0-9]{{9}} "\"""#);
            let item = rules.add(&format!(r#"{SPACE} "{{" {SPACE} "\"name\"" {call} ({id})? "}}""#));
            format!(r#"{SPACE} "[" {item} ("," {item})* {SPACE} "]""#)
        }
        Format::Mistral | Format::Harmony => call,
        Format::Bare => format!(r#"{call} "}}""#),
    };
    let body = rules.add(&body);
    let more = if format.allows_several() {
        format!("({SPACE} {} {body})*", literal(format.openers()[0]))
    } else {
        String::new()
    };
    rules.finish(&format!("{body} {more} {SPACE}"))
}

/// A tool's name and its arguments. `text` is the rule for raw text and the mark that ends it.
fn call(rules: &mut Rules, format: Format, tool: &ToolSpec, text: &str) -> String {
    let name = literal(&tool.name);
    let schema = Schema::new(&tool.parameters);
    match format {
        Format::Xml => format!(r#"{name} ">\n" {}"#, xml_parameters(rules, schema, text)),
        Format::Gemma => format!("{name} {}", gemma_object(rules, schema)),
        Format::Mistral => {
            format!(r#"{name} ("[CALL_ID]" [a-zA-Z0-9]{{9}})? "[ARGS]" {}"#, rules.json(schema.node, schema.root))
        }
        Format::Harmony => {
            let header = r#"("<|channel|>commentary")? " "? "<|constrain|>"? "json"? "<|message|>""#;
            format!("{name} {header} {}", rules.json(schema.node, schema.root))
        }
        Format::Hermes | Format::MistralList | Format::Bare => {
            let key = if format == Format::Bare { "parameters" } else { "arguments" };
            let arguments = rules.json(schema.node, schema.root);
            format!(r#"":" {SPACE} "\"" {name} "\"," {SPACE} "\"{key}\":" {SPACE} {arguments} {SPACE}"#)
        }
    }
}

/// The required ones in order, and the optional ones anywhere among them.
fn xml_parameters(rules: &mut Rules, schema: Schema<'_>, text: &str) -> String {
    let Some(properties) = schema.properties() else {
        return format!(r#"("<parameter=" [^<>\n]+ ">\n" {text} "\n")*"#);
    };
    let (mut required, mut optional) = (Vec::new(), Vec::new());
    for (name, is_required) in properties {
        let property = schema.property(name);
        let closed = |value: String| format!(r#"{value} "\n</parameter>""#);
        let raw = |choice: &Value| literal(&choice.as_str().map_or_else(|| choice.to_string(), str::to_owned));
        let value = match property.choices() {
            Some(choices) => closed(any_of(choices.iter().map(raw))),
            None if property.allows("string") => text.to_owned(),
            None => closed(rules.json(property.node, property.root)),
        };
        let rule = rules.add(&format!(r#""<parameter=" {} ">\n" {value} "\n""#, literal(name)));
        if is_required { required.push(rule) } else { optional.push(rule) }
    }
    let extras = if optional.is_empty() { String::new() } else { rules.add(&format!("{}*", any_of(optional))) };
    required.iter().fold(extras.clone(), |sequence, rule| format!("{sequence} {rule} {extras}"))
}

/// A rule for each type's name in JSON Schema.
fn define_gemma_values(rules: &mut Rules, text: &str) {
    rules.define("string", &format!("{} {text}", literal(GEMMA_QUOTE)));
    rules.define("integer", r#""-"? ("0" | [1-9] [0-9]{0,15})"#);
    rules.define("number", r#"integer ("." [0-9]{1,16})? ([eE] [-+]? [0-9]{1,2})?"#);
    rules.define("boolean", r#""true" | "false""#);
    rules.define("null", r#""null""#);
    rules.define("field", r#"([a-zA-Z0-9_-]+ | string) ":" any"#);
    rules.define("object", r#""{" (field ("," field)*)? "}""#);
    rules.define("any", r#"string | number | boolean | null | object | "[" (any ("," any)*)? "]""#);
}

/// Gemma writes keys in alphabetical order.
fn gemma_object(rules: &mut Rules, schema: Schema<'_>) -> String {
    let Some(mut properties) = schema.properties() else { return "object".to_owned() };
    properties.sort_by_key(|(name, _)| name.to_lowercase());
    // Built from the last key back: the remaining fields when none has been written yet, and when one has.
    let (mut opening, mut following) = ("\"\"".to_owned(), "\"\"".to_owned());
    for (name, is_required) in properties.into_iter().rev() {
        let value = gemma_value(rules, schema.property(name));
        let from_here = rules.add(&format!(r#"{} ":" {value} {following}"#, literal(name)));
        let or_skip = |rest: &str| if is_required { String::new() } else { format!("| {rest}") };
        opening = rules.add(&format!("{from_here} {}", or_skip(&opening)));
        following = rules.add(&format!(r#""," {from_here} {}"#, or_skip(&following)));
    }
    format!(r#""{{" {opening} "}}""#)
}

fn gemma_value(rules: &mut Rules, schema: Schema<'_>) -> String {
    let spell = |choice: &Value| match choice {
        Value::String(text) => literal(&format!("{GEMMA_QUOTE}{text}{GEMMA_QUOTE}")),
        other => literal(&other.to_string()),
    };
    let mut alternatives = schema.alternatives();
    alternatives.dedup_by(|left, right| left.1.choices().is_some() && left.1.node == right.1.node);
    any_of(alternatives.into_iter().map(|(kind, branch)| match (kind, branch.choices()) {
        (_, Some(choices)) => any_of(choices.iter().map(spell)),
        ("object", _) => gemma_object(rules, branch),
        ("array", _) => {
            let item = gemma_value(rules, branch.descend(&branch.node["items"]));
            let item = rules.add(&item);
            format!(r#""[" ({item} ("," {item})*)? "]""#)
        }
        ("string" | "integer" | "number" | "boolean" | "null", _) => kind.to_owned(),
        _ => "any".to_owned(),
    }))
}

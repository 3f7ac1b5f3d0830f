//! Building blocks for llama.cpp's grammar language.

use std::fmt::Write;

use serde_json::Value;

/// Bounded, or a stuck model could write space for ever.
pub const SPACE: &str = r"[ \t\n]{0,8}";

#[derive(Default)]
pub struct Rules {
    text: String,
    count: usize,
}

pub fn literal(text: &str) -> String {
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

pub fn any_of(choices: impl IntoIterator<Item = String>) -> String {
    format!("({})", choices.into_iter().collect::<Vec<_>>().join(" | "))
}

fn escape(letter: char) -> String {
    if letter.is_ascii_alphanumeric() { letter.into() } else { format!("\\U{:08X}", u32::from(letter)) }
}

impl Rules {
    /// A name that no other rule has.
    pub fn name(&mut self) -> String {
        self.count += 1;
        format!("r{}", self.count)
    }

    pub fn define(&mut self, name: &str, body: &str) {
        writeln!(self.text, "{name} ::= {body}").ok();
    }

    pub fn add(&mut self, body: &str) -> String {
        let name = self.name();
        self.define(&name, body);
        name
    }

    pub fn finish(mut self, root: &str) -> String {
        self.define("root", root);
        self.text
    }

    /// Any text up to and including `end`, whose first character must not recur in it.
    pub fn through(&mut self, end: &str) -> String {
        let name = self.name();
        let letters: Vec<String> = end.chars().map(escape).collect();
        let first = &letters[0];
        for (matched, letter) in letters.iter().enumerate() {
            let onward = if matched + 1 < letters.len() { format!("{name}-{}", matched + 1) } else { String::new() };
            let restart = if matched > 0 { format!("| [{first}] {name}-1") } else { String::new() };
            self.define(
                &format!("{name}-{matched}"),
                &format!("[{letter}] {onward} {restart} | [^{first}{letter}] {name}-0"),
            );
        }
        format!("{name}-0")
    }

    /// JSON that fits `node`, a part of the schema `root`. If llama.cpp cannot express that, JSON of its type.
    pub fn json(&mut self, node: &Value, root: &Value) -> String {
        let mut schema = node.as_object().cloned().unwrap_or_default();
        for shared in ["$defs", "definitions"] {
            schema.extend(root.get(shared).map(|definitions| (shared.to_owned(), definitions.clone())));
        }
        let loose = node.get("type").map_or("{}".to_owned(), |kind| format!("{{\"type\": {kind}}}"));
        let attempts = [Value::from(schema).to_string(), loose, "{}".to_owned()];
        let converted = attempts.iter().find_map(|schema| llama_cpp_2::json_schema_to_grammar(schema).ok());
        let prefix = self.name() + "-";
        self.text.push_str(&rename(&converted.unwrap_or_default(), &prefix));
        self.text.push('\n');
        prefix + "root"
    }
}

/// Puts `prefix` before every rule's name, so that grammars can be joined.
fn rename(grammar: &str, prefix: &str) -> String {
    let mut renamed = String::new();
    let (mut closer, mut escaped, mut in_name) = (None, false, false);
    for letter in grammar.chars() {
        let is_name = closer.is_none() && (letter.is_ascii_alphanumeric() || letter == '-');
        if is_name && !in_name {
            renamed.push_str(prefix);
        }
        renamed.push(letter);
        in_name = is_name;
        closer = match (closer, letter) {
            (None, '"') => Some('"'),
            (None, '[') => Some(']'),
            (None, '{') => Some('}'),
            (Some(awaited), _) if letter == awaited && !escaped => None,
            _ => closer,
        };
        escaped = letter == '\\' && !escaped;
    }
    renamed
}

//! Reads the JSON that a server's instructions tell people to paste, and splits its secrets off.

use std::collections::BTreeMap;
use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::errors::ParseErrorKind;
use reins_sandbox::address::is_public;
use reqwest::header::{HeaderName, HeaderValue};
use secrecy::SecretString;
use serde_json::{Map, Value};
use url::{Host, Url};

use crate::definition::{URL_SLOT, argument_slot, env_slot, header_slot};
use crate::mask::{printable, secret_parts, without};
use crate::{Definition, Transport};

const MAX_BYTES: usize = 100_000;
const MAX_VALUE_BYTES: usize = 8192;
const MAX_NAME_CHARS: usize = 64;
const URL_KEYS: [&str; 3] = ["url", "serverUrl", "httpUrl"];
const EXAMPLE: &str = r#"{"mcpServers": {"name": {"command": "npx", "args": ["-y", "package"]}}}"#;

#[derive(Debug)]
pub struct Pasted {
    pub definition: Definition,
    /// To be saved under these names, which the pool asks its [`crate::SecretStore`] for.
    pub secrets: BTreeMap<String, SecretString>,
}

/// Never quotes a value, since any of them may be a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PasteError {
    #[error("this is longer than {} kB; paste only the mcpServers part", MAX_BYTES / 1000)]
    TooLong,
    #[error("this is not valid JSON: {0}")]
    Syntax(String),
    #[error("no enabled server was found; paste something like {EXAMPLE}")]
    NoServer,
    #[error("the server has no name; give it one, as in {EXAMPLE}")]
    Unnamed,
    #[error("server {name:?}: {problem}")]
    Server { name: String, problem: String },
}

type Entry = Map<String, Value>;
/// By slot.
type Secrets = Vec<(String, String)>;

/// Reads all the servers or none. One marked `"disabled": true` is left out.
pub fn parse(text: &str) -> Result<Vec<Pasted>, PasteError> {
    if text.len() > MAX_BYTES {
        return Err(PasteError::TooLong);
    }
    let root = read_json(text)?;
    let listed = ["/mcpServers", "/servers", "/mcp/servers"].iter().find_map(|pointer| root.pointer(pointer));
    let servers = listed.unwrap_or(&root).as_object().ok_or(PasteError::NoServer)?;
    if URL_KEYS.iter().chain(&["command"]).any(|key| servers.get(*key).is_some_and(Value::is_string)) {
        return Err(PasteError::Unnamed);
    }
    let enabled = servers.iter().filter(|(_, entry)| entry["disabled"] != true).map(|(name, entry)| {
        read_server(name.trim(), entry)
            .map_err(|problem| PasteError::Server { name: printable(name, MAX_NAME_CHARS), problem })
    });
    let pasted: Vec<Pasted> = enabled.collect::<Result<_, _>>()?;
    if pasted.is_empty() { Err(PasteError::NoServer) } else { Ok(pasted) }
}

fn read_json(text: &str) -> Result<Value, PasteError> {
    // Blanked and not removed, so that an error's line number is the user's.
    let lines = text.trim_start_matches('\u{feff}').lines();
    let lines: Vec<&str> = lines.map(|line| if line.trim_start().starts_with("```") { "" } else { line }).collect();
    let text = lines.join("\n");
    let text = text.trim_end().trim_end_matches(',');
    // JSON5's escapes would quietly turn C:\Users into C:Users.
    let options = ParseOptions { allow_extended_string_escapes: false, ..ParseOptions::default() };
    let read = |text: &str| jsonc_parser::parse_to_serde_value::<Value>(text, &options);
    let parsed = match text.trim_start().starts_with('"') {
        true => read(&format!("{{{text}\n}}")),
        false => read(text).or_else(|error| read(&format!("{{{text}\n}}")).map_err(|_| error)),
    };
    parsed.map_err(|error| {
        let hint = match error.kind() {
            _ if text.contains(['“', '”']) => "; replace its curly quotes with straight ones",
            ParseErrorKind::String(_) if text.contains('\\') => "; write each backslash of a path twice",
            _ => "",
        };
        PasteError::Syntax(format!("{error}{hint}"))
    })
}

fn read_server(name: &str, entry: &Value) -> Result<Pasted, String> {
    if name.is_empty() || printable(name, MAX_NAME_CHARS) != name || name.contains(['\n', '\t']) {
        return Err(format!("its name must be one line of 1 to {MAX_NAME_CHARS} characters"));
    }
    let entry = entry.as_object().ok_or("it must be an object with a command or a url")?;
    let mut secrets = Secrets::new();
    let transport = match (entry.get("command"), URL_KEYS.iter().find_map(|key| entry.get(*key))) {
        (Some(command), None) => read_stdio(&text("command", command)?, entry, &mut secrets)?,
        (None, Some(url)) => read_http(&text("url", url)?, entry, &mut secrets)?,
        _ => return Err("it needs either a command or a url".into()),
    };
    let definition = Definition { name: name.to_owned(), transport };
    let secrets = secrets.into_iter().map(|(slot, value)| (definition.secret_name(&slot), value.into())).collect();
    Ok(Pasted { definition, secrets })
}

fn read_stdio(command: &str, entry: &Entry, secrets: &mut Secrets) -> Result<Transport, String> {
    let command = command.trim();
    if let Some(key) = ["cwd", "envFile"].iter().find(|key| entry.get(**key).is_some_and(|value| !value.is_null())) {
        return Err(format!("{key} is not supported; remove it, use full paths in args, and put variables in env"));
    }
    if command.is_empty() || (command.contains([' ', '/', '\\']) && !Path::new(command).is_absolute()) {
        return Err("command must be one program's name or its full path; its arguments go in args".into());
    }
    let given: Vec<String> = match entry.get("args") {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(args)) => args.iter().map(|arg| text("each of args", arg)).collect::<Result<_, _>>()?,
        Some(_) => return Err(r#"args must be a list, as in ["-y", "package"]"#.into()),
    };
    let (mut args, mut secret_args) = (Vec::new(), Vec::new());
    for (index, arg) in given.iter().enumerate() {
        let parts = secret_parts(option_before(&given, index), arg);
        if !parts.is_empty() {
            secret_args.push(index);
            secrets.push((argument_slot(index), arg.clone()));
        }
        args.push(without(arg, parts));
    }
    let env = pairs(entry, "env")?;
    if env.keys().any(|name| name.is_empty() || name.contains(['=', '\0'])) {
        return Err("a name in env is empty or holds an equals sign".into());
    }
    secrets.extend(env.iter().map(|(name, value)| (env_slot(name), value.clone())));
    Ok(Transport::Stdio { command: command.to_owned(), args, secret_args, env: env.into_keys().collect() })
}

/// The option that the argument at `index` is the value of, if any.
pub(crate) fn option_before(args: &[String], index: usize) -> &str {
    let previous = args[..index].last().filter(|arg| arg.starts_with('-') && !arg.contains('='));
    previous.map_or("", String::as_str)
}

fn read_http(given: &str, entry: &Entry, secrets: &mut Secrets) -> Result<Transport, String> {
    if entry.get("type").is_some_and(|kind| kind == "sse") {
        return Err("the SSE transport is not supported; use the server's streamable HTTP address, which usually \
                    ends in /mcp, with \"type\": \"http\""
            .into());
    }
    let url = Url::parse(given).map_err(|error| format!("url is not a web address ({error})"))?;
    if !is_private_or_encrypted(&url) {
        return Err("url must start with https://, or with http:// for a server on your own machine or network".into());
    }
    let parts = secret_parts("", url.as_str());
    let secret_url = !parts.is_empty();
    if secret_url {
        secrets.push((URL_SLOT.to_owned(), url.to_string()));
    }
    let headers = pairs(entry, "headers")?;
    for (name, value) in &headers {
        HeaderName::try_from(name).map_err(|_| "a name in headers is not a valid header name")?;
        HeaderValue::try_from(value)
            .map_err(|_| format!("the value of {name} holds a line break or a character that is not ASCII"))?;
        secrets.push((header_slot(name), value.clone()));
    }
    Ok(Transport::Http { url: without(url.as_str(), parts), secret_url, headers: headers.into_keys().collect() })
}

pub(crate) fn is_private_or_encrypted(url: &Url) -> bool {
    match (url.scheme(), url.host()) {
        ("https", _) => true,
        ("http", Some(Host::Ipv4(address))) => !is_public(address.into()),
        ("http", Some(Host::Ipv6(address))) => !is_public(address.into()),
        ("http", Some(Host::Domain(name))) => {
            name.rsplit_once('.').is_none_or(|(_, last)| matches!(last, "localhost" | "local" | "internal" | "lan"))
        }
        _ => false,
    }
}

fn pairs(entry: &Entry, key: &str) -> Result<BTreeMap<String, String>, String> {
    match entry.get(key) {
        None | Some(Value::Null) => Ok(BTreeMap::new()),
        Some(Value::Object(pairs)) => {
            let read = |(name, value): (&String, &Value)| Ok((name.clone(), text(&printable(name, 80), value)?));
            pairs.iter().map(read).collect()
        }
        Some(_) => Err(format!(r#"{key} must be an object, as in {{"NAME": "value"}}"#)),
    }
}

fn text(what: &str, value: &Value) -> Result<String, String> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => return Err(format!("{what} must be text")),
    };
    let is_placeholder = ["${input:", "${env:", "${workspaceFolder", "${userHome"].iter().any(|it| text.contains(it))
        || (text.ends_with('}') && text.trim_start_matches("Bearer ").starts_with("${"));
    if is_placeholder {
        Err(format!("{what} holds a ${{…}} placeholder; put the real value in its place"))
    } else if text.len() > MAX_VALUE_BYTES {
        Err(format!("{what} is longer than {MAX_VALUE_BYTES} bytes"))
    } else if text.contains('\0') || (text.get(1..2) == Some(":") && text.contains(char::is_control)) {
        Err(format!("{what} holds a control character; in JSON, write each backslash of a path twice"))
    } else {
        Ok(text)
    }
}

//! Mends the slips that weak models make in well-formed arguments. Nothing here adds content.

use reins_models::Arguments;
use serde_json::{Map, Value};

/// The tool name and arguments inside a `call_tool`.
pub fn inner_call(given: &Map<String, Value>) -> Option<(&str, Map<String, Value>)> {
    let arguments = match Arguments::parse(&given.get("arguments")?.to_string()) {
        Arguments::Object(fields) => fields,
        Arguments::Unreadable(_) => return None,
    };
    Some((given.get("name")?.as_str()?, arguments))
}

/// Decodes values that were sent as JSON inside a string, wraps a lone value where a list belongs, and drops nulls
/// that the schema does not allow.
pub fn repaired(mut given: Map<String, Value>, schema: &Value) -> Value {
    given.retain(|name, value| !value.is_null() || schema["properties"][name].to_string().contains("\"null\""));
    for (name, value) in &mut given {
        let Some(wanted) = schema["properties"][name]["type"].as_str().filter(|wanted| *wanted != "string") else {
            continue;
        };
        let decoded = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        if let Some(decoded) = decoded.filter(|decoded| wanted != "array" || decoded.is_array()) {
            *value = decoded;
        }
        if wanted == "array" && !value.is_array() {
            *value = Value::Array(vec![value.take()]);
        }
    }
    Value::Object(given)
}

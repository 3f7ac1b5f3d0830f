//! Holds a model's arguments against the part of JSON Schema that decides a request's shape. The server judges the rest.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

const MAX_BYTES: usize = 1_000_000;

pub(super) type Arguments = Map<String, Value>;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ArgumentError {
    #[error("the arguments must be an object of at most {} MB", MAX_BYTES / 1_000_000)]
    Shape,
    #[error("{0} is required")]
    Missing(String),
    #[error("there is no argument named {0:?}")]
    Unknown(String),
    #[error("{name} must be {expected}")]
    Invalid { name: String, expected: String },
    #[error("these arguments make the address longer than {0} bytes")]
    AddressTooLong(usize),
}

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Schema {
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(default)]
    properties: BTreeMap<String, Schema>,
    #[serde(default)]
    required: Vec<String>,
    items: Option<Box<Schema>>,
    #[serde(rename = "enum")]
    choices: Option<Vec<Value>>,
    default: Option<Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
}

impl Schema {
    pub fn read(schema: &Value) -> Result<Self, String> {
        let schema = Self::deserialize(schema).map_err(|error| format!("its schema is not usable: {error}"))?;
        if schema.kind != Kind::Object {
            return Err("its schema's type must be object".into());
        }
        match schema.required.iter().find(|name| !schema.properties.contains_key(*name)) {
            Some(name) => Err(format!("its schema requires {name}, which is not among its properties")),
            None => Ok(schema),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.properties.keys().map(String::as_str)
    }

    pub fn always_has(&self, name: &str) -> bool {
        self.required.iter().any(|it| it == name) || self.properties.get(name).is_some_and(|it| it.default.is_some())
    }

    /// With defaults filled in. A null counts as left out, which is how some models leave things out.
    pub fn check(&self, arguments: &Value) -> Result<Arguments, ArgumentError> {
        let given = arguments.as_object().filter(|_| arguments.to_string().len() <= MAX_BYTES);
        let given = given.ok_or(ArgumentError::Shape)?;
        if let Some(name) = given.keys().find(|name| !self.properties.contains_key(*name)) {
            return Err(ArgumentError::Unknown(name.chars().take(100).collect()));
        }
        let mut checked = Arguments::new();
        for (name, schema) in &self.properties {
            match given.get(name).filter(|value| !value.is_null()).or(schema.default.as_ref()) {
                Some(value) if schema.accepts(value) => checked.insert(name.clone(), value.clone()),
                Some(_) => return Err(ArgumentError::Invalid { name: name.clone(), expected: schema.expected() }),
                None if self.required.contains(name) => return Err(ArgumentError::Missing(name.clone())),
                None => None,
            };
        }
        Ok(checked)
    }

    fn accepts(&self, value: &Value) -> bool {
        let has_kind = match (self.kind, value) {
            (Kind::String, Value::String(_)) | (Kind::Number, Value::Number(_)) => true,
            (Kind::Boolean, Value::Bool(_)) | (Kind::Object, Value::Object(_)) => true,
            (Kind::Integer, Value::Number(number)) => !number.is_f64(),
            (Kind::Array, Value::Array(items)) => {
                self.items.as_ref().is_none_or(|schema| items.iter().all(|item| schema.accepts(item)))
            }
            _ => false,
        };
        has_kind && self.choices.as_ref().is_none_or(|choices| choices.contains(value))
    }

    fn expected(&self) -> String {
        match (&self.choices, &self.items) {
            (Some(choices), _) => format!("one of {}", Value::from(choices.clone())),
            (_, Some(items)) => format!("a list whose items are {}", items.expected()),
            _ => format!("of type {:?}", self.kind).to_lowercase(),
        }
    }
}

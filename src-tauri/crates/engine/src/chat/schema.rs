//! The little of JSON Schema that is needed to write and read arguments that are not JSON.

use serde_json::Value;

/// References may form a cycle.
const MAX_DEPTH: u8 = 6;

#[derive(Clone, Copy)]
pub struct Schema<'a> {
    pub node: &'a Value,
    pub root: &'a Value,
    depth: u8,
}

impl<'a> Schema<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self { node: root, root, depth: 0 }
    }

    /// Past the depth limit, a schema that allows anything.
    pub fn descend(self, node: &'a Value) -> Self {
        let target = node["$ref"].as_str().and_then(|path| self.root.pointer(path.strip_prefix('#')?));
        let node = if self.depth < MAX_DEPTH { target.unwrap_or(node) } else { &Value::Null };
        Self { node, root: self.root, depth: self.depth + 1 }
    }

    pub fn property(self, name: &str) -> Self {
        self.descend(&self.node["properties"][name])
    }

    /// Each name, and whether it is required. `None` if the schema names none, and so allows any.
    pub fn properties(self) -> Option<Vec<(&'a str, bool)>> {
        let is_required =
            |name: &str| self.node["required"].as_array().is_some_and(|all| all.iter().any(|one| one == name));
        Some(self.node["properties"].as_object()?.keys().map(|name| (&name[..], is_required(name))).collect())
    }

    /// The only values allowed, if the schema lists them.
    pub fn choices(self) -> Option<&'a [Value]> {
        let listed = self.node["enum"].as_array().map(Vec::as_slice).filter(|choices| !choices.is_empty());
        listed.or_else(|| self.node.get("const").map(std::slice::from_ref))
    }

    /// Each type allowed, with the schema that says more about it. "any" stands for no stated type.
    pub fn alternatives(self) -> Vec<(&'a str, Self)> {
        let found: Vec<(&str, Self)> =
            match (&self.node["type"], self.node["anyOf"].as_array().or(self.node["oneOf"].as_array())) {
                (Value::String(kind), _) => vec![(kind, self)],
                (Value::Array(kinds), _) => kinds.iter().filter_map(Value::as_str).map(|kind| (kind, self)).collect(),
                (_, Some(branches)) => branches.iter().flat_map(|branch| self.descend(branch).alternatives()).collect(),
                _ => self.choices().unwrap_or_default().iter().map(|choice| (kind_of(choice), self)).collect(),
            };
        if found.is_empty() { vec![("any", self)] } else { found }
    }

    pub fn allows(self, kind: &str) -> bool {
        let covers = |allowed: &str| allowed == kind || allowed == "any" || (allowed, kind) == ("number", "integer");
        self.alternatives().iter().any(|(allowed, _)| covers(allowed))
    }
}

pub fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

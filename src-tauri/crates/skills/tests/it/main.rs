#![allow(clippy::unwrap_used, reason = "a fixture that cannot be set up should fail its test")]

mod binding;
mod discovery;
mod sending;

use std::fs;

use reins_skills::{Operation, Skills};
use serde_json::Value;
use tempfile::TempDir;

const PLAIN: &str = "---\nname: mine\ndescription: Does a thing. Use it often.\n---\n\n# Steps\n\nFirst.\n";

/// A user's skills folder.
struct Folder(TempDir);

impl Folder {
    fn with(path: &str, bytes: impl AsRef<[u8]>) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write(path, bytes);
        folder
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn skills(&self) -> Skills {
        Skills::discover(self.0.path())
    }
}

/// The operations of a skill with this operations.json, or why it is broken.
fn declared(file: impl ToString) -> Result<Vec<Operation>, String> {
    let folder = Folder::with("mine/SKILL.md", PLAIN);
    folder.write("mine/operations.json", file.to_string());
    let skills = folder.skills();
    skills.get("mine").map(|skill| skill.operations.clone()).ok_or_else(|| skills.broken[0].why.clone())
}

/// The bundled example's operation, aimed at `origin`.
fn github(origin: &str, name: &str) -> Operation {
    let file = include_str!("../../bundled/github-issues/operations.json").replace("https://api.github.com", origin);
    declared(file).unwrap().into_iter().find(|operation| operation.name == name).unwrap()
}

fn with(mut value: Value, key: &str, field: impl Into<Value>) -> Value {
    value[key] = field.into();
    value
}

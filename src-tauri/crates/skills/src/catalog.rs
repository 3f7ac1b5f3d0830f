//! The skills there are: the bundled ones, under the user's folder.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::Skill;
use crate::files::{Files, is_hidden};
use crate::front_matter::is_name_character;

const MAX_SKILLS: usize = 200;

macro_rules! bundle {
    ($name:literal $(, $file:literal)*) => {
        ($name, &[
            ("SKILL.md", include_str!(concat!("../bundled/", $name, "/SKILL.md"))),
            $(($file, include_str!(concat!("../bundled/", $name, "/", $file)))),*
        ])
    };
}

const BUNDLED: [(&str, &[(&str, &str)]); 5] = [
    bundle!("github-issues", "operations.json"),
    bundle!("inbox-triage"),
    bundle!("meeting-notes"),
    bundle!("research-brief"),
    bundle!("tidy-folder"),
];

/// Both lists are in the order of names, so a prompt made from them is stable.
#[derive(Debug, Clone, Default)]
pub struct Skills {
    pub usable: Vec<Skill>,
    pub broken: Vec<Broken>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Broken {
    pub name: String,
    pub path: PathBuf,
    pub why: String,
}

impl Skills {
    /// `folder` need not exist. A skill in it replaces the bundled one of its name, even if it is broken.
    pub fn discover(folder: &Path) -> Self {
        let mut skills = Self::default();
        let mut found: BTreeMap<String, Files> =
            BUNDLED.iter().map(|&(name, files)| (name.to_owned(), Files::Bundled(files))).collect();
        let mut unusable = |why: String| skills.broken.push(Broken { name: "skills".into(), path: folder.into(), why });
        match skill_folders(folder) {
            Ok(own) if own.len() > MAX_SKILLS => {
                unusable(format!("it holds more than {MAX_SKILLS} skills; remove some"))
            }
            Ok(own) => found.extend(own),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => unusable(format!("the folder cannot be read: {error}")),
        }
        for (name, files) in found {
            match Skill::read(&name, files) {
                Ok(skill) => skills.usable.push(skill),
                Err(why) => skills.broken.push(Broken { path: folder.join(&name), name, why }),
            }
        }
        skills
    }

    pub fn get(&self, name: &str) -> Option<&Skill> {
        self.usable.iter().find(|skill| skill.name == name)
    }

    /// The skills that a message names as `@name`, each once, in the order named.
    pub fn mentioned(&self, message: &str) -> Vec<&Skill> {
        let mut named: Vec<&Skill> = Vec::new();
        for skill in mentions(&message.to_lowercase()).filter_map(|name| self.get(name)) {
            if !named.iter().any(|earlier| earlier.name == skill.name) {
                named.push(skill);
            }
        }
        named
    }
}

fn skill_folders(folder: &Path) -> io::Result<Vec<(String, Files)>> {
    let entries = std::fs::read_dir(folder)?.flatten();
    let named = entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()));
    let folders = named.filter(|(name, path)| !is_hidden(name) && path.is_dir());
    Ok(folders.take(MAX_SKILLS + 1).map(|(name, path)| (name, Files::Folder(path))).collect())
}

/// Leaves out mail addresses, handles in links, and scoped packages such as `@name/part`.
fn mentions(message: &str) -> impl Iterator<Item = &str> {
    message.split(|c: char| c.is_whitespace() || ",;(（，。".contains(c)).filter_map(|word| {
        let rest = word.trim_start_matches(['[', '"', '\'', '“', '‘', '*', '`']).strip_prefix('@')?;
        let (name, after) = rest.split_at(rest.find(|c| !is_name_character(c)).unwrap_or(rest.len()));
        let goes_on = after.starts_with(['.', '/', '@', '_']) && after.contains(char::is_alphanumeric);
        (!goes_on).then_some(name)
    })
}

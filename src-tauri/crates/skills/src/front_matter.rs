//! The head of a SKILL.md, checked against the Agent Skills specification.

use serde::Deserialize;

const MAX_BYTES: usize = 16_000;
const MAX_NAME_CHARS: usize = 64;
const MAX_DESCRIPTION_CHARS: usize = 1024;

/// Other keys are ignored. That includes `allowed-tools`, since a skill grants nothing.
#[derive(Deserialize)]
pub(crate) struct FrontMatter {
    pub name: String,
    pub description: String,
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
struct Metadata {
    /// Separated by spaces or commas.
    #[serde(rename = "requires-programs")]
    programs: Option<String>,
}

impl FrontMatter {
    /// Also returns the body. An error says what to fix.
    pub fn read<'a>(text: &'a str, folder_name: &str) -> Result<(Self, &'a str), String> {
        let (yaml, body) = split(text).ok_or("it must start with a name and a description between two lines of ---")?;
        if yaml.len() > MAX_BYTES {
            return Err(format!("its front matter is longer than {} kB", MAX_BYTES / 1000));
        }
        let mut head: Self = yaml_serde::from_str(yaml).map_err(|error| {
            format!("its front matter is not valid ({error}); a value that holds a colon must be in quotes")
        })?;
        head.description = head.description.split_whitespace().collect::<Vec<_>>().join(" ");
        if !is_name(&head.name) {
            Err(format!("its name must be 1 to {MAX_NAME_CHARS} lowercase letters, digits and single inner hyphens"))
        } else if head.name != folder_name {
            Err(format!("its name is {}, so its folder must have that name too", head.name))
        } else if !(1..=MAX_DESCRIPTION_CHARS).contains(&head.description.chars().count()) {
            Err(format!("its description must have 1 to {MAX_DESCRIPTION_CHARS} characters"))
        } else {
            Ok((head, body.trim()))
        }
    }

    pub fn programs(&self) -> Vec<String> {
        let listed = self.metadata.as_ref().and_then(|metadata| metadata.programs.as_deref()).unwrap_or_default();
        listed.split([' ', ',']).filter(|name| !name.is_empty()).map(str::to_owned).collect()
    }
}

/// The YAML keeps its opening line, so that an error's line number is the file's.
fn split(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let mut lines = text.split_inclusive('\n');
    let mut end = lines.next().filter(|line| line.trim_end() == "---")?.len();
    for line in lines {
        if line.trim_end() == "---" {
            return Some((&text[..end], &text[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

pub(crate) fn is_name_character(c: char) -> bool {
    c == '-' || (c.is_alphanumeric() && !c.is_uppercase())
}

fn is_name(name: &str) -> bool {
    name.chars().count() <= MAX_NAME_CHARS && name.chars().all(is_name_character) && !name.split('-').any(str::is_empty)
}

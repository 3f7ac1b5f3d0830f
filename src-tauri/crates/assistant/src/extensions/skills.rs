//! Skills: their instructions, their scripts and their HTTP operations. None of it grants anything.

use std::path::PathBuf;
use std::time::Duration;

use reins_models::ToolSpec;
use reins_skills::{Credential, Need, Reach, Request, Skill, Skills};
use reins_store::{Trust, content_hash};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use url::Url;

use super::tool_name;
use crate::Result;
use crate::action::Outcome;
use crate::core::Core;
use crate::gate::{Basis, site};
use crate::paging::PAGE_BYTES;
use crate::phrase::shortened;
use crate::settings::{Settings, fields};
use crate::view::{Preview, Source, SourceKind, StepStatus};

const TIME_LIMIT: Duration = Duration::from_secs(60);
const MAX_SCRIPT_BYTES: usize = 200_000;

pub fn skills_folder(core: &Core) -> PathBuf {
    core.data_dir.join("skills")
}

pub fn discover(core: &Core, settings: &Settings) -> Skills {
    if settings.is_on(fields::ENABLE_SKILLS) {
        Skills::discover(&skills_folder(core))
    } else {
        Skills { usable: Vec::new(), broken: Vec::new() }
    }
}

/// The secret holds the prefix, a space and the credential, so that editing the skill cannot redirect it.
pub fn credential_name(skill: &str) -> String {
    format!("credential of the skill {skill}")
}

pub fn needs(core: &Core, settings: &Settings, skill: &Skill) -> Vec<Need> {
    skill.needs(core.sources.program_path(), settings.has_named_secret(&credential_name(&skill.name)))
}

pub fn specs(skill: &Skill) -> Vec<ToolSpec> {
    let spec = |operation: &reins_skills::Operation| ToolSpec {
        name: tool_name(&skill.name, &operation.name),
        description: operation.description.clone(),
        parameters: operation.schema.clone(),
    };
    skill.operations.iter().map(spec).collect()
}

/// The model is meant to follow these, so they are not wrapped. Those of a skill that is not bundled are distrusted.
pub fn instructions(skill: &Skill) -> (String, Trust) {
    let mut text = format!("The skill {}:\n{}", skill.name, skill.body.trim());
    if !skill.operations.is_empty() {
        text += &format!("\nIts operations, for call_tool: {}", serde_json::json!(specs(skill)));
    }
    let files = skill.other_files();
    if !files.is_empty() {
        text += &format!(
            "\nIts files, for use_skill{{name, file}}: {}. To run a script, pass skill to run_shell_command, and find them under $SKILL_DIR.",
            files.join(", ")
        );
    }
    (text, if skill.folder().is_some() { Trust::Untrusted } else { Trust::Trusted })
}

/// A copy of a skill's scripts, so that what runs is what the approval showed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SkillFiles {
    pub skill: String,
    pub files: Vec<(String, String)>,
}

impl SkillFiles {
    pub fn of(skill: &Skill) -> Result<Self, String> {
        let scripts = skill.other_files().into_iter().filter(|path| path.starts_with("scripts/"));
        let read = |path: String| skill.read_file(&path).map(|text| (path, text)).map_err(|error| error.to_string());
        let files: Vec<(String, String)> = scripts.map(read).collect::<Result<_, _>>()?;
        match files.iter().map(|(_, text)| text.len()).sum::<usize>() {
            0 => Err(format!("the skill {} has nothing in scripts/", skill.name)),
            1..=MAX_SCRIPT_BYTES => Ok(Self { skill: skill.name.clone(), files }),
            _ => Err(format!(
                "its scripts are over {} kB together, which is too much to approve",
                MAX_SCRIPT_BYTES / 1000
            )),
        }
    }

    pub fn listing(&self) -> String {
        self.files.iter().map(|(path, text)| format!("\n\n# $SKILL_DIR/{path}\n{}", text.trim_end())).collect()
    }

    pub fn unpack(&self) -> std::io::Result<tempfile::TempDir> {
        let folder = tempfile::TempDir::with_prefix("reins-skill-")?;
        for (path, text) in &self.files {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
            std::fs::write(&path, text)?;
            #[cfg(unix)]
            std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o500))?;
        }
        Ok(folder)
    }
}

/// One HTTP operation, with all but its credential bound.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Operating {
    pub skill: String,
    pub operation: String,
    pub request: Request,
    /// Composed or steerable.
    pub basis: Basis,
    pub private_hosts: Vec<String>,
}

impl Operating {
    pub fn writes(&self) -> bool {
        self.request.method.writes()
    }

    pub fn name(&self) -> String {
        tool_name(&self.skill, &self.operation)
    }

    pub fn title(&self) -> String {
        format!("Use {} at {}", self.name(), site(&self.request.url))
    }

    pub fn fingerprint(&self) -> Option<String> {
        let Request { method, url, body, .. } = &self.request;
        let sent = format!("{} {url} {}", method.as_str(), serde_json::json!(body));
        self.writes().then(|| format!("operation {}", content_hash(sent.as_bytes())))
    }

    pub fn preview(&self) -> Preview {
        let Request { method, url, headers, body, credential, .. } = &self.request;
        let mut text = format!("{} {url}", method.as_str());
        text.extend(headers.iter().map(|(name, value)| format!("\n{name}: {value}")));
        text.extend(body.iter().map(|body| format!("\n\n{body:#}")));
        let credential =
            if credential.is_some() { "Yours, if the address is under the prefix that you saved it for" } else { "" };
        Preview::details(&[("Skill", &self.skill), ("Site", &site(url)), ("Credential", credential)], Some(&text), true)
    }

    /// Waits for the keychain.
    pub fn credential(&self, core: &Core) -> Result<Option<Credential>> {
        let saved = self.request.credential.as_ref().map(|_| core.sources.named_secret(&credential_name(&self.skill)));
        Ok(saved.transpose()?.flatten().and_then(|saved| {
            let (prefix, secret) = saved.expose_secret().split_once(' ')?;
            Some(Credential { prefix: prefix.parse().ok()?, secret: secret.into() })
        }))
    }

    pub async fn run(&self, credential: Option<Credential>) -> Outcome {
        let (title, url) = (self.title(), &self.request.url);
        // An open redirect would carry what the model wrote on to a site that nobody chose.
        let may_visit = |next: &Url| self.basis != Basis::Steerable || site(next) == site(url);
        let reach = Reach { private_hosts: &self.private_hosts, may_visit: &may_visit, timeout: TIME_LIMIT };
        let outcome = match self.request.send(credential.as_ref(), reach).await {
            reins_skills::Outcome::Done(response) => {
                let summary = format!("Used {}: HTTP {}", self.name(), response.status);
                let mut outcome = Outcome::outside_text(summary, shortened(&response.text, PAGE_BYTES));
                let source = Source { kind: SourceKind::Page, title: self.name(), location: url.to_string() };
                outcome.evidence.sources.extend((!self.writes()).then_some(source));
                outcome
            }
            reins_skills::Outcome::Failed(reason) => Outcome::failed(&title, shortened(&reason, 1_000)),
            reins_skills::Outcome::Unknown(reason) => self.unknown(&reason),
        };
        outcome.quoting_outside_text()
    }

    pub fn unknown(&self, reason: &str) -> Outcome {
        Outcome::new(
            StepStatus::Unknown,
            format!("{}: it may have taken effect: {}", self.title(), shortened(reason, 1_000)),
        )
    }
}

//! One skill that was read without fault.

use std::path::Path;

use crate::files::{FileError, Files};
use crate::front_matter::FrontMatter;
use crate::operations::{self, CredentialForm, Declared, Operation};

const INSTRUCTIONS: &str = "SKILL.md";
const OPERATIONS: &str = "operations.json";
const MAX_SUMMARY_CHARS: usize = 80;

#[derive(Debug, Clone)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// The instructions, without the front matter.
    pub body: String,
    pub operations: Vec<Operation>,
    /// What its operations need from the user.
    pub credential: Option<CredentialForm>,
    programs: Vec<String>,
    files: Files,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Need {
    #[error("install {0}")]
    Program(String),
    #[error("add a credential for {}", .0.prefix)]
    Credential(CredentialForm),
}

impl Skill {
    pub(crate) fn read(folder_name: &str, files: Files) -> Result<Self, String> {
        let text = files.read(INSTRUCTIONS).map_err(|error| error.to_string())?;
        let (head, body) = FrontMatter::read(&text, folder_name).map_err(|why| format!("{INSTRUCTIONS}: {why}"))?;
        let Declared { operations, credential } = match files.read(OPERATIONS) {
            Ok(text) => operations::read(&text).map_err(|why| format!("{OPERATIONS}: {why}"))?,
            Err(FileError::NotFound(_)) => Declared::default(),
            Err(error) => return Err(error.to_string()),
        };
        let (programs, body) = (head.programs(), body.to_owned());
        Ok(Self { name: head.name, description: head.description, body, operations, credential, programs, files })
    }

    /// `None` for a bundled skill.
    pub fn folder(&self) -> Option<&Path> {
        match &self.files {
            Files::Folder(folder) => Some(folder),
            Files::Bundled(_) => None,
        }
    }

    /// The name and the description's first sentence, which every request pays for.
    pub fn prompt_line(&self) -> String {
        let sentence = self.description.split(". ").next().unwrap_or_default().trim_end_matches('.');
        let summary = match sentence.char_indices().nth(MAX_SUMMARY_CHARS) {
            Some((end, _)) => format!("{}…", sentence[..end].rsplit_once(' ').map_or(&sentence[..end], |cut| cut.0)),
            None => sentence.to_owned(),
        };
        format!("{}: {summary}", self.name)
    }

    /// Empty when the skill is ready. `path_variable` is where programs are looked for.
    pub fn needs(&self, path_variable: &str, has_credential: bool) -> Vec<Need> {
        let is_missing = |program: &&String| {
            which::which_in_global(program, Some(path_variable)).map_or(true, |mut found| found.next().is_none())
        };
        let programs = self.programs.iter().filter(is_missing).cloned().map(Need::Program);
        programs.chain(self.credential.clone().filter(|_| !has_credential).map(Need::Credential)).collect()
    }

    /// The paths of its references, scripts and assets.
    pub fn other_files(&self) -> Vec<String> {
        self.files.list().into_iter().filter(|path| path != INSTRUCTIONS && path != OPERATIONS).collect()
    }

    /// A text file, by its path within the skill.
    pub fn read_file(&self, path: &str) -> Result<String, FileError> {
        self.files.read(path)
    }
}

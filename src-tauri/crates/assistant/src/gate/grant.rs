//! Standing permissions, and which of them an approval may offer.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::action::Action;
use crate::extensions::{McpCall, tool_name};
use crate::plan::PlanMove;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    /// Reading under a folder, and proposing changes there.
    ReadFolder(PathBuf),
    /// Reading and changing under a folder, unasked.
    EditFolder(PathBuf),
    /// Fetching any address on one host and port.
    Site(String),
    /// Guarded commands. Only ever given for one conversation.
    Commands,
    /// Auto may take a local conversation to a cloud. Only ever given for one conversation.
    Cloud,
    /// One MCP tool, for as long as its definition has this hash.
    Tool { server: String, tool: String, hash: String },
    /// Guarded runs of one command as a check of one plan. It ends with the plan.
    Check { plan: String, command: String },
}

impl Grant {
    pub fn tool(call: &McpCall) -> Self {
        Self::Tool {
            server: call.server.name.clone(),
            tool: call.tool.clone(),
            hash: format!("{} {}", call.hash, call.revision),
        }
    }

    pub fn check(plan: &str, command: &str) -> Self {
        Self::Check { plan: plan.to_owned(), command: command.to_owned() }
    }

    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::ReadFolder(folder) | Self::EditFolder(folder) => Some(folder),
            _ => None,
        }
    }

    pub fn edits(&self, path: &Path) -> bool {
        matches!(self, Self::EditFolder(folder) if path.starts_with(folder) && path != folder)
    }

    pub fn describe(&self) -> String {
        match self {
            Self::ReadFolder(folder) => format!("Read {}", folder.display()),
            Self::EditFolder(folder) => format!("Change files under {} without asking", folder.display()),
            Self::Site(site) => format!("Fetch from {site} without asking, which lets the model send it anything"),
            Self::Check { command, .. } => format!("Rerun “{command}” as a check of the plan, in the sandbox"),
            Self::Tool { server, tool, .. } => {
                format!("Use {} without asking, which lets the model send it anything", tool_name(server, tool))
            }
            Self::Cloud => "Let Auto use cloud models for what began on this machine".to_owned(),
            Self::Commands => "Run commands without asking, in a sandbox with no network and no secrets".to_owned(),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Offer {
    pub grant: Grant,
    /// Whether it would hold in every conversation.
    pub everywhere: bool,
}

impl Offer {
    pub fn describe(&self) -> String {
        format!("{}, {}", self.grant.describe(), if self.everywhere { "from now on" } else { "in this conversation" })
    }
}

/// What comes with the user's approval, for the conversation alone. Its warnings say so.
pub fn implied(action: &Action) -> Vec<Grant> {
    match action {
        Action::Check(run) if run.command.is_guarded => vec![Grant::check(&run.plan, &run.command.text)],
        Action::Plan(PlanMove::Adopt(plan)) => plan.commands().map(|command| Grant::check(&plan.id, command)).collect(),
        _ => Vec::new(),
    }
}

pub fn offers(action: &Action) -> Vec<Offer> {
    let here = |grant| Offer { grant, everywhere: false };
    let always = |grant| Offer { grant, everywhere: true };
    match action {
        Action::Command(command) if command.can_be_guarded() => vec![here(Grant::Commands)],
        Action::Fetch(fetch) => [here, always].map(|scope| scope(Grant::Site(super::site(&fetch.url)))).into(),
        Action::Operation(it) if !it.writes() => {
            [here, always].map(|scope| scope(Grant::Site(super::site(&it.request.url)))).into()
        }
        Action::Mcp(call) => [here, always].map(|scope| scope(Grant::tool(call))).into(),
        Action::OpenFolder { folder, .. } => {
            vec![always(Grant::ReadFolder(folder.clone())), here(Grant::EditFolder(folder.clone()))]
        }
        Action::Files(files) => match files.common_folder().filter(|_| super::is_grantable(files)) {
            Some(folder) => vec![here(Grant::EditFolder(folder.clone())), always(Grant::EditFolder(folder))],
            None => Vec::new(),
        },
        _ => Vec::new(),
    }
}

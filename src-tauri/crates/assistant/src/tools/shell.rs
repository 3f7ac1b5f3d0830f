//! The tool that runs commands.

use reins_sandbox::process::shell_name;
use serde::Deserialize;
use serde_json::{from_value, json};

use super::{Tool, object};
use crate::action::Action;
use crate::gate::Grant;
use crate::settings::fields;
use crate::shell::{Command, Protection};

#[derive(Deserialize)]
struct Run {
    command: String,
    #[serde(default)]
    ask: bool,
}

pub const RUN_SHELL_COMMAND: Tool = Tool {
    name: "run_shell_command",
    description: "Run a command in the workspace, with no input. Set ask if it needs the network or must write git or config files.",
    parameters: || {
        let command = json!({ "type": "string", "description": format!("For {}", shell_name()) });
        object(&["command"], json!({ "command": command, "ask": { "type": "boolean" } }))
    },
    is_rare: false,
    switch: Some(fields::ENABLE_SHELL),
    prepare: |bench, arguments| {
        let asked: Run = from_value(arguments)?;
        if asked.command.trim().is_empty() {
            return Err("the command is empty".to_owned().into());
        }
        let (workspace, confinement) = (bench.standing.workspace.clone(), bench.core.confinement());
        let mut command = Command {
            text: asked.command,
            protection: Protection::expected(bench.disk, &workspace)?,
            workspace,
            confinement,
            hosts: if confinement.can_proxy() { bench.settings.list(fields::SHELL_HOSTS) } else { Vec::new() },
            timeout_ms: bench.settings.number(fields::SHELL_TIMEOUT),
            is_guarded: false,
        };
        let is_granted = bench.standing.grants.contains(&Grant::Commands) && !asked.ask && command.can_be_guarded();
        // One that may have run already is not run again without asking.
        if is_granted
            && bench.earlier_effect(&Action::Command(command.clone()))? != Some(reins_store::ActionState::Unknown)
        {
            (command.is_guarded, command.hosts) = (true, Vec::new());
        }
        Ok(Action::Command(command))
    },
};

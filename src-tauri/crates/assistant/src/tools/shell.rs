//! The tool that runs commands.

use reins_sandbox::process::shell_name;
use serde::Deserialize;
use serde_json::{from_value, json};

use super::{Tool, object};
use crate::action::Action;
use crate::extensions::{self, SkillFiles};
use crate::gate::Grant;
use crate::settings::fields;
use crate::shell::Command;

#[derive(Deserialize)]
struct Run {
    command: String,
    #[serde(default)]
    ask: bool,
    skill: Option<String>,
}

pub const RUN_SHELL_COMMAND: Tool = Tool {
    name: "run_shell_command",
    description: "Run a command in the workspace, with no input. Set ask if it needs the network or must write git or config files.",
    parameters: || {
        let command = json!({ "type": "string", "description": format!("For {}", shell_name()) });
        object(&["command"], json!({ "command": command, "ask": { "type": "boolean" }, "skill": { "type": "string" } }))
    },
    is_rare: false,
    switch: Some(fields::ENABLE_SHELL),
    prepare: |bench, arguments| {
        let asked: Run = from_value(arguments)?;
        if asked.command.trim().is_empty() {
            return Err("the command is empty".to_owned().into());
        }
        let mut command = Command::new(bench.core, bench.settings, bench.standing.workspace.clone(), asked.command)?;
        if let Some(name) = asked.skill.filter(|name| !name.is_empty()) {
            let skills = extensions::discover(bench.core, bench.settings);
            command.scripts =
                Some(SkillFiles::of(skills.get(&name).ok_or_else(|| format!("there is no skill {name:?}"))?)?);
        }
        let is_granted = bench.standing.grants.contains(&Grant::Commands) && !asked.ask && command.can_be_guarded();
        // One that may have run already is not run again without asking.
        if is_granted
            && bench
                .earlier_effect(&Action::Command(command.clone()))?
                .is_none_or(|earlier| earlier.state != reins_store::ActionState::Unknown)
        {
            command = command.guarded();
        }
        Ok(Action::Command(command))
    },
};

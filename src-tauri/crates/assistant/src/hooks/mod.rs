//! Hooks: the user's own code, run around a turn and its tool calls. They come from the settings or from the program
//! that embeds Reins, and never from a workspace.

mod command;

use std::sync::{Arc, PoisonError};

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::core::Core;
use crate::settings::{Field, Settings, fields};
use crate::view::{StepStatus, TurnStatus};

/// A hook in the embedding program. It is called for every event, and an `Err` counts as its failure.
pub type Hook = Arc<dyn Fn(HookEvent) -> BoxFuture<'static, Result<HookReply, String>> + Send + Sync>;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum HookEvent {
    RunStart { conversation: String, message: String },
    BeforeTool { conversation: String, tool: String, arguments: Value },
    AfterTool { conversation: String, tool: String, arguments: Value, status: StepStatus, output: String },
    RunEnd { conversation: String, status: TurnStatus, reply: String },
}

/// The default changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HookReply {
    /// Stops the run or the call, or withholds the output, for this reason.
    pub refuse: Option<String>,
    /// Before a tool: the arguments to use instead. They pass the gate like any others.
    pub arguments: Option<serde_json::Map<String, Value>>,
    /// After a tool: what the model gets instead. At the start: a note for the model.
    pub output: Option<String>,
}

impl HookEvent {
    fn setting(&self) -> &'static Field {
        match self {
            Self::RunStart { .. } => fields::HOOK_RUN_START,
            Self::BeforeTool { .. } => fields::HOOK_BEFORE_TOOL,
            Self::AfterTool { .. } => fields::HOOK_AFTER_TOOL,
            Self::RunEnd { .. } => fields::HOOK_RUN_END,
        }
    }
}

pub fn exist(core: &Core, settings: &Settings, setting: &'static Field) -> bool {
    settings.is_set(setting) || !core.hooks.read().unwrap_or_else(PoisonError::into_inner).is_empty()
}

/// Runs each hook on what the one before it left. `Err` if one refused or failed, with a clause that says so.
pub async fn run(core: &Core, settings: &Settings, mut event: HookEvent) -> Result<HookReply, String> {
    let mut hooks = core.hooks.read().unwrap_or_else(PoisonError::into_inner).clone();
    let typed = Some(settings.text(event.setting())).filter(|command| !command.is_empty());
    hooks.extend(typed.map(|text| command::hook(core, text)));
    let mut merged = HookReply::default();
    for hook in hooks {
        let reply = hook(event.clone()).await.map_err(|reason| format!("a hook failed: {reason}"))?;
        if let Some(reason) = reply.refuse {
            return Err(format!("a hook refused it: {reason}"));
        }
        match (&mut event, &reply.arguments, &reply.output) {
            (HookEvent::BeforeTool { arguments, .. }, Some(new), _) => *arguments = new.clone().into(),
            (HookEvent::AfterTool { output, .. }, _, Some(new)) => output.clone_from(new),
            _ => {}
        }
        merged.arguments = reply.arguments.or(merged.arguments);
        merged.output = reply.output.or(merged.output);
    }
    Ok(merged)
}

//! Skills, and the tools that MCP servers and skills add.

use reins_store::ActionState;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use super::{Bench, Refusal, Tool, object};
use crate::action::Action;
use crate::consult::Consult;
use crate::extensions::{self, McpCall, Operating};
use crate::gate::Basis;
use crate::settings::fields;

#[derive(Deserialize)]
struct Load {
    name: String,
    file: Option<String>,
    page: Option<usize>,
}

pub const USE_SKILL: Tool = Tool {
    name: "use_skill",
    description: "Load a skill's instructions, or one of its files.",
    parameters: || {
        object(
            &["name"],
            json!({ "name": { "type": "string" }, "file": { "type": "string" }, "page": { "type": "integer" } }),
        )
    },
    is_rare: true,
    switch: Some(fields::ENABLE_SKILLS),
    prepare: |_, arguments| {
        let Load { name, file, page } = from_value(arguments)?;
        Ok(Action::Consult(Consult::Skill { name, file, page: page.unwrap_or(1) }))
    },
};

/// `None` if no server or skill goes by the first part of the name.
pub fn prepare(bench: &Bench, name: &str, arguments: &Value) -> Option<Result<Action, Refusal>> {
    let servers = bench.core.servers().definitions().ok()?;
    let of_server =
        servers.iter().find_map(|server| Some((server, name.strip_prefix(&server.name)?.strip_prefix('/')?)));
    if let Some((server, tool)) = of_server {
        return Some(mcp_call(bench, server, tool, arguments));
    }
    let (owner, wanted) = name.split_once('/')?;
    let skills = extensions::discover(bench.core, bench.settings);
    let operation = skills.get(owner)?.operations.iter().find(|operation| operation.name == wanted)?;
    let bound = operation.bind(arguments).map_err(|error| Refusal::Malformed(error.to_string()));
    Some(bound.map(|request| {
        Action::Operation(Box::new(Operating {
            skill: owner.to_owned(),
            operation: wanted.to_owned(),
            request,
            basis: if bench.standing.is_untrusted { Basis::Steerable } else { Basis::Composed },
            private_hosts: bench.settings.list(fields::PRIVATE_HOSTS),
        }))
    }))
}

fn mcp_call(bench: &Bench, server: &reins_mcp::Definition, wanted: &str, arguments: &Value) -> Result<Action, Refusal> {
    let tools = bench.wait(bench.core.servers().tools(server))?.map_err(|error| Refusal::Quoting(error.to_string()))?;
    let tool = tools.into_iter().find(|tool| tool.name == wanted);
    let tool = tool.ok_or_else(|| Refusal::Malformed("the server has no such tool; use find_tools".to_owned()))?;
    let Value::Object(arguments) =
        super::arguments::repaired(arguments.as_object().cloned().unwrap_or_default(), &tool.schema)
    else {
        return Err(Refusal::Malformed("its arguments are not an object".to_owned()));
    };
    let mut call = McpCall {
        server: server.clone(),
        revision: bench.core.servers().revision(server)?.unwrap_or_default(),
        tool: tool.name,
        hash: tool.hash,
        description: tool.description,
        arguments,
        may_be_repeat: false,
    };
    // Calls that only read are repeated all the time, so one that is known to have ended counts only within its turn.
    let earlier = bench.earlier_effect(&Action::Mcp(call.clone().into()))?;
    call.may_be_repeat = earlier.is_some_and(|it| it.state != ActionState::Done || it.time >= bench.standing.began);
    Ok(Action::Mcp(call.into()))
}

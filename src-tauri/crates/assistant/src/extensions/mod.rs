//! What the user adds to the assistant: MCP servers and skills. Their tools stay out of the prompt, and are found and
//! called through the fixed pair.

mod mcp;
mod skills;

use reins_models::ToolSpec;

pub use self::mcp::{McpCall, Servers};
pub use self::skills::{Operating, SkillFiles, credential_name, discover, instructions, needs, skills_folder};
use crate::Result;
use crate::core::Core;
use crate::settings::Settings;

/// An added tool is called `owner/tool`, which no built-in one is.
pub fn tool_name(owner: &str, tool: &str) -> String {
    format!("{owner}/{tool}")
}

/// What the prompt says of them.
#[derive(Default)]
pub struct Listing {
    pub skills: String,
    pub servers: Vec<String>,
    /// A skill that the user put in the folder may have been written by anyone.
    pub has_outside_text: bool,
}

pub fn listing(core: &Core, settings: &Settings) -> Result<Listing> {
    let mut ready = discover(core, settings).usable;
    ready.retain(|skill| needs(core, settings, skill).is_empty());
    let lines: String = ready.iter().map(|skill| format!("\n{}", skill.prompt_line().replace('<', "‹"))).collect();
    Ok(Listing {
        skills: if lines.is_empty() {
            lines
        } else {
            format!("\nSkills, to load first with call_tool use_skill{{name}}:{lines}")
        },
        servers: core.servers().definitions()?.into_iter().map(|server| server.name).collect(),
        has_outside_text: ready.iter().any(|skill| skill.folder().is_some()),
    })
}

/// Every added tool, and the servers whose tools are not known. Such a one is started only if the query names it.
pub async fn specs(core: &Core, settings: &Settings, query: &str) -> Result<(Vec<ToolSpec>, Vec<String>)> {
    let (mut specs, mut unlisted): (Vec<ToolSpec>, _) =
        (discover(core, settings).usable.iter().flat_map(skills::specs).collect(), Vec::new());
    for server in core.servers().definitions()? {
        let tools = match query.contains(&server.name) {
            true => core.servers().tools(&server).await.ok(),
            false => core.servers().pool().known_tools(&server),
        };
        let Some(tools) = tools else {
            unlisted.push(server.name);
            continue;
        };
        let spec = |tool: reins_mcp::Tool| ToolSpec {
            name: tool_name(&server.name, &tool.name),
            description: tool.description,
            parameters: tool.schema,
        };
        specs.extend(tools.into_iter().map(spec));
    }
    Ok((specs, unlisted))
}

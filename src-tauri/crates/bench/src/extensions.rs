//! What a plain question costs once everything is switched on and much has been added.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use reins_assistant::{Assistant, Options};
use reins_mcp::test_servers::Scripted;

use crate::figure::Figure;
use crate::rig::Rig;
use crate::tokens::{self, QUESTION};

const SERVERS: usize = 4;
const TOOLS_EACH: usize = 50;
const SKILLS: usize = 10;
const SWITCHES: [&str; 4] =
    ["ASSISTANT_ENABLE_WEB", "ASSISTANT_ENABLE_SHELL", "ASSISTANT_ENABLE_EMAIL", "ASSISTANT_ENABLE_INBOX"];

pub fn run(reins: &Path) -> Result<Vec<Figure>> {
    let mut rig = Rig::answering(reins);
    rig.env.extend(SWITCHES.map(|switch| (switch, "1".to_owned())));
    let env = rig.home.env(&rig.model).into_iter().collect();
    let options = Options { env, default_workspace: rig.home.workspace().into(), worker_program: reins.into() };
    let assistant = Assistant::open(&options)?;

    let (server, runtime) = (Scripted::with_tools(TOOLS_EACH), tokio::runtime::Runtime::new()?);
    for number in 0..SERVERS {
        let added = runtime.block_on(assistant.add_servers(&server.json(&format!("server-{number}"))))?;
        ensure!(added[0].tools.as_ref().map(Vec::len) == Some(TOOLS_EACH), "{added:?}");
    }
    for number in 0..SKILLS {
        let folder = Path::new(&assistant.skills()?.folder).join(format!("weekly-report-{number}"));
        let purpose = "Write the weekly report of a team from its notes, its calendar and the mail that it has sent";
        fs::create_dir(&folder)?;
        let skill = format!("---\nname: weekly-report-{number}\ndescription: {purpose}.\n---\nRead the notes.\n");
        fs::write(folder.join("SKILL.md"), skill)?;
    }

    let cost = rig.cost(&["-p", QUESTION])?;
    let sent = rig.model.requests();
    let (last_server, last_skill) = (format!("server-{}", SERVERS - 1), format!("weekly-report-{}", SKILLS - 1));
    for offered in [&last_server, &last_skill, "web_search", "run_shell_command", "send_email", "search_mail"] {
        ensure!(sent[0].raw.contains(offered), "the model was not told of {offered}");
    }
    let label = format!("Every tool, {} of MCP, {SKILLS} skills", SERVERS * TOOLS_EACH);
    Ok(vec![
        Figure::count(format!("{label}: model calls"), sent.len()).at_most(1),
        Figure::count(format!("{label}: input tokens"), tokens::sent(&sent)).at_most(2_400),
        cost.cpu(&label),
    ])
}

//! MCP servers, skills and attachments.

use std::path::PathBuf;

use clap::Subcommand;
use reins_assistant::view::{ServerState, ServerView, SkillState, SkillView};
use reins_assistant::{Result, counted};
use serde_json::json;

use super::config::{ask_secret, require_lasting_storage};
use crate::draw::{self, entry, hint};
use crate::exit::{Exit, bad_usage, io_problem};
use crate::screen::{Line, Tone};
use crate::session::Session;

#[derive(Subcommand)]
pub enum ServerChange {
    /// Add the servers in a file of `mcpServers` JSON; without a file, read it from standard input
    Add { file: Option<PathBuf> },
    /// Start a server, and show its tools and what it wrote to stderr
    Test { name: String },
    /// Sign in to a remote server, in your browser
    SignIn { name: String },
    /// Remove a server, with its secrets and grants
    Remove { name: String },
}

#[derive(Subcommand)]
pub enum SkillChange {
    /// Save a skill's credential, typed unseen or piped in, for addresses under a prefix
    Credential { skill: String, prefix: String },
    /// Forget a skill's credential
    Forget { skill: String },
}

pub async fn servers(session: &Session<'_>, change: Option<ServerChange>) -> Result<Exit> {
    let (assistant, screen, is_listing) = (&session.assistant, session.screen, change.is_none());
    let servers = match change {
        None => Some(assistant.servers()?),
        Some(ServerChange::Add { file: None }) if session.is_chat => {
            return Err(bad_usage("Name a file that holds the JSON."));
        }
        Some(ServerChange::Add { file }) => {
            let read = file.map_or_else(|| std::io::read_to_string(std::io::stdin()), std::fs::read_to_string);
            let pasted = read.map_err(|error| io_problem("read the JSON", &error))?;
            session.wait("Starting", assistant.add_servers(&pasted)).await.transpose()?
        }
        Some(ServerChange::Test { name }) => {
            session.wait("Starting", assistant.test_server(&name)).await.transpose()?.map(|it| vec![it])
        }
        Some(ServerChange::SignIn { name }) => {
            let open = |url: String| screen.alert(Line::new(Tone::Plain, &format!("Open this in your browser: {url}")));
            session
                .wait("Waiting for the browser", assistant.sign_in(&name, &open))
                .await
                .transpose()?
                .map(|it| vec![it])
        }
        Some(ServerChange::Remove { name }) => {
            assistant.remove_server(&name)?;
            screen.report(&json!({ "removed": name }), [draw::done(&format!("Removed {name}"))]);
            return Ok(Exit::Done);
        }
    };
    let Some(servers) = servers else { return Ok(Exit::Interrupted) };
    let none = format!("No MCP servers yet. Add one with `{} FILE`.", screen.spell("mcp add"));
    screen.report(&servers, draw::or_else(servers.iter().flat_map(server).collect(), &none));
    Ok(if is_listing || servers.iter().all(|server| server.error.is_none()) { Exit::Done } else { Exit::Failed })
}

fn server(server: &ServerView) -> Vec<Line> {
    let (tone, state) = match server.state {
        ServerState::Stopped => (Tone::Quiet, "starts when needed"),
        ServerState::Starting => (Tone::Quiet, "starting"),
        ServerState::Running => (Tone::Good, "running"),
        ServerState::NeedsSignIn => (Tone::Warning, "needs you to sign in"),
        ServerState::Failed => (Tone::Bad, "failed"),
    };
    let mut lines = vec![Line::new(Tone::Strong, &server.name).with(tone, &format!("  {state}")), hint(&server.target)];
    lines.extend(
        server
            .tools
            .iter()
            .map(|tools| Line::new(Tone::Plain, &format!("{}: {}", counted(tools.len(), "tool"), tools.join(", ")))),
    );
    lines.extend(server.error.as_deref().map(draw::warning));
    let stderr = Some(server.stderr.trim_end()).filter(|text| !text.is_empty());
    lines.extend(stderr.map(|text| entry::command_says().with_body(Tone::Quiet, text)));
    lines
}

pub fn skills(session: &Session, change: Option<SkillChange>) -> Result<Exit> {
    match change {
        Some(SkillChange::Credential { skill, prefix }) => {
            require_lasting_storage(session, "the credential")?;
            let Some(secret) = ask_secret(session, "The credential")? else { return Ok(Exit::Interrupted) };
            session.assistant.set_skill_credential(&skill, &prefix, &secret)?;
        }
        Some(SkillChange::Forget { skill }) => session.assistant.set_skill_credential(&skill, "", "")?,
        None => {}
    }
    let (view, save) = (session.assistant.skills()?, session.screen.spell("skills credential"));
    let row = |skill: &SkillView| {
        let (tone, state, detail) = match (skill.state, skill.credential.as_ref().filter(|it| !it.is_saved)) {
            (SkillState::Ready, _) => (Tone::Good, "ready", skill.description.clone()),
            (SkillState::NeedsSetup, Some(it)) => {
                (Tone::Warning, "needs set-up", format!("{} `{save} {} {}`", it.help, skill.name, it.prefix))
            }
            (SkillState::NeedsSetup, None) => (Tone::Warning, "needs set-up", skill.detail.clone()),
            (SkillState::Broken, _) => (Tone::Bad, "broken", skill.detail.clone()),
        };
        vec![(Tone::Accent, skill.name.clone()), (tone, state.to_owned()), (Tone::Plain, detail)]
    };
    let off = (!view.enabled).then(|| draw::warning("Skills are off (enableSkills)."));
    let folder = hint(&format!("Your own go in {}. Name one in a message as @name.", view.folder));
    session.screen.report(&view, off.into_iter().chain(draw::table(view.skills.iter().map(row))).chain([folder]));
    Ok(Exit::Done)
}

/// All of them or none.
pub fn attach_all(session: &Session, conversation: &str, files: &[PathBuf]) -> Result<()> {
    let mut attached = Vec::new();
    let ended = files
        .iter()
        .try_for_each(|file| session.assistant.attach_file(conversation, file).map(|it| attached.push(it.id)));
    if ended.is_err() {
        attached.iter().try_for_each(|id| session.assistant.detach(id))?;
    }
    ended
}

/// Attaches a file or, with `clears`, takes all away, and shows what the next message will bring.
pub fn attach(session: &mut Session, file: Option<String>, clears: bool) -> Result<Exit> {
    let conversation = session.open_conversation()?;
    if clears {
        session.assistant.attachments(&conversation)?.iter().try_for_each(|it| session.assistant.detach(&it.id))?;
    }
    attach_all(session, &conversation, file.map(PathBuf::from).as_slice())?;
    let waiting = session.assistant.attachments(&conversation)?;
    let lines = waiting.iter().map(entry::attachment).collect();
    session.screen.report(&waiting, draw::or_else(lines, "Nothing is attached to the next message."));
    Ok(Exit::Done)
}

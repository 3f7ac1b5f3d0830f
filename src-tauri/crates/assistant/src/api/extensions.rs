//! MCP servers and skills.

use futures_util::future::join_all;
use reins_mcp::{Definition, State, Transport};
use reins_skills::{Skill, Skills, UrlPrefix};

use super::Assistant;
use crate::extensions::{self, credential_name};
use crate::settings::fields;
use crate::view::{CredentialView, ServerState, ServerView, SkillState, SkillView, SkillsView};
use crate::{Problem, ProblemCode, Result, visible, visible_line};

fn shown(text: &str) -> String {
    visible_line(text).into_owned()
}

impl Assistant {
    /// Starts none of them.
    pub fn servers(&self) -> Result<Vec<ServerView>> {
        Ok(self.core.servers().definitions()?.iter().map(|server| self.server_view(server)).collect())
    }

    fn server_view(&self, server: &Definition) -> ServerView {
        let status = self.core.servers().pool().status(server);
        let target = match &server.transport {
            Transport::Stdio { command, args, .. } => [std::slice::from_ref(command), args].concat().join(" "),
            Transport::Http { url, .. } => url.clone(),
        };
        ServerView {
            name: server.name.clone(),
            target: shown(&target),
            is_remote: matches!(server.transport, Transport::Http { .. }),
            state: match status.state {
                State::Stopped => ServerState::Stopped,
                State::Starting => ServerState::Starting,
                State::Running => ServerState::Running,
                State::NeedsSignIn => ServerState::NeedsSignIn,
                State::Failed => ServerState::Failed,
            },
            tools: status.tools.map(|tools| tools.iter().map(|tool| shown(tool)).collect()),
            stderr: visible(&status.stderr).into_owned(),
            error: status.last_error.as_deref().map(shown),
        }
    }

    /// Takes the usual `mcpServers` JSON, saves its secrets as `secretStorage` says, and starts each server once to
    /// list its tools. One that does not start is kept, and its view says why.
    pub async fn add_servers(&self, pasted: &str) -> Result<Vec<ServerView>> {
        let pasted = pasted.to_owned();
        let added = self.core.blocking(move |core| core.servers().add(&pasted)).await??;
        added.iter().try_for_each(|server| self.revoke_tools_of(&server.name))?;
        Ok(join_all(added.iter().map(|server| self.started(server))).await)
    }

    async fn started(&self, server: &Definition) -> ServerView {
        let error = self.core.servers().pool().list_tools(server).await.err();
        ServerView { error: error.map(|error| shown(&error.to_string())), ..self.server_view(server) }
    }

    /// Starts a server if need be, and lists its tools afresh.
    pub async fn test_server(&self, name: &str) -> Result<ServerView> {
        Ok(self.started(&self.core.servers().named(name)?).await)
    }

    /// Stops it, and forgets its secrets and its tools' grants.
    pub fn remove_server(&self, name: &str) -> Result<()> {
        self.core.servers().remove(name)?;
        self.revoke_tools_of(name)
    }

    fn revoke_tools_of(&self, name: &str) -> Result<()> {
        self.core.store.write(|tx| {
            for stored in tx.grants(None)? {
                if matches!(crate::log::decode(&stored.body)?, crate::gate::Grant::Tool { server, .. } if server == name) {
                    tx.revoke_grant(stored.id)?;
                }
            }
            Ok(())
        })
    }

    /// Calls `open` with the address for the user's browser, and waits up to ten minutes for them to sign in there.
    pub async fn sign_in(&self, name: &str, open: &(dyn Fn(String) + Send + Sync)) -> Result<ServerView> {
        let server = self.core.servers().named(name)?;
        let failed =
            |error: reins_mcp::McpError| Problem::new(ProblemCode::BadSettings, shown(&format!("{name}: {error}.")));
        let signing_in = self.core.servers().pool().sign_in(&server).await.map_err(failed)?;
        open(signing_in.url().to_string());
        signing_in.finish().await.map_err(failed)?;
        Ok(self.started(&server).await)
    }

    /// Also makes the user's skills folder, so that it can be opened.
    pub fn skills(&self) -> Result<SkillsView> {
        let (settings, folder) = (self.core.settings()?, extensions::skills_folder(&self.core));
        std::fs::create_dir_all(&folder).map_err(|error| Problem::file(&folder, error))?;
        let Skills { usable, broken } = Skills::discover(&folder);
        let view = |skill: &Skill| {
            let needs: Vec<String> =
                extensions::needs(&self.core, &settings, skill).iter().map(ToString::to_string).collect();
            SkillView {
                name: skill.name.clone(),
                description: shown(&skill.description),
                is_bundled: skill.folder().is_none(),
                state: if needs.is_empty() { SkillState::Ready } else { SkillState::NeedsSetup },
                detail: shown(&needs.join("; ")),
                credential: skill.credential.as_ref().map(|form| CredentialView {
                    prefix: form.prefix.to_string(),
                    help: shown(&form.help),
                    is_saved: settings.has_named_secret(&credential_name(&skill.name)),
                }),
            }
        };
        let broken = broken.into_iter().map(|skill| SkillView {
            name: shown(&skill.name),
            description: String::new(),
            is_bundled: false,
            state: SkillState::Broken,
            detail: shown(&skill.why),
            credential: None,
        });
        let skills = usable.iter().map(view).chain(broken).collect();
        Ok(SkillsView { enabled: settings.is_on(fields::ENABLE_SKILLS), folder: folder.display().to_string(), skills })
    }

    /// Saves a skill's credential, to be sent only to addresses under `prefix`. An empty secret forgets it.
    pub fn set_skill_credential(&self, skill: &str, prefix: &str, secret: &str) -> Result<()> {
        let bad_input = |message: String| Problem::new(ProblemCode::BadInput, message);
        let saved = match secret.trim() {
            "" => None,
            secret if secret.contains(char::is_control) => {
                return Err(bad_input("A credential is one line of text.".to_owned()));
            }
            secret => {
                let prefix: UrlPrefix = prefix
                    .trim()
                    .parse()
                    .map_err(|error| bad_input(format!("The credential was not saved: {error}.")))?;
                let skills = Skills::discover(&extensions::skills_folder(&self.core));
                let wanted = skills.get(skill).filter(|found| found.credential.is_some());
                wanted.ok_or_else(|| bad_input(format!("No skill called {skill:?} takes a credential.")))?;
                Some(format!("{prefix} {secret}"))
            }
        };
        self.core.sources.change(|| self.core.settings()?.save_named_secret(&credential_name(skill), saved.as_deref()))
    }
}

//! What happens around every tool call, a sub-agent's too: the user's hooks, and the diagnosis of a failure.

use reins_models::{Arguments, ToolCall};
use reins_store::Trust;

use super::Turn;
use crate::action::Outcome;
use crate::hooks::{self, HookEvent, HookReply};
use crate::log::{Event, Halt, Note};
use crate::settings::{Settings, fields};
use crate::view::{Layer, StepStatus, TurnResult};
use crate::{Problem, ProblemCode, Result, hypothesis, learning, memory, tools};

/// A call as the hooks left it.
#[derive(Clone)]
pub struct Vetted {
    pub call: ToolCall,
    pub is_rewritten: bool,
    pub refusal: Option<String>,
}

impl Turn<'_> {
    async fn hook(&self, settings: &Settings, event: HookEvent) -> Result<HookReply, String> {
        let ended = self.ticket.token.run_until_cancelled(hooks::run(self.core, settings, event)).await;
        ended.unwrap_or_else(|| Err("the turn was stopped while a hook ran".to_owned()))
    }

    pub(super) async fn before_run(&mut self, settings: &Settings) -> Result<(), Halt> {
        if !hooks::exist(self.core, settings, fields::HOOK_RUN_START) {
            return Ok(());
        }
        let unsent: Vec<&str> = self.branch.events().rev().map_while(Event::typed).collect();
        let (messages, conversation) = (unsent.len(), self.owner.id().to_owned());
        let message = match messages {
            0 => self.branch.last_message().to_owned(),
            _ => unsent.into_iter().rev().collect::<Vec<_>>().join("\n\n"),
        };
        match self.hook(settings, HookEvent::RunStart { conversation, message }).await {
            Ok(HookReply { output: Some(text), .. }) => {
                Ok(self.note(Note::new(Layer::Execution, "A hook added a note for the model").telling(&text))?)
            }
            Ok(_) => Ok(()),
            Err(reason) => {
                if messages > 0 {
                    self.write(|writer, _| writer.append(Event::Withheld { messages }, Trust::Trusted))?;
                }
                Err(Problem::new(ProblemCode::BadInput, format!("The turn did not start, because {reason}")).into())
            }
        }
    }

    pub(super) async fn after_run(&mut self, result: &TurnResult) -> Result<()> {
        let Some(settings) = self.core.settings().ok().filter(|it| hooks::exist(self.core, it, fields::HOOK_RUN_END))
        else {
            return Ok(());
        };
        let (conversation, reply) = (result.conversation.clone(), result.reply.clone());
        match hooks::run(self.core, &settings, HookEvent::RunEnd { conversation, status: result.status, reply }).await {
            Ok(_) => Ok(()),
            Err(reason) => self.notice(&format!("At the end of the run, {reason}")),
        }
    }

    pub(super) async fn before_tools(&self, settings: &Settings, calls: Vec<ToolCall>) -> Vec<Vetted> {
        let has_hooks = hooks::exist(self.core, settings, fields::HOOK_BEFORE_TOOL);
        let mut vetted = Vec::new();
        for call in calls {
            let mut it = Vetted { call, is_rewritten: false, refusal: None };
            // A call that cannot be resolved cannot run either.
            if let Some((tool, arguments)) = has_hooks.then(|| tools::resolve(&it.call)).flatten() {
                let event =
                    HookEvent::BeforeTool { conversation: self.owner.id().to_owned(), tool: tool.clone(), arguments };
                match self.hook(settings, event).await {
                    Ok(HookReply { arguments: Some(new), .. }) => {
                        (it.call.name, it.call.arguments, it.is_rewritten) = (tool, Arguments::Object(new), true);
                    }
                    Ok(_) => {}
                    Err(reason) => it.refusal = Some(reason),
                }
            }
            vetted.push(it);
        }
        vetted
    }

    /// `has_run` is false for a call that was refused before it ran.
    pub(super) async fn after_tool(
        &self,
        settings: &Settings,
        call: &ToolCall,
        outcome: Outcome,
        has_run: bool,
    ) -> Outcome {
        let is_hooked = has_run && hooks::exist(self.core, settings, fields::HOOK_AFTER_TOOL);
        let has_failed =
            outcome.status == StepStatus::Failed || outcome.evidence.exit_code.is_some_and(|code| code != 0);
        let Some((tool, arguments)) = (is_hooked || has_failed).then(|| tools::resolve(call)).flatten() else {
            return outcome;
        };
        let mut outcome = match has_failed {
            true => self.diagnosed(settings, &tool, &arguments, outcome.clone()).await.unwrap_or(outcome),
            false => outcome,
        };
        if !is_hooked {
            return outcome;
        }
        let (conversation, status, output) = (self.owner.id().to_owned(), outcome.status, outcome.content.clone());
        let (content, note) =
            match self.hook(settings, HookEvent::AfterTool { conversation, tool, arguments, status, output }).await {
                Ok(HookReply { output: Some(new), .. }) => (new, "A hook rewrote the output".to_owned()),
                Ok(_) => return outcome,
                Err(reason) => {
                    let ending = reins_store::ActionState::from(status).word();
                    (
                        format!("The call did run, and ended as {ending}. Its output is withheld, because {reason}"),
                        format!("Its output was withheld, because {reason}"),
                    )
                }
            };
        outcome.pictures.clear();
        // The model has not seen the file as it is, so it may not overwrite it.
        outcome.evidence.seen.iter_mut().for_each(|(_, hash)| hash.clear());
        Outcome { summary: format!("{}. {note}", outcome.summary), content, ..outcome }
    }

    async fn diagnosed(
        &self,
        settings: &Settings,
        tool: &str,
        arguments: &serde_json::Value,
        mut outcome: Outcome,
    ) -> Result<Outcome> {
        let path = arguments["path"].as_str().filter(|_| tools::needs_its_path(tool)).map(str::to_owned);
        let (standing, arguments, evidence) = (self.standing(settings)?, arguments.clone(), outcome.evidence.clone());
        let probing = self
            .core
            .blocking(move |core| hypothesis::diagnose(core, &standing, path.as_deref(), &arguments, &evidence));
        let Some(found) = probing.await? else { return Ok(outcome) };
        (outcome.evidence.cause, outcome.evidence.question) = (Some(found.cause), found.choice);
        let likely = format!("The likely cause is {}: {}", found.cause.words(), found.text);
        // It quotes names from the disk.
        outcome = Outcome { trust: Trust::Untrusted, ..outcome.noting(&likely) }
            .logging(Event::Noted(Note::new(Layer::Hypothesis, &likely)));
        if !memory::is_on(settings, &self.conversation) {
            return Ok(outcome);
        }
        Ok(match self.core.store.read(|tx| learning::recoveries(tx, found.cause))?.join(", ") {
            none if none.is_empty() => outcome,
            tools => {
                let advice = format!("What has worked after this before, best first: {tools}");
                outcome.telling_model(&advice).logging(Event::Noted(Note::new(Layer::Learning, &advice)))
            }
        })
    }
}

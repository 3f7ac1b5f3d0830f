//! Carrying a plan through a turn: its checks, and the way from a draft to the user's approval.

use std::path::Path;

use reins_models::{Message, Request};
use reins_store::{ActionState, Consent, Trust};

use super::{Route, Turn};
use crate::action::{Action, Outcome};
use crate::files::Paths;
use crate::journal::{Journaled, Staged};
use crate::log::{Branch, Event, Halt, Note, Ruled, sources};
use crate::phrase::shortened;
use crate::plan::{Check, CheckRun, Plan, PlanMove, Scene, Verdict};
use crate::settings::{Settings, fields};
use crate::shell::Command;
use crate::view::{Layer, PlanStage, SourceKind, StepState, StepStatus, Tier, TurnEvent};
use crate::{Result, untrusted};

const MAX_CRITIQUE_CHARS: usize = 3_000;
const CRITIC: &str = "You attack a draft plan before its user approves it. List its worst faults, at most five and briefly: \
    missing or misordered steps, wrong assumptions, risks, and checks that could pass without the work being done.";
const SCRIPT_ENDINGS: [&str; 8] = ["sh", "bash", "ps1", "py", "js", "ts", "rb", "pl"];

fn failed(title: &str, reason: impl std::fmt::Display) -> Result<Outcome> {
    Ok(Outcome::failed(title, reason))
}

impl Turn<'_> {
    pub(super) fn plan_stage(&self) -> Option<PlanStage> {
        self.plan.as_ref().map(|plan| plan.stage)
    }

    pub(super) async fn move_plan(&self, settings: &Settings, asked: PlanMove) -> Result<Outcome> {
        let title = asked.title();
        match (asked, self.plan.clone()) {
            (PlanMove::Lay(new), Some(draft)) if draft.stage.is_read_only() => {
                let stage = if draft.stage == PlanStage::Revising { PlanStage::Finalizing } else { draft.stage };
                let plan = Plan { stage, critique: draft.critique, ..*new };
                Ok(Outcome::new(StepStatus::Done, format!("Drafted “{}”", plan.goal)).logging(Event::Plan(plan.into())))
            }
            // Two were laid in one round.
            (PlanMove::Lay(_), Some(old)) if old.stage.is_open() => failed(&title, "a plan is already under way"),
            (PlanMove::Lay(new) | PlanMove::Adopt(new), _) => {
                let outcome = Outcome::new(StepStatus::Done, format!("Began the plan “{}”", new.goal));
                self.start_steps(settings, Plan { stage: PlanStage::Active, ..*new }, outcome, Vec::new()).await
            }
            (_, None) => failed(&title, "there is no plan"),
            (_, Some(plan)) if plan.stage != PlanStage::Active => failed(&title, "the plan is not under way"),
            (PlanMove::Advance, Some(plan)) => {
                let outcome = Outcome::new(StepStatus::Done, "The user changed the plan");
                self.start_steps(settings, plan, outcome, Vec::new()).await
            }
            (PlanMove::Finish(number), Some(mut plan)) => {
                let step = match plan.step(number) {
                    Ok(step) if step.state == StepState::Active => step.clone(),
                    Ok(step) => return failed(&title, format!("it is {}", step.state.word())),
                    Err(reason) => return failed(&title, reason),
                };
                let verdict = match step.check {
                    Some(Check::Command { command }) => match self.check_command(settings, command).await? {
                        Ok(command) => {
                            let (waiting, so_far) = Default::default();
                            let run =
                                CheckRun { plan: plan.id, step: number, closes_step: true, command, waiting, so_far };
                            return Ok(Outcome::new(StepStatus::Done, title).then(Action::Check(run)));
                        }
                        Err(verdict) => Some(verdict),
                    },
                    Some(check) => Some(self.run_typed(settings, &plan, check).await?),
                    None => None,
                };
                self.close_step(settings, plan, number, verdict).await
            }
        }
    }

    async fn check_command(&self, settings: &Settings, text: String) -> Result<Result<Command, Verdict>> {
        if !settings.is_on(fields::ENABLE_SHELL) {
            return Ok(Err(Verdict::CannotRun("commands are switched off (enableShell)".to_owned())));
        }
        let (settings, workspace) = (settings.clone(), self.conversation.workspace.clone().into());
        let command = self.core.blocking(move |core| Command::new(core, &settings, workspace, text)).await??;
        Ok(Ok(if command.can_be_guarded() { command.guarded() } else { command }))
    }

    /// From the whole branch, since a summary may stand in for the turn that read one.
    fn fetched_pages(&self) -> Result<Vec<String>> {
        let head = self.branch.0.last().map(|last| last.id);
        let whole = self.core.store.read(|tx| Branch::load(tx, head, u32::MAX, None))?;
        Ok(sources(&whole.0)
            .filter(|source| source.kind == SourceKind::Page)
            .map(|page| page.location.clone())
            .collect())
    }

    /// The finished actions of this conversation, and of those that it was forked from.
    pub(super) fn done_actions(&self) -> Result<Vec<Journaled>> {
        let of = |conversation| self.core.store.read(|tx| Journaled::all_in(tx, conversation, ActionState::Done));
        Ok(self.branch.origins().chain([self.owner.id()]).map(of).collect::<Result<Vec<_>>>()?.concat())
    }

    async fn run_typed(&self, settings: &Settings, plan: &Plan, check: Check) -> Result<Verdict> {
        let mut scene = Scene { standing: self.standing(settings)?, mailed: Vec::new(), fetched: Vec::new() };
        match check {
            Check::Fetched { .. } => scene.fetched = self.fetched_pages()?,
            Check::Mailed { .. } => {
                for entry in self.done_actions()?.iter().filter(|entry| entry.time >= plan.began && !entry.imported) {
                    if let Action::Mail(sent) = &entry.staged.action {
                        scene.mailed.extend(sent.mail.recipients());
                    }
                }
            }
            _ => {}
        }
        self.with_reader(move |reader| check.run(&reader, &scene)).await
    }

    /// Starts the steps that are ready and runs their checks. Commands take over the call, one after another.
    async fn start_steps(
        &self,
        settings: &Settings,
        mut plan: Plan,
        mut outcome: Outcome,
        mut waiting: Vec<u32>,
    ) -> Result<Outcome> {
        waiting.extend(plan.start_ready_steps());
        let mut commands = Vec::new();
        for number in waiting {
            match plan.step(number).ok().and_then(|step| step.check.clone()) {
                Some(Check::Command { command }) => commands.push((number, command)),
                Some(check) => {
                    let verdict = self.run_typed(settings, &plan, check).await?;
                    plan.step(number).into_iter().for_each(|step| step.note_start(&verdict));
                }
                None => {}
            }
        }
        if let Some(((step, text), rest)) = commands.split_first()
            && let Ok(command) = self.check_command(settings, text.clone()).await?
        {
            let (waiting, so_far) = (rest.iter().map(|(number, _)| *number).collect(), outcome.summary.clone());
            let run = CheckRun { plan: plan.id.clone(), step: *step, closes_step: false, command, waiting, so_far };
            outcome = outcome.then(Action::Check(run));
        }
        Ok(outcome.telling_model(&plan.for_model()).logging(Event::Plan(plan.into())))
    }

    async fn close_step(
        &self,
        settings: &Settings,
        mut plan: Plan,
        number: u32,
        verdict: Option<Verdict>,
    ) -> Result<Outcome> {
        let began = plan.began;
        let Ok(step) = plan.step(number) else { return failed("Finish the step", "it is gone") };
        let command = step.check.as_ref().and_then(Check::command);
        let is_own_test = command.map(|command| self.wrote_test(command, began)).transpose()?.unwrap_or(false);
        let tier = step.close(verdict, is_own_test);
        let (status, is) = if tier == Tier::Red { (StepStatus::Failed, "is not") } else { (StepStatus::Done, "is") };
        let summary = format!("Step {number}, “{}”, {is} done ({}): {}", step.title, tier.word(), step.note);
        let note = Note { tier: Some(tier), ..Note::new(Layer::Verification, &summary) };
        let outcome = Outcome::new(status, summary).logging(Event::Noted(note));
        self.start_steps(settings, plan, outcome, Vec::new()).await
    }

    /// Whether, during the plan, the model wrote a test, or a script that the command names.
    fn wrote_test(&self, command: &str, since: reins_store::Millis) -> Result<bool> {
        let done = self.done_actions()?;
        let is_test = |path: &Path| {
            let relative =
                path.strip_prefix(&self.conversation.workspace).unwrap_or(path).to_string_lossy().to_lowercase();
            let is_script = path.extension().is_some_and(|ending| SCRIPT_ENDINGS.iter().any(|known| ending == *known));
            relative.split(|c: char| !c.is_alphabetic()).any(|word| ["test", "tests", "spec"].contains(&word))
                || (is_script && path.file_name().is_some_and(|name| command.contains(&*name.to_string_lossy())))
        };
        let own = done.iter().filter(|entry| entry.time >= since && !matches!(entry.staged.action, Action::Check(_)));
        Ok(own.flat_map(Journaled::changes).flat_map(|change| change.places()).any(|place| is_test(&place.path)))
    }

    pub(super) async fn run_check(&self, settings: &Settings, run: CheckRun, paths: Paths) -> Result<Outcome> {
        let is_current = |plan: &Plan| plan.id == run.plan && plan.open_steps().any(|(number, _)| number == run.step);
        let Some(mut plan) = self.plan.clone().filter(is_current) else {
            return Ok(Outcome::new(
                StepStatus::Stale,
                format!("The check of step {} was not run: the plan has changed", run.step),
            ));
        };
        let ran = self.command(run.command.clone(), paths).await?;
        let verdict = match ran.evidence.exit_code {
            Some(0) => Verdict::Passes,
            Some(code) => Verdict::Fails(format!("exit code {code}")),
            None => Verdict::CannotRun(ran.summary.clone()),
        };
        if let Ok(step) = plan.step(run.step) {
            // The user may have edited the command before approving it.
            step.set_check(Some(Check::Command { command: run.command.text }));
            if !run.closes_step {
                step.note_start(&verdict);
            }
        }
        let outcome = if run.closes_step {
            self.close_step(settings, plan, run.step, Some(verdict)).await?
        } else {
            self.start_steps(settings, plan, Outcome::new(StepStatus::Done, run.so_far), run.waiting).await?
        };
        let printed = format!("The check of step {} printed:\n{}", run.step, untrusted::wrap(&ran.content));
        let status = if ran.status == StepStatus::Unknown { ran.status } else { outcome.status };
        Ok(Outcome { status, changes: ran.changes, ..outcome.telling_model(&printed) })
    }

    /// Does what the plan's stage calls for before the model is asked. Returns whether it did anything.
    pub(super) async fn tend_plan(&mut self, settings: &Settings, route: &Route) -> Result<bool, Halt> {
        let Some(mut plan) = self.plan.clone().filter(|plan| plan.is_edited || plan.stage == PlanStage::Finalizing)
        else {
            return Ok(false);
        };
        if std::mem::take(&mut plan.is_edited) {
            let (is_active, told) = (plan.stage == PlanStage::Active, plan.for_model());
            self.set_plan(plan, is_active.then_some(PlanMove::Advance), settings)?;
            if !is_active {
                self.note(Note::new(Layer::Planning, "Told the model of your change to the plan").telling(&told))?;
            }
        } else if plan.steps.is_empty() {
            return Ok(false);
        } else if plan.critique.is_none() {
            let critique = self.ticket.token.run_until_cancelled(self.criticize(settings, route, &plan)).await;
            let critique = critique.ok_or(Halt::Cancelled)??;
            let told = format!(
                "A critic says of the draft:\n{}\nMend what is right in that with make_plan.",
                critique.replace('<', "‹")
            );
            self.note(Note::new(Layer::Planning, "A critic attacked the draft").telling(&told))?;
            self.set_plan(Plan { stage: PlanStage::Revising, critique: Some(critique), ..plan }, None, settings)?;
        } else {
            // If the user declines it, plan mode goes on.
            plan.stage = PlanStage::Drafting;
            self.set_plan(plan.clone(), Some(PlanMove::Adopt(plan.into())), settings)?;
        }
        Ok(true)
    }

    /// The model has answered the critic without a new draft, so the old one goes to the user. Returns whether so.
    pub(super) fn keep_draft(&mut self, settings: &Settings) -> Result<bool> {
        let Some(plan) = self.plan.clone().filter(|plan| plan.stage == PlanStage::Revising) else { return Ok(false) };
        self.set_plan(Plan { stage: PlanStage::Finalizing, ..plan }, None, settings).map(|()| true)
    }

    fn set_plan(&mut self, plan: Plan, then: Option<PlanMove>, settings: &Settings) -> Result<()> {
        let (standing, paths) = (self.standing(settings)?, self.core.paths(&self.conversation.workspace));
        self.write(|writer, _| {
            writer.append(Event::Plan(plan.into()), Trust::Trusted)?;
            let Some(action) = then.map(Action::Plan) else { return Ok(()) };
            let (title, ruling) = (action.title(&paths), standing.rule(&action));
            let consent = standing.allows_unasked(&action).then_some(Consent::Rule);
            let id = writer.stage(&Staged { action, tool: String::new(), paths, edited: false }, None, consent)?;
            writer
                .log(vec![Event::Ruled { rulings: vec![Ruled { title, ruling: ruling.describe(), action: Some(id) }] }])
        })
    }

    async fn criticize(&self, settings: &Settings, route: &Route, plan: &Plan) -> Result<String> {
        (self.observer)(TurnEvent::Working { title: "A critic reads the draft".to_owned() });
        let mut request = Request {
            model: route.target.model.clone(),
            system: CRITIC.to_owned(),
            tools: Vec::new(),
            messages: vec![Message::User(plan.document())],
            max_output_tokens: None,
        };
        let (reply, _) = route.call(self.core, &self.payer(settings), &mut request, None, &mut |_| ()).await?;
        Ok(shortened(reply.text.trim(), MAX_CRITIQUE_CHARS))
    }
}

//! The tools that organize long work: plans, sub-agents and questions.

use serde::Deserialize;
use serde_json::{from_value, json};

use super::{ERRAND_TOOLS, Tool, object};
use crate::action::{Action, Errand};
use crate::phrase::shortened;
use crate::plan::{self, Check, MAX_STEPS, Plan, PlanMove, PlanStep};
use crate::question::Choice;
use crate::settings::fields;
use crate::view::PlanStage;

const MAX_APPROACH_CHARS: usize = 8_000;
const MAX_CHECK_BYTES: usize = 4_000;
const MAX_ERRANDS: usize = 8;
const MAX_OPTIONS: usize = 6;
const MAX_QUESTION_CHARS: usize = 500;

#[derive(Deserialize)]
struct Draft {
    goal: String,
    #[serde(default)]
    approach: String,
    steps: Vec<DraftStep>,
}

#[derive(Deserialize)]
struct DraftStep {
    title: String,
    after: Option<Vec<u32>>,
    check: Option<Check>,
}

#[derive(Deserialize)]
struct Finish {
    step: u32,
}

#[derive(Deserialize)]
struct Errands {
    tasks: Vec<String>,
    tools: Option<Vec<String>>,
}

impl DraftStep {
    fn into_step(self, number: u32) -> Result<PlanStep, String> {
        let after = self.after.unwrap_or_else(|| (number > 1).then(|| number - 1).into_iter().collect());
        if after.iter().any(|earlier| !(1..number).contains(earlier)) {
            return Err(format!("step {number} can only come after earlier steps, which are numbered from 1"));
        }
        let is_blank = |value: &serde_json::Value| value.as_str().is_some_and(|text| text.trim().is_empty());
        let check = json!(self.check);
        if check.as_object().is_some_and(|fields| fields.values().any(is_blank))
            || check.to_string().len() > MAX_CHECK_BYTES
        {
            return Err(format!("the check of step {number} is blank, or over {MAX_CHECK_BYTES} bytes"));
        }
        Ok(PlanStep { title: plan::title(&self.title)?, after, check: self.check, ..PlanStep::default() })
    }
}

pub const MAKE_PLAN: Tool = Tool {
    name: "make_plan",
    description: "Lay out long work as steps, numbered from 1. A step follows the one before, unless after lists others. \
        Give it a check that fails now and passes once it is done: exists{path}, contains{path,text}, parses{path}, \
        mailed{to}, fetched{url} or command{command}. Then do each step and call finish_step{step}.",
    parameters: || {
        let text = json!({ "type": "string" });
        let kind =
            json!({ "type": "string", "enum": ["exists", "contains", "parses", "mailed", "fetched", "command"] });
        let check = object(
            &["type"],
            json!({ "type": kind, "path": text, "text": text, "to": text, "url": text, "command": text }),
        );
        let after = json!({ "type": "array", "items": { "type": "integer" } });
        let step = object(&["title"], json!({ "title": text, "after": after, "check": check }));
        object(
            &["goal", "steps"],
            json!({ "goal": text, "approach": text, "steps": { "type": "array", "items": step } }),
        )
    },
    is_rare: true,
    switch: None,
    prepare: |bench, arguments| {
        let draft: Draft = from_value(arguments)?;
        if !(1..=MAX_STEPS).contains(&draft.steps.len()) {
            return Err(format!("a plan has 1 to {MAX_STEPS} steps").into());
        }
        let steps = (1..).zip(draft.steps).map(|(number, step)| step.into_step(number)).collect::<Result<_, _>>()?;
        let approach = shortened(draft.approach.trim(), MAX_APPROACH_CHARS);
        let plan = Box::new(Plan { steps, approach, ..Plan::new(plan::title(&draft.goal)?, PlanStage::Active) });
        if plan.commands().next().is_some() && !bench.settings.is_on(fields::ENABLE_SHELL) {
            return Err("commands are switched off (enableShell), so use other checks".to_owned().into());
        }
        let replaces = bench.standing.plan_stage == Some(PlanStage::Active);
        Ok(Action::Plan(if replaces { PlanMove::Adopt(plan) } else { PlanMove::Lay(plan) }))
    },
};

pub const FINISH_STEP: Tool = Tool {
    name: "finish_step",
    description: "Say that a step of the plan is done. Its check is then run.",
    parameters: || object(&["step"], json!({ "step": { "type": "integer" } })),
    is_rare: true,
    switch: None,
    prepare: |_, arguments| Ok(Action::Plan(PlanMove::Finish(from_value::<Finish>(arguments)?.step))),
};

pub const DELEGATE: Tool = Tool {
    name: "delegate",
    description: "Hand tasks to sub-agents that work in parallel, and get their reports. Each sees only its task, and \
        can only read: files, and the web if that is on. tools narrows that further.",
    parameters: || {
        let list = json!({ "type": "array", "items": { "type": "string" } });
        object(&["tasks"], json!({ "tasks": list, "tools": list }))
    },
    is_rare: true,
    switch: None,
    prepare: |bench, arguments| {
        let asked: Errands = from_value(arguments)?;
        if !(1..=MAX_ERRANDS).contains(&asked.tasks.len()) || asked.tasks.iter().any(|task| task.trim().is_empty()) {
            return Err(format!("it takes 1 to {MAX_ERRANDS} tasks, none of them empty").into());
        }
        let is_wanted = |name: &&str| asked.tools.as_ref().is_none_or(|tools| tools.iter().any(|tool| tool == name));
        let usable = super::enabled(bench.settings).map(|tool| tool.name).filter(|name| ERRAND_TOOLS.contains(name));
        Ok(Action::Delegate(Errand {
            tools: usable.filter(is_wanted).map(str::to_owned).collect(),
            tasks: asked.tasks,
            ask_above: bench.settings.number(fields::BATCH_ASK_ABOVE) as u32,
        }))
    },
};

pub const ASK_USER: Tool = Tool {
    name: "ask_user",
    description: "Ask the user a multiple-choice question. That ends your turn.",
    parameters: || {
        let options = json!({ "type": "array", "items": { "type": "string" } });
        object(&["question", "options"], json!({ "question": { "type": "string" }, "options": options }))
    },
    is_rare: true,
    switch: None,
    prepare: |_, arguments| {
        let choice: Choice = from_value(arguments)?;
        let fits = |text: &String| (1..=MAX_QUESTION_CHARS).contains(&text.trim().chars().count());
        if !((2..=MAX_OPTIONS).contains(&choice.options.len())
            && fits(&choice.question)
            && choice.options.iter().all(fits))
        {
            return Err(format!(
                "it takes a question and 2 to {MAX_OPTIONS} options, of at most {MAX_QUESTION_CHARS} characters each"
            )
            .into());
        }
        Ok(Action::Ask(choice))
    },
};

//! A plan in words, for the user and for the model.

use super::{Check, Plan, PlanMove, PlanStep};
use crate::phrase::{counted, shortened};
use crate::view::{PlanStage, PlanStepView, PlanView, StepState, Tier};
use crate::{visible, visible_line};

impl PlanMove {
    pub fn title(&self) -> String {
        match self {
            Self::Lay(plan) => format!("Plan “{}”", shortened(&plan.goal, 80)),
            Self::Adopt(plan) => format!("Adopt the plan “{}”", shortened(&plan.goal, 80)),
            Self::Finish(step) => format!("Finish step {step}"),
            Self::Advance => "Take up your changes to the plan".to_owned(),
        }
    }
}

impl PlanStep {
    fn line(&self, number: u32, with_state: bool) -> String {
        let mut line = format!("{number}. {}", self.title);
        if with_state || !self.state.is_open() {
            let tier = self.tier.map(|tier| format!(", {}: {}", tier.word(), self.note)).unwrap_or_default();
            line += &format!(" [{}{tier}]", self.state.word());
        }
        if !self.after.iter().copied().eq((number > 1).then(|| number - 1)) {
            let after: Vec<String> = self.after.iter().map(u32::to_string).collect();
            line +=
                &if after.is_empty() { " (independent)".to_owned() } else { format!(" (after {})", after.join(", ")) };
        }
        line.extend(self.check.iter().map(|check| format!("\n   Check: {}", check.describe())));
        line
    }
}

impl Plan {
    fn lines(&self, with_state: bool) -> String {
        self.numbered().map(|(number, step)| step.line(number, with_state)).collect::<Vec<_>>().join("\n")
    }

    pub fn summary(&self) -> String {
        let count = |holds: fn(&PlanStep) -> bool| self.steps.iter().filter(|step| holds(step)).count();
        let all = counted(self.steps.len(), "step");
        let mut summary = match self.stage {
            stage if stage.is_read_only() => return format!("Plan mode, read-only: {all} drafted"),
            PlanStage::Abandoned => "Abandoned with ".to_owned(),
            _ => String::new(),
        };
        summary += &format!("{} of {all} done", count(|step| step.state == StepState::Done));
        let flagged = [
            (count(|step| step.tier == Some(Tier::Yellow)), "unproven"),
            (count(|step| step.tier == Some(Tier::Red) && step.state.is_open()), "failing"),
            (count(|step| step.state == StepState::Overridden), "overridden"),
            (count(|step| step.state == StepState::Skipped), "skipped"),
        ];
        summary.extend(flagged.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}")));
        summary
    }

    pub fn document(&self) -> String {
        let critique = self.critique.as_ref().map(|text| format!("The critic said of the first draft:\n{text}"));
        let lines = self.lines(!self.stage.is_read_only());
        let parts = [&self.goal, &self.approach, &lines].into_iter().chain(&critique);
        parts.filter(|part| !part.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n\n")
    }

    /// A step's title cannot pass for a tag of the app's.
    pub fn for_model(&self) -> String {
        let next = match self.stage {
            stage if stage.is_read_only() => {
                "Plan mode is on, so nothing can be changed or sent. Research, in parallel with delegate where that \
                 helps, and keep the draft up to date with make_plan. The user ends plan mode."
            }
            PlanStage::Active => "Work on the steps in progress, and call finish_step for each when it is done.",
            PlanStage::Finished => "The plan is over. Tell the user of each step that is not green.",
            _ => "The user abandoned the plan. Do no more of it.",
        };
        format!("Plan: {}\n{}\n{next}", self.goal, self.lines(!self.stage.is_read_only())).replace('<', "‹")
    }

    pub fn view(&self) -> PlanView {
        let shown = |text: &str| visible_line(text).into_owned();
        let step = |(number, step): (u32, &PlanStep)| PlanStepView {
            number,
            title: shown(&step.title),
            after: step.after.clone(),
            state: step.state,
            tier: step.tier,
            check: step.check.as_ref().map(Check::describe).as_deref().map(shown),
            note: shown(&step.note),
        };
        PlanView {
            goal: shown(&self.goal),
            stage: self.stage,
            summary: self.summary(),
            steps: self.numbered().map(step).collect(),
            document: visible(&self.document()).into_owned(),
        }
    }
}

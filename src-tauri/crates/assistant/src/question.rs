//! A question that ends a turn. Its options follow from what it is about, so no text decides what an answer does.

use serde::{Deserialize, Serialize};

use crate::view::{PlanEdit, QuestionView};
use crate::visible_line;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub about: About,
    pub done: Vec<String>,
    pub not_done: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum About {
    Choice(Choice),
    /// Why the control state is blocked.
    Blocked(String),
    RedStep {
        step: u32,
        title: String,
        note: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub question: String,
    pub options: Vec<String>,
}

pub enum Answer {
    /// Becomes the user's next message.
    Say(String),
    Continue,
    Edit(PlanEdit),
}

impl Question {
    pub fn options(&self) -> Vec<(&str, Answer)> {
        match self.about {
            About::Choice(ref choice) => {
                choice.options.iter().map(|it| (it.as_str(), Answer::Say(it.clone()))).collect()
            }
            About::Blocked(_) => vec![("Continue", Answer::Continue)],
            About::RedStep { step, .. } => vec![
                ("Keep trying", Answer::Continue),
                ("Accept the step anyway", Answer::Edit(PlanEdit::Override { step })),
                ("Skip the step", Answer::Edit(PlanEdit::Skip { step })),
                ("Abandon the plan", Answer::Edit(PlanEdit::Abandon)),
            ],
        }
    }

    pub fn view(&self) -> QuestionView {
        let text = match &self.about {
            About::Choice(choice) => choice.question.clone(),
            About::Blocked(reason) => format!("Paused, because {reason}. Continue, or say what to do instead?"),
            About::RedStep { step, title, note } => format!("Step {step}, “{title}”, is not done: {note}. What now?"),
        };
        let shown = |text: &str| visible_line(text).into_owned();
        let [done, not_done] = [&self.done, &self.not_done].map(|lines| lines.iter().map(|line| shown(line)).collect());
        QuestionView {
            text: shown(&text),
            options: self.options().iter().map(|it| shown(it.0)).collect(),
            done,
            not_done,
        }
    }
}

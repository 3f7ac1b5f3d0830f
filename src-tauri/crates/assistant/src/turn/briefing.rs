//! What the model is told beside the conversation. All of it is logged as sent, and rides on new messages.

use reins_store::Trust;

use super::Turn;
use crate::log::{Event, Note};
use crate::plan::Plan;
use crate::settings::Settings;
use crate::view::Layer;
use crate::{Result, extensions, learning, memory, prompt, tools};

impl Turn<'_> {
    /// Logs a new prefix if one is called for, and what rides with the message if that is missing.
    pub(super) fn refresh_prompt(&mut self, settings: &Settings, has_shrunk: bool) -> Result<()> {
        let (recalls, zone) = (memory::is_on(settings, &self.conversation), self.core.zone());
        let added = extensions::listing(self.core, settings)?;
        let prefix_trust = if added.has_outside_text { Trust::Untrusted } else { Trust::Trusted };
        let prefix = prompt::prefix(self.conversation.workspace.as_ref(), settings, added, recalls, &self.branch);
        let is_new_prefix = prompt::current_prefix(&self.branch).is_none_or(|(_, current)| *current != prefix);
        let needs_briefing = self.branch.needs_briefing();
        if !(is_new_prefix || needs_briefing || has_shrunk) {
            return Ok(());
        }
        // An edited plan is told of when the edit is taken up.
        let plan =
            self.plan.as_ref().filter(|plan| plan.stage.is_open() && !plan.is_edited && (needs_briefing || has_shrunk));
        let plan = plan.map(|plan| Event::Noted(self.reminder_of(plan)));
        let advises = recalls && needs_briefing && plan.is_none();
        self.write(|writer, branch| {
            let (tx, id) = (writer.tx, writer.lock.conversation());
            let recalled = recalls.then(|| memory::recall(tx, id, branch)).transpose()?.flatten();
            let advice = advises.then(|| learning::advice(tx, branch.last_message())).transpose()?.flatten();
            let advice = advice.map(|(text, trust)| {
                (Event::Noted(Note::new(Layer::Learning, "Offered what worked on a like task").telling(&text)), trust)
            });
            let context = needs_briefing.then(|| prompt::context(tx, id, branch, zone)).transpose()?;
            let prefix = is_new_prefix.then_some((Event::Prefix(prefix), prefix_trust));
            let [plan, context] = [plan, context].map(|it| it.zip(Some(Trust::Trusted)));
            [prefix, recalled, advice, plan, context]
                .into_iter()
                .flatten()
                .try_for_each(|(event, trust)| writer.append(event, trust).map(drop))
        })
    }

    fn reminder_of(&self, plan: &Plan) -> Note {
        let mut text = plan.for_model();
        let specs = plan.stage.is_read_only().then(tools::planning_specs);
        let is_new = |specs: &String| !crate::log::notes(&self.branch.0).any(|note| note.told.contains(specs));
        text.extend(specs.filter(is_new).map(|specs| format!("\n{specs}")));
        Note::new(Layer::Planning, "Reminded the model of the plan").telling(&text)
    }
}

//! Holding a finished reply against the log, and the one round in which the model may mend it.

use reins_review::{Deed, Doubt, Receipt, Record};
use reins_store::{ActionState, EventId};

use super::{Route, Turn};
use crate::action::Action;
use crate::files::Change;
use crate::inbox::{Tidy, Tidying};
use crate::journal::Journaled;
use crate::log::{Carried, Event, Halt, ModelReply, Note, Review, Step, actions, steps};
use crate::settings::Settings;
use crate::view::{Layer, SourceKind, StepState, StepStatus, Tier};
use crate::{Result, tools};

impl Turn<'_> {
    pub(super) fn review(&self, reply: &str) -> Result<Review> {
        let turn = self.branch.last_turn();
        let mut failure = Ok(());
        let mut doubts = reins_review::review_answer(self.branch.last_message(), reply, || {
            self.record().unwrap_or_else(|problem| {
                failure = Err(problem);
                Record::default()
            })
        });
        failure?;
        let lists = steps(turn).filter(|step| step.status == StepStatus::Done);
        let items: Vec<String> = lists.flat_map(|step| &step.evidence.findings).map(|it| it.item.clone()).collect();
        doubts.extend(reins_review::review_list(reply, &items));
        let sources: std::collections::HashSet<&str> =
            crate::log::sources(turn).map(|source| source.location.as_str()).collect();
        let mut receipts = 0;
        for id in actions(turn) {
            let entry = self.core.store.read(|tx| Journaled::find(tx, id))?;
            receipts +=
                u32::from(entry.is_some_and(|it| {
                    it.state == ActionState::Done && it.took_effect() && !it.staged.action.is_of_plan()
                }));
        }
        let doubts = doubts.into_iter().map(|Doubt { quote, reason, .. }| format!("“{quote}”: {reason}")).collect();
        Ok(Review { sources: sources.len() as u32, receipts, doubts })
    }

    /// Effects come from the journal, which outlasts branches and summaries. Reads come from the branch.
    fn record(&self) -> Result<Record> {
        let turn = self.branch.last_turn();
        let (began, earlier) = (turn.first().map_or(0, |first| first.time), self.branch.0.len() - turn.len());
        let mut record = Record::default();
        let mut add = |deeds: Vec<(Deed, Vec<String>)>, is_this_turn| {
            record.receipts.extend(deeds.into_iter().map(|(deed, objects)| Receipt { deed, objects, is_this_turn }));
        };
        let recent = actions(turn);
        for entry in self.done_actions()? {
            add(effects(&entry), recent.contains(&&*entry.id) || entry.time >= began);
        }
        steps(&self.branch.0[..earlier]).for_each(|step| add(reads(step), false));
        steps(turn).for_each(|step| add(reads(step), true));
        for event in self.branch.events() {
            if let Event::Carried(Carried { source: Some(file), .. }) = event {
                add(vec![(Deed::ReadFile, vec![file.title.clone()])], true);
            }
        }
        if let Some(summarized) = self.branch.compaction() {
            let files = summarized.seen.iter().map(|(path, _)| path.display().to_string()).collect();
            add(vec![(Deed::ReadFile, files)], false);
        }
        for (number, step) in self.plan.iter().flat_map(|plan| plan.numbered()) {
            let names = vec![step.title.clone(), format!("step {number}")];
            let closed = matches!(step.state, StepState::Done | StepState::Overridden).then_some(Deed::FinishedStep);
            let passed = (step.tier == Some(Tier::Green)).then_some(Deed::PassedCheck);
            add(closed.into_iter().chain(passed).map(|deed| (deed, names.clone())).collect(), true);
        }
        let open = self.plan.iter().flat_map(|plan| plan.open_steps());
        record.open_steps = open.map(|(number, step)| format!("Step {number}: {}", step.title)).collect();
        let known = |event: &Event| match event {
            Event::User { text } | Event::Carried(Carried { text, .. }) => Some(text.clone()),
            Event::Step(step) if step.status == StepStatus::Done => Some(step.content.clone()),
            Event::Compacted(compaction) => Some(compaction.summary.clone()),
            _ => None,
        };
        record.known_text = self.branch.events().filter_map(known).collect();
        Ok(record)
    }

    /// Asks for the reply again, and runs no tool. If that fails, the flagged reply stands.
    pub(super) async fn repair(
        &mut self,
        settings: &Settings,
        route: &Route,
        doubts: &[String],
    ) -> Result<Option<(EventId, String)>, Halt> {
        let told = format!(
            "The log does not bear out your reply:\n{}\nWrite the whole reply again so that it says only what really \
             happened, and what did not. Call no tool.",
            doubts.join("\n").replace('<', "‹")
        );
        let note = Note::new(Layer::Reviewer, "Asked the model to mend its reply").telling(&told);
        let again = self.stream_reply(settings, route, Some(&note.told)).await;
        self.partial.clear();
        let Some(made) = again.ok().filter(ModelReply::is_answer) else {
            // Left in the prompt, its "call no tool" would read as part of the user's next message.
            self.note(Note { told: String::new(), ..note })?;
            self.notice("The model did not mend its reply. Go by the receipts.")?;
            return Ok(None);
        };
        let text = made.reply.text.clone();
        Ok(Some((self.log_reply(made, Some(note))?.0, text)))
    }
}

fn effects(entry: &Journaled) -> Vec<(Deed, Vec<String>)> {
    let changed = entry.changes().iter().map(|change| {
        let deed = match change {
            Change::Put { after: crate::files::Content::Absent, .. } | Change::Trash { .. } => Deed::DeletedFile,
            Change::Put { .. } => Deed::WroteFile,
            _ => Deed::MovedFile,
        };
        (deed, change.places().map(|place| place.path.display().to_string()).collect())
    });
    let own = match &entry.staged.action {
        Action::Mail(sent) => Some((Deed::SentMail, [&sent.mail.to[..], &sent.mail.cc, &sent.mail.bcc].concat())),
        Action::Command(command) => Some((Deed::RanCommand, vec![command.text.clone()])),
        Action::Check(run) => Some((Deed::RanCommand, vec![run.command.text.clone()])),
        Action::Inbox(Tidying { tidy: Tidy::Draft(draft), .. }) => Some((Deed::SavedDraft, draft.mail.to.clone())),
        Action::Inbox(_) => Some((Deed::OrganizedMail, Vec::new())),
        Action::Mcp(call) => Some((Deed::UsedOtherTool, vec![call.name()])),
        Action::Operation(operating) => Some((Deed::UsedOtherTool, vec![operating.name()])),
        Action::Schedule(_) => Some((Deed::SetReminder, vec![entry.title()])),
        _ => None,
    };
    changed.chain(own).collect()
}

fn reads(step: &Step) -> Vec<(Deed, Vec<String>)> {
    let consulted = step.evidence.sources.iter().map(|source| {
        let deed = match source.kind {
            SourceKind::File => Deed::ReadFile,
            SourceKind::Page => Deed::ReadPage,
            SourceKind::Mail => Deed::ReadMail,
            SourceKind::SearchResult => Deed::SearchedWeb,
        };
        (deed, vec![source.location.clone(), source.title.clone()])
    });
    let own = tools::deed(&step.tool).filter(|_| step.status == StepStatus::Done);
    consulted.chain(own.map(|deed| (deed, Vec::new()))).collect()
}

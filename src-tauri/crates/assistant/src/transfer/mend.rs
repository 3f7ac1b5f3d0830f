//! Makes a conversation from elsewhere into one that every provider accepts: the user's side speaks first, the sides
//! take turns, and each tool call has one result.

use reins_store::ActionState;

use super::chat::{Chat, Content, Deed, Node};
use crate::log::{Event, Evidence, Halt, Note, Step, USER_KIND};
use crate::view::StepStatus;

/// Stands on the user's side between two replies. The transcript does not show it.
const NO_MESSAGE: &str = "<app>The user wrote nothing here.</app>";
/// Bounds the open calls that are tracked, and through [`RESULT_COST`] the results that are added.
const MAX_WORK: usize = 4_000_000;
const RESULT_COST: usize = 100;

/// How a branch stands after an event.
#[derive(Clone, Default)]
struct Standing {
    /// Whether the user's side spoke last.
    may_reply: bool,
    /// The latest reply, and those of its calls that have no result.
    reply: usize,
    open: Vec<u32>,
    /// How many of the user's messages end here in a row, and `may_reply` as it was before them.
    run: usize,
    might_reply: bool,
}

impl Standing {
    fn step(&mut self, at: usize, content: &Content) -> Result<(), &'static str> {
        let run = std::mem::take(&mut self.run);
        if content.kind() == USER_KIND {
            self.might_reply = if run == 0 { self.may_reply } else { self.might_reply };
            self.run = run + 1;
        }
        match (side(content), content.event()) {
            (Some(Side::User), _) => self.may_reply = true,
            (Some(Side::Model), event) => {
                let calls = if let Some(Event::Reply(made)) = event { made.reply.calls.len() } else { 0 };
                (self.may_reply, self.reply, self.open) = (false, at, (0..calls as u32).collect());
            }
            (None, Some(Event::Step(step))) => {
                let open = self.open.iter().position(|call| *call == step.call);
                self.open.remove(open.ok_or("a tool result answers no call")?);
                self.may_reply = true;
            }
            (None, Some(Event::Withheld { messages })) if (1..=run).contains(messages) => {
                self.may_reply = self.might_reply;
            }
            (None, Some(Event::Withheld { .. })) => return Err("it holds back messages that are not there"),
            (None, _) => {}
        }
        Ok(())
    }
}

#[derive(PartialEq)]
enum Side {
    User,
    Model,
}

/// Who speaks in a request through this event. Tool results are tracked apart.
fn side(content: &Content) -> Option<Side> {
    match content.event() {
        None => (content.kind() == USER_KIND).then_some(Side::User),
        Some(Event::User { text } | Event::Context { text, .. } | Event::Noted(Note { told: text, .. })) => {
            (!text.is_empty()).then_some(Side::User)
        }
        Some(Event::Reply(made)) => made.is_of_use().then_some(Side::Model),
        Some(Event::Halt { reason: Halt::Cancelled, partial }) => (!partial.trim().is_empty()).then_some(Side::Model),
        Some(_) => None,
    }
}

impl Chat {
    /// Changes nothing unless it succeeds.
    pub(super) fn mend(&mut self) -> Result<(), &'static str> {
        let replies = self.actions.iter().filter_map(|deed| deed.call).map(|(reply, _)| reply);
        if replies.chain(self.head).any(|at| at >= self.events.len()) {
            return Err("it points at an event that is not there");
        }
        let (before_each, after_head) = self.missing()?;
        let (mut positions, given) = (Vec::new(), std::mem::take(&mut self.events));
        for (node, missing) in given.into_iter().zip(before_each) {
            let parent = self.extend(node.parent.map(|parent| positions[parent]), missing, node.time);
            positions.push(self.events.len());
            self.events.push(Node { parent, ..node });
        }
        if let Some(head) = self.head.map(|head| positions[head]) {
            self.head = self.extend(Some(head), after_head, self.events[head].time);
        }
        self.actions.iter_mut().flat_map(|deed| &mut deed.call).for_each(|(reply, _)| *reply = positions[*reply]);
        Ok(())
    }

    fn extend(&mut self, mut last: Option<usize>, events: Vec<Event>, time: jiff::Timestamp) -> Option<usize> {
        for event in events {
            let parent = last.replace(self.events.len());
            self.events.push(Node { parent, time, content: Content::Event(event) });
        }
        last
    }

    /// What has to go before each event, and after the head.
    fn missing(&self) -> Result<(Vec<Vec<Event>>, Vec<Event>), &'static str> {
        let (mut standings, mut before_each, mut work) = (Vec::<Standing>::new(), Vec::new(), 0);
        for (at, Node { parent, content, .. }) in self.events.iter().enumerate() {
            let earlier = parent.map(|parent| standings.get(parent).ok_or("an event comes before its parent"));
            let (mut standing, mut missing) = (earlier.transpose()?.cloned().unwrap_or_default(), Vec::new());
            let ends_round = matches!(content.event(), Some(Event::User { .. } | Event::Reply(_) | Event::Halt { .. }));
            if !standing.open.is_empty() && (ends_round || side(content).is_some()) {
                missing = self.results(&standing);
                standing = Standing { may_reply: true, ..Standing::default() };
            }
            if side(content) == Some(Side::Model) && !standing.may_reply {
                missing.push(Event::Context { text: NO_MESSAGE.to_owned(), told: Vec::new() });
            }
            if let Some(Event::Compacted(compaction)) = content.event() {
                self.check_kept(*parent, compaction.kept, &before_each)?;
                work += compaction.kept;
            }
            standing.step(at, content)?;
            work += standing.open.len() + missing.len().saturating_sub(1) * RESULT_COST;
            if work > MAX_WORK || standing.open.len() * RESULT_COST > MAX_WORK {
                return Err("it has too many open tool calls or summaries");
            }
            standings.push(standing);
            before_each.push(missing);
        }
        Ok((before_each, self.head.map(|head| self.results(&standings[head])).unwrap_or_default()))
    }

    /// What a summary keeps whole has to begin with a message of the user's, and it is counted in events.
    fn check_kept(&self, last: Option<usize>, kept: usize, before_each: &[Vec<Event>]) -> Result<(), &'static str> {
        let mut run: Vec<usize> = std::iter::successors(last, |at| self.events[*at].parent).take(kept).collect();
        let starts_turn =
            run.len() == kept && run.pop().is_some_and(|first| self.events[first].content.kind() == USER_KIND);
        (starts_turn && run.iter().all(|at| before_each[*at].is_empty()))
            .then_some(())
            .ok_or("a summary cuts a turn in two")
    }

    /// A result for each open call: its action's ending if it has one.
    fn results(&self, standing: &Standing) -> Vec<Event> {
        let Some(Event::Reply(made)) = self.events[standing.reply].content.event() else { return Vec::new() };
        let result = |&call: &u32| {
            let tool = made.reply.calls[call as usize].name.clone();
            let deed = self.actions.iter().rfind(|deed| deed.call == Some((standing.reply, call)));
            let (status, summary) = match deed {
                Some(Deed { state: ActionState::Stale, receipt: Some(it), .. }) => {
                    (StepStatus::Stale, it.summary.clone())
                }
                _ => (StepStatus::Unknown, format!("{tool}: the export does not say how this ended")),
            };
            let (content, action, evidence) = (summary.clone(), deed.map(|it| it.id.clone()), Evidence::default());
            Event::Step(Box::new(Step { call, tool, status, summary, content, action, evidence }))
        };
        standing.open.iter().map(result).collect()
    }
}

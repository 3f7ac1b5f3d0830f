//! How a turn stands, read from the log and the journal.

use std::collections::HashSet;

use super::Turn;
use crate::journal::{self, Journaled};
use crate::log::{Event, Halt, Review, actions, replies, steps};
use crate::question::Question;
use crate::view::{Risk, Spend, TurnResult, TurnStatus};
use crate::{Problem, ProblemCode, Result};

/// The result for a caller whose turn never began.
pub fn unstarted(conversation: &str) -> TurnResult {
    TurnResult {
        status: TurnStatus::Stopped,
        reply: String::new(),
        conversation: conversation.to_owned(),
        risk_level: Risk::Low,
        pending: Vec::new(),
        receipts: Vec::new(),
        error: None,
        standing: None,
        question: None,
        spend: Spend::default(),
    }
}

impl TurnResult {
    pub(crate) fn failed(self, problem: Problem) -> Self {
        let status = match problem.code {
            ProblemCode::NeedsDownload => TurnStatus::Escalated,
            ProblemCode::BudgetSpent | ProblemCode::UnknownPrice => TurnStatus::Stopped,
            _ => TurnStatus::Failed,
        };
        Self { status, error: Some(problem), ..self }
    }
}

impl Turn<'_> {
    pub fn result(&self) -> Result<TurnResult> {
        let turn = self.branch.last_turn();
        let (pending, receipts) = self.core.store.read(|tx| {
            let (answered, mut receipts) =
                (steps(turn).filter_map(|step| step.action.as_deref()).collect::<HashSet<_>>(), Vec::new());
            for entry in actions(turn).into_iter().filter_map(|id| Journaled::find(tx, id).transpose()) {
                let entry = Some(entry?).filter(|entry| answered.contains(&*entry.id) || entry.took_effect());
                receipts.extend(entry.map(|entry| entry.view(tx)).transpose()?);
            }
            Ok::<_, Problem>((journal::approvals(tx, self.owner.id())?, receipts))
        })?;
        let risks = pending.iter().map(|approval| &approval.action).chain(&receipts).map(|action| action.risk);
        let result = TurnResult {
            reply: self.last_words(),
            risk_level: risks.max().unwrap_or_default(),
            pending,
            receipts,
            standing: replies(turn).next_back().and_then(|made| made.review.as_ref()).map(Review::standing),
            question: self.branch.question().map(Question::view),
            spend: self.spend()?,
            ..unstarted(self.owner.id())
        };
        let status = match self.branch.last_move().map(|logged| &logged.event) {
            _ if !result.pending.is_empty() => TurnStatus::NeedsApproval,
            _ if self.branch.is_answered() => TurnStatus::Ok,
            Some(Event::Halt { reason: Halt::Failed(problem), .. }) => return Ok(result.failed(problem.clone())),
            Some(Event::Halt { reason: Halt::Asked(_), .. }) => TurnStatus::Escalated,
            _ => TurnStatus::Stopped,
        };
        Ok(TurnResult { status, ..result })
    }
}

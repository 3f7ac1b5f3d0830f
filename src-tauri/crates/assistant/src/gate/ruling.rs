//! The gate's table: what runs unasked, what asks, and what is refused. Each ruling carries its reason, for Why.

use super::{Basis, Grant, Standing, is_grantable, site, urls};
use crate::action::Action;
use crate::inbox::{Tidy, Tidying};
use crate::plan::PlanMove;
use crate::schedule::Scheduling;
use crate::view::PlanStage;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ruling {
    Runs(&'static str),
    Asks(&'static str),
    Refused(&'static str),
}

use Ruling::{Asks, Refused, Runs};

impl Ruling {
    pub fn describe(self) -> String {
        match self {
            Runs(reason) => format!("Allowed, as {reason}"),
            Asks(reason) => format!("Asked you, as {reason}"),
            Refused(reason) => format!("Refused, as {reason}"),
        }
    }
}

impl Standing {
    pub fn rule(&self, action: &Action) -> Ruling {
        if action.is_effect() && self.plan_stage.is_some_and(PlanStage::is_read_only) {
            return Refused("plan mode is read-only");
        }
        if self.declined.iter().any(|earlier| is_same_request(earlier, action)) {
            return Refused("the user already declined it in this turn");
        }
        match self.by_default(action) {
            _ if self.skip_asks => Runs("approvals are skipped"),
            Runs(_) if self.is_cautious && matches!(action, Action::Research(_) | Action::Delegate(_)) => {
                Asks("it takes many model calls and the turn is cautious")
            }
            Asks(_) if self.is_granted(action) && self.is_cautious => {
                Asks("grants are suspended while the turn is cautious")
            }
            Asks(_) if self.is_granted(action) => Runs("you granted it"),
            ruling => ruling,
        }
    }

    fn by_default(&self, action: &Action) -> Ruling {
        match action {
            Action::Look(look) if look.is_secret => Asks("the file is likely to hold a secret"),
            Action::Look(_) | Action::Consult(_) | Action::Search { .. } | Action::Recall { .. } => {
                Runs("it only reads")
            }
            Action::Research(research) if research.needs_consent() => Asks("it takes many model calls"),
            Action::Delegate(errand) if self.research_calls >= errand.ask_above => {
                Asks("sub-agents have made many model calls")
            }
            Action::Research(_) | Action::Delegate(_) => Runs("each of its calls passes the gate"),
            Action::Plan(PlanMove::Adopt(_)) => Asks("it ends plan mode or replaces a plan"),
            Action::Plan(_) | Action::Ask(_) => Runs("it changes only this conversation"),
            Action::Remember(_) => Runs("what you did not say waits for your review"),
            Action::Schedule(scheduling) if scheduling.needs_consent() => Asks("it changes what is scheduled"),
            Action::Schedule(_) => Runs("a reminder only notifies you"),
            Action::OpenFolder { .. } => Asks("the folder is outside the workspace"),
            Action::Files(_) => Asks("it changes files"),
            Action::Command(_) | Action::Check(_) => Asks("it runs a command"),
            Action::Inbox(_) => Asks("it changes the mailbox"),
            Action::Mcp(_) => Asks("an MCP tool can do anything"),
            Action::Operation(operating) if operating.writes() => Asks("an outward write always asks"),
            Action::Operation(operating) if operating.basis == Basis::Composed => {
                Runs("no outside text has been read yet")
            }
            Action::Operation(_) => Asks("the model wrote the request after reading outside text"),
            Action::Mail(_) => Asks("mail always asks"),
            Action::Request { .. } => Asks("the message reads as consequential"),
            Action::LeaveMachine(_) => Asks("the conversation would leave this machine"),
            Action::Fetch(fetch) => match fetch.basis {
                Basis::Chosen => Runs("you typed the address, or a search returned it"),
                Basis::Composed => Runs("no outside text has been read yet"),
                Basis::Kept => Runs("the page is already at hand"),
                Basis::Link { nth } if self.is_research || nth <= urls::FREE_LINKS_A_TURN => Runs("a page links to it"),
                Basis::Link { .. } => Asks("the turn has followed its three links"),
                Basis::Steerable => Asks("the model wrote the address after reading outside text"),
            },
        }
    }

    fn is_granted(&self, action: &Action) -> bool {
        match action {
            Action::Command(command) => command.is_guarded && self.grants.contains(&Grant::Commands),
            Action::Check(run) => {
                run.command.is_guarded && self.grants.contains(&Grant::check(&run.plan, &run.command.text))
            }
            Action::Fetch(fetch) => self.grants.contains(&Grant::Site(site(&fetch.url))),
            Action::Operation(it) => !it.writes() && self.grants.contains(&Grant::Site(site(&it.request.url))),
            Action::Mcp(call) => !call.may_be_repeat && self.grants.contains(&Grant::tool(call)),
            Action::Files(files) => {
                is_grantable(files) && files.paths().all(|path| self.grants.iter().any(|grant| grant.edits(path)))
            }
            _ => false,
        }
    }
}

/// Whether the user would take these for the same thing, although ids and bookkeeping differ.
fn is_same_request(a: &Action, b: &Action) -> bool {
    match (a, b) {
        (Action::Fetch(a), Action::Fetch(b)) => a.url == b.url,
        (Action::Look(a), Action::Look(b)) => a.place == b.place && b.is_secret,
        (Action::OpenFolder { folder: a, .. }, Action::OpenFolder { folder: b, .. }) => a == b,
        (Action::Inbox(Tidying { tidy: Tidy::Draft(a), .. }), Action::Inbox(Tidying { tidy: Tidy::Draft(b), .. })) => {
            a.fingerprint() == b.fingerprint()
        }
        (Action::Check(a), Action::Check(b)) => a.command.text == b.command.text,
        (Action::Plan(PlanMove::Adopt(a)), Action::Plan(PlanMove::Adopt(b))) => a.steps == b.steps,
        (Action::Research(a), Action::Research(b)) => a.question == b.question && b.needs_consent(),
        (
            Action::Schedule(Scheduling::Add { reminder: a, .. }),
            Action::Schedule(Scheduling::Add { reminder: b, .. }),
        ) => (&a.text, a.times) == (&b.text, b.times),
        _ => a == b || a.fingerprint().is_some_and(|same| b.fingerprint() == Some(same)),
    }
}

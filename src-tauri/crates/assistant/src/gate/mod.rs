//! The gate: the one place that decides what runs unasked, and the only maker of permits.

mod grant;
mod reach;
mod requests;
mod ruling;
mod urls;

use std::collections::HashSet;
use std::path::PathBuf;

use reins_sandbox::files::{is_likely_secret, starts_programs};
use reins_store::{ActionState, ConversationLock, Trust, Tx};

pub use self::grant::{Grant, implied, offers};
pub use self::reach::Located;
pub use self::requests::reads_as_consequential;
pub use self::ruling::Ruling;
pub use self::urls::{Basis, site, url_mark};
use crate::action::Action;
use crate::files::{Change, FileAction};
use crate::inbox::{Tidy, Tidying};
use crate::journal::Journaled;
use crate::log::Evidence;
use crate::plan::PlanMove;
use crate::view::PlanStage;
use crate::{Problem, ProblemCode, Result};

const STEERED: &str = "The model wrote this address after reading outside text. Whatever is in it goes to that site.";

/// Leave to run one action, once. It cannot be copied, and only this module can make one.
pub struct Permit {
    action: Action,
}

impl Permit {
    pub fn spend(self) -> Action {
        self.action
    }
}

/// Everything that the gate's decisions rest on.
#[derive(Debug, Clone, Default)]
pub struct Standing {
    pub workspace: PathBuf,
    pub grants: Vec<Grant>,
    /// The user's own messages on this branch.
    pub typed: Vec<String>,
    pub skip_asks: bool,
    /// Whether outside text has been read, on any branch.
    pub is_untrusted: bool,
    /// The marks of URLs from search results, and from fetched pages.
    pub results: HashSet<String>,
    pub links: HashSet<String>,
    /// In this turn. `requested` holds the marks of the URLs that were fetched.
    pub requested: HashSet<String>,
    pub links_followed: u32,
    pub research_calls: u32,
    /// A research context holds only its question, so its links are not counted.
    pub is_research: bool,
    pub is_cautious: bool,
    /// When the user's last message was sent.
    pub began: reins_store::Millis,
    /// Whether the conversation may read memory.
    pub recalls: bool,
    pub plan_stage: Option<PlanStage>,
    /// What the user said no to in this turn.
    pub declined: Vec<Action>,
}

impl Standing {
    pub fn allows_unasked(&self, action: &Action) -> bool {
        matches!(self.rule(action), Ruling::Runs(_))
    }

    /// A permit for an action that changes nothing and needs no consent, and so needs no journal entry.
    pub fn pass_read(&self, action: &Action) -> Option<Permit> {
        (action.is_plain_read() && self.allows_unasked(action)).then(|| Permit { action: action.clone() })
    }

    /// Takes in what a tool result showed.
    pub fn learn(&mut self, evidence: &Evidence, trust: Trust) {
        self.is_untrusted |= trust == Trust::Untrusted;
        self.results.extend(evidence.results.iter().cloned());
        self.links.extend(evidence.links.iter().cloned());
    }

    /// For a research context, which keeps its parent's distrust and has seen none of its pages.
    pub fn for_research(self) -> Self {
        Self { is_research: true, links: HashSet::new(), ..self }
    }
}

/// Spends an action's consent by moving it to `running`. The permit holds the journal's own copy of the action,
/// and must not be used before the transaction commits.
pub fn start(tx: &Tx, lock: &ConversationLock, id: &str) -> Result<Permit> {
    if !tx.transition(lock, id, (ActionState::Pending, ActionState::Running), None)? {
        return Err(Problem::new(ProblemCode::Conflict, format!("Action {id} is not approved and waiting to run.")));
    }
    Ok(Permit { action: Journaled::load(tx, id)?.staged.action })
}

fn is_grantable(files: &FileAction) -> bool {
    file_warnings(files).is_empty()
}

fn file_warnings(files: &FileAction) -> Vec<String> {
    let concerns = [
        (files.paths().any(starts_programs), "This touches a file that can start programs or instruct an assistant."),
        (files.paths().any(is_likely_secret), "This touches a file that is likely to hold a secret."),
        (
            files.changes.iter().any(|change| matches!(change, Change::Trash { .. })),
            "Reins cannot undo this for what is too large to keep. That goes to the system's trash instead.",
        ),
    ];
    concerns.into_iter().filter(|(applies, _)| *applies).map(|(_, warning)| warning.to_owned()).collect()
}

/// What the user should know before approving.
pub fn warnings(action: &Action) -> Vec<String> {
    match action {
        Action::Look(look) | Action::OpenFolder { then: Some(look), .. } if look.is_secret => {
            let name = look.place.path.display();
            vec![format!("{name} is likely to hold a secret. Its text would go to the model's provider.")]
        }
        Action::Files(files) => file_warnings(files),
        Action::Command(command) => command.warnings(),
        Action::Check(run) => {
            let reruns = "Approving also allows reruns of exactly this command for this plan, in the sandbox and without network.";
            run.command.warnings().into_iter().chain(run.command.is_guarded.then(|| reruns.to_owned())).collect()
        }
        Action::Plan(PlanMove::Adopt(plan)) if plan.commands().next().is_some() => {
            vec![
                "Approving lets the commands shown here run as this plan's checks, in the sandbox and without network."
                    .to_owned(),
            ]
        }
        Action::Mail(outgoing) | Action::Inbox(Tidying { tidy: Tidy::Draft(outgoing), .. }) => outgoing.warnings(),
        Action::Mcp(_) => vec!["Reins cannot see or undo what the server does with this.".to_owned()],
        Action::Operation(operating) if operating.writes() => {
            vec!["This changes something at that site, and cannot be undone.".to_owned()]
        }
        Action::Operation(_) => vec![STEERED.to_owned()],
        Action::Fetch(fetch) => match fetch.basis {
            Basis::Steerable => vec![STEERED.to_owned()],
            Basis::Link { nth } if nth > urls::FREE_LINKS_A_TURN => {
                vec![format!(
                    "This is link number {nth} that the model follows in this turn. Its choices can tell a site something."
                )]
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

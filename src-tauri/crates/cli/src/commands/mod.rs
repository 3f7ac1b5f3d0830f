//! The commands that are both `reins NAME` and `/NAME`. To add one, add a variant and its arm: parsing, help and
//! completion follow in both places.

mod actions;
mod config;
mod conversations;
mod export;
mod extensions;
mod import;
mod memory;
mod models;
mod plan;
mod reminders;
mod reports;
mod search;
mod setup;
mod usage;

use clap::Subcommand;
use reins_assistant::Result;

pub use self::config::Change;
pub use self::conversations::switch_to;
pub use self::extensions::attach_all;
use self::memory::MemoryChange;
pub use self::reminders::lines as reminder_lines;
pub use self::reports::{PRIVATE, show_checks, status_lines};
use crate::exit::Exit;
use crate::session::Session;
use crate::turn::{self, Request};

#[derive(Subcommand)]
pub enum Command {
    /// Approve pending actions, and carry the turn on
    Approve {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// Also give the grant that the approval lists under this number
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        grant: Option<u32>,
    },
    /// Decline pending actions, and carry the turn on
    Decline {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Show what is waiting for approval, and decide it
    Review,
    /// Carry on a turn that failed or was cut, or answer the last message afresh
    Retry {
        /// Have a stronger model answer
        #[arg(long)]
        stronger: bool,
    },
    /// Pick an option of the question that the last turn ended with
    Answer {
        #[arg(value_parser = clap::value_parser!(u32).range(1..))]
        option: u32,
    },
    /// Show the plan; start, finalize or cancel plan mode; edit or skip steps
    Plan {
        #[command(subcommand)]
        change: Option<plan::PlanChange>,
    },
    /// Explain the last turn: its model, layers, gate decisions, checks and cost
    Why,
    /// Show the turn that was interrupted, or clear it
    Checkpoint {
        #[command(subcommand)]
        change: Option<plan::CheckpointChange>,
    },
    /// Tell Auto how good the last reply was: up, down or clear
    Rate { rating: models::Thumb },
    /// List the journal, newest first, or show one action in full
    Actions {
        id: Option<String>,
        #[arg(long, value_name = "N", default_value_t = 100)]
        limit: u32,
    },
    /// Revert an action's file changes; undo the undo to bring them back
    UndoAction { id: String },
    /// List standing permissions, or revoke one
    Grants {
        #[command(subcommand)]
        change: Option<actions::GrantChange>,
    },
    /// List conversations, latest first
    Conversations {
        #[arg(long, value_name = "N", default_value_t = 50)]
        limit: u32,
    },
    /// Search every message of every conversation, best first
    Search {
        #[arg(required = true)]
        query: Vec<String>,
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: u32,
        /// Show the hit with this number among the messages around it
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        open: Option<u32>,
    },
    /// Print the conversation
    Show {
        /// Include the model's thinking
        #[arg(long)]
        thinking: bool,
    },
    /// Take the last exchange out of the conversation; its effects stay
    Undo,
    /// Give the conversation another title
    Rename {
        #[arg(required = true)]
        title: Vec<String>,
    },
    /// Pin the conversation, archive it, or put it back among the rest
    Shelve { shelf: conversations::Place },
    /// Send other words in place of your last message, on a new branch
    Edit {
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Copy the conversation
    Fork,
    /// Save the conversation, or --all, as Markdown or JSON; `-` prints it
    Export(export::Request),
    /// Import a ChatGPT, Claude or Reins export, or a config.json
    Import {
        /// A zip, a JSON file, or a folder of them
        #[arg(required = true)]
        file: Vec<String>,
        /// Apply a config.json's changes without asking
        #[arg(long)]
        yes: bool,
    },
    /// Erase a conversation from the disk; files stay as they are
    Delete {
        #[arg(value_name = "NAME")]
        name: Vec<String>,
    },
    /// List what was really consulted in the last turn
    Sources,
    /// Show the back end, model, workspace and tools
    Status,
    /// List models, or pick one as NAME or BACKEND:NAME; `auto` chooses for each turn, `default` drops the pick
    Model { name: Vec<String> },
    /// Keep the conversation to models on this machine: on or off
    Local {
        #[arg(default_value = "on")]
        switch: models::Switch,
    },
    /// Show tokens and spending, and what fills the conversation's context
    Cost,
    /// Show or change the limits on spending
    Budget {
        #[command(subcommand)]
        change: Option<usage::BudgetChange>,
    },
    /// Show what is remembered; add, edit, pin, forget, accept or export facts
    Memory {
        #[command(subcommand)]
        change: Option<MemoryChange>,
    },
    /// List reminders and jobs; add, edit, snooze, dismiss, pause or cancel them
    Reminders {
        #[command(subcommand)]
        change: Option<reminders::ReminderChange>,
    },
    /// Attach a file to the next message, or show what is attached
    Attach {
        file: Vec<String>,
        /// Take away what is attached
        #[arg(long)]
        clear: bool,
    },
    /// List MCP servers; add, test, sign in to or remove them
    Mcp {
        #[command(subcommand)]
        change: Option<extensions::ServerChange>,
    },
    /// List skills, or save one's credential
    Skills {
        #[command(subcommand)]
        change: Option<extensions::SkillChange>,
    },
    /// Refresh the prices and context sizes of models
    Catalog {
        #[command(subcommand)]
        change: models::CatalogChange,
    },
    /// List, change or reset settings
    Config {
        #[command(subcommand)]
        change: Option<Change>,
    },
    /// Choose a model, a workspace and tools, step by step
    Setup,
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Check the store, the keychain, the workspace and every back end
    Doctor,
}

impl Command {
    pub async fn run(self, session: &mut Session<'_>) -> Result<Exit> {
        match self {
            Self::Approve { ids, grant } => actions::decide(session, &ids, true, grant).await,
            Self::Decline { ids } => actions::decide(session, &ids, false, None).await,
            Self::Review => actions::review(session).await,
            Self::Retry { stronger } => {
                let request = if stronger { Request::RetryStronger } else { Request::Retry };
                turn::run(session, &session.subject()?, request, session.approvals()?).await
            }
            Self::Answer { option } => {
                turn::run(session, &session.subject()?, Request::Answer(option - 1), session.approvals()?).await
            }
            Self::Plan { change } => plan::run(session, change).await,
            Self::Why => plan::why(session),
            Self::Checkpoint { change } => plan::checkpoint(session, change),
            Self::Rate { rating } => models::rate(session, rating),
            Self::Actions { id: None, limit } => actions::list(session, limit),
            Self::Actions { id: Some(id), .. } => actions::show(session, &id),
            Self::UndoAction { id } => actions::undo(session, &id),
            Self::Grants { change } => actions::grants(session, change),
            Self::Conversations { limit } => conversations::list(session, limit),
            Self::Search { query, limit, open: None } => search::run(session, &query.join(" "), limit),
            Self::Search { query, limit, open: Some(number) } => search::open(session, &query.join(" "), limit, number),
            Self::Show { thinking } => conversations::show(session, thinking),
            Self::Undo => conversations::undo(session),
            Self::Rename { title } => conversations::rename(session, &title.join(" ")),
            Self::Shelve { shelf } => conversations::shelve(session, shelf),
            Self::Edit { text } => conversations::edit(session, text.join(" ")).await,
            Self::Attach { file, clear } => extensions::attach(session, phrase(&file), clear),
            Self::Mcp { change } => extensions::servers(session, change).await,
            Self::Skills { change } => extensions::skills(session, change),
            Self::Completions { shell } => Ok(crate::arguments::print_completions(session.screen, shell)),
            Self::Fork => conversations::fork(session),
            Self::Export(request) => export::conversations(session, request),
            Self::Import { file, yes } => import::run(session, file.join(" ").as_ref(), yes).await,
            Self::Delete { name } => conversations::delete(session, phrase(&name)).await,
            Self::Sources => reports::sources(session),
            Self::Status => reports::status(session),
            Self::Model { name } => models::model(session, phrase(&name)).await,
            Self::Local { switch } => models::keep_local(session, switch),
            Self::Cost => usage::cost(session).await,
            Self::Budget { change } => usage::budget(session, change).await,
            Self::Memory { change } => memory::run(session, change),
            Self::Reminders { change } => reminders::run(session, change),
            Self::Catalog { change } => models::catalog(session, change).await,
            Self::Config { change } => config::run(session, change).await,
            Self::Setup => setup::run(session).await,
            Self::Doctor => reports::doctor(session).await,
        }
    }

    /// Whether the line that this was typed as must stay out of the history.
    pub fn may_hold_secret(&self, session: &Session) -> bool {
        match self {
            Self::Config { change: Some(Change::Set { key, .. }) } => config::is_secret(session, key) != Some(false),
            // A fact that is forgotten must not live on there.
            Self::Memory { change: Some(MemoryChange::Add { .. } | MemoryChange::Edit { .. }) } => true,
            _ => false,
        }
    }
}

/// A last argument that needs no quotes.
pub fn phrase(words: &[String]) -> Option<String> {
    (!words.is_empty()).then(|| words.join(" "))
}

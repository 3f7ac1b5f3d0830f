//! The Reins harness as a library. [`Assistant`] is the whole API; everything it reports is in [`view`].
//!
//! ```no_run
#![doc = include_str!("../examples/embed.rs")]
//! ```

mod action;
mod api;
mod branch;
mod budget;
mod consult;
mod control;
mod core;
mod documents;
mod export;
mod extensions;
mod files;
mod gate;
mod hooks;
mod host;
mod hypothesis;
mod inbox;
mod journal;
mod learning;
mod log;
mod mail;
mod memory;
mod owner;
mod paging;
mod phrase;
mod plan;
mod problem;
mod prompt;
mod question;
mod restored;
mod routing;
mod rules;
mod schedule;
mod search;
mod settings;
mod shell;
mod tools;
mod transcript;
mod transfer;
mod turn;
mod untrusted;
pub mod view;
mod visible;
mod web;
mod why;

pub use reins_engine::Offer;
pub use reins_models::{Backend, LocalServer, ModelInfo, Usage};
pub use reins_store::ActionState;

pub use self::api::{Assistant, doctor};
pub use self::core::Options;
pub use self::hooks::{Hook, HookEvent, HookReply};
pub use self::host::{run_worker, start_logging};
pub use self::phrase::{counted, dollars};
pub use self::problem::{Problem, ProblemCode, Result};
pub use self::visible::{visible, visible_line};

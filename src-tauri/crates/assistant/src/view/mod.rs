//! What the core reports. Interfaces draw these and work nothing out themselves. Times are RFC 3339.

mod action;
mod conversation;
mod entry;
mod extension;
mod memory;
mod plan;
mod search;
mod setup;
mod transfer;
mod turn;
mod usage;
mod why;

pub use action::*;
pub use conversation::*;
pub use entry::*;
pub use extension::*;
pub use memory::*;
pub use plan::*;
pub use search::*;
pub use setup::*;
pub use transfer::*;
pub use turn::*;
pub use usage::*;
pub use why::*;

/// The number of a transcript entry, queued message or grant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize, specta::Type)]
#[serde(transparent)]
pub struct Id(#[specta(type = specta_typescript::Number)] pub i64);

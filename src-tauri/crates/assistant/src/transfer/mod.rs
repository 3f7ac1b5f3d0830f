//! Data going out and coming in. Reins's own format is `{"format": "reins", "version": 1}` plus one list for each
//! section. Other products' conversations are turned into its records, so everything enters by one door.

mod chat;
mod chatgpt;
mod claude;
mod document;
mod drafts;
mod export;
mod extras;
mod foreign;
mod importer;
mod memory;
mod mend;
mod merge;
mod scan;
mod source;

use self::export::Items;
pub use self::export::{export, export_memory};
use self::importer::Importer;
pub use self::source::{import, settings_in};
use crate::Result;
use crate::core::Core;

const FORMAT: &str = "reins";
const VERSION: u64 = 1;

struct Section {
    name: &'static str,
    /// Pushes the items that belong to one conversation or, with `None`, all of them.
    export: fn(&Core, Option<&str>, &mut Items) -> Result<()>,
    /// Takes in one item's JSON, and returns whether it was of this section's kind.
    import: fn(&mut Importer, &[u8]) -> Result<bool>,
}

/// Written in this order. A section is stored whole before the next is read.
const SECTIONS: &[Section] = &[CONVERSATIONS, ATTACHMENTS, FACTS, REMINDERS, LESSONS, DRAFTS];
const ATTACHMENTS: Section =
    Section { name: "attachments", export: extras::export_attachments, import: extras::import_attachment };
const LESSONS: Section = Section { name: "lessons", export: extras::export_lessons, import: extras::import_lesson };
const DRAFTS: Section = Section { name: "drafts", export: drafts::export, import: drafts::import };
const FACTS: Section = Section { name: "facts", export: memory::export_facts, import: memory::import_fact };
const REMINDERS: Section =
    Section { name: "reminders", export: memory::export_reminders, import: memory::import_reminder };
const CONVERSATIONS: Section =
    Section { name: "conversations", export: export::conversations, import: importer::conversation };

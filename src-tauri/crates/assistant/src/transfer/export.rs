//! Writing an export. Each conversation is read in a transaction of its own, so nothing waits on the writer.

use std::io::{self, Write};

use reins_store::{Conversation, Tx};
use serde::Serialize;

use super::chat::Chat;
use super::{FACTS, FORMAT, LESSONS, REMINDERS, SECTIONS, Section, VERSION};
use crate::core::{self, Core};
use crate::log::{Branch, encode};
use crate::view::ExportFormat;
use crate::{Problem, ProblemCode, Result, transcript, visible};

fn unwritable(error: io::Error) -> Problem {
    let code = if error.kind() == io::ErrorKind::StorageFull { ProblemCode::DiskFull } else { ProblemCode::Storage };
    Problem::new(code, format!("Reins cannot write the export: {error}. What was written is incomplete."))
}

/// One section's list, an item to a line.
pub struct Items<'a> {
    out: &'a mut dyn Write,
    separator: &'static str,
}

impl Items<'_> {
    pub fn push(&mut self, item: &impl Serialize) -> Result<()> {
        write!(self.out, "{}\n{}", std::mem::replace(&mut self.separator, ","), encode(item)?).map_err(unwritable)
    }
}

pub fn export(core: &Core, only: Option<&str>, format: ExportFormat, out: &mut dyn Write) -> Result<()> {
    match format {
        ExportFormat::Markdown => {
            let mut separator = "";
            each(core, only, markdown, |text| {
                write!(out, "{}{}", std::mem::replace(&mut separator, "\n"), visible(&text)).map_err(unwritable)
            })?;
        }
        ExportFormat::Json => return json(core, only, SECTIONS, out),
    }
    out.flush().map_err(unwritable)
}

pub fn export_memory(core: &Core, out: &mut dyn Write) -> Result<()> {
    json(core, None, &[FACTS, REMINDERS, LESSONS], out)
}

fn json(core: &Core, only: Option<&str>, sections: &[Section], out: &mut dyn Write) -> Result<()> {
    write!(out, r#"{{"format":"{FORMAT}","version":{VERSION}"#).map_err(unwritable)?;
    for section in sections {
        write!(out, r#","{}":["#, section.name).map_err(unwritable)?;
        (section.export)(core, only, &mut Items { out, separator: "" })?;
        write!(out, "\n]").map_err(unwritable)?;
    }
    writeln!(out, "}}").and_then(|()| out.flush()).map_err(unwritable)
}

pub fn conversations(core: &Core, only: Option<&str>, items: &mut Items) -> Result<()> {
    each(core, only, Chat::load, |chat| items.push(&chat))
}

fn markdown(tx: &Tx, conversation: &str) -> Result<String> {
    let Conversation { title, head, .. } = core::conversation(tx, conversation)?;
    Ok(crate::export::markdown(&title, &transcript::entries(tx, &Branch::load(tx, head, u32::MAX, None)?.0)?))
}

fn each<T>(
    core: &Core,
    only: Option<&str>,
    load: fn(&Tx, &str) -> Result<T>,
    mut write: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let ids = match only {
        Some(id) => vec![id.to_owned()],
        None => core.store.read(|tx| tx.conversation_ids())?,
    };
    for id in ids {
        // It may have been deleted since it was listed.
        if let Some(loaded) = core.store.read(|tx| tx.conversation(&id)?.map(|_| load(tx, &id)).transpose())? {
            write(loaded)?;
        }
    }
    Ok(())
}

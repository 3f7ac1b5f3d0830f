//! What is read although it is no file in the workspace: the user's attachments, and those of a mail.

use reins_mail::MessageRef;
use reins_store::{AttachmentInfo, Tx};
use serde::{Deserialize, Serialize};

use crate::phrase::size;
use crate::view::AttachmentView;
use crate::{Result, visible_line};

const ATTACHED: &str = "attachment:";
const MAILED: &str = "mail:";

/// The model names these by a path with a scheme, so that every tool that takes a path takes them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Enclosed {
    Attached { id: String, name: String },
    Mailed { message: MessageRef, number: usize },
}

impl Enclosed {
    /// `None` for an ordinary path.
    pub fn parse(path: &str) -> Option<Result<Self, String>> {
        let malformed = || format!("copy {path:?} exactly as it was listed");
        if let Some(rest) = path.strip_prefix(ATTACHED) {
            let (id, name) = rest.split_once('/').unwrap_or((rest, "the attachment"));
            return Some(Ok(Self::Attached { id: id.to_owned(), name: name.to_owned() }));
        }
        let parts = path.strip_prefix(MAILED)?.rsplit_once('/');
        let parsed = parts.and_then(|(message, number)| message.parse().ok().zip(number.parse().ok()));
        Some(parsed.map(|(message, number)| Self::Mailed { message, number }).ok_or_else(malformed))
    }

    pub fn path(&self) -> String {
        match self {
            Self::Attached { id, name } => format!("{ATTACHED}{id}/{name}"),
            Self::Mailed { message, number } => format!("{MAILED}{message}/{number}"),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Attached { name, .. } => name.clone(),
            Self::Mailed { number, .. } => format!("attachment {number} of a mail"),
        }
    }
}

/// Its name and bytes.
pub fn load(tx: &Tx, id: &str) -> Result<Result<(String, Vec<u8>), String>> {
    Ok(tx.attachment(id)?.ok_or_else(|| "there is no such attachment, or it was erased".to_owned()))
}

pub fn view(info: AttachmentInfo) -> AttachmentView {
    AttachmentView { name: visible_line(&info.name).into_owned(), size: size(info.size), id: info.id }
}

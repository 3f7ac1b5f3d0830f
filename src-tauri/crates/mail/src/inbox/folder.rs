//! Folders, what they are for, and how a message in one is named.

use std::fmt;
use std::str::FromStr;

use async_imap::imap_proto::{MailboxDatum, MailboxListData, NameAttribute, Response, ResponseCode};
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use serde::{Deserialize, Serialize};

use super::Inbox;
use super::wire::Command;
use crate::MailError;
use crate::address::one_line;
use crate::error::excerpt;

const MAX_NAME_CHARS: usize = 1000;

#[derive(Serialize, Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    pub name: String,
    /// At most one folder has each role.
    pub role: Option<Role>,
    #[serde(skip)]
    pub(super) on_wire: String,
    #[serde(skip)]
    delimiter: String,
}

#[derive(Serialize, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Inbox,
    Sent,
    Drafts,
    Archive,
    Junk,
    Trash,
    All,
}

/// Each role's mark (RFC 6154), and its names on servers that mark nothing. The first name is the one to create.
const ROLES: [(Role, Option<NameAttribute>, &[&str]); 7] = [
    (Role::Inbox, None, &["INBOX"]),
    (
        Role::Sent,
        Some(NameAttribute::Sent),
        &[
            "Sent",
            "Sent Items",
            "Sent Messages",
            "Sent Mail",
            "Gesendet",
            "Gesendete Elemente",
            "Envoyés",
            "Éléments envoyés",
            "Enviados",
            "Posta inviata",
        ],
    ),
    (Role::Drafts, Some(NameAttribute::Drafts), &["Drafts", "Draft", "Entwürfe", "Brouillons", "Borradores", "Bozze"]),
    (Role::Archive, Some(NameAttribute::Archive), &["Archive", "Archives", "Archiv", "Archivo", "Archivio"]),
    (Role::Junk, Some(NameAttribute::Junk), &["Junk", "Spam", "Junk Email", "Junk E-mail", "Bulk Mail"]),
    (
        Role::Trash,
        Some(NameAttribute::Trash),
        &["Trash", "Deleted Items", "Deleted Messages", "Papierkorb", "Corbeille"],
    ),
    (Role::All, Some(NameAttribute::All), &["All Mail"]),
];

/// Names one message for as long as it stays in its folder, and never another. As text: `INBOX:6b38e1c2:17`.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(into = "String", try_from = "String")]
pub struct MessageRef {
    pub folder: String,
    pub uid_validity: u32,
    pub uid: u32,
}

impl fmt::Display for MessageRef {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{:x}:{}", self.folder, self.uid_validity, self.uid)
    }
}

impl FromStr for MessageRef {
    type Err = MailError;

    fn from_str(text: &str) -> Result<Self, MailError> {
        let parse = || {
            let (rest, uid) = text.trim().rsplit_once(':')?;
            let (folder, validity) = rest.rsplit_once(':')?;
            let uid = uid.parse().ok().filter(|uid| *uid > 0)?;
            Some(Self { folder: folder.to_owned(), uid_validity: u32::from_str_radix(validity, 16).ok()?, uid })
        };
        parse()
            .ok_or_else(|| MailError::Mailbox(format!("{:?} names no message; copy one from a search", excerpt(text))))
    }
}

impl From<MessageRef> for String {
    fn from(reference: MessageRef) -> Self {
        reference.to_string()
    }
}

impl TryFrom<String> for MessageRef {
    type Error = MailError;

    fn try_from(text: String) -> Result<Self, MailError> {
        text.parse()
    }
}

/// A folder at one moment. Whatever enters it later gets a UID of at least `next_uid`.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub(super) struct Snapshot {
    pub folder: String,
    pub uid_validity: u32,
    pub next_uid: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
}

impl Inbox {
    pub(super) async fn list_folders(&mut self) -> Result<(), MailError> {
        let answer = self.wire.run("the list of folders", Command::new(r#"LIST "" "*""#)).await?;
        let listed = answer.0.iter().filter_map(|response| match response {
            Response::MailboxData(MailboxDatum::List(listed)) => Some(listed),
            _ => None,
        });
        let listed: Vec<&MailboxListData> =
            listed.filter(|listed| !listed.name_attributes.contains(&NameAttribute::NoSelect)).collect();
        let mut folders: Vec<Folder> = listed.iter().map(|listed| Folder::new(listed)).collect();
        for (role, mark, names) in &ROLES {
            let marked =
                mark.as_ref().and_then(|mark| listed.iter().position(|one| one.name_attributes.contains(mark)));
            let named = || names.iter().find_map(|name| folders.iter().position(|folder| folder.is_called(name)));
            if let Some(index) = marked.or_else(named) {
                folders[index].role.get_or_insert(*role);
            }
        }
        folders.sort_by_key(|folder| (folder.role.map_or(u8::MAX, |role| role as u8), folder.name.clone()));
        self.folders = folders;
        Ok(())
    }

    pub(super) fn with_role(&self, role: Role) -> Option<Folder> {
        // On Gmail, to archive is to keep a message in All Mail only.
        let role = if role == Role::Archive && self.is_gmail() { Role::All } else { role };
        self.folders.iter().find(|folder| folder.role == Some(role)).cloned()
    }

    pub(super) fn is_gmail(&self) -> bool {
        self.wire.can("X-GM-EXT-1")
    }

    pub(super) async fn with_role_or_new(&mut self, role: Role) -> Result<Folder, MailError> {
        if let Some(folder) = self.with_role(role) {
            return Ok(folder);
        }
        let name = ROLES.iter().find(|(known, ..)| *known == role).map_or("", |(.., names)| names[0]);
        // Some servers keep every folder inside the inbox.
        let others: Vec<&Folder> = self.folders.iter().filter(|folder| folder.role != Some(Role::Inbox)).collect();
        let prefix = others.first().map(|folder| format!("INBOX{}", folder.delimiter));
        let prefix = prefix.filter(|prefix| others.iter().all(|folder| folder.name.starts_with(prefix)));
        let name = format!("{}{name}", prefix.unwrap_or_default());
        self.wire.run(&format!("to create the folder {name}"), Command::new("CREATE").text(&name)).await?;
        self.wire.run(&format!("to show the folder {name}"), Command::new("SUBSCRIBE").text(&name)).await?;
        self.list_folders().await?;
        self.folder(&name)
    }

    /// By its exact name.
    pub(super) fn folder(&self, name: &str) -> Result<Folder, MailError> {
        self.folders.iter().find(|folder| folder.name == name).cloned().ok_or_else(|| {
            let names: Vec<&str> = self.folders.iter().map(|folder| folder.name.as_str()).collect();
            MailError::Mailbox(format!(
                "there is no folder {:?}; there are {}",
                excerpt(name),
                excerpt(&names.join(", "))
            ))
        })
    }

    /// As a person names it: in any case, or by a usual name for its role.
    pub(super) fn folder_meant(&self, typed: &str) -> Result<Folder, MailError> {
        let lower = typed.trim().to_lowercase();
        self.folder(typed).or_else(|error| {
            let named = self.folders.iter().find(|folder| folder.name.to_lowercase() == lower).cloned();
            let role = ROLES.iter().find(|(.., names)| names.iter().any(|name| name.to_lowercase() == lower));
            named.or_else(|| self.with_role(role?.0)).ok_or(error)
        })
    }

    pub(super) async fn enter(&mut self, name: &str, access: Access) -> Result<Snapshot, MailError> {
        let folder = self.folder(name)?;
        let command = Command::new(if access == Access::Read { "EXAMINE" } else { "SELECT" }).text(&folder.on_wire);
        let answer = self.wire.run(&format!("to open {name}"), command).await?;
        let mut snapshot = Snapshot { folder: folder.name, uid_validity: 0, next_uid: 1 };
        for code in answer.codes() {
            match code {
                ResponseCode::UidValidity(validity) => snapshot.uid_validity = *validity,
                ResponseCode::UidNext(uid) => snapshot.next_uid = *uid,
                ResponseCode::ReadOnly if access == Access::Write => {
                    return Err(MailError::Mailbox(format!("the folder {name} is read-only")));
                }
                _ => {}
            }
        }
        Ok(snapshot)
    }
}

impl Folder {
    fn new(listed: &MailboxListData) -> Self {
        // imap-proto leaves a quoted string's escapes in.
        let unescaped = |text: &str| text.replace("\\\"", "\"").replace("\\\\", "\\");
        let on_wire = unescaped(&listed.name);
        let name = one_line(&from_utf7(&on_wire).unwrap_or_else(|| on_wire.clone()), MAX_NAME_CHARS);
        Self { name, role: None, on_wire, delimiter: unescaped(listed.delimiter.as_deref().unwrap_or("/")) }
    }

    /// At the top or right inside the inbox: `Clients/Sent` is not where sent mail goes.
    fn is_called(&self, name: &str) -> bool {
        let inner = self.name.strip_prefix("INBOX").and_then(|rest| rest.strip_prefix(&self.delimiter));
        self.role.is_none()
            && inner.filter(|_| name != "INBOX").unwrap_or(&self.name).to_lowercase() == name.to_lowercase()
    }
}

/// RFC 3501, 5.1.3.
fn from_utf7(encoded: &str) -> Option<String> {
    let mut runs = encoded.split('&');
    let mut name = runs.next()?.to_owned();
    for run in runs {
        let (shifted, plain) = run.split_once('-')?;
        let bytes = BASE64_STANDARD_NO_PAD.decode(shifted.replace(',', "/")).ok()?;
        let units: Vec<u16> = bytes.as_chunks().0.iter().map(|pair| u16::from_be_bytes(*pair)).collect();
        name += &if units.is_empty() { "&".to_owned() } else { String::from_utf16(&units).ok()? };
        name += plain;
    }
    Some(name)
}

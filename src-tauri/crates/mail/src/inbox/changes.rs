//! Changes to a mailbox. Each step is noted before its command leaves, and then cut down to what really changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use async_imap::imap_proto::ResponseCode;
use async_imap::imap_proto::rfc4315::UidSetMember;
use serde::{Deserialize, Serialize};

use super::folder::{Access, Snapshot};
use super::message::{DELETED, FLAGGED, Fetched, SEEN, UIDS_PER_COMMAND, header_fields, uid_set};
use super::record::{Effect, Progress, Step, Trace};
use super::search::search_for;
use super::wire::{Answer, Command};
use super::{Inbox, MessageRef, Record, Report, Role};
use crate::compose::{compose, message_id};
use crate::preset::files_sent_mail;
use crate::{Letter, MailError, Route};

pub const MAX_CHANGED_MESSAGES: usize = UIDS_PER_COMMAND;

#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Archive,
    Flag,
    Unflag,
    MarkRead,
    MarkUnread,
}

/// UIDs by folder and UIDVALIDITY, once each.
pub(super) fn by_folder(references: &[MessageRef]) -> Result<BTreeMap<(String, u32), Vec<u32>>, MailError> {
    if references.len() > MAX_CHANGED_MESSAGES {
        return Err(MailError::Mailbox(format!("at most {MAX_CHANGED_MESSAGES} messages can be taken at once")));
    }
    let mut folders: BTreeMap<(String, u32), Vec<u32>> = BTreeMap::new();
    for one in BTreeSet::from_iter(references) {
        folders.entry((one.folder.clone(), one.uid_validity)).or_default().push(one.uid);
    }
    Ok(folders)
}

impl Inbox {
    pub async fn change(&mut self, references: &[MessageRef], change: Change) -> Report {
        let mut progress = Progress::default();
        let outcome = self.apply(references, change, &mut progress).await;
        progress.report(outcome)
    }

    /// Does nothing if Drafts already holds a message with the letter's id.
    pub async fn save_draft(&mut self, letter: Letter<'_>) -> Report {
        let mut progress = Progress::default();
        let outcome = self.add_once(Role::Drafts, letter, &mut progress).await;
        progress.report(outcome)
    }

    /// Puts a letter that `route` accepted in Sent, unless it is there or the provider will put it there. It is safe
    /// to call again after any verdict, and has nothing to undo.
    pub async fn file_sent(&mut self, route: &Route, letter: Letter<'_>) -> Report {
        let mut progress = Progress::default();
        let is_filed = files_sent_mail(route, &self.host);
        let outcome = if is_filed { Ok(()) } else { self.add_once(Role::Sent, letter, &mut progress).await };
        Report { record: Record::default(), ..progress.report(outcome) }
    }

    async fn apply(
        &mut self,
        references: &[MessageRef],
        change: Change,
        progress: &mut Progress,
    ) -> Result<(), MailError> {
        for ((folder, uid_validity), uids) in by_folder(references)? {
            let at = self.enter(&folder, Access::Write).await?;
            let mut messages = if at.uid_validity == uid_validity { self.identify(&uids).await? } else { Vec::new() };
            messages.retain(|message| !message.has(DELETED));
            progress.missing += uids.len() - messages.len();
            match change {
                _ if messages.is_empty() => {}
                Change::Flag | Change::Unflag => {
                    self.set_flag(at, &messages, FLAGGED, change == Change::Flag, progress).await?
                }
                Change::MarkRead | Change::MarkUnread => {
                    self.set_flag(at, &messages, SEEN, change == Change::MarkRead, progress).await?
                }
                Change::Archive => {
                    self.check_moving()?;
                    let archive = self.with_role_or_new(Role::Archive).await?.name;
                    if archive != folder {
                        self.transfer(&at, &messages, &archive, progress).await?;
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) async fn identify(&mut self, uids: &[u32]) -> Result<Vec<Fetched>, MailError> {
        self.fetch(uids, &header_fields("MESSAGE-ID")).await
    }

    /// Notes the step and sends its command. The inner error is the server's refusal, which can still be partial.
    async fn attempt(
        &mut self,
        step: Step,
        what: &str,
        command: Command,
        progress: &mut Progress,
    ) -> Result<Result<Answer, MailError>, MailError> {
        self.wire.ready()?;
        progress.pending = Some(step);
        match self.wire.run(what, command).await {
            Err(error) if !matches!(error, MailError::Refused { .. }) => Err(error),
            verdict => Ok(verdict),
        }
    }

    /// In the open folder.
    pub(super) async fn set_flag(
        &mut self,
        at: Snapshot,
        messages: &[Fetched],
        flag: &str,
        is_set: bool,
        progress: &mut Progress,
    ) -> Result<(), MailError> {
        let messages: Vec<Trace> = messages.iter().filter(|one| one.has(flag) != is_set).map(Trace::of).collect();
        let uids: Vec<u32> = messages.iter().filter_map(|trace| trace.uid).collect();
        if uids.is_empty() {
            return Ok(());
        }
        let step = Step { at, messages, effect: Effect::Flag { flag: flag.to_owned(), is_set } };
        let verdict = self.attempt(step, "to mark the messages", store(&uids, flag, is_set), progress).await?;
        // A server may say OK to a flag that the user has no right to set.
        let now = self.fetch(&uids, "").await?;
        let changed =
            progress.settle(|trace| now.iter().any(|one| Some(one.uid) == trace.uid && one.has(flag) == is_set));
        verdict.and_then(|_| all_of(changed, uids.len()))
    }

    fn check_moving(&self) -> Result<(), MailError> {
        // A plain EXPUNGE would also destroy what other programs have marked as deleted.
        let is_safe = self.wire.can("MOVE") || self.wire.can("UIDPLUS");
        is_safe
            .then_some(())
            .ok_or_else(|| MailError::Mailbox("this mail server has no safe way to move messages".into()))
    }

    pub(super) async fn transfer(
        &mut self,
        from: &Snapshot,
        messages: &[Fetched],
        folder: &str,
        progress: &mut Progress,
    ) -> Result<(), MailError> {
        let to = self.enter(folder, Access::Read).await?;
        let at = self.reenter(from).await?;
        let uids: Vec<u32> = messages.iter().map(|one| one.uid).collect();
        // Gmail's All Mail keeps every message: a copy only adds the folder's label.
        let keeps_all = self.is_gmail() && self.folder(&at.folder)?.role == Some(Role::All);
        let is_copy = keeps_all || !self.wire.can("MOVE");
        let command = format!("UID {} {}", if is_copy { "COPY" } else { "MOVE" }, uid_set(&uids));
        let command = Command::new(&command).text(&self.folder(folder)?.on_wire);
        let step = Step { at, messages: messages.iter().map(Trace::of).collect(), effect: Effect::Move { to } };
        let verdict = self.attempt(step, &format!("to move the messages to {folder}"), command, progress).await?;
        let new_uids = verdict.as_ref().map(new_uids).unwrap_or_default();
        for trace in progress.pending.iter_mut().flat_map(|step| &mut step.messages) {
            trace.moved_uid = trace.uid.and_then(|uid| new_uids.get(&uid).copied());
        }
        if is_copy {
            // A copy is made of all or of none.
            let removal = if verdict.is_ok() && !keeps_all { self.remove(&uids).await } else { Ok(()) };
            if matches!(removal, Ok(()) | Err(MailError::Refused { .. })) {
                progress.settle(|_| verdict.is_ok());
            }
            return verdict.and(removal);
        }
        let left = self.fetch(&uids, "").await?;
        let changed = progress.settle(|trace| left.iter().all(|one| Some(one.uid) != trace.uid));
        verdict.and_then(|_| all_of(changed, uids.len()))
    }

    /// Opens a folder for writing again, if its UIDs still mean the same.
    pub(super) async fn reenter(&mut self, earlier: &Snapshot) -> Result<Snapshot, MailError> {
        let now = self.enter(&earlier.folder, Access::Write).await?;
        let rebuilt = || MailError::Mailbox(format!("the server has just rebuilt {}; try again", earlier.folder));
        (now.uid_validity == earlier.uid_validity).then_some(now).ok_or_else(rebuilt)
    }

    /// Exactly these, from the open folder. Without UIDPLUS they stay marked as deleted, for a mail program to clear.
    pub(super) async fn remove(&mut self, uids: &[u32]) -> Result<(), MailError> {
        self.wire.run("to remove the messages", store(uids, DELETED, true)).await?;
        if self.wire.can("UIDPLUS") {
            self.wire.run("to remove the messages", Command::new("UID EXPUNGE").syntax(&uid_set(uids))).await?;
        }
        Ok(())
    }

    pub(super) async fn with_message_id(&mut self, id: &str) -> Result<Vec<u32>, MailError> {
        self.matching(search_for(&[id])?.syntax("HEADER Message-ID").text(&format!("<{id}>"))).await
    }

    async fn add_once(&mut self, role: Role, letter: Letter<'_>, progress: &mut Progress) -> Result<(), MailError> {
        let mail = letter.checked()?;
        let (flags, shown_bcc) =
            if role == Role::Drafts { ("(\\Seen \\Draft)", &mail.bcc[..]) } else { ("(\\Seen)", &[][..]) };
        let (bytes, identity) = (compose(&mail, letter.id, shown_bcc)?, message_id(&mail, letter.id));
        let folder = self.with_role_or_new(role).await?;
        let at = self.enter(&folder.name, Access::Read).await?;
        if !self.with_message_id(&identity).await?.is_empty() {
            return Ok(());
        }
        let trace = Trace { uid: None, moved_uid: None, identity, size: bytes.len() as u32 };
        let command = Command::new("APPEND").text(&folder.on_wire).syntax(flags).literal(bytes).slow();
        let step = Step { at, messages: vec![trace], effect: Effect::Add };
        let verdict = self.attempt(step, &format!("to store the mail in {}", folder.name), command, progress).await?;
        let uid = verdict.iter().flat_map(Answer::codes).find_map(|code| match code {
            ResponseCode::AppendUid(_, uids) => each(uids).next(),
            _ => None,
        });
        progress.pending.iter_mut().for_each(|step| step.messages[0].uid = uid);
        progress.settle(|_| verdict.is_ok());
        verdict.map(drop)
    }
}

fn store(uids: &[u32], flag: &str, is_set: bool) -> Command {
    Command::new(&format!("UID STORE {} {}FLAGS.SILENT ({flag})", uid_set(uids), if is_set { '+' } else { '-' }))
}

fn all_of(changed: usize, asked: usize) -> Result<(), MailError> {
    let ignored = || MailError::Mailbox(format!("the mail server changed only {changed} of {asked} messages"));
    (changed == asked).then_some(()).ok_or_else(ignored)
}

/// From COPYUID: each message's UID in the folder that it went to.
fn new_uids(answer: &Answer) -> HashMap<u32, u32> {
    let pairs = answer.codes().filter_map(|code| match code {
        ResponseCode::CopyUid(_, old, new) => Some(each(old).zip(each(new))),
        _ => None,
    });
    pairs.flatten().take(MAX_CHANGED_MESSAGES).collect()
}

fn each(set: &[UidSetMember]) -> impl Iterator<Item = u32> {
    set.iter().flat_map(|member| match member {
        UidSetMember::UidRange(range) => range.clone(),
        UidSetMember::Uid(uid) => *uid..=*uid,
    })
}

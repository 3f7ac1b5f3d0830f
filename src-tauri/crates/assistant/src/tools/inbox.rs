//! The tools that read and tidy the mailbox.

use reins_mail::{Change, MAX_CHANGED_MESSAGES, MessageRef};
use serde::Deserialize;
use serde_json::{from_value, json};

use super::{Tool, mail, object};
use crate::action::Action;
use crate::consult::Consult;
use crate::documents::Wanted;
use crate::inbox::{self, Tidy, Tidying};
use crate::phrase::shortened;
use crate::settings::fields;

#[derive(Deserialize)]
struct Read {
    message: MessageRef,
    from: Option<reins_documents::Cursor>,
}

#[derive(Deserialize)]
struct Organize {
    messages: Vec<MessageRef>,
    change: Change,
}

pub const SEARCH_MAIL: Tool = Tool {
    name: "search_mail",
    description: "Search the user's mail, newest first. folder is the inbox unless given. Days are YYYY-MM-DD.",
    parameters: || {
        let (text, flag) = (json!({ "type": "string" }), json!({ "type": "boolean" }));
        object(
            &[],
            json!({ "text": text, "from": text, "to": text, "subject": text, "since": text, "before": text, "folder": text,
                    "unread": flag, "flagged": flag, "limit": { "type": "integer" } }),
        )
    },
    is_rare: false,
    switch: Some(fields::ENABLE_INBOX),
    prepare: |_, arguments| Ok(Action::Consult(Consult::MailSearch(from_value(arguments)?))),
};

pub const READ_MAIL: Tool = Tool {
    name: "read_mail",
    description: "Read a mail by the reference that search_mail gave. It stays unread.",
    parameters: || object(&["message"], json!({ "message": { "type": "string" }, "from": { "type": "string" } })),
    is_rare: false,
    switch: Some(fields::ENABLE_INBOX),
    prepare: |_, arguments| {
        let Read { message, from } = from_value(arguments)?;
        Ok(Action::Consult(Consult::Mail { message, wanted: Wanted::From(from.unwrap_or_default()) }))
    },
};

pub const ORGANIZE_MAIL: Tool = Tool {
    name: "organize_mail",
    description: "Archive, flag or mark many mails at once, by their references. Archive last, as it changes them.",
    parameters: || {
        let change = json!({ "type": "string", "enum": ["archive", "flag", "unflag", "mark_read", "mark_unread"] });
        object(
            &["messages", "change"],
            json!({ "messages": { "type": "array", "items": { "type": "string" } }, "change": change }),
        )
    },
    is_rare: true,
    switch: Some(fields::ENABLE_INBOX),
    prepare: |bench, arguments| {
        let Organize { messages, change } = from_value(arguments)?;
        if !(1..=MAX_CHANGED_MESSAGES).contains(&messages.len()) {
            return Err(format!("it takes 1 to {MAX_CHANGED_MESSAGES} messages").into());
        }
        let found = bench.with_inbox(async |inbox| inbox.summaries(&messages).await)?;
        if let Some(gone) = messages.iter().find(|wanted| found.iter().all(|it| it.reference != **wanted)) {
            return Err(format!("{gone} is no longer there; search again").into());
        }
        let line = |it: reins_mail::Summary| {
            (it.reference, format!("{}: {}", inbox::people(&it.from), shortened(&it.subject, 120)))
        };
        let tidy = Tidy::Messages { change, messages: found.into_iter().map(line).collect() };
        Ok(Action::Inbox(Tidying { account: inbox::label(bench.settings), tidy }))
    },
};

pub const SAVE_DRAFT: Tool = Tool {
    name: "save_draft",
    description: "Save a mail in Drafts without sending it. It takes what send_email takes.",
    parameters: mail::parameters,
    is_rare: true,
    switch: Some(fields::ENABLE_INBOX),
    prepare: |bench, arguments| {
        let tidy = Tidy::Draft(mail::outgoing(bench, arguments, None)?.into());
        Ok(Action::Inbox(Tidying { account: inbox::label(bench.settings), tidy }))
    },
};

//! The tool that sends mail, and composing one.

use reins_mail::{MAX_ATTACHMENT_BYTES, Mail, MailError, MessageRef, Thread, split_addresses};
use reins_sandbox::files::LastLink;
use reins_store::content_hash;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use super::{Bench, Refusal, Tool, object, recipients};
use crate::action::Action;
use crate::documents::attachments::{self, Enclosed};
use crate::inbox;
use crate::mail::{Attached, Held, Outgoing, Server};
use crate::phrase::{new_id, size};
use crate::settings::fields;

#[derive(Deserialize, Default)]
#[serde(default)]
struct Send {
    to: Vec<String>,
    cc: Vec<String>,
    bcc: Vec<String>,
    subject: Option<String>,
    body: Option<String>,
    attachments: Vec<String>,
    reply_to: Option<MessageRef>,
}

impl From<MailError> for Refusal {
    fn from(error: MailError) -> Self {
        Self::Because(error.to_string())
    }
}

pub fn parameters() -> Value {
    let (text, list) = (json!({ "type": "string" }), json!({ "type": "array", "items": { "type": "string" } }));
    object(
        &["to", "subject", "body"],
        json!({ "to": list, "cc": list, "bcc": list, "subject": text, "body": text, "attachments": list, "reply_to": text }),
    )
}

pub const SEND_EMAIL: Tool = Tool {
    name: "send_email",
    description: "Send a plain-text mail as the user. A recipient may be a first name. Attachments are file paths. \
        To answer a mail, pass its reference as reply_to, and leave to empty.",
    parameters,
    is_rare: false,
    switch: Some(fields::ENABLE_EMAIL),
    prepare: |bench, arguments| {
        let outgoing = outgoing(bench, arguments, Some(Server::configured(bench.settings)?))?;
        if !bench.outward.insert(outgoing.fingerprint()) {
            return Err("this round already has a mail with these recipients and this subject".to_owned().into());
        }
        Ok(Action::Mail(outgoing.into()))
    },
};

/// Without a server it is a draft.
pub fn outgoing(bench: &mut Bench, arguments: Value, server: Option<Server>) -> Result<Outgoing, Refusal> {
    let asked: Send = from_value(arguments)?;
    let missing = |field: &str| Refusal::Malformed(format!("its arguments are wrong: missing field `{field}`"));
    let (from, body) = (bench.settings.text(fields::EMAIL_FROM), asked.body.ok_or_else(|| missing("body"))?);
    let [to, cc, bcc] = [&asked.to, &asked.cc, &asked.bcc].map(|given| recipients::resolve(bench, given));
    let mut mail = Mail { from, to: to?, cc: cc?, bcc: bcc?, subject: String::new(), body };
    let (mut thread, mut diverted_to, mut replied_to): (Thread, _, Vec<String>) = Default::default();
    if let Some(reference) = &asked.reply_to {
        let original = bench.with_inbox(async |inbox| inbox.read(reference).await)?;
        let reply = original.reply(&mail.from, false)?;
        if mail.to.is_empty() {
            mail.to = reply.to;
        }
        (mail.subject, thread, diverted_to) = (reply.subject, reply.thread, original.diverted_to());
        replied_to.extend(original.from.into_iter().map(|sender| sender.address));
    } else {
        mail.subject = asked.subject.ok_or_else(|| missing("subject"))?;
    }
    mail.check()?;
    let attachments: Vec<Attached> =
        asked.attachments.iter().map(|path| attach(bench, path)).collect::<Result<_, _>>()?;
    if attachments.iter().map(|file| file.size).sum::<u64>() > MAX_ATTACHMENT_BYTES {
        return Err(format!("attachments are limited to {} together", size(MAX_ATTACHMENT_BYTES)).into());
    }
    Ok(Outgoing {
        strangers: recipients::strangers(bench, &mail, replied_to)?,
        mailbox: bench.has_inbox().then(|| inbox::label(bench.settings)),
        id: message_id(),
        mail,
        server,
        attachments,
        thread,
        diverted_to,
    })
}

fn message_id() -> String {
    [new_id(), new_id(), new_id()].concat()
}

/// The same mail with the user's own recipients and words.
pub fn rewrite(old: &Outgoing, recipients: [&String; 3], subject: &str, body: &str) -> Result<Outgoing, Refusal> {
    let [to, cc, bcc] = recipients.map(|typed| split_addresses(typed));
    let mail = Mail {
        from: old.mail.from.clone(),
        to: to?,
        cc: cc?,
        bcc: bcc?,
        subject: subject.to_owned(),
        body: body.to_owned(),
    };
    mail.check()?;
    let strangers = mail.recipients().into_iter().filter(|address| old.strangers.contains(address)).collect();
    Ok(Outgoing { mail, strangers, id: message_id(), ..old.clone() })
}

fn attach(bench: &Bench, spelled: &str) -> Result<Attached, Refusal> {
    match Enclosed::parse(spelled).transpose()? {
        Some(Enclosed::Attached { id, .. }) => {
            let (name, bytes) = bench.disk.store.read(|tx| attachments::load(tx, &id))??;
            Ok(Attached { held: Held::Attachment { id, name }, size: bytes.len() as u64, hash: content_hash(&bytes) })
        }
        Some(Enclosed::Mailed { .. }) => Err("another mail's attachment cannot be forwarded".to_owned().into()),
        None => {
            let place = bench.target(spelled, LastLink::Follow)?;
            let content = bench.content(&place, MAX_ATTACHMENT_BYTES)?;
            let hash = content
                .hash()
                .ok_or_else(|| format!("{spelled} is not a file of at most {}", size(MAX_ATTACHMENT_BYTES)))?;
            Ok(Attached { held: Held::File(place), size: content.size(), hash: hash.to_owned() })
        }
    }
}

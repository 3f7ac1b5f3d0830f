//! The tool that sends mail.

use reins_mail::{MAX_ATTACHMENT_BYTES, Mail, MailError, split_addresses};
use reins_sandbox::files::LastLink;
use serde::Deserialize;
use serde_json::{from_value, json};

use super::{Bench, Refusal, Tool, object};
use crate::Problem;
use crate::action::Action;
use crate::journal::Journaled;
use crate::mail::{Attached, MAIL_KIND, Outgoing, Server};
use crate::phrase::{new_id, size};
use crate::settings::fields;

#[derive(Deserialize)]
struct Send {
    to: Vec<String>,
    #[serde(default)]
    cc: Vec<String>,
    #[serde(default)]
    bcc: Vec<String>,
    subject: String,
    body: String,
    #[serde(default)]
    attachments: Vec<String>,
}

impl From<MailError> for Refusal {
    fn from(error: MailError) -> Self {
        Self::Because(error.to_string())
    }
}

pub const SEND_EMAIL: Tool = Tool {
    name: "send_email",
    description: "Send a plain-text mail as the user. Attachments are file paths.",
    parameters: || {
        let (text, list) = (json!({ "type": "string" }), json!({ "type": "array", "items": { "type": "string" } }));
        object(
            &["to", "subject", "body"],
            json!({ "to": list, "cc": list, "bcc": list, "subject": text, "body": text, "attachments": list }),
        )
    },
    is_rare: false,
    switch: Some(fields::ENABLE_EMAIL),
    prepare: |bench, arguments| {
        let asked: Send = from_value(arguments)?;
        let server = Server::configured(bench.settings)?;
        let recipients = [asked.to, asked.cc, asked.bcc].map(|list| list.join("\n"));
        let mail = compose(bench.settings.text(fields::EMAIL_FROM), recipients.each_ref(), asked.subject, asked.body)?;
        let attachments: Vec<Attached> =
            asked.attachments.iter().map(|path| attach(bench, path)).collect::<Result<_, _>>()?;
        if attachments.iter().map(|file| file.size).sum::<u64>() > MAX_ATTACHMENT_BYTES {
            return Err(format!("attachments are limited to {} together", size(MAX_ATTACHMENT_BYTES)).into());
        }
        let outgoing = Outgoing { strangers: strangers(bench, &mail)?, mail, server, attachments, id: message_id() };
        if !bench.mails.insert(outgoing.fingerprint()) {
            return Err("this round already has a mail with these recipients and this subject".to_owned().into());
        }
        Ok(Action::Mail(outgoing))
    },
};

fn message_id() -> String {
    [new_id(), new_id(), new_id()].concat()
}

fn compose(from: String, [to, cc, bcc]: [&String; 3], subject: String, body: String) -> Result<Mail, MailError> {
    let mail =
        Mail { from, to: split_addresses(to)?, cc: split_addresses(cc)?, bcc: split_addresses(bcc)?, subject, body };
    mail.check().map(|()| mail)
}

/// The same mail with the user's own recipients and words.
pub fn rewrite(old: &Outgoing, recipients: [&String; 3], subject: &str, body: &str) -> Result<Action, Refusal> {
    let mail = compose(old.mail.from.clone(), recipients, subject.to_owned(), body.to_owned())?;
    let strangers = mail.recipients().into_iter().filter(|address| old.strangers.contains(address)).collect();
    Ok(Action::Mail(Outgoing { mail, strangers, id: message_id(), ..old.clone() }))
}

fn attach(bench: &Bench, spelled: &str) -> Result<Attached, Refusal> {
    let place = bench.target(spelled, LastLink::Follow)?;
    let content = bench.content(&place, MAX_ATTACHMENT_BYTES)?;
    let hash =
        content.hash().ok_or_else(|| format!("{spelled} is not a file of at most {}", size(MAX_ATTACHMENT_BYTES)))?;
    Ok(Attached { place, size: content.size(), hash: hash.to_owned() })
}

fn strangers(bench: &Bench, mail: &Mail) -> Result<Vec<String>, Problem> {
    let mut known = Mail { to: vec![mail.from.clone()], ..Mail::default() }.recipients();
    for entry in bench.disk.store.read(|tx| tx.done_actions(MAIL_KIND))? {
        if let Action::Mail(earlier) = Journaled::try_from(entry)?.staged.action {
            known.extend(earlier.mail.recipients());
        }
    }
    let words = bench
        .standing
        .typed
        .iter()
        .flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && !"@.-_+'%".contains(c)));
    known.extend(words.filter(|word| word.contains('@')).map(|word| word.trim_matches(['.', '\'']).to_lowercase()));
    Ok(mail.recipients().into_iter().filter(|address| !known.contains(address)).collect())
}

//! Outgoing mail: what an approval binds, and what its receipt may claim.

use std::path::Path;

use reins_mail::{Attachment, Delivery, Letter, MAX_ATTACHMENT_BYTES, Mail, Route, Thread};
use reins_sandbox::files::is_likely_secret;
use reins_store::{Trust, content_hash};
use serde::{Deserialize, Serialize};

use crate::action::Outcome;
use crate::files::{Disk, Place};
use crate::phrase::{shortened, size};
use crate::settings::{Settings, fields};
use crate::view::{Edit, Preview, StepStatus};
use crate::{Problem, ProblemCode, Result};

pub const MAIL_KIND: &str = "email";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outgoing {
    pub mail: Mail,
    /// `None` for a draft.
    pub server: Option<Server>,
    /// The mailbox in whose Sent it is filed.
    pub mailbox: Option<String>,
    pub attachments: Vec<Attached>,
    pub thread: Thread,
    /// Recipients that the user never typed and has not written to.
    pub strangers: Vec<String>,
    /// The Reply-To of the mail that it answers, where that is not the sender.
    pub diverted_to: Vec<String>,
    /// The Message-ID and the idempotency key.
    pub id: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attached {
    pub held: Held,
    pub size: u64,
    pub hash: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Held {
    File(Place),
    /// The user attached it to a message.
    Attachment {
        id: String,
        name: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Server {
    Smtp { host: String, port: u16, user: Option<String> },
    Resend,
}

fn missing(field: &fields::Field) -> Problem {
    Problem::new(ProblemCode::BadSettings, format!("Mail is not set up: {} has to be set", field.key))
}

impl Server {
    pub fn configured(settings: &Settings) -> Result<Self> {
        let is_resend = settings.text(fields::EMAIL_PROVIDER) == "resend";
        if let Some(preset) =
            settings.oauth_only_provider().filter(|_| !is_resend && !settings.is_set(fields::SMTP_HOST))
        {
            let message =
                format!("Mail is not set up: {} allows only OAuth sign-in, which Reins does not have yet", preset.name);
            return Err(Problem::new(ProblemCode::BadSettings, message));
        }
        let needed = [fields::EMAIL_FROM, if is_resend { fields::RESEND_KEY } else { fields::SMTP_HOST }];
        if let Some(field) = needed.into_iter().find(|field| !settings.is_set(field) && settings.text(field).is_empty())
        {
            return Err(missing(field));
        }
        let (host, port) = (settings.text(fields::SMTP_HOST), settings.number(fields::SMTP_PORT) as u16);
        let user = Some(settings.text(fields::SMTP_USER)).filter(|user| !user.is_empty());
        Ok(if is_resend { Self::Resend } else { Self::Smtp { host, port, user } })
    }

    /// This server, whatever the settings name by now. A password only goes to the host that it is for.
    pub fn route(&self, settings: &Settings) -> Result<Route> {
        let Self::Smtp { host, port, user } = self.clone() else {
            let key = settings.secret(fields::RESEND_KEY)?.ok_or_else(|| missing(fields::RESEND_KEY))?;
            return Ok(Route::Resend { key, address: None });
        };
        let is_same_host = settings.text(fields::SMTP_HOST).eq_ignore_ascii_case(&host);
        let password = if is_same_host && user.is_some() { settings.secret(fields::SMTP_PASS)? } else { None };
        Ok(Route::Smtp { host, port, user, password })
    }

    pub fn label(&self) -> String {
        match self {
            Self::Smtp { host, port, .. } => format!("{host}:{port}"),
            Self::Resend => "Resend".to_owned(),
        }
    }
}

impl Attached {
    fn path(&self) -> &Path {
        match &self.held {
            Held::File(place) => &place.path,
            Held::Attachment { name, .. } => Path::new(name),
        }
    }

    fn name(&self) -> String {
        self.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// `None` unless it still is what was approved.
    fn read(&self, disk: Disk) -> Option<Vec<u8>> {
        let bytes = match &self.held {
            Held::File(place) => disk.root(place).and_then(|root| root.read(&place.path, MAX_ATTACHMENT_BYTES)).ok()?,
            Held::Attachment { id, .. } => disk.store.read(|tx| tx.attachment(id)).ok()??.1,
        };
        Some(bytes).filter(|bytes| content_hash(bytes) == self.hash)
    }
}

impl Outgoing {
    pub fn described(&self) -> String {
        format!("“{}” to {}", shortened(&self.mail.subject, 80), self.mail.recipients().join(", "))
    }

    fn through(&self) -> String {
        self.server.as_ref().map(Server::label).unwrap_or_default()
    }

    pub fn title(&self) -> String {
        format!("Send {}", self.described())
    }

    /// Leaves the text out, because a model that proposes a mail again rarely uses the same words.
    pub fn fingerprint(&self) -> String {
        let mut parts = self.mail.recipients();
        parts.sort();
        parts.push(self.mail.subject.trim().to_lowercase());
        format!("mail {}", content_hash(parts.join("\n").as_bytes()))
    }

    pub fn preview(&self) -> (Preview, Edit) {
        let Mail { from, to, cc, bcc, subject, body } = self.mail.clone();
        let [to, cc, bcc] = [to, cc, bcc].map(|list| list.join(", "));
        let attached = |file: &Attached| format!("{} ({})", file.path().display(), size(file.size));
        let attached = self.attachments.iter().map(attached).collect::<Vec<_>>().join(", ");
        let facts = [
            ("From", &*from),
            ("To", &to),
            ("Cc", &cc),
            ("Bcc", &bcc),
            ("Subject", &subject),
            ("Attached", &attached),
            ("Through", &self.through()),
            (if self.server.is_some() { "Copy in" } else { "Mailbox" }, self.mailbox.as_deref().unwrap_or_default()),
        ];
        (Preview::details(&facts, Some(&body), false), Edit::Mail { to, cc, bcc, subject, body })
    }

    pub fn warnings(&self) -> Vec<String> {
        let strangers = self
            .strangers
            .iter()
            .map(|address| format!("You did not type {address}, and have not written to it before."));
        let secrets = self.attachments.iter().filter(|file| is_likely_secret(file.path()));
        let secrets = secrets.map(|file| format!("The attachment {} is likely to hold a secret.", file.name()));
        let diverted = self.diverted_to.iter().map(|address| {
            format!("The mail that this answers asks for replies to go to {address}, which is not its sender.")
        });
        let irreversible = self.server.as_ref().map(|_| "A sent mail cannot be undone.".to_owned());
        diverted.chain(strangers).chain(secrets).chain(irreversible).collect()
    }

    /// Waits for the disk.
    pub fn enclosures(&self, disk: Disk) -> Result<Vec<Attachment>, Box<Outcome>> {
        let read = |file: &Attached| {
            let stale = || format!("{}: nothing was sent, because {} has changed meanwhile", self.title(), file.name());
            Ok(Attachment {
                name: file.name(),
                bytes: file.read(disk).ok_or_else(|| Outcome::new(StepStatus::Stale, stale()))?,
            })
        };
        self.attachments.iter().map(read).collect()
    }

    /// What to hand to the transport, or why nothing may be sent. Waits for the disk and the keychain.
    pub fn pack(&self, disk: Disk, settings: &Settings) -> Result<(Route, Vec<Attachment>), Box<Outcome>> {
        let server = self.server.as_ref().ok_or_else(|| Outcome::failed(&self.title(), "it is a draft"))?;
        let attachments = self.enclosures(disk)?;
        Ok((server.route(settings).map_err(|problem| Outcome::failed(&self.title(), problem))?, attachments))
    }

    pub fn letter<'a>(&'a self, attachments: &'a [Attachment]) -> Letter<'a> {
        Letter { mail: &self.mail, thread: &self.thread, attachments, id: &self.id, date: jiff::Timestamp::now() }
    }

    pub fn receipt(&self, delivery: Delivery) -> Outcome {
        let mail = self.described();
        let (status, summary) = match delivery {
            Delivery::Accepted { receipt } => {
                let sent = format!("Sent {mail}");
                let summary = format!("{sent}. {} answered: {receipt}", self.through());
                return Outcome { summary, ..Outcome::new(StepStatus::Done, sent) };
            }
            Delivery::NotSent { reason } => (StepStatus::Failed, format!("Did not send {mail}: {reason}")),
            Delivery::Unknown { reason } => (StepStatus::Unknown, format!("{mail} may have been sent: {reason}")),
        };
        // The reason can quote the server.
        Outcome { trust: Trust::Untrusted, ..Outcome::new(status, summary) }
    }
}

//! The user's mailbox: reaching it, and putting what it holds into words. All of that is outside text.

mod tidying;

use reins_documents::Document;
use reins_mail::{Account, Body, Found, Inbox, MailError, Message, Person, Summary};
use tokio_util::sync::CancellationToken;

pub use self::tidying::{Tidy, Tidying};
use crate::action::Outcome;
use crate::documents::attachments::Enclosed;
use crate::documents::{Reader, Wanted};
use crate::hypothesis::Cause;
use crate::paging::PAGE_BYTES;
use crate::phrase::{counted, shortened, size};
use crate::settings::{Settings, fields};
use crate::view::{Source, SourceKind};
use crate::{Problem, ProblemCode, Result};

/// Names the mailbox that an action was approved for.
pub fn label(settings: &Settings) -> String {
    let [user, host, port] =
        [fields::IMAP_USER, fields::IMAP_HOST, fields::IMAP_PORT].map(|field| settings.text(field));
    format!("{user} at {host}:{port}")
}

/// Waits for the keychain.
pub fn account(settings: &Settings) -> Result<Account> {
    let unusable =
        |reason: String| Problem::new(ProblemCode::BadSettings, format!("The inbox is not set up: {reason}"));
    if let Some(preset) = settings.oauth_only_provider().filter(|_| !settings.is_set(fields::IMAP_HOST)) {
        return Err(unusable(format!("{} allows only OAuth sign-in, which Reins does not have yet", preset.name)));
    }
    let missing = |field: &fields::Field| unusable(format!("{} has to be set", field.key));
    if let Some(field) =
        [fields::IMAP_HOST, fields::IMAP_USER].into_iter().find(|field| settings.text(field).is_empty())
    {
        return Err(missing(field));
    }
    let password = settings.imap_password()?.ok_or_else(|| missing(fields::IMAP_PASS))?;
    let port = settings.number(fields::IMAP_PORT) as u16;
    Ok(Account::new(settings.text(fields::IMAP_HOST), port, settings.text(fields::IMAP_USER), password))
}

pub async fn open(settings: &Settings, cancel: &CancellationToken) -> Result<Inbox, MailError> {
    let settings = settings.clone();
    let account = tokio::task::spawn_blocking(move || account(&settings)).await.map_err(Problem::from).flatten();
    Inbox::open(&account.map_err(|problem| MailError::Mailbox(problem.message))?, cancel).await
}

pub fn failed(title: &str, error: &MailError) -> Outcome {
    let mut outcome = Outcome::failed(title, error).quoting_outside_text();
    outcome.evidence.cause = matches!(error, MailError::SignIn(_)).then_some(Cause::RefusedKey);
    outcome
}

pub fn people(people: &[Person]) -> String {
    let named = |Person { name, address }: &Person| {
        if name.is_empty() { address.clone() } else { format!("{name} <{address}>") }
    };
    shortened(&people.iter().map(named).collect::<Vec<_>>().join(", "), 1_000)
}

fn local(time: jiff::Timestamp, zone: &jiff::tz::TimeZone) -> String {
    zone.to_datetime(time).strftime("%a %Y-%m-%d %H:%M").to_string()
}

pub fn listing(found: &Found, zone: &jiff::tz::TimeZone) -> Outcome {
    let line = |it: &Summary| {
        let marks = [(it.is_unread, " unread"), (it.is_flagged, " flagged"), (it.may_have_attachments, " attachments")];
        let marks: String = marks.iter().filter(|(is_set, _)| *is_set).map(|(_, word)| *word).collect();
        let (from, to) = (people(&it.from), people(&it.to[..it.to.len().min(2)]));
        format!(
            "\n{} | {}{marks} | {from} to {to} | {} | {}",
            it.reference,
            local(it.arrived, zone),
            it.subject,
            it.preview
        )
    };
    let mut size = 0;
    let fits = |line: &String| {
        size += line.len();
        size <= PAGE_BYTES
    };
    let lines: Vec<String> = found.messages.iter().map(line).take_while(fits).collect();
    let summary = format!("Searched the mail ({})", counted(found.total, "message"));
    Outcome::outside_text(summary, format!("The newest {} of {}:{}", lines.len(), found.total, lines.concat()))
}

/// Waits for the worker, if the body is HTML.
pub fn reading(reader: &Reader, message: &Message, wanted: &Wanted, zone: &jiff::tz::TimeZone) -> Outcome {
    let title = format!("“{}” from {}", shortened(&message.subject, 80), people(&message.from));
    let (body, media_type) = match &message.body {
        Body::Text(text) => (text, "text/plain; charset=utf-8"),
        Body::Html(html) => (html, "text/html; charset=utf-8"),
    };
    let shown = reader.show(Document { bytes: body.as_bytes(), name: "", media_type: Some(media_type) }, wanted);
    let headers = [("From", people(&message.from)), ("To", people(&message.to)), ("Cc", people(&message.cc))];
    let headers =
        headers.into_iter().chain([("Arrived", local(message.arrived, zone)), ("Subject", message.subject.clone())]);
    let mut text: String =
        headers.filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("{name}: {value}\n")).collect();
    for file in &message.attachments {
        let path = Enclosed::Mailed { message: message.reference.clone(), number: file.number }.path();
        text += &format!("Attached: {} ({}), for read_file at {path}\n", file.name, size(file.size as u64));
    }
    text.extend([
        "\n",
        &shown.map_or_else(|reason| format!("[The text cannot be shown: {reason}]"), |shown| shown.text),
    ]);

    let mut outcome = Outcome::outside_text(format!("Read the mail {title}"), text);
    outcome.evidence.sources.push(Source { kind: SourceKind::Mail, title, location: message.reference.to_string() });
    match message.diverted_to().join(", ") {
        none if none.is_empty() => outcome,
        other => outcome.noting(&format!("Its Reply-To is {other}, which is not its sender")),
    }
}

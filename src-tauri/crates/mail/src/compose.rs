//! Writes the MIME message. Blind copies are never handed to it, so they cannot appear in it.

use std::error::Error;

use email_encoding::headers::{rfc2047, writer::EmailWriter};
use lettre::Message;
use lettre::message::header::{Cc, ContentTransferEncoding, ContentType, HeaderName, HeaderValue, To};
use lettre::message::{Attachment, IntoBody, Mailboxes, MultiPart, SinglePart};
use mime_guess::mime;

use crate::MailError;
use crate::mail::Checked;

pub(crate) fn compose(mail: &Checked, id: &str) -> Result<Vec<u8>, MailError> {
    let message =
        build(mail, id).map_err(|error| MailError::Content(format!("the mail cannot be written: {error}")))?;
    Ok(message.formatted())
}

fn build(mail: &Checked, id: &str) -> Result<Message, Box<dyn Error>> {
    let domain = url::quirks::domain_to_ascii(mail.from.email.domain());
    let mut headers = Message::builder()
        .message_id(Some(format!("<{id}@{domain}>")))
        .from(mail.from.clone())
        .header(To::from(Mailboxes::from(mail.to.clone())))
        .raw_header(subject(mail.subject)?);
    if !mail.cc.is_empty() {
        headers = headers.header(Cc::from(Mailboxes::from(mail.cc.clone())));
    }
    let text = mail.body.to_owned();
    if mail.files.is_empty() {
        return Ok(headers.header(ContentType::TEXT_PLAIN).body(text)?);
    }
    let mut parts = MultiPart::mixed().singlepart(SinglePart::plain(text));
    for &(name, bytes) in &mail.files {
        // Any other encoding lets servers change a text file's line endings.
        let content = bytes.to_vec().into_body(Some(ContentTransferEncoding::Base64));
        parts = parts.singlepart(Attachment::new(name.to_owned()).body(content, content_type(name, bytes).parse()?));
    }
    Ok(headers.multipart(parts)?)
}

/// lettre passes `=?…?=` through, and the receiver would then see other words than the user approved.
fn subject(text: &str) -> Result<HeaderValue, std::fmt::Error> {
    let name = HeaderName::new_from_ascii_str("Subject");
    if text.is_ascii() && !text.contains("=?") && !text.contains("  ") && text.trim() == text {
        return Ok(HeaderValue::new(name, text.to_owned()));
    }
    let mut encoded = String::new();
    rfc2047::encode(text, &mut EmailWriter::new(&mut encoded, "Subject: ".len(), 0, false))?;
    Ok(HeaderValue::dangerous_new_pre_encoded(name, text.to_owned(), encoded))
}

fn content_type(name: &str, bytes: &[u8]) -> String {
    let guess = mime_guess::from_path(name).first_or_octet_stream();
    match guess.type_() {
        mime::TEXT if str::from_utf8(bytes).is_ok() => format!("{guess}; charset=utf-8"),
        // MIME forbids base64 for these.
        mime::MESSAGE | mime::MULTIPART => mime::APPLICATION_OCTET_STREAM.to_string(),
        _ => guess.to_string(),
    }
}

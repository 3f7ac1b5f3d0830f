//! The one place that decides between accepted, not sent and unknown.

use std::time::Duration;

use jiff::Timestamp;
use secrecy::SecretString;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::handover::Handover;
use crate::resend::Resend;
use crate::smtp::Smtp;
use crate::{Attachment, Letter, Mail, MailError, Thread};

/// For handing the mail over, and again for the answer (RFC 5321, 4.5.3.2.6).
const PATIENCE: Duration = Duration::from_secs(600);
const PROBE_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone, Debug)]
pub enum Route {
    /// Port 465 speaks TLS from the start; any other port uses STARTTLS.
    Smtp { host: String, port: u16, user: Option<String>, password: Option<SecretString> },
    /// `address` replaces `https://api.resend.com`.
    Resend { key: SecretString, address: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Delivery {
    /// The server took responsibility for the mail. The receipt holds its words.
    Accepted { receipt: String },
    /// Nobody got it, so it is safe to send again.
    NotSent { reason: String },
    /// The whole mail may have reached the server, and no verdict came back.
    Unknown { reason: String },
}

/// [`send_letter`] for a mail that answers none and is dated now.
pub async fn send(
    route: &Route,
    mail: &Mail,
    attachments: &[Attachment],
    id: &str,
    cancel: &CancellationToken,
) -> Delivery {
    send_letter(route, Letter { mail, thread: &Thread::default(), attachments, id, date: Timestamp::now() }, cancel)
        .await
}

/// Stop through `cancel`: dropping the future stops as well, but loses the outcome.
pub async fn send_letter(route: &Route, letter: Letter<'_>, cancel: &CancellationToken) -> Delivery {
    let handover = Handover::default();
    let out_of_patience = async {
        if timeout(PATIENCE, handover.released()).await.is_ok() {
            sleep(PATIENCE).await;
        }
    };
    let outcome = tokio::select! {
        biased;
        () = cancel.cancelled() => Err(MailError::Stopped),
        outcome = attempt(route, letter, &handover) => outcome,
        () = out_of_patience => Err(MailError::Timeout),
    };
    let may_have_left = handover.settle();
    match outcome {
        Ok(receipt) => Delivery::Accepted { receipt },
        Err(error) if may_have_left => {
            Delivery::Unknown { reason: format!("the mail was handed over but not confirmed: {error}") }
        }
        Err(error) => Delivery::NotSent { reason: error.to_string() },
    }
}

async fn attempt(route: &Route, letter: Letter<'_>, handover: &Handover) -> Result<String, MailError> {
    let (mail, id) = (letter.checked()?, letter.id);
    match route {
        Route::Smtp { host, port, user, password } => {
            Smtp::open(host, *port, user.as_deref(), password.as_ref()).await?.send(&mail, id, handover).await
        }
        Route::Resend { key, address } => Resend::new(key, address.as_deref())?.send(&mail, id, handover).await,
    }
}

/// Connects and signs in, and sends nothing.
pub async fn probe(route: &Route) -> Result<(), MailError> {
    let sign_in = async {
        match route {
            Route::Smtp { host, port, user, password } => {
                Smtp::open(host, *port, user.as_deref(), password.as_ref()).await?.close();
                Ok(())
            }
            Route::Resend { key, address } => Resend::new(key, address.as_deref())?.probe().await,
        }
    };
    timeout(PROBE_TIMEOUT, sign_in).await.unwrap_or(Err(MailError::Timeout))
}

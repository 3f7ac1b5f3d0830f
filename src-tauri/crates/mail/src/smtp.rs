//! Drives lettre's connection a command at a time, because its own `send` does not tell how far it got.

use std::collections::HashSet;
use std::fmt::Display;
use std::iter;
use std::time::Duration;

use lettre::transport::smtp::Error;
use lettre::transport::smtp::authentication::{Credentials, Mechanism};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail, Rcpt};
use lettre::transport::smtp::extension::{ClientId, Extension, MailBodyParameter, MailParameter};
use lettre::transport::smtp::response::{Response, Severity};
use reins_plumbing::is_loopback;
use secrecy::{ExposeSecret, SecretString};
use tokio::time::timeout;

use crate::MailError;
use crate::compose::compose;
use crate::error::{excerpt, root_cause};
use crate::handover::Handover;
use crate::mail::Checked;

const IMPLICIT_TLS_PORT: u16 = 465;
const STEP_TIMEOUT: Duration = Duration::from_secs(60);
const CHUNK_BYTES: usize = 64 << 10;

pub(crate) struct Smtp(AsyncSmtpConnection);

impl Smtp {
    pub async fn open(
        host: &str,
        port: u16,
        user: Option<&str>,
        password: Option<&SecretString>,
    ) -> Result<Self, MailError> {
        let host = host.trim().trim_matches(['[', ']']);
        let credentials = match (user, password) {
            _ if host.is_empty() => return Err(MailError::Settings("the SMTP host is missing".into())),
            (Some(user), Some(password)) => Some(Credentials::new(user.into(), password.expose_secret().into())),
            (None, None) => None,
            _ => return Err(MailError::Settings("set both the SMTP user and the password, or neither".into())),
        };
        let hello = ClientId::default();
        let tls = if port == IMPLICIT_TLS_PORT { Some(certificates(host).await?) } else { None };
        let connect = AsyncSmtpConnection::connect_tokio1((host, port), None, &hello, tls, None);
        let mut connection = step("the connection", connect).await.map_err(|error| match error {
            MailError::Connection(cause) => MailError::Connection(format!("{host}, port {port}: {cause}")),
            other => other,
        })?;
        if connection.can_starttls() {
            let upgrade = connection.starttls(certificates(host).await?, &hello);
            step("STARTTLS", upgrade).await.map_err(|error| match error {
                MailError::Connection(cause) => MailError::Tls(cause),
                other => other,
            })?;
        }
        if !connection.is_encrypted() && !is_loopback(host) {
            return Err(MailError::Tls(format!("{host} offers no STARTTLS on port {port}; try port 465 or 587")));
        }
        if let Some(credentials) = credentials {
            let mechanisms = [Mechanism::Plain, Mechanism::Login];
            if connection.server_info().get_auth_mechanism(&mechanisms).is_none() {
                return Err(MailError::SignIn("it offers no sign-in with a password".into()));
            }
            step("the sign-in", connection.auth(&mechanisms, &credentials)).await.map_err(|error| match error {
                MailError::Refused { answer, .. } => MailError::SignIn(answer),
                other => other,
            })?;
        }
        Ok(Self(connection))
    }

    pub async fn send(mut self, mail: &Checked<'_>, id: &str, handover: &Handover) -> Result<String, MailError> {
        let message = compose(mail, id, &[])?;
        let mut seen = HashSet::new();
        let everyone = mail.to.iter().chain(&mail.cc).chain(&mail.bcc).map(|mailbox| &mailbox.email);
        let recipients: Vec<_> = everyone.filter(|address| seen.insert(address.to_string().to_lowercase())).collect();

        let mut parameters = Vec::new();
        // Only addresses can put other characters than ASCII into the message.
        if !message.is_ascii() || !seen.iter().all(|address| address.is_ascii()) {
            if !self.0.server_info().supports_feature(Extension::SmtpUtfEight) {
                return Err(MailError::Content("this mail server takes only addresses in ASCII letters".into()));
            }
            parameters = vec![MailParameter::SmtpUtfEight, MailParameter::Body(MailBodyParameter::EightBitMime)];
        }
        let sender = Mail::new(Some(mail.from.email.clone()), parameters);
        self.command(&format!("the sender {}", mail.from.email), sender, Severity::PositiveCompletion).await?;
        for address in recipients {
            let recipient = Rcpt::new(address.clone(), Vec::new());
            self.command(&format!("the recipient {address}"), recipient, Severity::PositiveCompletion).await?;
        }
        self.command("the mail", Data, Severity::PositiveIntermediate).await?;

        // lettre asks for another chunk once the last is flushed, and writes the final dot when there is none.
        let before_the_dot = iter::from_fn(|| {
            handover.release();
            None
        });
        let answer = self.0.message_iter(message.chunks(CHUNK_BYTES).chain(before_the_dot)).await;
        if answer.as_ref().is_err_and(|error| error.status().is_some()) {
            handover.refused();
        }
        let receipt = expect(&answer.map_err(|error| explain("the mail", &error))?, Severity::PositiveCompletion)?;
        self.close();
        Ok(receipt)
    }

    /// Says goodbye in the background: the outcome is known, and nothing may delay or change it.
    pub fn close(mut self) {
        tokio::spawn(async move { timeout(STEP_TIMEOUT, self.0.abort()).await });
    }

    async fn command(&mut self, what: &str, command: impl Display, wanted: Severity) -> Result<String, MailError> {
        expect(&step(what, self.0.command(command)).await?, wanted)
    }
}

async fn certificates(host: &str) -> Result<TlsParameters, MailError> {
    let host = host.to_owned();
    let loaded = tokio::task::spawn_blocking(|| TlsParameters::new(host)).await;
    loaded.map_err(|error| MailError::Tls(root_cause(&error)))?.map_err(|error| MailError::Tls(root_cause(&error)))
}

async fn step<T>(what: &str, exchange: impl Future<Output = Result<T, Error>>) -> Result<T, MailError> {
    timeout(STEP_TIMEOUT, exchange).await.map_err(|_| MailError::Timeout)?.map_err(|error| explain(what, &error))
}

/// A positive answer of another class belongs to another command, so it confirms nothing.
fn expect(response: &Response, wanted: Severity) -> Result<String, MailError> {
    let answer = excerpt(&format!("{} {}", response.code(), response.message().collect::<Vec<_>>().join(" ")));
    if response.code().severity == wanted {
        Ok(answer)
    } else {
        Err(MailError::Connection(format!("the server answered out of turn ({answer})")))
    }
}

fn explain(what: &str, error: &Error) -> MailError {
    let cause = root_cause(error);
    match error.status() {
        Some(code) => MailError::Refused { what: what.to_owned(), answer: format!("{code} {cause}") },
        None if error.is_tls() => MailError::Tls(cause),
        None if error.is_response() => MailError::Connection(format!("the server hung up or is not SMTP ({cause})")),
        None => MailError::Connection(cause),
    }
}

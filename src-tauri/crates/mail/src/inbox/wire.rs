//! The connection. async-imap reads the answers; the commands are written here, because its own cannot carry text
//! outside ASCII and drop the codes that say where a message went.

use std::fmt::Debug;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use async_imap::Client;
use async_imap::imap_proto::{Capability, Response, ResponseCode, Status};
use reins_plumbing::is_loopback;
use rustls_platform_verifier::BuilderVerifierExt;
use secrecy::ExposeSecret;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, Join, ReadHalf, Take, WriteHalf};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::ClientConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_util::sync::CancellationToken;

use super::{Account, Encryption};
use crate::MailError;
use crate::error::{excerpt, root_cause};

const SIGN_IN_TIMEOUT: Duration = Duration::from_secs(30);
const COMMAND_TIMEOUT: Duration = Duration::from_secs(60);
/// For a command that carries a whole message either way.
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(600);
const MAX_ANSWER_BYTES: u64 = 64_000_000;
const MAX_RESPONSES: usize = 200_000;

trait Socket: AsyncRead + AsyncWrite + Unpin + Send + Sync + Debug {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + Sync + Debug> Socket for T {}
type Metered = Join<Take<ReadHalf<Box<dyn Socket>>>, WriteHalf<Box<dyn Socket>>>;

/// Text can enter a command only as one string, whatever it holds.
pub(super) struct Command {
    /// Each but the last ends by announcing a literal, and the server must agree before the next is sent.
    pieces: Vec<Vec<u8>>,
    last: Vec<u8>,
    patience: Duration,
}

impl Command {
    pub fn new(syntax: &str) -> Self {
        Self { pieces: Vec::new(), last: syntax.into(), patience: COMMAND_TIMEOUT }
    }

    pub fn syntax(mut self, syntax: &str) -> Self {
        self.last.push(b' ');
        self.last.extend_from_slice(syntax.as_bytes());
        self
    }

    pub fn text(self, text: &str) -> Self {
        if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
            self.syntax(&format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
        } else {
            // IMAP has no way to write a NUL.
            self.literal(text.replace('\0', " ").into_bytes())
        }
    }

    pub fn literal(self, bytes: Vec<u8>) -> Self {
        let mut command = self.syntax(&format!("{{{}}}", bytes.len()));
        command.pieces.push(std::mem::replace(&mut command.last, bytes));
        command
    }

    pub fn slow(self) -> Self {
        Self { patience: TRANSFER_TIMEOUT, ..self }
    }
}

/// Everything that the server said to one command.
pub(super) struct Answer(pub Vec<Response<'static>>);

impl Answer {
    pub fn codes(&self) -> impl Iterator<Item = &ResponseCode<'static>> {
        self.0.iter().filter_map(|response| match response {
            Response::Data { outcome, .. } | Response::Done { outcome, .. } => outcome.code.as_ref(),
            _ => None,
        })
    }

    fn capabilities(&self) -> Option<Vec<String>> {
        let in_code =
            self.codes().find_map(|code| if let ResponseCode::Capabilities(all) = code { Some(all) } else { None });
        let listed =
            self.0.iter().find_map(|line| if let Response::Capabilities(all) = line { Some(all) } else { None });
        let name = |one: &Capability| if let Capability::Atom(name) = one { Some(name.to_uppercase()) } else { None };
        Some(listed.or(in_code)?.iter().filter_map(name).collect())
    }
}

pub(super) struct Wire {
    client: Client<Metered>,
    cancel: CancellationToken,
    capabilities: Vec<String>,
    commands: u64,
    /// A command has no verdict, so the next answer could belong to it.
    is_out_of_step: bool,
}

impl Wire {
    pub async fn sign_in(account: &Account, cancel: &CancellationToken) -> Result<Self, MailError> {
        let sign_in = async {
            let mut wire = Self::connect(account, cancel).await?;
            if wire.can("LOGINDISABLED") {
                return Err(MailError::SignIn("it offers no sign-in with a password".into()));
            }
            let login = Command::new("LOGIN").text(account.user.trim()).text(account.password.expose_secret());
            let answer = wire.run("the sign-in", login).await.map_err(|error| match error {
                MailError::Refused { answer, .. } => MailError::SignIn(answer),
                other => other,
            })?;
            wire.learn_capabilities(answer.capabilities()).await?;
            Ok(wire)
        };
        within(SIGN_IN_TIMEOUT, cancel, sign_in).await
    }

    async fn connect(account: &Account, cancel: &CancellationToken) -> Result<Self, MailError> {
        let (host, port) = (account.host.trim().trim_matches(['[', ']']), account.port);
        if host.is_empty() || account.user.trim().is_empty() {
            return Err(MailError::Settings("the IMAP host or user is missing".into()));
        }
        let unreachable = |error: io::Error| MailError::Connection(format!("{host}, port {port}: {error}"));
        let socket = TcpStream::connect((host, port)).await.map_err(unreachable)?;
        socket.set_nodelay(true).map_err(unreachable)?;
        let is_encrypted = account.encryption == Encryption::FromTheStart;
        let socket = if is_encrypted { encrypt(Box::new(socket), host).await? } else { Box::new(socket) };
        let mut wire = Self::over(socket, cancel);
        let greeting = wire.response().await?;
        if !matches!(greeting, Response::Data { status: Status::Ok, .. }) {
            return Err(MailError::Connection(format!("{host}, port {port} turned the connection away")));
        }
        wire.learn_capabilities(Answer(vec![greeting]).capabilities()).await?;
        if !is_encrypted && wire.can("STARTTLS") {
            wire.run("STARTTLS", Command::new("STARTTLS")).await?;
            // What was read before the handshake is dropped here, since anyone may have written it.
            let (reader, writer) = wire.client.into_inner().into_inner();
            wire = Self::over(encrypt(reader.into_inner().unsplit(writer), host).await?, cancel);
            wire.learn_capabilities(None).await?;
        } else if !is_encrypted && !is_loopback(host) {
            return Err(MailError::Tls(format!("{host} offers no STARTTLS on port {port}; try port 993")));
        }
        Ok(wire)
    }

    fn over(socket: Box<dyn Socket>, cancel: &CancellationToken) -> Self {
        let (reader, writer) = tokio::io::split(socket);
        let client = Client::new(tokio::io::join(reader.take(MAX_ANSWER_BYTES), writer));
        Self { client, cancel: cancel.clone(), capabilities: Vec::new(), commands: 0, is_out_of_step: false }
    }

    async fn learn_capabilities(&mut self, announced: Option<Vec<String>>) -> Result<(), MailError> {
        self.capabilities = match announced {
            Some(announced) => announced,
            None => self.run("CAPABILITY", Command::new("CAPABILITY")).await?.capabilities().unwrap_or_default(),
        };
        Ok(())
    }

    pub fn can(&self, capability: &str) -> bool {
        self.capabilities.iter().any(|offered| offered == capability)
    }

    /// An error here means that the next command would not leave.
    pub fn ready(&self) -> Result<(), MailError> {
        if self.cancel.is_cancelled() {
            Err(MailError::Interrupted)
        } else if self.is_out_of_step {
            Err(MailError::Connection("it was lost earlier".into()))
        } else {
            Ok(())
        }
    }

    /// [`MailError::Refused`] is the server's verdict. After any other error the command may have taken effect.
    pub async fn run(&mut self, what: &str, command: Command) -> Result<Answer, MailError> {
        self.ready()?;
        within(command.patience, &self.cancel.clone(), self.exchange(what, command)).await
    }

    async fn exchange(&mut self, what: &str, command: Command) -> Result<Answer, MailError> {
        self.is_out_of_step = true;
        self.commands += 1;
        self.client.get_mut().reader_mut().set_limit(MAX_ANSWER_BYTES);
        let own_tag = format!("r{}", self.commands);
        let mut pieces = command.pieces.into_iter().chain([command.last]);
        self.write_line([own_tag.as_bytes(), b" ", &pieces.next().unwrap_or_default()].concat()).await?;
        let mut responses = Vec::new();
        while responses.len() < MAX_RESPONSES {
            let response = self.response().await?;
            match &response {
                Response::Continue(_) => self.write_line(pieces.next().ok_or_else(not_imap)?).await?,
                Response::Done { tag, .. } if tag.0 != own_tag => return Err(not_imap()),
                Response::Done { status, outcome, .. } => {
                    self.is_out_of_step = false;
                    if *status != Status::Ok {
                        let answer = excerpt(outcome.information.as_deref().unwrap_or_default());
                        return Err(MailError::Refused { what: what.to_owned(), answer });
                    }
                    responses.push(response);
                    return Ok(Answer(responses));
                }
                _ => responses.push(response),
            }
        }
        Err(too_large())
    }

    async fn write_line(&mut self, mut line: Vec<u8>) -> Result<(), MailError> {
        line.extend_from_slice(b"\r\n");
        let socket = self.client.get_mut();
        socket.write_all(&line).await.map_err(|error| MailError::Connection(root_cause(&error)))?;
        socket.flush().await.map_err(|error| MailError::Connection(root_cause(&error)))
    }

    async fn response(&mut self) -> Result<Response<'static>, MailError> {
        match self.client.read_response().await {
            // async-imap only lends what it parsed, and a response cannot be cloned.
            Ok(Some(data)) => Ok(Response::parse(data.borrow_owner()).map_err(|_| not_imap())?.1.into_owned()),
            _ if self.client.get_ref().reader().limit() == 0 => Err(too_large()),
            // Such an error quotes all that was read, which may be mail.
            Err(error) if error.kind() == io::ErrorKind::Other => Err(not_imap()),
            Err(error) => Err(MailError::Connection(root_cause(&error))),
            Ok(None) => Err(MailError::Connection("the server hung up".into())),
        }
    }
}

fn not_imap() -> MailError {
    MailError::Connection("the server's answer is not IMAP; check the host and port".into())
}

fn too_large() -> MailError {
    MailError::Mailbox("the mail server's answer is too large; ask for less".into())
}

async fn within<T>(
    patience: Duration,
    cancel: &CancellationToken,
    work: impl Future<Output = Result<T, MailError>>,
) -> Result<T, MailError> {
    let outcome = cancel.run_until_cancelled(timeout(patience, work)).await;
    outcome.ok_or(MailError::Interrupted)?.map_err(|_| MailError::Timeout)?
}

async fn encrypt(socket: Box<dyn Socket>, host: &str) -> Result<Box<dyn Socket>, MailError> {
    let name = ServerName::try_from(host.to_owned()).map_err(insecure)?;
    let with_system_certificates = || {
        let builder = ClientConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()));
        builder.with_safe_default_protocol_versions()?.with_platform_verifier()
    };
    let builder = tokio::task::spawn_blocking(with_system_certificates).await.map_err(insecure)?.map_err(insecure)?;
    let connector = TlsConnector::from(Arc::new(builder.with_no_client_auth()));
    Ok(Box::new(connector.connect(name, socket).await.map_err(insecure)?))
}

fn insecure(error: impl std::error::Error + 'static) -> MailError {
    MailError::Tls(root_cause(&error))
}

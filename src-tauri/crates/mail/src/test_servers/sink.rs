//! A plain SMTP server that can fail at any step.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;
use std::{mem, thread};

use super::Received;

/// The moment before the server's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Greeting,
    Hello,
    Auth,
    Sender,
    Recipient,
    Data,
    /// The message's first line has been read. A small message has by then left the client whole, with its dot.
    Content,
    /// The final dot has been read, and the message is in [`MailSink::messages`] unless it is answered with a refusal.
    Dot,
    Quit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Behaviour {
    #[default]
    Accept,
    Drop(Step),
    /// Until the behaviour is changed.
    Hang(Step),
    /// With this code in place of the usual one, and then hangs up.
    Answer(Step, u16),
}

/// Takes any sign-in, or none.
pub struct MailSink {
    port: u16,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    behaviour: Behaviour,
    unknown_recipients: Vec<String>,
    reached: Vec<Step>,
    messages: Vec<Received>,
    is_closed: bool,
}

impl MailSink {
    pub fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let sink = Self { port: listener.local_addr().unwrap().port(), shared: Arc::default() };
        let shared = sink.shared.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !shared.state().is_closed) {
                let shared = shared.clone();
                thread::spawn(move || shared.serve(&stream));
            }
        });
        sink
    }

    /// On `127.0.0.1`.
    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn messages(&self) -> Vec<Received> {
        self.shared.state().messages.clone()
    }

    /// Also forgets which steps were reached, and lets a hanging connection go on.
    pub fn behave(&self, behaviour: Behaviour) -> &Self {
        let mut state = self.shared.state();
        state.behaviour = behaviour;
        state.reached.clear();
        self.shared.changed.notify_all();
        self
    }

    pub fn refuse_recipient(&self, address: &str) -> &Self {
        self.shared.state().unknown_recipients.push(address.to_owned());
        self
    }

    pub fn steps(&self) -> Vec<Step> {
        self.shared.state().reached.clone()
    }

    /// Blocks until a client has reached the step, and panics after a minute.
    pub fn wait_for(&self, step: Step) {
        self.shared.wait_for(step);
    }

    /// [`Self::wait_for`] for async tests.
    pub async fn reached(&self, step: Step) {
        let shared = self.shared.clone();
        tokio::task::spawn_blocking(move || shared.wait_for(step)).await.unwrap();
    }
}

impl Drop for MailSink {
    fn drop(&mut self) {
        self.shared.state().is_closed = true;
        self.shared.changed.notify_all();
        // Wakes the listener.
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn wait_for(&self, step: Step) {
        let is_waiting = |state: &mut State| !state.reached.contains(&step) && !state.is_closed;
        let waited = self.changed.wait_timeout_while(self.state(), Duration::from_secs(60), is_waiting).unwrap().1;
        assert!(!waited.timed_out(), "no client reached {step:?}");
    }

    fn serve(&self, stream: &TcpStream) -> io::Result<()> {
        let mut lines = BufReader::new(stream).split(b'\n');
        let mut message = Received::default();
        self.answer(stream, Step::Greeting, "220 sink ready")?;
        while let Some(line) = lines.next() {
            let line = String::from_utf8_lossy(&line?).into_owned();
            let address = line.split(['<', '>']).nth(1).unwrap_or_default().to_owned();
            match line.get(..4).unwrap_or_default().to_uppercase().as_str() {
                "EHLO" => self.answer(stream, Step::Hello, "250-sink\r\n250 AUTH PLAIN")?,
                "AUTH" => self.answer(stream, Step::Auth, "235 welcome")?,
                "MAIL" => {
                    message = Received { from: address, ..Received::default() };
                    self.answer(stream, Step::Sender, "250 ok")?;
                }
                "RCPT" if self.state().unknown_recipients.contains(&address) => {
                    self.answer(stream, Step::Recipient, "550 no such user")?;
                }
                "RCPT" => {
                    message.to.push(address);
                    self.answer(stream, Step::Recipient, "250 ok")?;
                }
                "DATA" => {
                    self.answer(stream, Step::Data, "354 go on")?;
                    message.raw = self.read_content(stream, &mut lines)?;
                    if !matches!(self.state().behaviour, Behaviour::Answer(Step::Dot, 400..)) {
                        self.state().messages.push(mem::take(&mut message));
                    }
                    self.answer(stream, Step::Dot, "250 queued")?;
                }
                "QUIT" => return self.answer(stream, Step::Quit, "221 bye"),
                _ => say(stream, "502 not implemented")?,
            }
        }
        Ok(())
    }

    fn read_content(
        &self,
        stream: &TcpStream,
        lines: impl Iterator<Item = io::Result<Vec<u8>>>,
    ) -> io::Result<Vec<u8>> {
        let mut raw = Vec::new();
        for line in lines {
            let line = line?;
            if raw.is_empty() {
                self.pass(stream, Step::Content)?;
            }
            if line == b".\r" {
                return Ok(raw);
            }
            raw.extend_from_slice(line.strip_prefix(b".").unwrap_or(&line));
            raw.push(b'\n');
        }
        Err(io::ErrorKind::UnexpectedEof.into())
    }

    fn answer(&self, stream: &TcpStream, step: Step, usual: &str) -> io::Result<()> {
        self.pass(stream, step)?;
        say(stream, usual)
    }

    /// Acts out the behaviour. An error ends the connection.
    fn pass(&self, stream: &TcpStream, step: Step) -> io::Result<()> {
        let mut state = self.state();
        state.reached.push(step);
        self.changed.notify_all();
        let hangs = |state: &mut State| state.behaviour == Behaviour::Hang(step) && !state.is_closed;
        let behaviour = self.changed.wait_while(state, hangs).unwrap().behaviour;
        match behaviour {
            Behaviour::Answer(at, code) if at == step => say(stream, &format!("{code} as scripted"))?,
            Behaviour::Drop(at) | Behaviour::Hang(at) if at == step => {}
            _ => return Ok(()),
        }
        Err(io::ErrorKind::ConnectionAborted.into())
    }
}

fn say(mut stream: &TcpStream, answer: &str) -> io::Result<()> {
    stream.write_all(format!("{answer}\r\n").as_bytes())
}

//! A model server on loopback that follows a script, and refuses what real ones refuse.

use std::collections::{BTreeMap, VecDeque};
use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Bytes, Frame, Incoming};
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use reins_models::{Backend, Endpoint};
use serde_json::Value;
use tempfile::TempDir;
use tokio::sync::oneshot;

use crate::dialect::{self, Dialect};
use crate::step::Ending;
use crate::{Seen, Step};

type Responder = Box<dyn Fn(&Seen) -> Step + Send + Sync>;

pub struct ModelServer {
    address: SocketAddr,
    script: Arc<Script>,
    stand_in: Option<TempDir>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

struct Script {
    backend: Backend,
    responder: Option<Responder>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    steps: VecDeque<Step>,
    requests: Vec<Seen>,
    violations: Vec<String>,
    key: Option<String>,
    routes: BTreeMap<String, Step>,
}

impl ModelServer {
    /// Answers with these steps in order. A request beyond them is a violation.
    pub fn start(backend: Backend, steps: impl IntoIterator<Item = Step>) -> Self {
        let state = State { steps: steps.into_iter().collect(), ..State::default() };
        Self::launch(Script { backend, responder: None, state: Mutex::new(state) })
    }

    /// Decides for each request. Pushed steps go first.
    pub fn responding(backend: Backend, responder: impl Fn(&Seen) -> Step + Send + Sync + 'static) -> Self {
        Self::launch(Script { backend, responder: Some(Box::new(responder)), state: Mutex::default() })
    }

    fn launch(script: Script) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a loopback port");
        listener.set_nonblocking(true).expect("a non-blocking listener");
        let address = listener.local_addr().expect("the listener's address");
        let stand_in = (script.backend == Backend::ClaudeCli).then(|| install_stand_in(address));
        let script = Arc::new(script);
        let (stop, stopped) = oneshot::channel();
        let serving = serve(listener, Arc::clone(&script));
        let thread = std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
            runtime.spawn(serving);
            let _ = runtime.block_on(stopped);
            runtime.shutdown_background();
        });
        Self { address, script, stand_in, running: Some((stop, thread)) }
    }

    pub fn push(&self, step: Step) {
        self.script.state().steps.push_back(step);
    }

    /// Answers this path with a [`Step::status`] or [`Step::raw`], whatever the back end would say.
    pub fn route(&self, path: &str, step: Step) {
        self.script.state().routes.insert(path.to_owned(), step);
    }

    /// From now on, any other key gets a 401.
    pub fn require_key(&self, key: &str) {
        self.script.state().key = Some(key.to_owned());
    }

    /// For `claude-cli`, the path of a stand-in program that this server drives.
    pub fn base_url(&self) -> String {
        if let Some(folder) = &self.stand_in {
            return stand_in_path(folder).display().to_string();
        }
        let path = if matches!(self.script.backend, Backend::Ollama | Backend::Proxy) { "" } else { "/v1" };
        format!("http://{}{path}", self.address)
    }

    /// This server, with a key that it accepts.
    pub fn endpoint(&self) -> Endpoint {
        Endpoint { backend: self.script.backend, address: self.base_url(), key: Some(self.key().into()) }
    }

    /// A model that this server takes.
    pub fn model(&self) -> &'static str {
        if self.script.backend == Backend::Proxy { "claude-scripted" } else { "scripted" }
    }

    /// Every model call so far, refused ones too. Listings are left out.
    pub fn requests(&self) -> Vec<Seen> {
        self.script.state().requests.clone()
    }

    /// Why requests were refused with a 400.
    pub fn violations(&self) -> Vec<String> {
        self.script.state().violations.clone()
    }

    fn key(&self) -> String {
        self.script.state().key.clone().unwrap_or_else(|| "scripted-key".to_owned())
    }

    pub(crate) fn env(&self) -> Vec<(&'static str, String)> {
        let backend = self.script.backend;
        let mut env = vec![("ASSISTANT_LLM_BACKEND", backend.id().into()), ("ASSISTANT_MODEL", self.model().into())];
        match backend {
            Backend::ClaudeCli => env.push(("CLAUDE_PATH", self.base_url())),
            Backend::Proxy => {
                env.extend([("ASSISTANT_PROXY_URL", self.base_url()), ("ASSISTANT_PROXY_TOKEN", self.key())])
            }
            _ => env.extend([("ASSISTANT_BASE_URL", self.base_url()), ("ASSISTANT_API_KEY", self.key())]),
        }
        env
    }
}

impl Drop for ModelServer {
    /// Waits, so that the port is closed once the server is gone.
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

/// A link, not a copy: a file still open for writing in a forked test thread could not be run.
fn install_stand_in(server: SocketAddr) -> TempDir {
    let built = Path::new(env!("OUT_DIR"));
    let folder = TempDir::new_in(built).expect("a folder beside the stand-in");
    std::fs::hard_link(built.join("stand-in"), stand_in_path(&folder)).expect("a link to the stand-in");
    std::fs::write(folder.path().join("address"), server.to_string()).expect("the stand-in's address file");
    folder
}

fn stand_in_path(folder: &TempDir) -> PathBuf {
    folder.path().join("stand-in").with_extension(std::env::consts::EXE_EXTENSION)
}

async fn serve(listener: TcpListener, script: Arc<Script>) {
    let listener = tokio::net::TcpListener::from_std(listener).expect("a registered listener");
    while let Ok((socket, _)) = listener.accept().await {
        let _ = socket.set_nodelay(true);
        let script = Arc::clone(&script);
        let service = hyper::service::service_fn(move |request| respond(request, Arc::clone(&script)));
        tokio::spawn(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(socket), service));
    }
}

async fn respond(
    request: Request<Incoming>,
    script: Arc<Script>,
) -> Result<Response<UnsyncBoxBody<Bytes, Infallible>>, hyper::Error> {
    let (head, body) = request.into_parts();
    let raw = String::from_utf8_lossy(&body.collect().await?.to_bytes()).into_owned();
    let headers = head.headers.iter().map(|(name, value)| (name.to_string(), value.to_str().unwrap_or("").to_owned()));
    let body = serde_json::from_str(&raw).unwrap_or(Value::Null);
    let seen =
        Seen { body, raw, path: head.uri.path().to_owned(), headers: headers.collect(), transcript: <_>::default() };
    // A responder may block, to hold one request until another arrives.
    let (step, mut chunks) = tokio::task::spawn_blocking(move || script.answer(seen)).await.expect("a step");

    pause(step.delay).await;
    if let Some(size) = step.chunk_bytes {
        chunks = chunks.concat().chunks(size).map(<[u8]>::to_vec).collect();
    }
    let (status, content_type) = match &step.verbatim {
        Some((status, body)) if *status != 200 || body.starts_with(b"{") => (*status, "application/json"),
        _ => (200, "text/event-stream"),
    };
    let mut response = Response::builder().status(status).header("content-type", content_type);
    for (name, value) in &step.headers {
        response = response.header(name, value);
    }
    let pace = step.pace;
    let frames = stream::iter(chunks).then(move |chunk| async move {
        pause(pace).await;
        Ok(Frame::data(Bytes::from(chunk)))
    });
    let tail = if step.ending == Ending::Hang { stream::pending().boxed() } else { stream::empty().boxed() };
    Ok(response.body(StreamBody::new(frames.chain(tail)).boxed_unsync()).expect("valid scripted headers"))
}

/// Even a sleep of zero waits for the timer's next tick.
async fn pause(duration: Duration) {
    if !duration.is_zero() {
        tokio::time::sleep(duration).await;
    }
}

impl Script {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer(&self, mut seen: Seen) -> (Step, Vec<Vec<u8>>) {
        let dialect = dialect::of(self.backend, &seen.body);
        let is_call = dialect::is_call(self.backend, &seen);
        if is_call {
            seen.transcript = dialect.read(&seen.body);
            self.state().requests.push(seen.clone());
        }
        let routed = self.state().routes.get(&seen.path).cloned();
        let mut step = if let Some(step) = routed {
            step
        } else if !dialect::is_public(self.backend, &seen.path) && !self.accepts_key(&seen) {
            Step::status(401, dialect.error("authentication_error", "invalid API key"))
        } else if is_call {
            self.next_step(dialect, &seen).unwrap_or_else(|violation| {
                let refusal = Step::status(400, dialect.error("invalid_request_error", &violation));
                self.state().violations.push(violation);
                refusal
            })
        } else if let Some(page) = dialect::page(self.backend, &seen.path) {
            page
        } else {
            Step::status(404, dialect.error("not_found_error", "no such route"))
        };
        if let (Backend::ClaudeCli, Some((status @ 201.., body))) = (self.backend, &step.verbatim) {
            step.verbatim = Some((200, dialect::claude::failure(*status, body).into_bytes()));
        }
        let chunks = match &step.verbatim {
            Some((_, bytes)) => vec![bytes.clone()],
            None => {
                let (content, ending) = dialect.stream(self.backend, &seen, &step);
                let ending = ending.into_iter().filter(|_| step.ending == Ending::Complete);
                content.into_iter().chain(ending).map(String::into_bytes).collect()
            }
        };
        (step, chunks)
    }

    fn accepts_key(&self, seen: &Seen) -> bool {
        let sent = match self.backend {
            Backend::Anthropic => seen.headers.get("x-api-key").map(String::as_str),
            _ => seen.headers.get("authorization").and_then(|value| value.strip_prefix("Bearer ")),
        };
        self.state().key.as_deref().is_none_or(|key| sent == Some(key))
    }

    fn next_step(&self, dialect: &dyn Dialect, seen: &Seen) -> Result<Step, String> {
        seen.transcript.check()?;
        dialect.check(self.backend, seen)?;
        let queued = self.state().steps.pop_front();
        let step = queued.or_else(|| self.responder.as_ref().map(|responder| responder(seen)));
        step.ok_or_else(|| "the script has no step left for this request".to_owned())
    }
}

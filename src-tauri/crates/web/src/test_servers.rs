//! A web site on loopback, for tests. It runs outside the caller's runtime, and panics when it cannot start.
#![allow(clippy::unwrap_used)]

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::json;

/// A request is matched by its path and query, then by its path alone, and otherwise gets a 404.
pub struct Site {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    answers: HashMap<String, Arc<Vec<u8>>>,
    requests: Vec<Vec<u8>>,
    delay: Duration,
    is_closed: bool,
}

impl Site {
    pub fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let site = Self { address: listener.local_addr().unwrap(), state: Arc::default() };
        let state = site.state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !state.lock().unwrap().is_closed) {
                let state = state.clone();
                thread::spawn(move || serve(&stream, &state));
            }
        });
        site
    }

    pub fn page(&self, path: &str, html: impl AsRef<str>) -> &Self {
        self.respond(path, 200, "text/html; charset=utf-8", html.as_ref())
    }

    pub fn redirect(&self, path: &str, to: impl AsRef<str>) -> &Self {
        self.raw(path, answer(302, &format!("location: {}", to.as_ref()), b""))
    }

    pub fn respond(&self, path: &str, status: u16, content_type: &str, bytes: impl AsRef<[u8]>) -> &Self {
        self.raw(path, answer(status, &format!("content-type: {content_type}"), bytes.as_ref()))
    }

    /// Sends exactly these bytes and keeps the connection open, so an unfinished answer hangs.
    pub fn raw(&self, path: &str, bytes: impl Into<Vec<u8>>) -> &Self {
        self.state.lock().unwrap().answers.insert(path.to_owned(), Arc::new(bytes.into()));
        self
    }

    /// Makes this a SearXNG at `url("")` that answers every query with these titles, URLs and snippets.
    pub fn search_results(&self, hits: Vec<(impl AsRef<str>, impl AsRef<str>, impl AsRef<str>)>) -> &Self {
        let results =
            hits.iter().map(|hit| json!({"title": hit.0.as_ref(), "url": hit.1.as_ref(), "content": hit.2.as_ref()}));
        self.respond("/search", 200, "application/json", json!({"results": results.collect::<Vec<_>>()}).to_string())
    }

    /// Waits this long before each answer. Requests are served concurrently.
    pub fn delay(&self, delay: Duration) -> &Self {
        self.state.lock().unwrap().delay = delay;
        self
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn host_port(&self) -> String {
        self.address.to_string()
    }

    /// Every request with its headers and body, broken ones too. Each is listed before it is answered.
    pub fn requests(&self) -> Vec<String> {
        self.state.lock().unwrap().requests.iter().map(|raw| String::from_utf8_lossy(raw).into_owned()).collect()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.state.lock().unwrap().is_closed = true;
        // Wakes the listener.
        let _ = TcpStream::connect(self.address);
    }
}

fn answer(status: u16, header: &str, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {status} \r\n{header}\r\ncontent-length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

fn serve(mut stream: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    while !reader.fill_buf()?.is_empty() {
        let mut raw = Vec::new();
        let outcome = read_request(&mut reader, &mut raw);
        let target = String::from_utf8_lossy(&raw).split(' ').nth(1).unwrap_or_default().to_owned();
        let path = target.split('?').next().unwrap_or_default();
        let (known, delay) = {
            let mut state = state.lock().unwrap();
            state.requests.push(raw);
            (state.answers.get(&target).or(state.answers.get(path)).cloned(), state.delay)
        };
        outcome?;
        thread::sleep(delay);
        stream.write_all(&known.unwrap_or_else(|| answer(404, "content-type: text/plain", b"Not found").into()))?;
    }
    Ok(())
}

fn read_request(reader: &mut impl BufRead, raw: &mut Vec<u8>) -> io::Result<usize> {
    while !raw.ends_with(b"\r\n\r\n") && reader.read_until(b'\n', raw)? > 0 {}
    let head = String::from_utf8_lossy(raw).to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length:")?.trim().parse().ok());
    reader.take(length.unwrap_or(0)).read_to_end(raw)
}

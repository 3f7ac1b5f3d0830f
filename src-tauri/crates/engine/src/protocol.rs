//! What the app and its worker say to each other: one JSON value a line, starting with a [`Setup`].

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;

use reins_models::{Delta, ModelError, Reply, Request};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::options::Options;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loaded {
    /// False for a chat-only model: its template cannot take tools, or writes calls in a form that we cannot read.
    pub supports_tools: bool,
    pub context_tokens: u32,
}

/// Jobs are numbered from 1.
pub type Job = u64;

#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub path: PathBuf,
    pub options: Options,
}

#[derive(Serialize, Deserialize)]
pub enum Command {
    Start(Job, Task),
    /// Cancels this job and any before it.
    Cancel(Job),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Task {
    Describe,
    Count(Vec<String>),
    Generate(Request),
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    /// Progress with nothing to show, which tells a slow worker from a stuck one.
    Working,
    Delta(Delta),
    Described(Loaded),
    Counted(Vec<u32>),
    Replied(Box<Reply>),
    Failed(ModelError),
}

pub fn write_line(mut pipe: impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    pipe.write_all(&line)?;
    pipe.flush()
}

pub fn lines(pipe: impl Read) -> impl Iterator<Item = Vec<u8>> {
    BufReader::new(pipe).split(b'\n').map_while(Result::ok)
}

/// Skips other lines, which a graphics driver may print.
pub fn values<T: DeserializeOwned>(lines: impl Iterator<Item = Vec<u8>>) -> impl Iterator<Item = T> {
    lines.filter_map(|line| serde_json::from_slice(&line).ok())
}

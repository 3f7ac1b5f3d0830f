//! What the scripted model does with one request.

use std::time::Duration;

use serde_json::Value;

#[derive(Debug, Clone, Default)]
pub struct Step {
    pub(crate) text: String,
    pub(crate) thinking: String,
    /// Names, and arguments as JSON text.
    pub(crate) calls: Vec<(String, String)>,
    pub(crate) hits_limit: bool,
    pub(crate) is_unstreamed: bool,
    pub(crate) usage: Option<(usize, usize)>,
    pub(crate) verbatim: Option<(u16, Vec<u8>)>,
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) delay: Duration,
    pub(crate) pace: Duration,
    pub(crate) chunk_bytes: Option<usize>,
    pub(crate) ending: Ending,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Ending {
    #[default]
    Complete,
    Hang,
    BreakOff,
}

impl Step {
    pub fn text(text: impl Into<String>) -> Self {
        Self::default().with_text(text)
    }

    pub fn call(name: impl Into<String>, arguments: Value) -> Self {
        Self::calls([(name, arguments)])
    }

    pub fn calls<N: Into<String>>(calls: impl IntoIterator<Item = (N, Value)>) -> Self {
        let calls = calls.into_iter().map(|(name, arguments)| (name.into(), arguments.to_string())).collect();
        Self { calls, ..Self::default() }
    }

    /// A call whose arguments are streamed exactly as given, JSON or not.
    pub fn raw_call(name: impl Into<String>, arguments: impl Into<String>) -> Self {
        Self { calls: vec![(name.into(), arguments.into())], ..Self::default() }
    }

    pub fn status(status: u16, body: impl ToString) -> Self {
        Self { verbatim: Some((status, body.to_string().into_bytes())), ..Self::default() }
    }

    /// These bytes, under status 200. For `claude-cli` they are its output, and a line `stderr: …` makes it fail.
    pub fn raw(bytes: impl Into<Vec<u8>>) -> Self {
        Self { verbatim: Some((200, bytes.into())), ..Self::default() }
    }

    pub fn with_text(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }

    pub fn with_thinking(self, thinking: impl Into<String>) -> Self {
        Self { thinking: thinking.into(), ..self }
    }

    /// Reports these token counts instead of an estimate.
    pub fn with_usage(self, input: usize, output: usize) -> Self {
        Self { usage: Some((input, output)), ..self }
    }

    /// Ends because the output limit was reached.
    pub fn at_output_limit(self) -> Self {
        Self { hits_limit: true, ..self }
    }

    /// For `claude-cli`: no stream events, as when the program falls back to a plain request.
    pub fn unstreamed(self) -> Self {
        Self { is_unstreamed: true, ..self }
    }

    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Waits before answering at all.
    pub fn delayed(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Waits before each chunk.
    pub fn paced(self, pace: Duration) -> Self {
        Self { pace, ..self }
    }

    /// Sends chunks of this many bytes instead of one for each event.
    pub fn chunked(self, bytes: usize) -> Self {
        Self { chunk_bytes: Some(bytes), ..self }
    }

    /// Streams its content, then never ends.
    pub fn hanging(self) -> Self {
        Self { ending: Ending::Hang, ..self }
    }

    /// Streams its content, then closes without a terminal event.
    pub fn broken_off(self) -> Self {
        Self { ending: Ending::BreakOff, ..self }
    }
}

//! Turns a byte stream into JSON events, within a size limit and a time limit on silence.
//!
//! One reader serves server-sent events and JSON lines, because under status 200 servers also answer with a
//! bare JSON error, whatever content type they announce.

use std::time::Duration;

use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt, Take};
use tokio_util::codec::{FramedRead, LinesCodec, LinesCodecError};

use crate::failure::Failure;

/// A 128,000-token reply at one token an event takes about 40 MiB.
pub(crate) const MAX_STREAM_BYTES: u64 = 64 << 20;
const MAX_LINE_BYTES: usize = 8 << 20;

pub(crate) enum Event {
    Json(Value),
    /// The `[DONE]` marker.
    Done,
}

pub(crate) struct Events<R> {
    lines: FramedRead<Take<R>, LinesCodec>,
    stall_timeout: Duration,
    /// The lines of a JSON value that spans several.
    partial: String,
    has_event: bool,
    has_noise: bool,
}

impl<R: AsyncRead + Unpin> Events<R> {
    pub fn new(reader: R, stall_timeout: Duration) -> Self {
        let lines = FramedRead::new(reader.take(MAX_STREAM_BYTES), LinesCodec::new_with_max_length(MAX_LINE_BYTES));
        Self { lines, stall_timeout, partial: String::new(), has_event: false, has_noise: false }
    }

    pub async fn next(&mut self) -> Result<Option<Event>, Failure> {
        while let Some(line) = self.line().await? {
            let line = line.trim_start_matches('\u{feff}');
            let (field, data) = match line.split_once(':') {
                Some(("" | "event" | "id" | "retry", _)) => continue,
                Some((field @ ("data" | "error"), data)) => (field, data.trim()),
                _ => ("", line.trim()),
            };
            if data == "[DONE]" {
                return Ok(Some(Event::Done));
            }
            if data.is_empty() {
                if field.is_empty() && !self.partial.is_empty() {
                    break;
                }
            } else if self.partial.is_empty() && field.is_empty() && !data.starts_with(['{', '[']) {
                self.has_noise = true;
            } else if self.partial.is_empty()
                && let Ok(value) = serde_json::from_str::<Value>(data)
            {
                self.has_event = true;
                // Older llama.cpp builds send failures in a field of their own.
                return Ok(Some(Event::Json(if field == "error" { json!({ "error": value }) } else { value })));
            } else {
                self.partial.push_str(data);
            }
        }
        match std::mem::take(&mut self.partial) {
            _ if self.has_noise && !self.has_event => Err(Failure::NotProtocol),
            rest if rest.is_empty() => Ok(None),
            rest => match serde_json::from_str(&rest) {
                Ok(value) => Ok(Some(Event::Json(value))),
                Err(error) if error.is_eof() => Err(Failure::BrokeOff),
                Err(_) => Err(Failure::NotProtocol),
            },
        }
    }

    async fn line(&mut self) -> Result<Option<String>, Failure> {
        let line = tokio::time::timeout(self.stall_timeout, self.lines.next()).await;
        match line.map_err(|_| Failure::Stalled(self.stall_timeout))?.transpose() {
            _ if self.lines.get_ref().limit() == 0 => Err(Failure::TooLarge),
            Ok(line) => Ok(line),
            Err(LinesCodecError::MaxLineLengthExceeded) => Err(Failure::TooLarge),
            Err(LinesCodecError::Io(_)) => Err(Failure::BrokeOff),
        }
    }
}

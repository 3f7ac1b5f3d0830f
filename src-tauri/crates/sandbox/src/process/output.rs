//! A command's output in constant memory: a live feed for the user, and its head and tail for the model.

use std::time::Duration;

use encoding_rs::{Decoder, UTF_8};
use tokio::io::AsyncReadExt;
use tokio::process::ChildStdout;
use tokio::time::{Instant, sleep_until};

const KEPT_BYTES: usize = 20_000;
const LIVE_INTERVAL: Duration = Duration::from_millis(50);
const LIVE_PIECE_BYTES: usize = 8_000;
const LIVE_TOTAL_BYTES: usize = 250_000;
const LIVE_END: &str = "\n[… too much output to show live; its end follows when the command ends …]\n";
const MARKER_ROOM: usize = 64;

pub(super) struct Output<'a> {
    pipe: ChildStdout,
    decoder: Decoder,
    kept: HeadAndTail,
    unshown: HeadAndTail,
    shown_bytes: usize,
    next_show: Instant,
    on_output: &'a mut (dyn FnMut(&str) + Send),
}

impl<'a> Output<'a> {
    pub fn new(pipe: ChildStdout, on_output: &'a mut (dyn FnMut(&str) + Send)) -> Self {
        Self {
            pipe,
            decoder: UTF_8.new_decoder_with_bom_removal(),
            kept: HeadAndTail::new(KEPT_BYTES),
            unshown: HeadAndTail::new(LIVE_PIECE_BYTES),
            shown_bytes: 0,
            next_show: Instant::now(),
            on_output,
        }
    }

    /// Reads until the pipe closes. Loses nothing if it is dropped and called again.
    pub async fn follow(&mut self) {
        let mut bytes = vec![0; 64 << 10];
        loop {
            tokio::select! {
                biased;
                () = sleep_until(self.next_show), if self.unshown.total > 0 => self.show(),
                read = self.pipe.read(&mut bytes) => match read {
                    Ok(0) | Err(_) => return,
                    Ok(count) => self.take_in(&bytes[..count], false),
                },
            }
            // A flood keeps the pipe always ready, and must not starve the time-out or the caller's other tasks.
            tokio::task::yield_now().await;
        }
    }

    pub fn finish(mut self, note: Option<&str>) -> String {
        self.take_in(note.unwrap_or_default().as_bytes(), true);
        self.show();
        self.kept.take()
    }

    fn take_in(&mut self, bytes: &[u8], is_last: bool) {
        let mut text = String::with_capacity(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _ = self.decoder.decode_to_string(bytes, &mut text, is_last);
        // Escape sequences would let the command drive the user's terminal.
        let text = text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\r' | '\t'), "\u{fffd}");
        self.kept.push(&text);
        if self.shown_bytes < LIVE_TOTAL_BYTES {
            self.unshown.push(&text);
        }
    }

    fn show(&mut self) {
        let mut piece = self.unshown.take();
        if piece.is_empty() {
            return;
        }
        self.shown_bytes += piece.len();
        if self.shown_bytes >= LIVE_TOTAL_BYTES {
            piece.push_str(LIVE_END);
        }
        (self.on_output)(&piece);
        self.next_show = Instant::now() + LIVE_INTERVAL;
    }
}

struct HeadAndTail {
    limit: usize,
    /// The head, followed directly by the tail once the middle has been cut out.
    text: String,
    total: u64,
}

impl HeadAndTail {
    fn new(limit: usize) -> Self {
        Self { limit, text: String::new(), total: 0 }
    }

    fn push(&mut self, more: &str) {
        self.text.push_str(more);
        self.total += more.len() as u64;
        if self.total > self.limit as u64 {
            let half = (self.limit - MARKER_ROOM) / 2;
            let head_end = self.text.ceil_char_boundary(half);
            let tail_start = self.text.floor_char_boundary(self.text.len() - half);
            self.text.drain(head_end..tail_start);
        }
    }

    fn take(&mut self) -> String {
        let Self { limit, mut text, total } = std::mem::replace(self, Self::new(self.limit));
        let cut = total - text.len() as u64;
        if cut > 0 {
            let head_end = text.ceil_char_boundary((limit - MARKER_ROOM) / 2);
            text.insert_str(head_end, &format!("\n[… {cut} bytes left out …]\n"));
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_byte_is_kept_or_counted(pieces in prop::collection::vec("[a-zé€😀]{0,40}", 0..12)) {
            let mut kept = HeadAndTail::new(200);
            for piece in &pieces {
                kept.push(piece);
                prop_assert!(kept.text.len() <= 200);
            }
            let (whole, text) = (pieces.concat(), kept.take());
            prop_assert!(text.len() <= 200);
            if whole.len() <= 200 {
                prop_assert_eq!(text, whole);
            } else {
                let (head, rest) = text.split_once("\n[… ").unwrap();
                let (cut, tail) = rest.split_once(" bytes left out …]\n").unwrap();
                prop_assert!(whole.starts_with(head) && whole.ends_with(tail) && head.len().min(tail.len()) >= 68);
                prop_assert_eq!(head.len() + cut.parse::<usize>().unwrap() + tail.len(), whole.len());
            }
        }
    }
}

//! The only way to standard output and standard error. It takes [`Line`]s, JSON, or text that it makes safe itself.

mod line;

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use reins_assistant::{visible, visible_line};
use serde::Serialize;

use self::line::Row;
pub use self::line::{Line, Tone};

/// Where nothing wraps, a row still ends here, so that endless output takes no memory.
const WIDEST: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Everything but errors goes to standard output.
    Chat,
    /// Standard output has the reply or report alone.
    Command,
    /// Standard output has JSON alone, and standard error only warnings and errors.
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stream {
    Out,
    Err,
}

pub struct Screen {
    layout: Layout,
    out_is_terminal: bool,
    err_is_terminal: bool,
    takes_escapes: bool,
    wants_colour: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The unfinished row of streamed text.
    open: Option<Line>,
    status: Vec<Row>,
    /// How many rows at the bottom are redrawn: the open one, then the status.
    redrawn_rows: usize,
    diverted: Option<String>,
    failure: Option<io::Error>,
}

impl Screen {
    pub fn new(layout: Layout) -> Self {
        Self {
            layout,
            out_is_terminal: io::stdout().is_terminal(),
            err_is_terminal: io::stderr().is_terminal(),
            takes_escapes: anstyle_query::windows::enable_ansi_colors()
                .unwrap_or_else(anstyle_query::term_supports_color),
            wants_colour: !anstyle_query::no_color(),
            state: Mutex::default(),
        }
    }

    pub fn is_json(&self) -> bool {
        self.layout == Layout::Json
    }

    /// Whether a program reads the reply, and so must get it bare and only once it is final.
    pub fn reply_is_piped(&self) -> bool {
        self.layout == Layout::Command && !self.out_is_terminal
    }

    /// Whether a person sees both what is shown and what is asked.
    pub fn is_watched(&self) -> bool {
        !self.is_json() && self.out_is_terminal && self.is_terminal(self.progress())
    }

    /// Whether the bottom rows can be redrawn.
    pub fn is_live(&self) -> bool {
        !self.is_json() && self.takes_escapes && self.is_terminal(self.progress())
    }

    /// A command as the user would type it here.
    pub fn spell(&self, command: &str) -> String {
        format!("{}{command}", if self.layout == Layout::Chat { "/" } else { "reins " })
    }

    /// What a command was asked for.
    pub fn report(&self, value: &impl Serialize, lines: impl IntoIterator<Item = Line>) {
        if self.is_json() { self.json(value) } else { self.print(Stream::Out, lines) }
    }

    /// One line of a turn's JSON.
    pub fn event(&self, kind: &str, fields: &impl Serialize) {
        #[derive(Serialize)]
        struct Tagged<'a, T> {
            r#type: &'a str,
            #[serde(flatten)]
            fields: T,
        }
        self.json(&Tagged { r#type: kind, fields });
    }

    pub fn json(&self, value: &impl Serialize) {
        if self.is_json() {
            match serde_json::to_string(value) {
                Ok(json) => self.write(&mut self.state(), Stream::Out, &format!("{}\n", escape_hidden(&json))),
                Err(error) => self.state().failure = Some(error.into()),
            }
        }
    }

    /// JSON that is text already, as one line.
    pub fn encoded_json(&self, json: &str) {
        let line: String = json.lines().map(escape_hidden).collect();
        self.write(&mut self.state(), Stream::Out, &(line + "\n"));
    }

    /// Unwrapped and unmarked, for a program to read.
    pub fn text(&self, text: &str) {
        self.write(&mut self.state(), Stream::Out, &format!("{}\n", visible(text.trim_end_matches('\n'))));
    }

    /// Steps, receipts, approvals and hints.
    pub fn note(&self, lines: impl IntoIterator<Item = Line>) {
        if !self.is_json() {
            self.print(self.progress(), lines);
        }
    }

    /// An error or a standing warning.
    pub fn alert(&self, line: Line) {
        self.print(Stream::Err, [line]);
    }

    /// Adds to the line that is being streamed, which `start` begins. Whatever is printed next ends it.
    pub fn stream(&self, start: impl FnOnce() -> Line, text: &str) {
        let (mut state, stream) = (self.state(), self.prose());
        let (open, width) = (state.open.get_or_insert_with(start), self.width(stream));
        open.push_body(Tone::Plain, text);
        let rows: Vec<Row> = std::iter::from_fn(|| open.take_full_row(width)).collect();
        self.commit(&mut state, stream, &rows);
    }

    /// A whole reply, where a streamed one would have gone.
    pub fn reply(&self, line: Line) {
        self.print(self.prose(), [line]);
    }

    /// Rows that stay at the bottom until they are replaced: the start of a title, and the end of a draft.
    pub fn set_status(&self, title: Option<Line>, draft: Option<Line>) {
        let (mut state, width) = (self.state(), self.width(self.progress()));
        let title = title.and_then(|title| title.rows(width).into_iter().next());
        state.status = title.into_iter().chain(draft.and_then(|draft| draft.rows(width).pop())).collect();
        self.commit(&mut state, self.progress(), &[]);
    }

    /// The last row of a prompt, for the line editor, without and with colour. Any rows before it are printed.
    pub fn prompt(&self, line: Line) -> (String, String) {
        let mut rows = line.rows(self.width(Stream::Out));
        let last = rows.pop();
        self.commit(&mut self.state(), Stream::Out, &rows);
        last.map(|row| (row.paint(false), row.paint(self.in_colour(Stream::Out)))).unwrap_or_default()
    }

    /// Returns what `work` prints, for when the line editor has the terminal.
    pub fn divert(&self, work: impl FnOnce()) -> String {
        self.state().diverted = Some(String::new());
        work();
        self.state().diverted.take().unwrap_or_default()
    }

    /// Why output was lost, unless it was because its reader had left.
    pub fn take_failure(&self) -> Option<io::Error> {
        self.state().failure.take()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn progress(&self) -> Stream {
        if self.layout == Layout::Chat { Stream::Out } else { Stream::Err }
    }

    fn prose(&self) -> Stream {
        if self.reply_is_piped() { Stream::Err } else { Stream::Out }
    }

    fn is_terminal(&self, stream: Stream) -> bool {
        if stream == Stream::Out { self.out_is_terminal } else { self.err_is_terminal }
    }

    fn in_colour(&self, stream: Stream) -> bool {
        self.is_terminal(stream) && self.takes_escapes && self.wants_colour
    }

    fn width(&self, stream: Stream) -> usize {
        if !self.is_terminal(stream) {
            return WIDEST;
        }
        // The last column is left free, because terminals differ on where the cursor goes from there.
        terminal_size::terminal_size().map_or(80, |(columns, _)| usize::from(columns.0)).max(10) - 1
    }

    fn print(&self, stream: Stream, lines: impl IntoIterator<Item = Line>) {
        let mut state = self.state();
        if let Some(open) = state.open.take().filter(|open| !open.is_empty()) {
            self.commit(&mut state, self.prose(), &open.rows(self.width(self.prose())));
        }
        let width = self.width(stream);
        let rows: Vec<Row> = lines.into_iter().flat_map(|line| line.rows(width)).collect();
        self.commit(&mut state, stream, &rows);
    }

    /// Prints rows for good, above those that are redrawn.
    fn commit(&self, state: &mut State, stream: Stream, rows: &[Row]) {
        let painted: String = rows.iter().map(|row| row.paint(self.in_colour(stream)) + "\n").collect();
        if !self.is_live() {
            return self.write(state, stream, &painted);
        }
        let live = self.progress();
        let erase = match state.redrawn_rows {
            0 => String::new(),
            count => format!("\r{}\x1b[J", "\x1b[A".repeat(count - 1)),
        };
        let open = state.open.clone().and_then(|open| open.rows(self.width(live)).pop());
        let redrawn: Vec<String> =
            open.iter().chain(&state.status).map(|row| row.paint(self.in_colour(live))).collect();
        state.redrawn_rows = redrawn.len();
        if self.is_terminal(stream) {
            // One write, so that nothing flickers.
            self.write(state, stream, &[erase, painted, redrawn.join("\n")].concat());
        } else {
            self.write(state, stream, &painted);
            self.write(state, live, &(erase + &redrawn.join("\n")));
        }
    }

    fn write(&self, state: &mut State, stream: Stream, text: &str) {
        if let Some(diverted) = &mut state.diverted {
            return diverted.push_str(text);
        }
        let is_raw = self.is_terminal(stream) && crossterm::terminal::is_raw_mode_enabled().unwrap_or_default();
        let text = if is_raw { Cow::Owned(text.replace('\n', "\r\n")) } else { Cow::Borrowed(text) };
        if stream == Stream::Err {
            // There is nowhere to report that this failed.
            let _ = io::stderr().write_all(text.as_bytes());
        } else if let Err(error) = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            state.failure = Some(error);
        }
    }
}

/// JSON may hold C1 controls and direction marks raw. Escaped, they mean the same and cannot drive a terminal.
fn escape_hidden(json: &str) -> Cow<'_, str> {
    let hides = |text: &str| visible_line(text) != text;
    if !hides(json) {
        return Cow::Borrowed(json);
    }
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if hides(character.encode_utf8(&mut [0; 4])) {
            escaped.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            escaped.push(character);
        }
    }
    Cow::Owned(escaped)
}

//! The chat's prompt: line editing, completion and history.

use std::path::{Path, PathBuf};

use reins_assistant::Result;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context, Editor, ExternalPrinter, Helper, Highlighter, Hinter, Validator};

use super::input;
use crate::keyboard::unreadable;
use crate::screen::{Line, Screen, Tone};

const HISTORY_LINES: usize = 1_000;

#[derive(Helper, Highlighter, Hinter, Validator)]
struct CommandNames;

impl Completer for CommandNames {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..cursor];
        Ok((0, input::names().into_iter().filter(|name| !typed.is_empty() && name.starts_with(typed)).collect()))
    }
}

pub struct Prompt {
    editor: Editor<CommandNames, FileHistory>,
    history_file: PathBuf,
}

impl Prompt {
    pub fn new(history_file: &Path) -> Result<Self> {
        let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_LINES);
        let mut editor = config.and_then(|config| Editor::with_config(config.build())).map_err(unreadable)?;
        editor.set_helper(Some(CommandNames));
        Ok(Self { editor, history_file: history_file.to_owned() })
    }

    /// Prints above the prompt while it is being edited. `None` on a terminal that cannot do that.
    pub fn printer(&mut self) -> Option<impl ExternalPrinter + use<>> {
        self.editor.create_external_printer().ok()
    }

    /// Reads a line on another thread, so that the program can follow others meanwhile. `None` after Ctrl-D.
    pub async fn read(mut self, screen: &Screen, draft: String) -> Result<(Self, Option<String>)> {
        let prompt = screen.prompt(Line::marked(Tone::Accent, "›"));
        let reading = tokio::task::spawn_blocking(move || {
            // The file is the history: other chats add to it, and deleting a conversation removes it.
            let _ = self.editor.clear_history().and_then(|()| self.editor.load_history(&self.history_file));
            let line = match self.editor.readline_with_initial(&prompt, (&draft, "")) {
                Ok(line) => Some(line),
                Err(ReadlineError::Interrupted) => Some(String::new()),
                Err(ReadlineError::Eof) => None,
                Err(error) => return Err(unreadable(error)),
            };
            Ok((self, line))
        });
        reading.await?
    }
}

/// The file is readable by the user alone. A history that cannot be written is not worth failing over.
pub fn remember(history_file: &Path, line: &str) {
    use rustyline::history::History;
    let mut history = FileHistory::new();
    let _ =
        history.set_max_len(HISTORY_LINES).and_then(|()| history.add(line)).and_then(|_| history.append(history_file));
}

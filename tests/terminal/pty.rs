//! The program in a real pseudo-terminal, whose screen an emulator keeps.

use std::io::{Read, Write};
use std::process::Child;
use std::sync::{Arc, Mutex};

use pty_process::Size;
use pty_process::blocking::{Command, Pty};

use crate::rig::{REINS, Rig, eventually};

/// Tall, so that nothing scrolls away.
const ROWS: u16 = 300;
pub const COLUMNS: u16 = 100;

pub struct Terminal {
    child: Child,
    pty: Arc<Pty>,
    shown: Arc<Mutex<(vt100::Parser, Vec<u8>)>>,
}

impl Terminal {
    pub fn open(rig: &Rig, arguments: &[&str]) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(ROWS, COLUMNS)).unwrap();
        let command = Command::new(REINS).args(arguments).env_clear().env("TERM", "xterm-256color").envs(&rig.env);
        let child = command.current_dir(rig.home.workspace()).spawn(pts).unwrap();
        let shown = Arc::new(Mutex::new((
            vt100::Parser::new(ROWS.try_into().unwrap(), COLUMNS.try_into().unwrap(), 0),
            Vec::new(),
        )));
        let terminal = Self { child, pty: Arc::new(pty), shown: Arc::clone(&shown) };
        let pty = Arc::clone(&terminal.pty);
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = (&*pty).read(&mut buffer) {
                let (parser, bytes) = &mut *shown.lock().unwrap();
                parser.process(&buffer[..count]);
                bytes.extend(&buffer[..count]);
            }
        });
        terminal
    }

    /// A chat that is ready for its first line.
    pub fn chat(rig: &Rig) -> Self {
        let terminal = Self::open(rig, &[]);
        terminal.prompt();
        terminal
    }

    pub fn rows(&self) -> Vec<String> {
        self.shown.lock().unwrap().0.screen().rows(0, COLUMNS).map(|row| row.trim_end().to_owned()).collect()
    }

    pub fn screen(&self) -> String {
        self.rows().join("\n").trim_end().to_owned()
    }

    /// All that was sent to the terminal.
    pub fn bytes(&self) -> String {
        String::from_utf8_lossy(&self.shown.lock().unwrap().1).into_owned()
    }

    #[track_caller]
    pub fn sees(&self, text: &str) -> &Self {
        assert!(eventually(|| self.screen().contains(text)), "{text:?} never showed in:\n{}", self.screen());
        self
    }

    /// Waits until the last row is a question, or a prompt, that starts like this and has no answer yet.
    #[track_caller]
    pub fn asks(&self, start: &str) -> &Self {
        let is_asking = || {
            let screen = self.screen();
            let last = screen.lines().next_back().unwrap_or_default();
            last.starts_with(start) && (last == start || last.ends_with(']'))
        };
        assert!(eventually(is_asking), "{start:?} was never asked in:\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn prompt(&self) -> &Self {
        self.asks("›")
    }

    pub fn types(&self, keys: &str) -> &Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Types a line, and waits until the program has taken it.
    #[track_caller]
    pub fn enters(&self, line: &str) -> &Self {
        let row = || self.shown.lock().unwrap().0.screen().cursor_position().0;
        let before = row();
        self.types(&format!("{line}\r"));
        assert!(eventually(|| row() > before), "{line:?} was never taken in:\n{}", self.screen());
        self
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        assert!(eventually(|| self.child.try_wait().unwrap().is_some()), "still running:\n{}", self.screen());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

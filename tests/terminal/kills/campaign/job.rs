//! The pieces of work. Each leaves a mark that shows how often it was done.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use reins_assistant::Backend;
use reins_testkit::{ModelServer, Step};
use serde_json::{Value, json};

pub const IMPORTED_CHATS: usize = 4;
pub const IMPORTED_MESSAGES: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Work {
    Chat,
    Write,
    Command,
    Mail,
    Import,
}

pub const WORKS: [Work; 5] = [Work::Chat, Work::Write, Work::Command, Work::Mail, Work::Import];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Job {
    pub number: usize,
    pub work: Work,
}

impl Job {
    /// Also the name of its file and the subject of its mail.
    pub fn name(self) -> String {
        format!("job-{}-{:?}", self.number, self.work)
    }

    pub fn message(self) -> String {
        format!("Please do {} for ann@example.com", self.name())
    }

    pub fn asked_in(text: &str) -> impl Iterator<Item = Self> {
        text.split("Please do job-").skip(1).filter_map(|rest| {
            let (number, rest) = rest.split_once('-')?;
            let work = WORKS.into_iter().find(|work| rest.starts_with(&format!("{work:?}")))?;
            Some(Self { number: number.parse().ok()?, work })
        })
    }

    /// What a file holds once it has been edited this often. It is long enough to be torn.
    pub fn edited(times: usize) -> String {
        format!("{}{}END\n", "A line that stays.\n".repeat(2_000), "Edited.\n".repeat(times))
    }

    fn effect(self) -> Option<Step> {
        let name = self.name();
        // The sleeper would be an orphan if nothing ended it.
        let command = format!("sleep 60 >/dev/null 2>&1 & printf x >> {name}; sleep 0.02");
        Some(match self.work {
            Work::Write => {
                Step::call("edit_file", json!({ "path": name, "old_text": "END", "new_text": "Edited.\nEND" }))
            }
            Work::Command => Step::call("run_shell_command", json!({ "command": command })),
            Work::Mail => {
                Step::call("send_email", json!({ "to": "ann@example.com", "subject": name, "body": "Hello" }))
            }
            Work::Chat | Work::Import => return None,
        })
    }

    pub fn imported_text(self, chat: usize, message: usize) -> String {
        format!("Message {message} of chat {chat} in {}.", self.name())
    }

    /// As Claude exports chats.
    pub fn export(self) -> Value {
        let chat = |chat: usize| {
            let message = |at: usize| {
                let sender = ["human", "assistant"][at % 2];
                json!({ "uuid": format!("m{at}"), "sender": sender, "text": self.imported_text(chat, at) })
            };
            let messages: Value = (0..IMPORTED_MESSAGES).map(message).collect();
            json!({ "uuid": format!("{}-{chat}", self.name()), "name": "Imported", "chat_messages": messages })
        };
        (0..IMPORTED_CHATS).map(chat).collect()
    }
}

/// It proposes each effect once only, so a second is always the program's doing.
pub fn model() -> ModelServer {
    let proposed = Mutex::new(HashSet::new());
    ModelServer::responding(Backend::OpenaiCompatible, move |seen| {
        let asked = seen.user_texts().last().and_then(|text| Job::asked_in(text).last());
        let effect = asked.filter(|job| proposed.lock().unwrap().insert(*job)).and_then(Job::effect);
        effect.unwrap_or_else(|| Step::text("That is all for now.").paced(Duration::from_millis(1)))
    })
}

//! What one run of the program knows: the assistant, who is there to ask, and which conversation is meant.

use std::io::IsTerminal;
use std::path::PathBuf;

use reins_assistant::{Assistant, Options, Problem, ProblemCode, Result};

use crate::arguments::Arguments;
use crate::draw;
use crate::keyboard::{Keyboard, Signal, Watch};
use crate::screen::Screen;
use crate::turn::Feed;

const APPROVAL_VARIABLE: &str = "ASSISTANT_NON_INTERACTIVE_APPROVAL";

/// What becomes of an approval when nobody is asked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unattended {
    Default,
    Decline,
    RequireTerminal,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Approvals {
    Ask,
    Decline,
    LeavePending,
}

pub struct Session<'a> {
    pub assistant: Assistant,
    pub screen: &'a Screen,
    pub feed: Feed<'a>,
    /// `None` unless a person can be asked.
    pub keyboard: Option<Keyboard<'a>>,
    /// An id or a name. A new conversation has neither until it is needed.
    pub conversation: Option<String>,
    /// The next conversation to be made is a private one.
    pub starts_private: bool,
    pub is_chat: bool,
    pub may_download: bool,
    pub history_file: PathBuf,
    unattended: Unattended,
}

impl<'a> Session<'a> {
    pub fn open(arguments: &Arguments, options: &Options, screen: &'a Screen) -> Result<Self> {
        let unattended = match options.env.get(APPROVAL_VARIABLE).map_or("", |value| value.trim()) {
            "" => Unattended::Default,
            "decline" => Unattended::Decline,
            "require-tty" => Unattended::RequireTerminal,
            _ => {
                let message = format!("{APPROVAL_VARIABLE} must be decline or require-tty. Correct or unset it.");
                return Err(Problem::new(ProblemCode::BadSettings, message));
            }
        };
        let is_chat = arguments.is_chat();
        let mut session = Self {
            assistant: Assistant::open(options)?,
            screen,
            feed: Feed::new(screen),
            keyboard: (std::io::stdin().is_terminal() && screen.is_watched()).then(|| Keyboard::new(screen)),
            conversation: arguments.conversation.clone(),
            starts_private: arguments.private,
            is_chat,
            may_download: arguments.download,
            history_file: options.history_file()?,
            unattended,
        };
        if arguments.latest {
            session.conversation = Some(session.latest()?);
        }
        Ok(session)
    }

    /// Fails if no turn may start here.
    pub fn approvals(&self) -> Result<Approvals> {
        match self.unattended {
            Unattended::RequireTerminal if !std::io::stdin().is_terminal() => {
                let message = format!(
                    "{APPROVAL_VARIABLE} is require-tty, and standard input is not a terminal. Run Reins in one, or \
                     change that variable."
                );
                Err(Problem::new(ProblemCode::BadSettings, message))
            }
            _ if self.is_chat && self.keyboard.is_some() => Ok(Approvals::Ask),
            Unattended::Decline => Ok(Approvals::Decline),
            _ if self.is_chat => Ok(Approvals::Decline),
            _ => Ok(Approvals::LeavePending),
        }
    }

    fn latest(&self) -> Result<String> {
        let latest = self.assistant.conversations(1)?.pop().map(|conversation| conversation.id);
        latest.ok_or_else(|| Problem::new(ProblemCode::NotFound, "There are no conversations yet."))
    }

    /// The id of the conversation to write in, made if it is new.
    pub fn open_conversation(&mut self) -> Result<String> {
        let id = match std::mem::take(&mut self.starts_private) {
            true => self.assistant.open_private_conversation()?,
            false => self.assistant.open_conversation(self.conversation.as_deref())?,
        };
        Ok(self.conversation.insert(id).clone())
    }

    /// The conversation that a command is about. Outside a chat, the default is the latest.
    pub fn subject(&self) -> Result<String> {
        match &self.conversation {
            Some(conversation) => Ok(conversation.clone()),
            None if self.is_chat => Err(Problem::new(ProblemCode::NotFound, "This conversation is still empty.")),
            None => self.latest(),
        }
    }

    pub fn show_warnings(&self) -> Result<()> {
        self.assistant.status(None)?.warnings.iter().for_each(|text| self.screen.alert(draw::warning(text)));
        Ok(())
    }

    /// Outside a chat, what is typed meanwhile is left for the shell.
    pub fn watch(&self) -> Watch<'_> {
        Watch::start(self.screen, self.keyboard.as_ref().filter(|_| self.is_chat))
    }

    /// Waits for work that is safe to drop. `None` after Ctrl-C.
    pub async fn wait<T>(&self, title: &str, work: impl Future<Output = T>) -> Option<T> {
        let (mut watch, mut work) = (self.watch(), std::pin::pin!(work));
        loop {
            tokio::select! {
                value = &mut work => return Some(value),
                signal = watch.next() => match signal {
                    Signal::Interrupt => return None,
                    Signal::Tick => watch.show(title),
                },
            }
        }
    }

    /// A script's command is its own confirmation.
    pub async fn confirms(&self, question: &str) -> Result<bool> {
        match &self.keyboard {
            Some(keyboard) => keyboard.agrees(question).await,
            None => Ok(true),
        }
    }
}

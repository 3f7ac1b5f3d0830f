//! Reads that reach only what the user has already chosen: their attachments, mailbox, calendars and skills.

use jiff::civil::Date;
use reins_mail::{MessageRef, Query};
use serde::{Deserialize, Serialize};

use crate::documents::Wanted;
use crate::documents::attachments::Enclosed;
use crate::phrase::shortened;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Consult {
    Enclosed { file: Enclosed, wanted: Wanted },
    Calculation(String),
    Subscriptions { first: Date, last: Date },
    MailSearch(Box<Query>),
    Mail { message: MessageRef, wanted: Wanted },
    Skill { name: String, file: Option<String>, page: usize },
    Tools { query: String },
}

impl Consult {
    pub fn title(&self) -> String {
        match self {
            Self::Enclosed { file, wanted } => wanted.title(&file.name()),
            Self::Calculation(expression) => format!("Calculate {}", shortened(expression, 80)),
            Self::Subscriptions { .. } => "Read your calendars".to_owned(),
            Self::MailSearch(_) => "Search the mail".to_owned(),
            Self::Mail { .. } => "Read a mail".to_owned(),
            Self::Skill { name, .. } => format!("Load the skill {}", shortened(name, 80)),
            Self::Tools { .. } => "Look for tools".to_owned(),
        }
    }
}

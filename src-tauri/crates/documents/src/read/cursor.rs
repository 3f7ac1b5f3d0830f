//! A place in a document, short enough for a model to repeat and plain enough for it to make up.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::invalid;
use crate::{DocumentError, excerpt};

/// Written `3` for page, sheet or slide 3, `3:40` for its line or row 40, and `3:40:900` for 900 characters into that.
/// The default is the start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Cursor {
    pub(super) section: usize,
    pub(super) line: usize,
    pub(super) column: usize,
}

impl Default for Cursor {
    fn default() -> Self {
        Self { section: 1, line: 1, column: 0 }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { section, line: 1, column: 0 } => write!(out, "{section}"),
            Self { section, line, column: 0 } => write!(out, "{section}:{line}"),
            Self { section, line, column } => write!(out, "{section}:{line}:{column}"),
        }
    }
}

impl FromStr for Cursor {
    type Err = DocumentError;

    fn from_str(text: &str) -> Result<Self, DocumentError> {
        let numbers: Result<Vec<usize>, _> = text.trim().split(':').map(str::parse).collect();
        match numbers.as_deref() {
            Ok(&[section @ (1..)]) => Ok(Self { section, ..Self::default() }),
            Ok(&[section @ (1..), line @ (1..)]) => Ok(Self { section, line, column: 0 }),
            Ok(&[section @ (1..), line @ (1..), column]) => Ok(Self { section, line, column }),
            _ => Err(invalid(format!(
                "\"{}\" is not a place; write 3 for page, sheet or slide 3, or 3:40 for its line or row 40",
                excerpt(text, 40)
            ))),
        }
    }
}

impl TryFrom<String> for Cursor {
    type Error = DocumentError;

    fn try_from(text: String) -> Result<Self, DocumentError> {
        text.parse()
    }
}

impl From<Cursor> for String {
    fn from(cursor: Cursor) -> Self {
        cursor.to_string()
    }
}

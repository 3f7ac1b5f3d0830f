//! Everything Reins keeps: one SQLite file, and the locks that let several programs share it.
//! Event and action bodies are opaque JSON here; the assistant gives them meaning.

mod attachments;
mod baselines;
mod conversations;
mod custody;
mod erase;
mod error;
mod events;
mod grants;
mod journal;
mod ledger;
mod lock;
mod memory;
mod open;
mod outcomes;
mod queue;
mod search;
mod snapshots;
mod transfer;
mod trials;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use rusqlite::{Connection, Params, Row, TransactionBehavior};

pub use attachments::{AttachmentInfo, AttachmentPlace};
pub use baselines::KnownFile;
pub use conversations::Conversation;
pub use error::{Result, StoreError};
pub use events::{EventId, NewEvent, Onward, StoredEvent, Trust};
pub use grants::StoredGrant;
pub use journal::{ActionState, Consent, JournalEntry, NewAction};
pub use ledger::{Charge, CostBasis, Grouping, Nanos, NewHold, OpenHold, Span, Totals};
pub use lock::ConversationLock;
pub use open::create_private_folder;
pub use queue::QueuedMessage;
pub use search::{Holding, NEIGHBOUR_REACH, Posting};
pub use snapshots::{SnapshotLimits, content_hash};

/// Milliseconds since the Unix epoch. Always passed in, never read here.
pub type Millis = i64;

pub struct Store {
    folder: PathBuf,
    connection: Mutex<Connection>,
}

/// A transaction, which is the only way to the data.
pub struct Tx<'a> {
    connection: &'a Connection,
}

impl Store {
    /// Runs `work` on one consistent view of the data.
    pub fn read<T, E: From<StoreError>>(&self, work: impl FnOnce(&Tx) -> Result<T, E>) -> Result<T, E> {
        self.transaction(TransactionBehavior::Deferred, work)
    }

    /// Runs `work` whole or not at all. Once this returns, the change survives a power cut.
    pub fn write<T, E: From<StoreError>>(&self, work: impl FnOnce(&Tx) -> Result<T, E>) -> Result<T, E> {
        let (value, before, after) = self.transaction(TransactionBehavior::Immediate, |tx| {
            let before = custody::serial(tx.connection)?;
            Ok::<_, E>((work(tx)?, before, custody::serial(tx.connection)?))
        })?;
        if after != before {
            self.mark(after);
        }
        Ok(value)
    }

    fn transaction<T, E: From<StoreError>>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Tx) -> Result<T, E>,
    ) -> Result<T, E> {
        // A panic rolls its transaction back, so a poisoned connection is still sound.
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let transaction = connection.transaction_with_behavior(behavior).map_err(StoreError::from)?;
        let value = work(&Tx { connection: &transaction })?;
        transaction.commit().map_err(StoreError::from)?;
        Ok(value)
    }

    /// A number that changes whenever another program commits.
    pub fn foreign_revision(&self) -> Result<i64> {
        let connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(connection.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?)
    }

    /// Reads the whole file, looking for damage.
    pub fn check(&self) -> Result<()> {
        let findings: Vec<String> = self.read(|tx| tx.rows("PRAGMA quick_check(1)", [], |row| row.get(0)))?;
        if findings == ["ok"] { Ok(()) } else { Err(StoreError::Damaged(findings.join("; "))) }
    }
}

impl Tx<'_> {
    /// Whether the statement changed any row.
    fn change(&self, sql: &str, params: impl Params) -> Result<bool> {
        Ok(self.connection.prepare_cached(sql)?.execute(params)? > 0)
    }

    fn insert(&self, sql: &str, params: impl Params) -> Result<i64> {
        Ok(self.connection.prepare_cached(sql)?.insert(params)?)
    }

    fn rows<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }
}

/// Declares an enum that is stored, and serialized, as the given words.
macro_rules! word_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, specta::Type)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($(#[$doc])* $variant,)+ }

        impl $name {
            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl rusqlite::ToSql for $name {
            fn to_sql(&self, target: rusqlite::types::Assign) -> rusqlite::Result<()> {
                self.word().to_sql(target)
            }
        }

        impl rusqlite::types::FromSql for $name {
            fn column_result(value: rusqlite::types::ValueRef<'_>) -> rusqlite::types::FromSqlResult<Self> {
                match value.as_str()? {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(rusqlite::types::FromSqlError::InvalidType),
                }
            }
        }
    };
}
use word_enum;

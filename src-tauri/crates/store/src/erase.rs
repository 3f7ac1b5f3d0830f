//! Removing something for good: from the database, its write-ahead log and its backups.

use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use rusqlite::TransactionBehavior;

use crate::open::{BACKUP_PREFIX, BACKUPS, connect};
use crate::{Result, Store, StoreError, Tx};

impl Store {
    /// Runs a deletion on every backup and then on the database, and leaves no copy of the deleted rows in any of
    /// them. Backups come first, so that whatever a crash leaves is still there to be deleted again.
    pub fn erase<T>(&self, work: impl Fn(&Tx) -> Result<T>) -> Result<T> {
        let backups = match fs::read_dir(self.folder.join(BACKUPS)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            listing => listing?.collect::<io::Result<_>>()?,
        };
        for backup in backups.iter().filter(|file| file.file_name().to_string_lossy().starts_with(BACKUP_PREFIX)) {
            let erased = connect(&backup.path()).and_then(|connection| {
                let copy = Self { folder: self.folder.clone(), connection: Mutex::new(connection) };
                // Not through `write`, because a backup's changes are not the live database's to mark.
                copy.transaction(TransactionBehavior::Immediate, &work).and_then(|_| copy.scrub())
            });
            match erased {
                Ok(()) => {}
                Err(error @ (StoreError::Busy | StoreError::DiskFull)) => return Err(error),
                // It is damaged, or its format is too old for this deletion, so it cannot be kept.
                Err(_) if backup.path().exists() => fs::remove_file(backup.path())?,
                Err(_) => {}
            }
        }
        let value = self.write(work)?;
        self.scrub().map(|()| value)
    }

    fn scrub(&self) -> Result<()> {
        let connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let is_blocked: bool = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        if is_blocked { Err(StoreError::Busy) } else { Ok(()) }
    }
}

//! Creating, opening and migrating the database. It comes into being whole, under its final name, so a file
//! without a format version is damage and never a reason to start afresh.

use std::fs;
use std::io;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use crate::{Result, Store, StoreError};

/// Append only: a released entry never changes.
const MIGRATIONS: &[&str] = &[concat!(
    include_str!("migrations/001.sql"),
    include_str!("migrations/search.sql"),
    include_str!("migrations/ledger.sql"),
    include_str!("migrations/memory.sql"),
    include_str!("migrations/custody.sql"),
    include_str!("migrations/attachments.sql")
)];
pub(crate) const FILE_NAME: &str = "reins.db";
pub(crate) const BACKUPS: &str = "backups";
pub(crate) const BACKUP_PREFIX: &str = "reins-format-";

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self { folder: folder.to_owned(), connection: Mutex::new(open_with(folder, MIGRATIONS)?) })
    }
}

/// Creates a folder, and its parents, that only the user can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

fn open_with(folder: &Path, migrations: &[&str]) -> Result<Connection> {
    let path = folder.join(FILE_NAME);
    // In this order, because another program may be creating both right now.
    let has_log = folder.join(format!("{FILE_NAME}-wal")).try_exists()?;
    match fs::metadata(&path) {
        // Checked here because SQLite would delete the log of an empty file.
        Ok(metadata) if metadata.len() == 0 => return Err(StoreError::Damaged("the file is empty".into())),
        Ok(_) => {}
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
        Err(_) if has_log => return Err(StoreError::Damaged("the file is missing, but its log is there".into())),
        Err(_) => create(folder, &path, migrations)?,
    }

    let mut connection = connect(&path)?;
    let version = version_of(&connection, migrations)?;
    if version < migrations.len() {
        back_up(&connection, folder, version)?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Read again: another program may have migrated while this one waited.
        migrate(&transaction, version_of(&transaction, migrations)?, migrations)?;
        transaction.commit()?;
    }
    Ok(connection)
}

pub(crate) fn connect(path: &Path) -> Result<Connection> {
    let connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(Duration::from_secs(15))?;
    connection.set_prepared_statement_cache_capacity(64);
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON",
    )?;
    Ok(connection)
}

fn version_of(connection: &Connection, migrations: &[&str]) -> Result<usize> {
    match connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize {
        0 => Err(StoreError::Damaged("it has no format version".into())),
        found if found > migrations.len() => Err(StoreError::Newer { found, known: migrations.len() }),
        found => Ok(found),
    }
}

fn migrate(connection: &Connection, from: usize, migrations: &[&str]) -> Result<()> {
    for migration in &migrations[from..] {
        connection.execute_batch(migration)?;
    }
    Ok(connection.pragma_update(None, "user_version", migrations.len() as u32)?)
}

fn create(folder: &Path, path: &Path, migrations: &[&str]) -> Result<()> {
    create_private_folder(folder)?;
    // A temporary file has mode 0600, which SQLite passes on to the log.
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    let connection = Connection::open(draft.path())?;
    connection
        .execute_batch("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN")?;
    migrate(&connection, 0, migrations)?;
    connection.execute_batch("COMMIT; PRAGMA journal_mode = WAL")?;
    connection.close().map_err(|(_, error)| error)?;
    draft.as_file().sync_all()?;
    // Closed first: closing any handle to a file drops the locks that SQLite holds on it in this process.
    match draft.into_temp_path().persist_noclobber(path) {
        Err(lost_race) if lost_race.error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        other => Ok(other.map_err(|failure| failure.error)?),
    }
}

fn back_up(connection: &Connection, folder: &Path, version: usize) -> Result<()> {
    let backups = folder.join(BACKUPS);
    create_private_folder(&backups)?;
    let copy = tempfile::NamedTempFile::with_prefix_in(BACKUP_PREFIX, &backups)?;
    connection.execute("VACUUM INTO ?1", [copy.path().to_string_lossy()])?;
    copy.as_file().sync_all()?;
    copy.persist(backups.join(format!("{BACKUP_PREFIX}{version}.db"))).map_err(|failure| failure.error)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: &str = "CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept')";

    fn note(connection: &Connection) -> String {
        connection.query_row("SELECT text FROM notes", [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn a_migration_is_backed_up_first_and_older_programs_then_refuse() {
        let folder = tempfile::tempdir().unwrap();
        open_with(folder.path(), &[FIRST]).unwrap();
        let migrated = open_with(folder.path(), &[FIRST, "UPDATE notes SET text = 'migrated'"]).unwrap();
        assert_eq!(note(&migrated), "migrated");
        assert_eq!(note(&Connection::open(folder.path().join("backups/reins-format-1.db")).unwrap()), "kept");
        assert!(matches!(open_with(folder.path(), &[FIRST]), Err(StoreError::Newer { found: 2, known: 1 })));
    }

    #[test]
    fn a_failed_migration_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        open_with(folder.path(), &[FIRST]).unwrap();
        assert!(open_with(folder.path(), &[FIRST, "DELETE FROM notes; NOT SQL"]).is_err());
        assert_eq!(note(&open_with(folder.path(), &[FIRST]).unwrap()), "kept");
    }
}

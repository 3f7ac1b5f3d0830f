//! Telling the live database from a copy that was put back. The database records which file it lives in, which a
//! copy made elsewhere gets wrong. It also counts changes of authority, and a marker beside it is named after the
//! count, which an older copy written over it falls short of.

use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;

use crate::open::FILE_NAME;
use crate::{Result, Store};

const MARKERS: &str = "custody";

pub(crate) fn serial(connection: &Connection) -> Result<i64> {
    Ok(connection.prepare_cached("SELECT serial FROM custody")?.query_row([], |row| row.get(0))?)
}

impl Store {
    fn identity(&self) -> Result<String> {
        let file = fs::metadata(self.folder.join(FILE_NAME))?;
        let born = file.created().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        #[cfg(unix)]
        let number = std::os::unix::fs::MetadataExt::ino(&file);
        #[cfg(not(unix))]
        let number = 0;
        Ok(format!("{number} {}", born.unwrap_or_default().as_nanos()))
    }

    fn markers(&self) -> impl Iterator<Item = (i64, PathBuf)> {
        let files = fs::read_dir(self.folder.join(MARKERS)).into_iter().flatten().flatten();
        files.filter_map(|file| Some((file.file_name().to_str()?.parse().ok()?, file.path())))
    }

    pub fn is_restored_copy(&self) -> Result<bool> {
        // Read first, because another program moves the count on before the marker.
        let marked = self.markers().map(|(serial, _)| serial).max().unwrap_or(0);
        let read =
            |tx: &crate::Tx| tx.rows("SELECT file, serial FROM custody", [], |row| Ok((row.get(0)?, row.get(1)?)));
        let (file, serial): (Option<String>, i64) = self.read(read)?.pop().unwrap_or_default();
        match file {
            Some(file) => Ok(file != self.identity()? || serial < marked),
            // It has never been used.
            None => self.take_custody().map(|()| false),
        }
    }

    /// Makes this file the live one.
    pub fn take_custody(&self) -> Result<()> {
        let (file, marked) = (self.identity()?, self.markers().map(|(serial, _)| serial).max().unwrap_or(0));
        self.write(|tx| tx.change("UPDATE custody SET file = ?, serial = max(serial, ?)", (file, marked)).map(drop))
    }

    /// A marker that lags behind only makes a copy harder to tell, so failing to move it is no error.
    pub(crate) fn mark(&self, serial: i64) {
        let folder = self.folder.join(MARKERS);
        if fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(serial.to_string()), "")).is_ok() {
            self.markers().filter(|(older, _)| *older < serial).for_each(|(_, path)| drop(fs::remove_file(path)));
        }
    }
}

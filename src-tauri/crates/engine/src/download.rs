//! Fetches a model's files. A file gets its real name only once its checksum is right, and whatever interrupts
//! a download, the next one carries on from the partial file.

use std::fs::TryLockError;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use reins_models::{ErrorKind, ModelError};
use reqwest::StatusCode;
use sha2::{Digest, Sha256};
use tokio::fs::{self, File};
use tokio::io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt};

use crate::hub::{Hub, HubFile, Listing};
use crate::rejected;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// Left free, so that the download does not starve the store.
const SPARE_BYTES: u64 = 200_000_000;

pub struct Download<'a> {
    file: &'a HubFile,
    listing: Listing,
    destination: PathBuf,
    partial: PathBuf,
}

pub fn total_bytes(downloads: &[Download<'_>]) -> u64 {
    downloads.iter().map(|download| download.listing.bytes).fold(0, u64::saturating_add)
}

pub async fn fetch(
    hub: &Hub,
    downloads: &[Download<'_>],
    on_progress: &mut (dyn FnMut(u64, u64) + Send),
) -> Result<(), ModelError> {
    let total = total_bytes(downloads);
    let mut finished = 0;
    let mut reported: Option<Instant> = None;
    for download in downloads {
        let mut report = |bytes: u64| {
            if reported.is_none_or(|time| time.elapsed() >= PROGRESS_INTERVAL) {
                reported = Some(Instant::now());
                on_progress(finished + bytes, total);
            }
        };
        download.run(hub, total - finished, &mut report).await?;
        finished += download.listing.bytes;
    }
    on_progress(total, total);
    Ok(())
}

impl<'a> Download<'a> {
    pub fn new(file: &'a HubFile, listing: Listing, destination: PathBuf) -> Self {
        Self { file, listing, partial: destination.with_added_extension("part"), destination }
    }

    /// `to_come` counts this file and those after it.
    async fn run(&self, hub: &Hub, to_come: u64, report: &mut (dyn FnMut(u64) + Send)) -> Result<(), ModelError> {
        let disk = |error| self.disk_error(error);
        let _lock = self.lock(report).await.map_err(disk)?;
        if self.destination.is_file() {
            return Ok(());
        }
        let mut partial = File::from_std(open(&self.partial).map_err(disk)?);
        let mut held = partial.seek(SeekFrom::End(0)).await.map_err(disk)?;
        let needed = to_come.saturating_sub(held).saturating_add(SPARE_BYTES);
        let free = fs4::available_space(self.folder()).map_err(disk)?;
        if free < needed {
            return Err(rejected(format!(
                "The model needs {} MB of disk space in {}, and {} MB are free. Free some, or choose a smaller model.",
                needed / 1_000_000,
                self.folder().display(),
                free / 1_000_000
            )));
        }
        while held < self.listing.bytes {
            report(held);
            let reached = self.receive(hub, &mut partial, held, report).await?;
            // A connection that breaks is opened again, for as long as each gets further than the last.
            if reached <= held {
                let message = format!("The download of {} broke off. Try again: it will carry on.", self.file);
                return Err(ModelError::new(ErrorKind::Unavailable, message));
            }
            held = reached;
        }
        partial.sync_all().await.map_err(disk)?;
        if sha256(partial).await.map_err(disk)? != self.listing.sha256 {
            fs::remove_file(&self.partial).await.map_err(disk)?;
            return Err(rejected(format!("{} arrived with the wrong checksum and was deleted. Try again.", self.file)));
        }
        fs::rename(&self.partial, &self.destination).await.map_err(disk)
    }

    /// Waits for any other download of this file, showing its progress. The lock file holds the checksum that the
    /// partial file is heading for, so that the start of an older version is not continued.
    async fn lock(&self, report: &mut (dyn FnMut(u64) + Send)) -> io::Result<std::fs::File> {
        fs::create_dir_all(self.folder()).await?;
        let mut lock = open(&self.destination.with_added_extension("lock"))?;
        while let Err(error) = lock.try_lock() {
            if let TryLockError::Error(error) = error {
                return Err(error);
            }
            if let Ok(partial) = self.partial.metadata() {
                report(partial.len().min(self.listing.bytes));
            }
            tokio::time::sleep(PROGRESS_INTERVAL).await;
        }
        let mut heading_for = Vec::new();
        lock.read_to_end(&mut heading_for)?;
        if heading_for != self.listing.sha256.as_bytes() {
            if self.partial.exists() {
                std::fs::remove_file(&self.partial)?;
            }
            lock.set_len(0)?;
            lock.rewind()?;
            lock.write_all(self.listing.sha256.as_bytes())?;
        }
        Ok(lock)
    }

    /// Writes what one connection delivers, and returns how far into the file it got.
    async fn receive(
        &self,
        hub: &Hub,
        partial: &mut File,
        held: u64,
        report: &mut (dyn FnMut(u64) + Send),
    ) -> Result<u64, ModelError> {
        let disk = |error| self.disk_error(error);
        let mut response = hub.content(self.file, held).await?;
        let start = if response.status() == StatusCode::PARTIAL_CONTENT { held } else { 0 };
        let mut position = partial.seek(SeekFrom::Start(start)).await.map_err(disk)?;
        while let Ok(Some(chunk)) = response.chunk().await {
            position += chunk.len() as u64;
            if position > self.listing.bytes {
                return Err(rejected(format!("The server sent more of {} than it announced. Try again.", self.file)));
            }
            partial.write_all(&chunk).await.map_err(disk)?;
            report(position);
        }
        partial.flush().await.map_err(disk)?;
        Ok(position)
    }

    fn folder(&self) -> &Path {
        self.destination.parent().unwrap_or(&self.destination)
    }

    fn disk_error(&self, error: io::Error) -> ModelError {
        rejected(format!("Could not save the model in {}: {error}.", self.folder().display()))
    }
}

fn open(path: &Path) -> io::Result<std::fs::File> {
    std::fs::File::options().read(true).write(true).create(true).truncate(false).open(path)
}

/// In small steps, so that it can be cancelled and shares the runtime.
async fn sha256(mut file: File) -> io::Result<String> {
    file.rewind().await?;
    let mut digest = Sha256::new();
    let mut buffer = vec![0; 1 << 20];
    loop {
        match file.read(&mut buffer).await? {
            0 => return Ok(hex::encode(digest.finalize())),
            count => digest.update(&buffer[..count]),
        }
    }
}

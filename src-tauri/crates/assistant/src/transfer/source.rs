//! Finds the JSON in a file, a folder or a zip, and reads it with progress and a way to stop. Nothing is unpacked
//! to the disk, so the names in a zip never become paths.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;
use zip::ZipArchive;

use super::document::{self, Document, Failure};
use super::importer::{DAMAGED, Importer};
use crate::core::Core;
use crate::phrase::size;
use crate::view::{ImportProgress, ImportReport, ImportStatus};
use crate::{Problem, ProblemCode, Result, visible_line};

/// A zip may unpack to this much whatever its size, and beyond that to `MAX_RATIO` times its size.
const ALWAYS_UNPACKED: u64 = 1_000_000_000;
const MAX_RATIO: u64 = 100;
const PROGRESS_BYTES: u64 = 1 << 20;
const MANIFEST: &str = "it only lists the export's zip files. Download the conversations zips that it links to, then \
                        import them, or the folder that holds them";
const OTHER_FILES: &str = "Files that hold no conversations";
const UNREADABLE: &str = "Files that cannot be read to their end";
const UNKNOWN: &str = "it holds no ChatGPT, Claude or Reins conversations, and no settings";

/// A file on the disk. Of a zip, the entries to read, each with its name and the size that it declares.
struct Source {
    path: PathBuf,
    size: u64,
    entries: Option<Vec<(usize, String, u64)>>,
}

/// Counts what is read, and ends the reading on request.
struct Meter<'a> {
    done: u64,
    total: u64,
    cancel: &'a CancellationToken,
    on_progress: &'a dyn Fn(ImportProgress),
}

struct Metered<'a, 'b, R>(R, &'a mut Meter<'b>);

impl<R: Read> Read for Metered<'_, '_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(reader, meter) = self;
        if meter.cancel.is_cancelled() {
            return Err(io::Error::other("it was stopped"));
        }
        let (count, before) = (reader.read(buffer)?, meter.done);
        meter.done += count as u64;
        if before == 0 || before / PROGRESS_BYTES < meter.done / PROGRESS_BYTES {
            meter.report();
        }
        Ok(count)
    }
}

impl Meter<'_> {
    fn report(&self) {
        let percent = (self.done * 100).checked_div(self.total).unwrap_or(100).min(100) as u32;
        (self.on_progress)(ImportProgress { percent, label: format!("{} of {}", size(self.done), size(self.total)) });
    }
}

fn refused(path: &Path, cause: impl std::fmt::Display) -> Problem {
    Problem::new(ProblemCode::BadInput, visible_line(&format!("Reins cannot import {}: {cause}.", path.display())))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// Whether a file in a folder or a zip is worth opening. Hidden ones include the companions that macOS adds.
fn has_ending(name: &str, endings: &[&str]) -> bool {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name).to_lowercase();
    !name.starts_with('.') && endings.iter().any(|ending| name.ends_with(ending))
}

fn archive(path: &Path) -> io::Result<ZipArchive<BufReader<File>>> {
    ZipArchive::new(BufReader::new(File::open(path)?))
        .map_err(|error| io::Error::other(format!("the zip is damaged or incomplete ({error}), so download it again")))
}

impl Source {
    fn open(path: &Path, importer: &mut Importer) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let mut start = Vec::new();
        File::open(path)?.take(2).read_to_end(&mut start)?;
        if start != b"PK" {
            return Ok(Self { path: path.to_owned(), size: metadata.len(), entries: None });
        }
        let (mut zip, mut entries) = (archive(path)?, Vec::new());
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index)?;
            importer.place = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if has_ending(&importer.place, &[".json"]) {
                entries.push((index, importer.place.clone(), entry.size()));
            } else if has_ending(&importer.place, &[".zip"]) {
                importer.skip("Zips inside the zip. If they hold conversations, unpack it and import the folder");
            } else if !entry.is_dir() {
                importer.skip(OTHER_FILES);
            }
        }
        entries.sort_by(|a, b| a.1.cmp(&b.1));
        let unpacked = entries.iter().fold(0, |sum: u64, (_, _, size)| sum.saturating_add(*size));
        if unpacked > ALWAYS_UNPACKED.max(metadata.len().saturating_mul(MAX_RATIO)) {
            let (packed, unpacked) = (size(metadata.len()), size(unpacked));
            return Err(io::Error::other(format!(
                "its {packed} would unpack to {unpacked}, which no real export does"
            )));
        }
        Ok(Self { path: path.to_owned(), size: unpacked, entries: Some(entries) })
    }
}

struct Run<'a> {
    importer: Importer<'a>,
    meter: Meter<'a>,
    /// The only file that was given is not in a folder or a zip.
    is_lone: bool,
    has_data: bool,
    /// Why nothing could be imported, should it come to that.
    obstacle: Option<String>,
}

impl Run<'_> {
    fn read_source(&mut self, source: &Source) -> Result<()> {
        let name = file_name(&source.path);
        let Some(entries) = &source.entries else { return self.read(&name, File::open(&source.path)) };
        let mut zip = archive(&source.path).map_err(|error| refused(&source.path, error))?;
        // One byte past its declared size, so that the checksum is reached but a lying entry is cut off.
        entries.iter().try_for_each(|(index, name, size)| {
            self.read(name, zip.by_index(*index).map(|entry| entry.take(size + 1)).map_err(io::Error::from))
        })
    }

    fn read(&mut self, name: &str, opened: io::Result<impl Read>) -> Result<()> {
        let importer = &mut self.importer;
        let document =
            opened.map_err(Failure::File).and_then(|it| document::read(importer, name, Metered(it, &mut self.meter)));
        importer.store_batch()?;
        name.clone_into(&mut importer.place);
        match document {
            Ok(Document::Data) => self.has_data = true,
            Ok(Document::Settings(given)) if self.is_lone => {
                let plan = importer.core.settings()?.plan_import(&given);
                plan.skipped.iter().for_each(|reason| importer.skip(reason));
                (importer.report.settings, self.has_data) = (Some(plan.diff), true);
            }
            Ok(Document::Settings(_)) => importer.skip("Settings, which are imported only from a file by itself"),
            Ok(Document::Manifest) => {
                self.obstacle.get_or_insert_with(|| MANIFEST.to_owned());
                importer.skip(OTHER_FILES);
            }
            Ok(Document::Unknown) => importer.skip(OTHER_FILES),
            Err(Failure::File(_)) if self.meter.cancel.is_cancelled() => {
                importer.report.status = ImportStatus::Cancelled
            }
            Err(Failure::File(error)) => self.fail(name, &error),
            Err(Failure::Import(problem)) => return Err(problem),
        }
        Ok(())
    }

    fn fail(&mut self, name: &str, error: &io::Error) {
        self.obstacle = Some(if self.is_lone { error.to_string() } else { format!("in {name}, {error}") });
        name.clone_into(&mut self.importer.place);
        self.importer.fail(UNREADABLE, error);
    }

    /// The JSON files and zips in a folder, and in the folders that unpacking them would make.
    fn list(&mut self, folder: &Path, depth: usize) -> io::Result<Vec<Source>> {
        let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        let mut sources = Vec::new();
        for path in paths {
            let name = file_name(&path);
            let found = if path.is_dir() && depth > 0 && !name.starts_with('.') {
                self.list(&path, depth - 1)
            } else if has_ending(&name, &[".json", ".zip"]) {
                Source::open(&path, &mut self.importer).map(|source| vec![source])
            } else {
                name.clone_into(&mut self.importer.place);
                self.importer.skip(OTHER_FILES);
                continue;
            };
            sources.extend(found.map_err(|error| self.fail(&name, &error)).unwrap_or_default());
        }
        Ok(sources)
    }
}

pub fn import(
    core: &Core,
    path: &Path,
    cancel: &CancellationToken,
    on_progress: &dyn Fn(ImportProgress),
) -> Result<ImportReport> {
    let meter = Meter { done: 0, total: 0, cancel, on_progress };
    let mut run = Run { importer: Importer::new(core), meter, is_lone: false, has_data: false, obstacle: None };
    let sources =
        if path.is_dir() { run.list(path, 1) } else { Source::open(path, &mut run.importer).map(|it| vec![it]) };
    let sources = sources.map_err(|error| refused(path, error))?;
    run.is_lone = matches!(&sources[..], [only] if only.path == path && only.entries.is_none());
    run.meter.total = sources.iter().map(|source| source.size).sum();
    sources.iter().try_for_each(|source| run.read_source(source))?;

    let report = run.importer.finish();
    if report.status == ImportStatus::Cancelled {
        return Ok(report);
    }
    if !run.has_data && report.conversations + report.extended + report.unchanged == 0 {
        let damage = report.skipped.iter().find(|it| it.reason == DAMAGED).and_then(|it| it.examples.first());
        return Err(refused(path, run.obstacle.as_deref().or(damage.map(String::as_str)).unwrap_or(UNKNOWN)));
    }
    Meter { done: run.meter.total, ..run.meter }.report();
    Ok(report)
}

/// What a settings file holds.
pub fn settings_in(path: &Path) -> Result<Map<String, Value>> {
    let file = File::open(path).map_err(|error| refused(path, error))?;
    document::settings(file).ok_or_else(|| refused(path, "it is no longer a settings file"))
}

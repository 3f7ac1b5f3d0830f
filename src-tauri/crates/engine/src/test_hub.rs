//! A stand-in for Hugging Face on loopback. Like the real hub, it answers with a redirect that carries the file's
//! size and checksum, and serves the bytes, in ranges, from another origin.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sha2::{Digest, Sha256};

const REPOSITORY: &str = "reins/test-GGUF";

/// Serves until it is dropped.
pub struct Hub(Arc<Site>);

/// Ways to misbehave. The default is none.
#[derive(Debug, Clone, Default)]
pub struct Faults {
    /// Closes each connection after this many bytes of the file.
    pub cut_after: Option<u64>,
    /// Holds a cut connection open instead, until the client leaves.
    pub hang_when_cut: bool,
    pub ignore_ranges: bool,
    pub announce_bytes: Option<u64>,
    pub announce_sha256: Option<String>,
    /// Answers everything with this status.
    pub status: Option<u16>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Visit {
    /// Whether it came to the origin that has the bytes, and not to the hub itself.
    pub to_storage: bool,
    pub authorization: Option<String>,
    pub range_start: Option<u64>,
}

struct Site {
    file: PathBuf,
    bytes: u64,
    sha256: String,
    hub: SocketAddr,
    storage: SocketAddr,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    faults: Faults,
    visits: Vec<Visit>,
    closed: bool,
}

impl Hub {
    /// Serves the file under every name that ends in `.gguf`, so that it can also play the default model.
    ///
    /// # Panics
    /// If the file cannot be read or no port is free.
    pub fn serve(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self::open(path).unwrap_or_else(|error| panic!("could not serve {}: {error}", path.display()))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let content = std::fs::read(path)?;
        let (hub, storage) = (TcpListener::bind("127.0.0.1:0")?, TcpListener::bind("127.0.0.1:0")?);
        let site = Arc::new(Site {
            file: path.to_owned(),
            bytes: content.len() as u64,
            sha256: hex::encode(Sha256::digest(&content)),
            hub: hub.local_addr()?,
            storage: storage.local_addr()?,
            state: Mutex::default(),
        });
        for listener in [hub, storage] {
            let site = Arc::clone(&site);
            std::thread::spawn(move || {
                for connection in listener.incoming().flatten().take_while(|_| !site.state().closed) {
                    let site = Arc::clone(&site);
                    std::thread::spawn(move || site.answer(&connection));
                }
            });
        }
        Ok(Self(site))
    }

    /// The value for `HF_ENDPOINT`.
    pub fn endpoint(&self) -> String {
        format!("http://{}", self.0.hub)
    }

    /// A name for the file, as `owner/repository/file.gguf`.
    pub fn model(&self) -> String {
        format!("{REPOSITORY}/{}.gguf", self.0.file.file_stem().unwrap_or_default().display())
    }

    pub fn set_faults(&self, faults: Faults) {
        self.0.state().faults = faults;
    }

    pub fn visits(&self) -> Vec<Visit> {
        self.0.state().visits.clone()
    }
}

impl Drop for Hub {
    fn drop(&mut self) {
        self.0.state().closed = true;
        // Wakes the listeners, so that they see it.
        for address in [self.0.hub, self.0.storage] {
            TcpStream::connect(address).ok();
        }
    }
}

impl Site {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer(&self, mut connection: &TcpStream) -> io::Result<()> {
        let head: Vec<String> =
            BufReader::new(connection).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        let target = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
        let visit = Visit {
            to_storage: connection.local_addr()? == self.storage,
            authorization: header("authorization").map(str::to_owned),
            range_start: header("range")
                .and_then(|range| range.strip_prefix("bytes=")?.strip_suffix('-')?.parse().ok()),
        };
        self.state().visits.push(visit.clone());
        let faults = self.state().faults.clone();
        let mut respond = |status: u16, length: u64, headers: &str| {
            write!(connection, "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n")
        };
        if let Some(status) = faults.status {
            return respond(status, 0, "");
        }
        if !visit.to_storage {
            if !(target.contains("/resolve/main/") && target.ends_with(".gguf")) {
                return respond(404, 0, "x-error-code: EntryNotFound\r\n");
            }
            let bytes = faults.announce_bytes.unwrap_or(self.bytes);
            let sha256 = faults.announce_sha256.as_ref().unwrap_or(&self.sha256);
            let location = format!("location: http://{}/blob?signature=1\r\n", self.storage);
            return respond(302, 0, &format!("{location}x-linked-size: {bytes}\r\nx-linked-etag: \"{sha256}\"\r\n"));
        }
        let start = visit.range_start.filter(|_| !faults.ignore_ranges);
        match start {
            Some(start) if start >= self.bytes => return respond(416, 0, ""),
            Some(start) => {
                let range = format!("content-range: bytes {start}-{}/{}\r\n", self.bytes - 1, self.bytes);
                respond(206, self.bytes - start, &range)?;
            }
            None => respond(200, self.bytes, "accept-ranges: bytes\r\n")?,
        }
        let mut file = File::open(&self.file)?;
        file.seek(SeekFrom::Start(start.unwrap_or(0)))?;
        io::copy(&mut file.take(faults.cut_after.unwrap_or(u64::MAX)), &mut connection)?;
        if faults.hang_when_cut {
            io::copy(&mut connection, &mut io::sink())?;
        }
        Ok(())
    }
}

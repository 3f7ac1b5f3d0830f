//! The processes that belong to a temporary home, whoever their parent has become.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

/// How long a process may take to notice that its parent has died.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub struct Process {
    pub id: i32,
    pub name: String,
}

/// Those that run in the home or were pointed at it. One that has ended and only waits to be reaped is neither.
pub fn at_work_in(home: &Path) -> Vec<Process> {
    let belonging = |entry: fs::DirEntry| {
        let (id, folder) = (entry.file_name().to_str()?.parse().ok()?, entry.path());
        let names_home = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).contains(&*home.to_string_lossy());
        let belongs = fs::read_link(folder.join("cwd")).is_ok_and(|place| place.starts_with(home))
            || fs::read(folder.join("cmdline")).is_ok_and(names_home);
        let name = fs::read_to_string(folder.join("comm")).ok().filter(|_| belongs)?;
        Some(Process { id, name: name.trim_end().to_owned() })
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(belonging).collect()
}

/// Those that are still there after the grace period, but for the ones with these names.
pub fn survivors(home: &Path, expected: &[&str]) -> Vec<Process> {
    let started = Instant::now();
    loop {
        let mut left = at_work_in(home);
        left.retain(|process| !expected.contains(&process.name.as_str()));
        if left.is_empty() || started.elapsed() > GRACE {
            return left;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

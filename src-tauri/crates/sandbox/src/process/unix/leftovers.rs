//! Kills what a command leaves running, including processes that left its process group.

use std::thread;
use std::time::Duration;

use rustix::io::Errno;
use rustix::process::{Pid, Signal, getpid, kill_process, kill_process_group};

pub(super) fn kill(shell: Pid) {
    // Under bubblewrap the worker is process 1, and the kernel kills all the others before its exit is seen.
    if getpid().is_init() {
        return;
    }
    let _ = kill_process_group(shell, Signal::KILL);
    while let Some(survivors) = survivors() {
        let refusals = survivors.iter().filter(|pid| kill_process(**pid, Signal::KILL) == Err(Errno::PERM)).count();
        // Without a sandbox, `sudo` can start processes that the user may not kill.
        if refusals > 0 && refusals == survivors.len() {
            return;
        }
        thread::sleep(Duration::from_micros(200));
    }
}

/// The worker's children, or `None` once the kernel says that it has none. As a subreaper it inherits the children
/// of each one killed, so no children means no descendants.
#[cfg(target_os = "linux")]
fn survivors() -> Option<Vec<Pid>> {
    use std::fs;

    use rustix::process::{WaitOptions, wait};

    while wait(WaitOptions::NOHANG).ok()?.is_some() {}
    let worker = getpid().to_string();
    let if_child = |entry: fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The process chooses its own name, which comes first and may hold any bytes.
        let parent = stat.rsplit(|byte| *byte == b')').next()?.split(|byte| *byte == b' ').nth(2)?;
        (parent == worker.as_bytes()).then_some(pid)
    };
    Some(fs::read_dir("/proc").ok()?.flatten().filter_map(if_child).collect())
}

/// The others in the worker's session, if any. macOS has no subreaper, so one that starts its own session is missed.
#[cfg(target_os = "macos")]
fn survivors() -> Option<Vec<Pid>> {
    // macOS has at most 99,999 process ids.
    let mut all = vec![0_i32; 100_000];
    // SAFETY: the call writes at most the given number of bytes, which is the size of the buffer.
    #[allow(unsafe_code)]
    let count = unsafe { libc::proc_listallpids(all.as_mut_ptr().cast(), size_of_val(all.as_slice()) as i32) };
    all.truncate(usize::try_from(count).ok()?);
    let worker = getpid();
    let in_session = |pid: &Pid| *pid != worker && rustix::process::getsid(Some(*pid)) == Ok(worker);
    let survivors: Vec<Pid> = all.into_iter().filter_map(Pid::from_raw).filter(in_session).collect();
    (!survivors.is_empty()).then_some(survivors)
}

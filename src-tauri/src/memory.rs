//! How much memory the program holds, with the webview's and the built-in model's processes.

use std::iter::successors;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// Resident bytes. Outside Linux, a page that the processes share counts once for each.
pub fn in_use() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, Pid::from_u32(std::process::id()));
    let wanted = ProcessRefreshKind::nothing().with_memory().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let all = system.processes();
    // Windows reuses the ids of dead parents, which can make a circle.
    let is_ours = |pid: Pid| successors(Some(pid), |pid| all.get(pid)?.parent()).take(all.len()).any(|it| it == own);
    Some(
        all.values()
            .filter(|process| is_ours(process.pid()))
            .map(|process| own_share(process.pid()).unwrap_or(process.memory()))
            .sum(),
    )
}

fn own_share(pid: Pid) -> Option<u64> {
    let totals = std::fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
    let kibibytes = totals.lines().find_map(|line| line.strip_prefix("Pss:")?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<u64>().ok()? * 1024)
}

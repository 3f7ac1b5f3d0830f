//! The view as mounts. The root starts empty, so what is not mounted does not exist. The worker runs inside as
//! process 1, which the command can neither signal nor outlive.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::view::{Protection, View, children};
use crate::process::{Confinement, ProcessError};

/// Never looked up on `PATH`, which may lead into the workspace.
const PROGRAMS: &[&str] = &["/usr/bin/bwrap", "/usr/local/bin/bwrap", "/run/current-system/sw/bin/bwrap"];
const WORKER_INSIDE: &str = "/.reins-worker";
/// bubblewrap rereads the mount table for each mount, so its start-up time grows with the square of this.
const MAX_MOUNTS: usize = 1000;

/// Weakest first. Whatever its kind, a mount cannot be renamed or deleted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mount {
    Writable,
    /// A read-only folder whose entries are writable. A link or a missing name cannot be mounted over, so this is
    /// the way to protect one without planting placeholders in the user's folders.
    Sealed,
    ReadOnly,
    Hidden,
}

/// The command that starts the worker in the sandbox, and the outermost sealed folder.
pub(super) fn launcher(view: &View, worker_program: &Path) -> Result<(Command, Option<PathBuf>), ProcessError> {
    let program = PROGRAMS.iter().find(|path| Path::new(path).exists());
    let mut bwrap = Command::new(program.ok_or(ProcessError::Unavailable(Confinement::Bubblewrap))?);
    // Out of the app's group, so that Ctrl-C cannot kill the process whose exit says that the tree is dead.
    bwrap.process_group(0).args(["--unshare-all", "--as-pid-1", "--cap-drop", "ALL"]);
    bwrap.args(["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--chdir", "/"]);
    for path in &view.system {
        match fs::read_link(path) {
            Ok(target) => bwrap.arg("--symlink").args([&target, path]),
            Err(_) => bwrap.arg("--ro-bind").args([path, path]),
        };
    }

    let mounts = workspace_mounts(view);
    if mounts.len() > MAX_MOUNTS {
        return Err(ProcessError::TooManyMounts { count: mounts.len(), limit: MAX_MOUNTS });
    }
    for (path, mount) in &mounts {
        match mount {
            Mount::Writable => bwrap.arg("--bind").args([path, path]),
            Mount::Sealed | Mount::ReadOnly => bwrap.arg("--ro-bind").args([path, path]),
            Mount::Hidden if path.is_dir() => bwrap.arg("--tmpfs").arg(path).arg("--remount-ro").arg(path),
            // Devices do not open on such a mount, so reading fails instead of showing an empty file.
            Mount::Hidden => bwrap.args(["--ro-bind", "/dev/null"]).arg(path),
        };
    }
    bwrap.arg("--ro-bind").arg(worker_program).args([WORKER_INSIDE, "--remount-ro", "/", "--", WORKER_INSIDE]);
    Ok((bwrap, mounts.into_iter().find(|(_, mount)| *mount == Mount::Sealed).map(|(path, _)| path)))
}

/// In mounting order, parents first.
fn workspace_mounts(view: &View) -> Vec<(PathBuf, Mount)> {
    let workspace = view.workspace.as_path();
    let mut wanted = BTreeMap::from([(workspace.to_owned(), Mount::Writable)]);
    let mut want = |path: &Path, mount: Mount| {
        // The folders above become mounts too, or renaming one would carry the protected path away.
        for (depth, place) in path.ancestors().take_while(|place| place.starts_with(workspace)).enumerate() {
            let current = wanted.entry(place.to_owned()).or_insert(Mount::Writable);
            if depth == 0 {
                *current = mount.max(*current);
            }
        }
    };
    for protected in &view.protected {
        let mount = match protected.protection {
            Protection::ReadOnly => Mount::ReadOnly,
            Protection::Hidden => Mount::Hidden,
        };
        match protected.path.ancestors().find(|place| place.exists()) {
            Some(_) if workspace.starts_with(&protected.path) => want(workspace, mount),
            Some(existing) if existing == protected.path => want(existing, mount),
            Some(existing) => want(existing, Mount::Sealed),
            None => {}
        }
        protected.links.iter().filter_map(|link| link.parent()).for_each(|folder| want(folder, Mount::Sealed));
    }

    let sealed = wanted.iter().filter(|(_, mount)| **mount == Mount::Sealed);
    let entries: Vec<fs::DirEntry> = sealed.flat_map(|(folder, _)| children(folder)).collect();
    for entry in entries.iter().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_file())) {
        wanted.entry(entry.path()).or_insert(Mount::Writable);
    }

    // A later mount overrides an earlier one, so none may be weaker than a protection above it.
    let is_covered = |path: &Path, mount: Mount| {
        let mut above = path.ancestors().skip(1).filter_map(|place| wanted.get(place));
        above.any(|outer| *outer >= mount.max(Mount::ReadOnly))
    };
    let needed = wanted.iter().filter(|(path, mount)| !is_covered(path, **mount));
    needed.map(|(path, mount)| (path.clone(), *mount)).collect()
}

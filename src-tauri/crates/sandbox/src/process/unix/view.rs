//! What a command may see, worked out once from the path policy. Each sandbox then says it in its own terms.

use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::PathPolicy;
use crate::process::ShellCommand;

const SYSTEM_FOLDERS: &[&str] = if cfg!(target_os = "macos") {
    &[
        "/usr",
        "/bin",
        "/sbin",
        "/opt",
        "/nix/store",
        "/private/etc",
        "/private/var/db/dyld",
        "/private/var/db/timezone",
        "/private/var/select",
        "/System/Library",
        "/System/Cryptexes",
        "/System/Volumes/Preboot/Cryptexes",
        "/Library/Apple",
        "/Library/Developer",
        "/Library/Frameworks",
        "/Library/Java",
        "/Library/Perl",
        "/Applications/Xcode.app",
    ]
} else {
    &[
        "/usr",
        "/bin",
        "/sbin",
        "/lib",
        "/lib32",
        "/lib64",
        "/etc",
        "/opt",
        "/nix/store",
        "/run/current-system",
        "/home/linuxbrew/.linuxbrew",
    ]
};
/// The kernel's own limit.
const MAX_LINKS: usize = 40;

#[derive(Serialize, Deserialize)]
pub(super) struct View {
    pub workspace: PathBuf,
    /// Readable. An entry may be a link, which gives no access to its target.
    pub system: Vec<PathBuf>,
    pub protected: Vec<Protected>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Protection {
    ReadOnly,
    Hidden,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Protected {
    pub protection: Protection,
    /// Free of links. It need not exist, and then must not be created.
    pub path: PathBuf,
    /// The links that lead there. Replacing one would give the protected name new content.
    pub links: Vec<PathBuf>,
}

impl View {
    pub fn new(command: &ShellCommand, policy: &PathPolicy, worker_program: &Path) -> Self {
        let workspace = command.workspace.clone();
        let denied = policy.denied_within(Path::new("/")).map(|path| Protected::trace(path, Protection::Hidden));
        let mut protected: Vec<Protected> = denied.collect();
        // The next command's worker runs unconfined.
        protected.push(Protected::trace(worker_program, Protection::ReadOnly));
        if let Some(guarded) = &command.guarded {
            let hidden = guarded.hidden.iter().map(|path| (path, Protection::Hidden));
            let read_only = guarded.read_only.iter().map(|path| (path, Protection::ReadOnly));
            protected.extend(hidden.chain(read_only).map(|(path, how)| Protected::trace(&workspace.join(path), how)));
        }

        let hidden = protected.iter().filter(|it| it.protection == Protection::Hidden).map(|it| it.path.as_path());
        let unseen: Vec<&Path> = hidden.chain([policy.home()]).filter(|path| path.parent().is_some()).collect();
        let readable = SYSTEM_FOLDERS.iter().map(PathBuf::from).chain(command.readable.iter().cloned());
        let system = readable.flat_map(|folder| carve(folder, &unseen)).collect();
        Self { workspace, system, protected }
    }
}

impl Protected {
    /// Follows links as the kernel would, dangling ones too, noting each.
    fn trace(spelled: &Path, protection: Protection) -> Self {
        let mut traced = Self { protection, path: PathBuf::new(), links: Vec::new() };
        traced.walk(spelled);
        traced
    }

    fn walk(&mut self, spelled: &Path) {
        for part in spelled.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(self.path.pop()),
                _ => {
                    self.path.push(part);
                    if self.links.len() < MAX_LINKS
                        && let Ok(target) = fs::read_link(&self.path)
                    {
                        self.links.push(self.path.clone());
                        self.path.pop();
                        self.walk(&target);
                    }
                }
            }
        }
    }
}

/// The largest parts of `path` that hold nothing `unseen`, for a home or data folder under /usr or /opt.
fn carve(path: PathBuf, unseen: &[&Path]) -> Vec<PathBuf> {
    if path.symlink_metadata().is_err() || unseen.contains(&path.as_path()) {
        Vec::new()
    } else if unseen.iter().any(|it| it.starts_with(&path)) {
        children(&path).flat_map(|child| carve(child.path(), unseen)).collect()
    } else {
        vec![path]
    }
}

/// An entry that cannot be listed is given no access.
pub(super) fn children(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_home_inside_a_system_folder_is_carved_out() {
        let opt = tempfile::tempdir().unwrap();
        let at = |place: &str| opt.path().join(place);
        for place in ["tool/bin", "homes/me/notes", "homes/shared"] {
            fs::create_dir_all(at(place)).unwrap();
        }
        let mut parts = carve(opt.path().to_owned(), &[&at("homes/me"), &at("homes/me/.ssh")]);
        parts.sort();
        assert_eq!(parts, [at("homes/shared"), at("tool")]);
    }
}

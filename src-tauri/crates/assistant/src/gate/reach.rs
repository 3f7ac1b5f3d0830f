//! Which paths a conversation can reach: its workspace, its granted folders, and by asking, a folder that the
//! user named.

use std::path::{Path, PathBuf};

use reins_sandbox::files::{FileError, LastLink, PathPolicy, resolve};

use super::Standing;
use crate::files::Place;

const USUAL_FOLDERS: &[&str] = &["desktop", "documents", "downloads", "movies", "music", "pictures", "videos"];

pub enum Located {
    Reachable(Place),
    /// Its root is a folder that the user named and has not yet opened.
    Offered(Place),
}

impl Standing {
    pub fn locate(&self, policy: &PathPolicy, spelled: &str, last: LastLink) -> Result<Located, FileError> {
        let path = resolve(spelled, &self.workspace, policy.home(), last)?;
        if policy.is_denied(&path) {
            return Err(FileError::Denied(path));
        }
        if path.to_str().is_none() {
            return Err(FileError::BadName {
                name: spelled.to_owned(),
                reason: "it leads to a name that is not Unicode",
            });
        }
        let granted = self.grants.iter().filter_map(|grant| grant.folder());
        let roots = std::iter::once(self.workspace.as_path()).chain(granted);
        if let Some(root) = roots.filter(|root| path.starts_with(root)).min_by_key(|root| root.as_os_str().len()) {
            return Ok(Located::Reachable(Place { root: root.to_owned(), path }));
        }
        // The user may have typed the path through a link, as /tmp is on macOS.
        let candidates = [path.as_path(), Path::new(spelled), &policy.home().join(spelled.trim_start_matches("~/"))]
            .map(|spelling| self.named_folder(spelling, policy.home()));
        match candidates.into_iter().flatten().find(|root| path.starts_with(root)) {
            Some(root) => Ok(Located::Offered(Place { root, path })),
            None => Err(FileError::Outside(path)),
        }
    }

    /// The deepest folder around `path` that the user named, or the folder of a file that they named.
    fn named_folder(&self, path: &Path, home: &Path) -> Option<PathBuf> {
        let is_named = |place: &&Path| {
            let spellings = spellings(place, home);
            self.typed.iter().any(|text| {
                let text = normalized(text);
                spellings.iter().any(|spelling| mentions(&text, spelling))
            })
        };
        let named = path.ancestors().filter(|place| place.is_absolute() && place.parent().is_some()).find(is_named)?;
        dunce::canonicalize(if named.is_dir() { named } else { named.parent()? }).ok().filter(|f| f.parent().is_some())
    }
}

fn normalized(text: &str) -> String {
    text.to_lowercase().replace("\\ ", " ").replace('\\', "/")
}

fn spellings(place: &Path, home: &Path) -> Vec<String> {
    let mut spellings = vec![normalized(&place.to_string_lossy())];
    if let Ok(relative) = place.strip_prefix(home) {
        let relative = normalized(&relative.to_string_lossy());
        spellings.push(format!("~/{relative}").trim_end_matches('/').to_owned());
        let top = relative.split('/').next().unwrap_or_default();
        if USUAL_FOLDERS.contains(&top) {
            spellings.push(relative);
        } else if !relative.is_empty() {
            spellings.push(format!("{relative} folder"));
        }
    }
    spellings
}

/// Whether `spelling` stands in `text` as a whole path, and not as part of a longer one.
fn mentions(text: &str, spelling: &str) -> bool {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "/_-~".contains(c);
    text.match_indices(spelling).any(|(start, _)| {
        let rest = text[start + spelling.len()..].trim_start_matches(['/', '.']);
        !text[..start].ends_with(is_part) && !rest.starts_with(is_part)
    })
}

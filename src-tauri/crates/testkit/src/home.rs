//! A throwaway home folder, so that no test touches the real one.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::ModelServer;

pub struct TempHome {
    _root: TempDir,
    home: PathBuf,
    data_dir: PathBuf,
    workspace: PathBuf,
}

impl Default for TempHome {
    fn default() -> Self {
        Self::new()
    }
}

impl TempHome {
    pub fn new() -> Self {
        let root = TempDir::with_prefix("reins-").expect("a temporary folder");
        let home = dunce::canonicalize(root.path()).expect("a canonical path").join("home");
        let (data_dir, workspace) = (home.join("data"), home.join("workspace"));
        for folder in [&data_dir, &workspace] {
            fs::create_dir_all(folder).expect("a folder in the temporary home");
        }
        Self { _root: root, home, data_dir, workspace }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn data_dir(&self) -> &Path {
        &self.data_dir
    }

    pub fn workspace(&self) -> &Path {
        &self.workspace
    }

    /// Writes a file in the workspace, making its folders.
    pub fn write(&self, relative: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.workspace.join(relative);
        fs::create_dir_all(path.parent().expect("a file path")).expect("the file's folder");
        fs::write(path, bytes).expect("a written file");
    }

    /// Reads a file in the workspace.
    #[track_caller]
    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        fs::read_to_string(self.workspace.join(relative)).expect("a text file in the workspace")
    }

    /// The variables that point a program at this home and that server.
    pub fn env(&self, server: &ModelServer) -> Vec<(String, String)> {
        let folders = [
            ("HOME", &self.home),
            ("ASSISTANT_DATA_DIR", &self.data_dir),
            ("ASSISTANT_WORKSPACE_DIR", &self.workspace),
        ];
        let folders = folders.map(|(name, path)| (name, path.display().to_string()));
        folders.into_iter().chain(server.env()).map(|(name, value)| (name.to_owned(), value)).collect()
    }
}

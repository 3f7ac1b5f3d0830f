//! The one path policy: what is denied, what is likely a secret, and what starts programs.

use std::path::{Path, PathBuf};

use super::names::fold;

const CREDENTIALS_IN_HOME: &[&str] = &[
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".kube",
    ".docker",
    ".password-store",
    ".git-credentials",
    ".netrc",
    ".claude",
    ".claude.json",
    ".codex",
    ".mozilla",
    ".thunderbird",
    ".pki",
    ".cargo/credentials.toml",
    ".cache/huggingface/token",
    ".config/gcloud",
    ".config/gh",
    ".config/op",
    ".config/rclone",
    ".config/chromium",
    ".config/google-chrome",
    ".config/microsoft-edge",
    ".config/BraveSoftware",
    ".local/share/keyrings",
    ".local/share/kwalletd",
    "Library/Keychains",
    "Library/Cookies",
    "Library/Safari",
    "Library/Application Support/Google/Chrome",
    "Library/Application Support/Firefox",
    "AppData/Local/Google/Chrome",
    "AppData/Local/Microsoft/Credentials",
    "AppData/Local/Microsoft/Edge",
    "AppData/Roaming/Microsoft/Credentials",
    "AppData/Roaming/Microsoft/Protect",
    "AppData/Roaming/Mozilla",
];

/// These show other processes' memory and environment as files.
const KERNEL_FOLDERS: &[&str] = if cfg!(unix) { &["/proc", "/sys"] } else { &[] };

const SECRET_NAMES: &[&str] = &[
    ".envrc",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    ".git-credentials",
    "credentials",
    "credentials.json",
    "secrets.json",
    "secrets.yaml",
    "secrets.yml",
    "secrets.toml",
];
const SECRET_PREFIXES: &[&str] = &[".env.", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const SECRET_SUFFIXES: &[&str] =
    &[".env", ".pem", ".key", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx", ".tfstate", ".tfvars"];
const HARMLESS_SUFFIXES: &[&str] = &[".example", ".sample", ".template", ".pub"];

/// Single names only, never pairs: a pair could be assembled by moving a folder.
const LAUNCHER_NAMES: &[&str] = &[
    ".git",
    ".gitconfig",
    ".gitmodules",
    ".githooks",
    ".github",
    ".husky",
    ".hg",
    ".pre-commit-config.yaml",
    ".vscode",
    ".idea",
    ".zed",
    ".devcontainer",
    ".vim",
    ".vimrc",
    ".exrc",
    ".emacs",
    ".emacs.d",
    ".envrc",
    ".profile",
    ".bashrc",
    ".bash_profile",
    ".bash_login",
    ".bash_logout",
    ".bash_aliases",
    ".zshrc",
    ".zshenv",
    ".zprofile",
    ".zlogin",
    ".zlogout",
    ".xprofile",
    ".xinitrc",
    ".config",
    ".local",
    ".cargo",
    ".npmrc",
    ".agents",
    ".claude",
    ".cursor",
    ".mcp.json",
    "agents.md",
    "claude.md",
    "skill.md",
    "launchagents",
    "start menu",
    "windowspowershell",
    "powershell",
];
const LAUNCHER_SUFFIXES: &[&str] = &[".desktop", ".lnk", ".code-workspace"];

#[derive(Debug, Clone)]
pub struct PathPolicy {
    home: PathBuf,
    denied: Vec<(PathBuf, Vec<String>)>,
}

impl PathPolicy {
    pub fn new(home: &Path, own_data: &[PathBuf]) -> Self {
        let home = dunce::canonicalize(home).unwrap_or_else(|_| home.to_owned());
        let spelled = (CREDENTIALS_IN_HOME.iter().map(|place| home.join(place)))
            .chain(KERNEL_FOLDERS.iter().map(PathBuf::from))
            .chain(own_data.iter().cloned());
        // Dotfile managers make these links, so their targets are denied too.
        let mut paths: Vec<PathBuf> =
            spelled.flat_map(|path| [dunce::canonicalize(&path).ok(), Some(path)]).flatten().collect();
        paths.dedup();
        Self { home, denied: paths.into_iter().map(|path| (path.clone(), folded(&path))).collect() }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn is_denied(&self, path: &Path) -> bool {
        let names = folded(path);
        self.denied.iter().any(|(_, denied)| names.starts_with(denied))
    }

    /// The denied paths at or below `folder`, whether or not they exist.
    pub fn denied_within(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        let names = folded(folder);
        self.denied.iter().filter(move |(_, denied)| denied.starts_with(&names)).map(|(path, _)| path.as_path())
    }
}

fn folded(path: &Path) -> Vec<String> {
    path.components().map(|part| fold(part.as_os_str())).collect()
}

pub fn is_likely_secret(path: &Path) -> bool {
    let name = fold(path.file_name().unwrap_or_default());
    let ends_with_any = |suffixes: &[&str]| suffixes.iter().any(|suffix| name.ends_with(suffix));
    !ends_with_any(HARMLESS_SUFFIXES)
        && (SECRET_NAMES.contains(&name.as_str())
            || SECRET_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || ends_with_any(SECRET_SUFFIXES))
}

/// Whether a change here could start a program or instruct an assistant later.
pub fn starts_programs(path: &Path) -> bool {
    folded(path).iter().any(|name| {
        LAUNCHER_NAMES.contains(&name.as_str()) || LAUNCHER_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
    })
}

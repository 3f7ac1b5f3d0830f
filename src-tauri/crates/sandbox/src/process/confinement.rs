//! The sandboxes, what each can promise, and which of them works on this machine.

use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use serde::{Deserialize, Serialize};

use super::{Ending, Guarded, ProcessError, ShellCommand, run};
use crate::files::PathPolicy;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confinement {
    Bubblewrap,
    Landlock,
    Seatbelt,
    None,
}

impl Confinement {
    /// This system's sandboxes, strongest first.
    const CANDIDATES: &[Self] = if cfg!(target_os = "linux") {
        &[Self::Bubblewrap, Self::Landlock]
    } else if cfg!(target_os = "macos") {
        &[Self::Seatbelt]
    } else {
        &[]
    };

    /// The strongest sandbox that is seen to confine a trial command. Blocks.
    pub fn detect(worker_program: &Path) -> Self {
        let strongest = || Self::CANDIDATES.iter().copied().find(|it| it.holds(worker_program).unwrap_or(false));
        // On a thread of its own, because the caller's may already be driving a runtime.
        thread::scope(|scope| scope.spawn(strongest).join().ok().flatten()).unwrap_or(Self::None)
    }

    fn holds(self, worker_program: &Path) -> Result<bool, ProcessError> {
        let folder = tempfile::tempdir()?;
        let home = dunce::canonicalize(folder.path())?;
        let workspace = home.join("work");
        fs::create_dir(&workspace)?;
        for file in ["outside", "work/hidden", "work/fixed"] {
            fs::write(home.join(file), "x")?;
        }
        let mut script = String::from("echo x > made && cat made && ! cat ../outside");
        let guarded = self.can_guard().then(|| {
            script.push_str(" && ! cat hidden && ! ln hidden a && ! ln fixed b && ! mv fixed c && ! echo y > fixed");
            Guarded { hidden: vec![workspace.join("hidden")], read_only: vec![workspace.join("fixed")] }
        });
        let trial = ShellCommand {
            command: script,
            workspace,
            confinement: self,
            allowed_hosts: Vec::new(),
            readable: Vec::new(),
            timeout: Duration::from_secs(20),
            path_variable: "/usr/bin:/bin:/run/current-system/sw/bin".to_owned(),
            lang: None,
            guarded,
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let finished = runtime.block_on(run(&trial, &PathPolicy::new(&home, &[]), worker_program, &mut |_| {}))?;
        Ok(finished.ending == Ending::Exited(0))
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Landlock => "Landlock",
            Self::Seatbelt => "Seatbelt",
            Self::None => "no sandbox",
        }
    }

    /// What a command can still do, for the approval and Diagnostics.
    pub fn gaps(self) -> Option<&'static str> {
        match self {
            Self::Bubblewrap => None,
            Self::Landlock => Some(
                "Outside the workspace the command can still tell which files exist and change their permissions and \
                 dates, and before Linux 6.12 it can stop your other programs or escape being stopped itself.",
            ),
            Self::Seatbelt => Some(
                "The command can still tell which files exist outside the workspace, and a program that detaches \
                 itself keeps running, still confined, after the command ends.",
            ),
            Self::None => Some(
                "There is no sandbox: the command can read, change and send anything that you can, on this computer \
                 and over the network.",
            ),
        }
    }

    /// Whether a command can be limited to a list of hosts.
    pub fn can_proxy(self) -> bool {
        matches!(self, Self::Bubblewrap | Self::Seatbelt)
    }

    /// Whether [`Guarded`] holds. Landlock only adds rights to a folder's whole subtree, so it cannot make exceptions.
    pub fn can_guard(self) -> bool {
        matches!(self, Self::Bubblewrap | Self::Seatbelt)
    }
}

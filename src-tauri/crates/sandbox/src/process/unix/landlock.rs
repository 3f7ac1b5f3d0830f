//! The view as Landlock rules, for systems that do not let bubblewrap make namespaces.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use super::seccomp;
use super::view::{Protection, View};
use crate::process::ProcessError;

/// Linux 6.2. Before it, any file could be truncated.
const REQUIRED: ABI = ABI::V3;
/// Linux 6.12, which keeps signals inside the sandbox.
const WANTED: ABI = ABI::V6;
const DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
/// The rest of /proc shows other programs' command lines.
const MACHINE_FACTS: &[&str] = &["/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu"];

/// A right on the workspace covers everything in it, so a workspace with something to hide is refused.
pub(super) fn accept(view: View) -> Result<View, ProcessError> {
    let hidden = view.protected.iter().filter(|it| it.protection == Protection::Hidden);
    let exposed = hidden.flat_map(|it| it.links.iter().chain([&it.path])).find(|it| it.starts_with(&view.workspace));
    match exposed {
        Some(path) => Err(ProcessError::CannotHide(path.clone())),
        None => Ok(view),
    }
}

/// Only the shell is confined, so that the worker stays out of its reach.
pub(super) fn confine(shell: &mut Command, view: &View, temp: &Path) -> io::Result<()> {
    let unusable = |error| io::Error::other(format!("Landlock needs Linux 6.2 or later, with it enabled ({error})"));
    let mut rules = Some(rules(view, temp).map_err(unusable)?);
    let filters = seccomp::for_landlock()?;
    let enter = move || {
        let none = CapabilitySet::empty();
        set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
        rules.take().ok_or(io::ErrorKind::InvalidInput)?.restrict_self().map_err(io::Error::other)?;
        seccomp::install(&filters)
    };
    // SAFETY: the worker has one thread when it forks, so the child inherits no held lock.
    #[allow(unsafe_code)]
    unsafe {
        shell.pre_exec(enter)
    };
    Ok(())
}

fn rules(view: &View, temp: &Path) -> Result<RulesetCreated, RulesetError> {
    let read = AccessFs::from_read(WANTED);
    let write = AccessFs::from_all(WANTED) & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::IoctlDev);
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(REQUIRED))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(WANTED))?
        .scope(Scope::from_all(WANTED))?
        .create()?
        .add_rules(path_beneath_rules(view.system.iter().filter(|path| !path.is_symlink()), read))?
        .add_rules(path_beneath_rules(MACHINE_FACTS, read))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::ReadFile | AccessFs::WriteFile))?
        .add_rules(path_beneath_rules([&view.workspace, temp], write))
}

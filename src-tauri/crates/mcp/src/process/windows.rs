//! A server runs in a Job Object, which ends its processes when the app's handle closes, however the app dies.

use std::ffi::OsString;
use std::io;

use tokio::process::{Child, Command};
use win32job::{ExtendedLimitInfo, Job};

use super::Variables;

pub const INHERITED: &[&str] = &[
    "SystemRoot",
    "SystemDrive",
    "windir",
    "ComSpec",
    "PATHEXT",
    "TEMP",
    "TMP",
    "USERNAME",
    "USERPROFILE",
    "HOMEDRIVE",
    "HOMEPATH",
    "APPDATA",
    "LOCALAPPDATA",
    "ProgramData",
    "ProgramFiles",
    "PROCESSOR_ARCHITECTURE",
];
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

pub struct Tree {
    _job: Job,
}

impl Tree {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())
            .map_err(io::Error::other)?;
        let child = command.creation_flags(CREATE_NO_WINDOW).kill_on_drop(true).spawn()?;
        let handle = child.raw_handle().ok_or_else(|| io::Error::other("it ended at once"))?;
        job.assign_process(handle as isize).map_err(io::Error::other)?;
        Ok((Self { _job: job }, child))
    }
}

/// Every program gets the user's whole `PATH` here.
pub async fn login_path(_: &Variables) -> Option<OsString> {
    None
}

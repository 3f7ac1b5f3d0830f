#![cfg(test)]

#[cfg(unix)]
mod files;
#[cfg(target_os = "linux")]
mod process;

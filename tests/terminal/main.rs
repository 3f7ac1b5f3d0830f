//! The `reins` program as people and scripts use it.
#![cfg(test)]

mod approvals;
mod budget;
#[cfg(unix)]
mod chat;
#[cfg(unix)]
mod chat_approvals;
mod commands;
mod extensions;
mod failures;
mod history;
#[cfg(target_os = "linux")]
mod kills;
mod memory;
mod models;
mod one_shot;
#[cfg(unix)]
mod plans;
#[cfg(unix)]
mod pty;
mod reminders;
mod rig;
mod routing;
#[cfg(target_os = "linux")]
mod secrets;
#[cfg(target_os = "linux")]
mod setup;
#[cfg(target_os = "linux")]
mod tools;

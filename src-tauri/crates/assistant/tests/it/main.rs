//! The library API, driven against a scripted model, loopback servers and a temporary home.

#![allow(clippy::unwrap_used, clippy::expect_used, reason = "a rig that cannot be set up should fail its test")]

mod attachments;
mod auto;
mod budget;
mod control;
mod conversations;
mod cuts;
mod documents;
mod everyday;
mod export;
mod facts;
mod formats;
mod gate;
#[cfg(target_os = "linux")]
mod hooks;
#[cfg(unix)]
mod hostile;
#[cfg(unix)]
mod inbox;
mod layers;
mod link_choice;
mod long_chats;
mod looking;
mod mail;
mod mcp;
mod organizing;
mod plans;
mod properties;
mod providers;
mod reminders;
mod research;
mod restoring;
mod rig;
mod search;
mod settings;
#[cfg(target_os = "linux")]
mod shell;
mod skills;
mod subagents;
mod transfer;
mod usage;
mod web;
mod writing;

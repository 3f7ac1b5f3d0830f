//! Flows through the real window, driven by WebKitWebDriver. Every test has its own display, home and servers.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, clippy::expect_used, reason = "a fixture that cannot be set up should fail its test")]

mod approvals;
mod chat;
mod commands;
mod conversations;
mod desktop;
mod first_run;
mod handing;
mod history;
mod markdown;
mod memory;
mod native;
mod plans;
mod screens;
mod session;
mod settings;
mod things;
mod tools;
mod usage;
mod window;

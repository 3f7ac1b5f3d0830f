//! The library API, driven against a scripted model, loopback servers and a temporary home.

#![allow(clippy::unwrap_used, clippy::expect_used, reason = "a rig that cannot be set up should fail its test")]

mod everyday;
mod rig;
mod search;

//! A scripted model server and temporary homes, for tests only.

#![allow(clippy::expect_used, reason = "a fixture that cannot be set up should fail its test")]

mod dialect;
mod home;
mod seen;
mod server;
mod step;

pub use home::TempHome;
pub use seen::Seen;
pub use server::ModelServer;
pub use step::Step;

//! The worker for this crate's tests.

use std::process::ExitCode;

fn main() -> ExitCode {
    reins_assistant::run_worker().unwrap_or(ExitCode::FAILURE)
}

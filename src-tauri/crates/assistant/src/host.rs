//! What a program that hosts the assistant does once, at its start.

use std::process::ExitCode;

use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::Options;

/// Call this first thing in `main`. If this process was started as one of the assistant's workers, it does
/// that work and returns the code to exit with.
pub fn run_worker() -> Option<ExitCode> {
    match std::env::args_os().nth(1)?.to_str()? {
        reins_documents::WORKER_ARGUMENT => Some(reins_documents::run_worker()),
        reins_engine::WORKER_ARGUMENT => Some(reins_engine::run_worker()),
        reins_sandbox::process::WORKER_ARGUMENT => Some(reins_sandbox::process::run_worker()),
        _ => None,
    }
}

/// Writes the log to `logs` in the data folder: a file a day, for a week. A log that cannot be written is not
/// worth failing over.
pub fn start_logging(options: &Options) {
    let Ok(folder) = options.data_dir().map(|data_dir| data_dir.join("logs")) else { return };
    let files = RollingFileAppender::builder().rotation(Rotation::DAILY).filename_suffix("log").max_log_files(7);
    if let (Ok(()), Ok(files)) = (reins_store::create_private_folder(&folder), files.build(&folder)) {
        // Libraries log URLs and headers, so only our own lines are kept.
        let layer = tracing_subscriber::fmt::layer().with_writer(files).log_internal_errors(false);
        let _ = tracing_subscriber::registry()
            .with(layer)
            .with(Targets::new().with_target("reins", Level::INFO))
            .try_init();
    }
}

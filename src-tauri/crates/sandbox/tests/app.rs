//! The smallest app: a worker, or a program that runs one command, for tests that need to kill or measure it.
//! Usage: `sandbox-test-app CONFINEMENT WORKSPACE COMMAND [TIMES]`, or `sandbox-test-app detect`.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use reins_sandbox::files::PathPolicy;
use reins_sandbox::process::{Confinement, ShellCommand, WORKER_ARGUMENT, run, run_worker};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (confinement, workspace, command, times) = match arguments.as_slice() {
        [only] if only == WORKER_ARGUMENT => return Ok(run_worker()),
        [only] if only == "detect" => {
            println!("{}", Confinement::detect(&std::env::current_exe()?).label());
            return Ok(ExitCode::SUCCESS);
        }
        [confinement, workspace, command, times @ ..] => {
            (confinement, PathBuf::from(workspace), command, times.first())
        }
        _ => return Err("usage: sandbox-test-app CONFINEMENT WORKSPACE COMMAND [TIMES]".into()),
    };
    let policy = PathPolicy::new(&std::env::home_dir().ok_or("there is no home folder")?, &[]);
    let command = ShellCommand {
        command: command.clone(),
        workspace,
        confinement: serde_json::from_value(confinement.as_str().into())?,
        allowed_hosts: Vec::new(),
        readable: Vec::new(),
        timeout: Duration::from_secs(120),
        path_variable: "/usr/bin:/bin".to_owned(),
        lang: None,
        guarded: None,
    };
    let worker = std::env::current_exe()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut durations = Vec::new();
    for _ in 0..times.map_or(Ok(1), |times| times.parse())? {
        let start = Instant::now();
        runtime.block_on(run(&command, &policy, &worker, &mut |text| print!("{text}")))?;
        durations.push(start.elapsed());
    }
    durations.sort();
    eprintln!("median {:?}", durations.get(durations.len() / 2).ok_or("nothing was run")?);
    Ok(ExitCode::SUCCESS)
}

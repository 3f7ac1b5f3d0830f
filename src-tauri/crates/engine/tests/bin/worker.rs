//! The worker for this crate's tests. Given a model instead, it plays an app that streams a long reply.

use std::collections::HashMap;
use std::error::Error;
use std::process::ExitCode;

use reins_engine::{Engine, WORKER_ARGUMENT, run_worker};
use reins_models::{Message, Request};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let Some(argument) = std::env::args().nth(1) else { return Ok(ExitCode::SUCCESS) };
    if argument == WORKER_ARGUMENT {
        return Ok(run_worker());
    }
    let env: HashMap<String, String> = std::env::vars().collect();
    let engine = Engine::new(std::env::temp_dir(), std::env::current_exe()?, &env);
    let request = Request {
        model: argument,
        system: String::new(),
        tools: Vec::new(),
        messages: vec![Message::User("Write a very long story about a lighthouse.".to_owned())],
        max_output_tokens: None,
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(engine.stream(&request, &mut |delta| println!("{delta:?}")))?;
    Ok(ExitCode::SUCCESS)
}

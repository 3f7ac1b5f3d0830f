//! The engine's speed beside llama-bench's, and what the cache saves in a long chat.
//!
//! `cargo run --release -p reins-engine --example speed -- MODEL.gguf [path to llama-bench]`
//!
//! The engine is timed as the app sees it, so its figures include the template, sampling and the pipe.

use std::collections::HashMap;
use std::error::Error;
use std::process::{Command, ExitCode};
use std::time::Instant;

use reins_engine::{Engine, WORKER_ARGUMENT, run_worker};
use reins_models::{Message, Reply, Request, Usage};
use serde_json::Value;

type Outcome<T> = Result<T, Box<dyn Error>>;

const ROUNDS: usize = 5;
const THREADS: &str = "ASSISTANT_BUILTIN_THREADS";
const SYSTEM: &str = "You are a helpful assistant. Answer at length, in plain prose.";
const TOPICS: [&str; 10] =
    ["bread", "tides", "bees", "glaciers", "chess", "comets", "bridges", "tea", "violins", "volcanoes"];

struct Timed {
    reply: Reply,
    usage: Usage,
    first_token: f64,
    whole: f64,
}

struct Bench {
    engine: Engine,
    model: String,
}

impl Bench {
    async fn time(&self, system: &str, messages: &[Message], output_tokens: u32) -> Outcome<Timed> {
        let request = Request {
            model: self.model.clone(),
            system: system.to_owned(),
            tools: Vec::new(),
            messages: messages.to_vec(),
            max_output_tokens: Some(output_tokens),
        };
        let (start, mut first) = (Instant::now(), None);
        let reply = self.engine.stream(&request, &mut |_| first = first.or(Some(start.elapsed()))).await?;
        let whole = start.elapsed().as_secs_f64();
        let first_token = first.map_or(whole, |first| first.as_secs_f64());
        Ok(Timed { usage: reply.usage.ok_or("no usage")?, reply, first_token, whole })
    }

    /// Reading and writing: the tokens, and how many a second.
    async fn speeds(&self) -> Outcome<[(u32, f64); 2]> {
        let passage = "The keeper climbed the stairs and lit the lamp. ".repeat(50);
        let read = self.time("Summarize.", &[Message::User(passage)], 1).await?;
        let wrote =
            self.time(SYSTEM, &[Message::User("Write a very long story about a lighthouse.".into())], 129).await?;
        let (fresh, written) = (read.usage.input_tokens - read.usage.cache_read_tokens, wrote.usage.output_tokens - 1);
        Ok([(fresh, f64::from(fresh) / read.whole), (written, f64::from(written) / (wrote.whole - wrote.first_token))])
    }

    /// The tenth turn as it comes, and again once another conversation has displaced it. The model stays loaded.
    async fn tenth_turn(&self) -> Outcome<(Timed, Timed)> {
        let question = |topic: &str| Message::User(format!("Now tell me about {topic}, and why people care."));
        let mut messages = Vec::new();
        for topic in &TOPICS[..9] {
            messages.push(question(topic));
            let Reply { text, calls, native, .. } = self.time(SYSTEM, &messages, 48).await?.reply;
            messages.push(Message::Assistant { text, calls, native });
        }
        messages.push(question(TOPICS[9]));
        let warm = self.time(SYSTEM, &messages, 1).await?;
        self.time("Other.", &[Message::User("Hi".into())], 1).await?;
        Ok((warm, self.time(SYSTEM, &messages, 1).await?))
    }
}

fn llama_bench(program: &str, model: &str, threads: &str, [read, written]: [u32; 2]) -> Outcome<[f64; 2]> {
    let arguments =
        ["-m", model, "-t", threads, "-p", &read.to_string(), "-n", &written.to_string(), "-r", "1", "-o", "json"];
    let output = Command::new(program).args(arguments).output()?;
    if !output.status.success() {
        return Err(format!("llama-bench failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    let rows: Value = serde_json::from_slice(&output.stdout)?;
    let speed = |row: usize| rows[row]["avg_ts"].as_f64().ok_or("llama-bench gave no speed");
    Ok([speed(0)?, speed(1)?])
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

async fn measure(model: String, rival: Option<String>) -> Outcome<bool> {
    let mut env: HashMap<String, String> = std::env::vars().collect();
    let cores = std::thread::available_parallelism()?.get().min(sysinfo::System::physical_core_count()?);
    let threads = env.entry(THREADS.to_owned()).or_insert(cores.to_string()).clone();
    let model = std::path::absolute(model)?.display().to_string();
    let bench = Bench { engine: Engine::new(std::env::temp_dir(), std::env::current_exe()?, &env), model };
    let counts = bench.speeds().await?.map(|(tokens, _)| tokens);

    // In turns, so that a busy moment hits both sides.
    let (mut ours, mut theirs, mut turns) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        ours.push(bench.speeds().await?);
        theirs.extend(rival.as_ref().map(|program| llama_bench(program, &bench.model, &threads, counts)).transpose()?);
        turns.push(bench.tenth_turn().await?);
    }

    println!("{threads} threads, median of {ROUNDS}");
    let mut is_met = true;
    for (index, name) in ["prompt", "generation"].into_iter().enumerate() {
        let speed = median(ours.iter().map(|round| round[index].1));
        print!("{name} ({} tokens): {speed:.0} tokens/s", counts[index]);
        if !theirs.is_empty() {
            let rival = median(theirs.iter().map(|round| round[index]));
            print!(", llama-bench {rival:.0}: {:.2} times (target 1)", speed / rival);
            is_met &= speed >= rival;
        }
        println!();
    }
    let warm = median(turns.iter().map(|(warm, _)| warm.first_token * 1000.0));
    let cold = median(turns.iter().map(|(_, cold)| cold.first_token * 1000.0));
    let Usage { input_tokens, cache_read_tokens, .. } = turns[0].0.usage;
    println!(
        "tenth turn ({input_tokens} tokens, {cache_read_tokens} cached): first token in {warm:.0} ms warm, \
         {cold:.0} ms cold: {:.1} times sooner (target 5)",
        cold / warm
    );
    Ok(is_met && cold >= 5.0 * warm)
}

fn main() -> Outcome<ExitCode> {
    let mut arguments = std::env::args().skip(1);
    let model = arguments.next().ok_or("usage: speed MODEL.gguf [path to llama-bench]")?;
    if model == WORKER_ARGUMENT {
        return Ok(run_worker());
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    Ok(if runtime.block_on(measure(model, arguments.next()))? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

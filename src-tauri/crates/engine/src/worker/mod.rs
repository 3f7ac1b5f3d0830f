//! The worker process: loads one model and serves jobs until it is idle or the app is gone.
//! No code of llama.cpp runs anywhere else.

mod cache;
mod generate;
mod sampler;
mod tokenizer;

use std::ffi::CString;
use std::io;
use std::num::NonZeroU32;
use std::pin::pin;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver};

use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;

use crate::protocol::{self, Command, Event, Job, Setup, Task};
use cache::Cache;
use generate::Generator;

/// Exit codes that the app tells apart.
pub const IDLE: u8 = 70;
pub const UNLOADABLE: u8 = 71;

/// Tokens read in one step. A cancel waits for the step to end, and a CPU is hardly quicker with more.
const CPU_BATCH: u32 = 128;
const GPU_BATCH: u32 = 512;
const SPARE_GPU_BYTES: usize = 1 << 30;

static CANCELLED_THROUGH: AtomicU64 = AtomicU64::new(0);

/// A job's line to the app.
#[derive(Clone, Copy)]
struct Caller(Job);

impl Caller {
    fn is_gone(self) -> bool {
        CANCELLED_THROUGH.load(Ordering::Relaxed) >= self.0
    }

    fn tell(self, event: Event) {
        // If the app is gone, the listening thread ends the process.
        protocol::write_line(io::stdout().lock(), &(self.0, event)).ok();
    }
}

/// Serves an [`crate::Engine`] over standard input and output.
pub fn run_worker() -> ExitCode {
    let mut lines = protocol::lines(io::stdin());
    let Some(setup) = protocol::values(lines.by_ref()).next() else { return ExitCode::FAILURE };
    let (queue, jobs) = mpsc::channel();
    std::thread::spawn(move || {
        for command in protocol::values(lines) {
            match command {
                Command::Start(job, task) => drop(queue.send((Caller(job), task))),
                Command::Cancel(job) => CANCELLED_THROUGH.store(job, Ordering::Relaxed),
            }
        }
        // Not `process::exit`, which would run llama.cpp's destructors under the threads that are computing.
        signal_hook::low_level::exit(0);
    });
    ExitCode::from(serve(&setup, &jobs).map_or(UNLOADABLE, |()| IDLE))
}

/// `None` if llama.cpp cannot load the model; the reason is in its log.
fn serve(setup: &Setup, jobs: &Receiver<(Caller, Task)>) -> Option<()> {
    let Setup { path, options } = setup;
    let backend = LlamaBackend::init().ok()?;
    let has_gpu = backend.supports_gpu_offload();
    let batch = if has_gpu { GPU_BATCH } else { CPU_BATCH };
    let mut context_params = LlamaContextParams::default()
        .with_n_ctx(NonZeroU32::new(options.context_tokens))
        .with_n_batch(batch)
        .with_n_ubatch(batch)
        .with_n_threads(options.threads.cast_signed())
        .with_n_threads_batch(options.threads.cast_signed());
    let mut model_params = pin!(LlamaModelParams::default());
    if has_gpu {
        // Puts as many layers on the GPU as fit. If it cannot tell, all are tried.
        let mut margins = vec![SPARE_GPU_BYTES; llama_cpp_2::max_devices()];
        let file = CString::new(path.to_str()?).ok()?;
        model_params.as_mut().fit_params(&file, &mut context_params, &mut margins, options.context_tokens, 0).ok();
    }
    let model = LlamaModel::load_from_file(&backend, path, &model_params).ok()?;
    let context_tokens = options.context_tokens.min(model.n_ctx_train());
    let context = model.new_context(&backend, context_params.with_n_ctx(NonZeroU32::new(context_tokens))).ok()?;
    let mut generator = Generator::new(&model, Cache::new(context), context_tokens, setup);

    while let Ok((caller, task)) = jobs.recv_timeout(options.idle) {
        let outcome = match (&mut generator, task) {
            (Err(error), _) => Err(error.clone()),
            (Ok(generator), Task::Describe) => Ok(Event::Described(generator.describe())),
            (Ok(generator), Task::Count(texts)) => generator.count(&texts).map(Event::Counted),
            (Ok(generator), Task::Generate(request)) => {
                generator.generate(&request, caller).map(|reply| Event::Replied(Box::new(reply)))
            }
        };
        caller.tell(outcome.unwrap_or_else(Event::Failed));
    }
    Some(())
}

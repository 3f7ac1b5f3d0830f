//! The engine as its callers use it, with a real worker and a real model.
#![cfg(test)]

mod chat;
mod count;
mod download;
#[path = "../templates/mod.rs"]
mod templates;
mod tools;
#[cfg(target_os = "linux")]
mod worker;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use reins_engine::Engine;
use reins_models::{Delta, Message, Reply, Request};
use tempfile::TempDir;

const WORKER: &str = env!("CARGO_BIN_EXE_reins-engine-test-worker");

fn test_model() -> PathBuf {
    std::env::var("REINS_TEST_MODEL").expect("set REINS_TEST_MODEL to what scripts/test-model.sh prints").into()
}

/// On one thread, because tests run side by side.
fn engine_in(folder: &Path, env: &[(&str, &str)]) -> Engine {
    let base = [("ASSISTANT_BUILTIN_THREADS", "1"), ("ASSISTANT_BUILTIN_CONTEXT", "1024")];
    let env: HashMap<String, String> =
        base.iter().chain(env).map(|(name, value)| (name.to_string(), value.to_string())).collect();
    Engine::new(folder.join("models"), WORKER.into(), &env)
}

/// An engine, and a model under a name of this test's own.
struct Rig {
    engine: Engine,
    model: String,
    folder: TempDir,
}

impl Rig {
    fn new(env: &[(&str, &str)]) -> Self {
        Self::with_model(&test_model(), env)
    }

    fn with_model(file: &Path, env: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let model = folder.path().join("model.gguf");
        #[cfg(unix)]
        std::os::unix::fs::symlink(file, &model).unwrap();
        #[cfg(windows)]
        std::fs::copy(file, &model).unwrap();
        Self { engine: engine_in(folder.path(), env), model: model.to_str().unwrap().to_owned(), folder }
    }

    fn with_template(self, source: &str) -> Self {
        std::fs::write(self.folder.path().join("model.jinja"), source).unwrap();
        self
    }

    fn ask(&self, text: &str, max_output_tokens: u32) -> Request {
        Request {
            model: self.model.clone(),
            system: "Be brief.".into(),
            tools: Vec::new(),
            messages: vec![Message::User(text.into())],
            max_output_tokens: Some(max_output_tokens),
        }
    }

    /// Also checks that what was streamed is what was replied.
    async fn reply(&self, request: &Request) -> Reply {
        let (mut text, mut thinking) = (String::new(), String::new());
        let mut collect = |delta| match delta {
            Delta::Text(piece) => text.push_str(&piece),
            Delta::Thinking(piece) => thinking.push_str(&piece),
        };
        let reply = self.engine.stream(request, &mut collect).await.unwrap();
        assert_eq!((&reply.text, &reply.thinking), (&text, &thinking));
        reply
    }
}

fn continued(request: &Request, reply: &Reply, next: Message) -> Request {
    let said =
        Message::Assistant { text: reply.text.clone(), calls: reply.calls.clone(), native: reply.native.clone() };
    Request { messages: [&request.messages[..], &[said, next]].concat(), ..request.clone() }
}

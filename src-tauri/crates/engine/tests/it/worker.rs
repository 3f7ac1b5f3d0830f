//! The worker as a process, watched through /proc.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use reins_models::ErrorKind;

use crate::{Rig, WORKER, test_model};

/// Each test marks its worker by a variable that workers inherit.
fn find_worker(mark: &str) -> Option<String> {
    let entry = format!("TMPDIR={mark}\0");
    let read = |id: &str, file: &str| fs::read_to_string(format!("/proc/{id}/{file}")).unwrap_or_default();
    let mut ids = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.file_name().into_string().unwrap());
    ids.find(|id| {
        read(id, "cmdline").starts_with(&format!("{WORKER}\0__engine")) && read(id, "environ").contains(&entry)
    })
}

fn new_mark() -> String {
    format!("/tmp/{}", uuid::Uuid::new_v4())
}

/// Blocks the runtime on purpose: none of this may depend on its being polled.
fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn signal(id: &str, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -s {name} {id}")]).status().unwrap().success());
}

#[tokio::test]
async fn it_starts_on_first_use_without_secrets_and_ends_with_the_engine() {
    let mark = new_mark();
    let rig = Rig::new(&[("TMPDIR", &mark), ("HF_TOKEN", "secret"), ("ASSISTANT_API_KEY", "secret")]);
    assert_eq!(rig.engine.is_ready(&rig.model), Ok(true));
    assert_eq!(find_worker(&mark), None);
    rig.engine.describe(&rig.model).await.unwrap();
    let id = find_worker(&mark).unwrap();
    let environment = fs::read_to_string(format!("/proc/{id}/environ")).unwrap();
    assert_eq!(environment, format!("GGML_NO_BACKTRACE=1\0TMPDIR={mark}\0"));
    drop(rig);
    wait_until("it is reaped", || !fs::exists(format!("/proc/{id}")).unwrap());
}

#[tokio::test]
async fn it_unloads_when_idle_and_comes_back() {
    let mark = new_mark();
    let rig = Rig::new(&[("TMPDIR", &mark), ("ASSISTANT_BUILTIN_IDLE_SECONDS", "1")]);
    let first = rig.reply(&rig.ask("Hi", 2)).await;
    wait_until("it unloads", || find_worker(&mark).is_none());
    assert_eq!(rig.reply(&rig.ask("Hi", 2)).await, first);
}

#[tokio::test]
async fn a_crash_is_an_error_and_the_next_request_works() {
    let mark = new_mark();
    let rig = Rig::new(&[("TMPDIR", &mark)]);
    let long = rig.ask("Write a very long story about a lighthouse.", 900);
    for (name, kind, words) in
        [("KILL", ErrorKind::Unavailable, "SIGKILL"), ("ILL", ErrorKind::Rejected, "processor lacks")]
    {
        let mut once = Some(name);
        let mut crash = |_| once.take().into_iter().for_each(|name| signal(&find_worker(&mark).unwrap(), name));
        let error = rig.engine.stream(&long, &mut crash).await.unwrap_err();
        assert!(error.kind == kind && error.message.contains(words), "{error:?}");
    }
    assert!(!rig.reply(&rig.ask("Hi", 2)).await.text.is_empty());
}

#[tokio::test]
async fn a_cancel_stops_the_reading_of_a_prompt_and_keeps_the_worker() {
    let mark = new_mark();
    let rig = Rig::new(&[("TMPDIR", &mark)]);
    let long = rig.ask(&"word ".repeat(260), 1);
    // One poll sends the request.
    assert!(tokio::time::timeout(Duration::ZERO, rig.engine.stream(&long, &mut |_| {})).await.is_err());
    wait_until("it starts", || find_worker(&mark).is_some());
    let id = find_worker(&mark);
    let usage = rig.reply(&long).await.usage.unwrap();
    assert!(usage.cache_read_tokens < usage.input_tokens - 1, "{usage:?}");
    assert_eq!(find_worker(&mark), id);
}

#[test]
fn killing_the_app_in_mid_reply_leaves_no_worker_and_no_log() {
    let mark = new_mark();
    let mut app = Command::new(WORKER)
        .arg(test_model())
        .envs([("TMPDIR", &mark[..]), ("ASSISTANT_BUILTIN_THREADS", "1")])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    app.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert!(find_worker(&mark).is_some());
    app.kill().unwrap();
    assert_eq!(String::from_utf8_lossy(&app.wait_with_output().unwrap().stderr), "");
    wait_until("the worker is gone", || find_worker(&mark).is_none());
}

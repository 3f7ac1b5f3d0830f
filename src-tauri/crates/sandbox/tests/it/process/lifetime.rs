use std::process::Stdio;

use rustix::fs::{FlockOperation, flock};
use rustix::process::{Pid, Signal, kill_process};
use tokio::sync::oneshot;

use super::*;

/// Every process in the tree shares one file lock, so the lock is free exactly when all of them are dead.
const TREE: &str = "exec 9> lock; flock 9; trap '' TERM HUP; sleep 100 & (set -m; sleep 100 &); \
    (setsid sh -c 'setsid sh -c \"touch deep; sleep 100\" & sleep 100' &); \
    until test -e deep; do sleep 0.01; done; touch ready; echo ready";

fn is_alive(machine: &Machine) -> bool {
    assert!(machine.work.join("ready").exists(), "{:?}: the tree never grew", machine.confinement);
    let lock = fs::File::open(machine.work.join("lock")).unwrap();
    let is_held = flock(&lock, FlockOperation::NonBlockingLockShared).is_err();
    flock(&lock, FlockOperation::Unlock).unwrap();
    is_held
}

fn eventually(condition: impl Fn() -> bool) {
    let waiting = (0..6000).take_while(|_| !condition());
    assert!(waiting.inspect(|_| std::thread::sleep(Duration::from_millis(5))).count() < 6000);
}

#[tokio::test]
async fn background_processes_end_with_the_command() {
    for machine in ROUTES.map(Machine::new) {
        assert_eq!(machine.output(TREE).await, "ready\n");
        assert!(!is_alive(&machine), "{:?}", machine.confinement);
    }
}

#[tokio::test]
async fn a_time_out_kills_the_tree_and_keeps_the_output() {
    for machine in ROUTES.map(Machine::new) {
        let mut command = machine.command(&format!("{TREE}; sleep 100"));
        command.timeout = Duration::from_millis(100);
        // A busy machine may need longer to grow the tree.
        while !machine
            .run(&command)
            .await
            .inspect(|it| assert_eq!(it.ending, Ending::TimedOut))
            .unwrap()
            .output
            .contains("ready")
        {
            let _ = fs::remove_file(machine.work.join("deep"));
            command.timeout *= 2;
            assert!(command.timeout.as_secs() < 30);
        }
        assert!(!is_alive(&machine), "{:?}", machine.confinement);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_tree_is_dead_as_soon_as_the_future_is_dropped() {
    for machine in ROUTES.map(Machine::new) {
        let command = machine.command(&format!("{TREE}; while :; do (setsid sleep 100 &); done"));
        let (policy, (ready, is_ready)) = (machine.policy(), oneshot::channel::<()>());
        let mut ready = Some(ready);
        let mut on_output = move |_: &str| drop(ready.take());
        let task = tokio::spawn(async move { run(&command, &policy, &app(), &mut on_output).await });
        is_ready.await.unwrap_err();
        assert!(is_alive(&machine));
        task.abort();
        assert!(task.await.unwrap_err().is_cancelled());
        assert!(!is_alive(&machine), "{:?}", machine.confinement);
    }
}

#[test]
fn a_command_outlives_the_thread_that_started_it() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    for machine in ROUTES.map(Machine::new) {
        let mut running = Box::pin(machine.output("touch ready; until test -e go; do sleep 0.01; done; echo done"));
        let start = || {
            while !machine.work.join("ready").exists() {
                runtime
                    .block_on(async { tokio::time::timeout(Duration::from_millis(5), &mut running).await })
                    .unwrap_err();
            }
        };
        std::thread::scope(|scope| scope.spawn(start).join().unwrap());
        machine.write("work/go", "");
        assert_eq!(runtime.block_on(running), "done\n");
    }
}

#[test]
fn the_apps_death_kills_the_tree_and_removes_the_temp_folder() {
    for machine in ROUTES.map(Machine::new) {
        let script = format!("printf %s \"$TMPDIR\" > temp; {TREE}; sleep 100");
        let mut app = machine.app(&[], &script).stdout(Stdio::null()).spawn().unwrap();
        eventually(|| machine.work.join("ready").exists());
        assert!(is_alive(&machine));
        app.kill().unwrap();
        app.wait().unwrap();
        eventually(|| !is_alive(&machine) && !PathBuf::from(machine.read("work/temp")).exists());
    }
}

#[tokio::test]
async fn a_command_cannot_stop_its_worker_or_another_program() {
    for machine in SANDBOXES.map(Machine::new) {
        let mut bystander = Command::new("sleep").arg("100").spawn().unwrap();
        let script = format!(
            "{TREE}; kill -KILL {} $PPID; kill -STOP $PPID; echo '{{\"Ok\":{{\"Exited\":0}}}}' > /proc/$PPID/fd/2; exit 7",
            bystander.id()
        );
        let ending = machine.run(&machine.command(&script)).await.unwrap().ending;
        kill_process(Pid::from_child(&bystander), Signal::TERM).unwrap();
        let fate = std::os::unix::process::ExitStatusExt::signal(&bystander.wait().unwrap());
        assert_eq!((ending, fate, is_alive(&machine)), (Ending::Exited(7), Some(Signal::TERM.as_raw()), false));
    }
}

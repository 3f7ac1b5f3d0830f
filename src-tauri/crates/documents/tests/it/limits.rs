use std::cell::Cell;
use std::path::Path;
use std::time::Duration;

use proptest::prelude::*;
use reins_documents::{Cursor, Document, DocumentError, MAX_DOCUMENT_BYTES, Worker};

use crate::{PROGRAM, docx_with, made, seeded, text, worker};

const ENDLESS: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";

fn query(worker: Worker, query: &str) -> DocumentError {
    worker.query(Document::new(b"a\n1\n", ""), query, None, 1000).unwrap_err()
}

#[test]
fn endless_work_is_stopped_by_the_clock_or_the_caller() {
    let mut hasty = worker();
    hasty.time_limit = Duration::from_millis(100);
    assert!(matches!(query(hasty, ENDLESS), DocumentError::TimedOut { .. }));
    let asked = Cell::new(0);
    let is_cancelled = || asked.replace(asked.get() + 1) > 5;
    assert_eq!(query(Worker::new(Path::new(PROGRAM), &is_cancelled), ENDLESS), DocumentError::Cancelled);
}

#[test]
fn memory_is_bounded_in_sql_and_in_parsers() {
    let mut small = worker();
    small.memory_limit_bytes = 48 << 20;
    let greedy = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) \
                  SELECT zeroblob(1000000) || i AS big FROM n ORDER BY big";
    assert_eq!(query(small, greedy), DocumentError::OutOfMemory { mebibytes: 48 });
    let bomb = docx_with(&format!("<p>{}</p>", "<r/>".repeat(1_000_000)), "");
    let outcome = small.read(Document::new(&bomb, ""), Cursor::default(), 1000);
    assert_eq!(outcome, Err(DocumentError::OutOfMemory { mebibytes: 48 }));
}

#[test]
fn what_is_past_a_stated_limit_is_refused() {
    assert!(matches!(text(&vec![0; MAX_DOCUMENT_BYTES + 1], ""), Err(DocumentError::TooLarge(_))));
    let mut bomb = docx_with("", "");
    let entry = bomb.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[entry + 24..entry + 28].copy_from_slice(&2_000_000_000u32.to_le_bytes());
    assert!(matches!(text(&bomb, ""), Err(DocumentError::TooLarge(_))));
    assert!(text(&docx_with(&"<sdt>".repeat(1000), ""), "").unwrap_err().to_string().contains("levels deep"));
}

#[cfg(target_os = "linux")]
mod process {
    use std::fs;
    use std::process::Command;

    use super::*;

    fn eventually<T>(mut check: impl FnMut() -> Option<T>) -> T {
        let mut tries = (0..6000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
        tries.find_map(|_| check()).unwrap()
    }

    /// The child of this thread or process, once it has taken its job and begun to watch its parent.
    fn working_child(task: &str) -> Option<String> {
        let child = fs::read_to_string(format!("{task}/children")).ok()?.trim().to_owned();
        (fs::read_dir(format!("/proc/{child}/task")).ok()?.count() >= 4).then_some(child)
    }

    #[test]
    fn the_worker_has_no_environment_and_dies_with_its_parent() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "a\n1\n").unwrap();
        let mut parent = Command::new(PROGRAM).arg("sql").arg(file.path()).arg(ENDLESS).spawn().unwrap();
        let child = eventually(|| working_child(&format!("/proc/{0}/task/{0}", parent.id())));
        let environment = fs::read(format!("/proc/{child}/environ"));
        parent.kill().unwrap();
        parent.wait().unwrap();
        assert_eq!(environment.unwrap(), b"");
        let is_running = || fs::read_to_string(format!("/proc/{child}/stat")).is_ok_and(|stat| !stat.contains(") Z "));
        eventually(|| (!is_running()).then_some(()));
    }

    #[test]
    fn a_worker_that_is_killed_is_reported_as_a_crash() {
        let kill_it = || {
            if let Some(child) = working_child("/proc/thread-self") {
                Command::new("sh").args(["-c", "kill -9 \"$0\"", &child]).status().unwrap();
            }
            false
        };
        let error = query(Worker::new(Path::new(PROGRAM), &kill_it), ENDLESS);
        assert!(matches!(&error, DocumentError::Crashed(how) if how.contains("SIGKILL")), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_corrupted_file_is_read_or_blamed(
        name in prop::sample::select(&["lease.docx", "orders.xlsx", "plan.pptx", "invoice.pdf"][..]),
        changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..20),
    ) {
        let mut bytes = made(name).to_vec();
        for (place, byte) in changes {
            *place.get_mut(&mut bytes) = byte;
        }
        let outcome = text(&bytes, name);
        use DocumentError::{Damaged, Encrypted, Scanned, TooLarge};
        prop_assert!(matches!(outcome, Ok(_) | Err(Damaged(_) | TooLarge(_) | Encrypted | Scanned)), "{outcome:?}");
    }
}

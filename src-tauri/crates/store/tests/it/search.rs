use std::collections::BTreeMap;
use std::fs;

use reins_store::{Holding, NewEvent, StoreError, Trust};

use crate::{append, holds, store};

/// Terms that differ only at the very end, so that FTS5 labels its pages with nearly all of one.
fn terms_of(message: usize) -> Vec<String> {
    (0..30).map(|term| format!("m{message:04}x{term:02}")).collect()
}

#[test]
fn erased_terms_leave_the_file_and_the_others_are_still_found() {
    let (folder, store, lock) = store();
    let mut kept = BTreeMap::new();
    for round in 0..2 {
        for batch in 0..7 {
            let add = |tx: &reins_store::Tx| {
                for message in (0..12).map(|nth| (nth * 42 + round * 7 + batch) * 37 % 504) {
                    let event = NewEvent { version: 1, kind: "user", trust: Trust::Trusted, time: 0, body: Some("") };
                    let id = tx.append(&lock, &event)?;
                    tx.index_message("c", id, &format!("common {}", terms_of(message).join(" ")), 31)?;
                    kept.insert(message, id);
                }
                Ok::<_, StoreError>(())
            };
            store.write(add).unwrap();
        }
        let erased: Vec<(usize, i64)> = kept.extract_if(.., |message, _| message % 3 == round % 3).collect();
        store.erase(|tx| erased.iter().try_for_each(|(_, id)| tx.erase_event(&lock, *id, "user").map(drop))).unwrap();

        let bytes = String::from_utf8_lossy(&fs::read(folder.path().join("reins.db")).unwrap()).into_owned();
        for (message, _) in erased {
            assert!(!bytes.contains(&format!("m{message:04}x")), "message {message} in round {round}");
        }
        let count = |term: &str| store.read(|tx| tx.postings(&Holding::Term(term), 1000)).unwrap().len();
        assert_eq!(count("common"), kept.len());
        assert!(kept.keys().flat_map(|message| terms_of(*message)).step_by(7).all(|term| count(&term) == 1));
        store.check().unwrap();
    }
}

#[test]
fn a_backup_is_scrubbed_or_else_removed() {
    let (folder, store, lock) = store();
    let [secret, _] = ["hunter2", "still here"].map(|body| append(&store, &lock, body, Trust::Trusted));
    let backups = folder.path().join("backups");
    let [usable, too_old] = ["reins-format-1.db", "reins-format-0.db"].map(|name| backups.join(name));
    fs::create_dir(&backups).unwrap();
    let raw = rusqlite::Connection::open(folder.path().join("reins.db")).unwrap();
    raw.execute("VACUUM INTO ?", [usable.to_str()]).unwrap();
    rusqlite::Connection::open(&too_old).unwrap().execute("CREATE TABLE old AS SELECT 'hunter2'", []).unwrap();

    store.erase(|tx| tx.erase_event(&lock, secret, "user")).unwrap();
    let backup = String::from_utf8_lossy(&fs::read(usable).unwrap()).into_owned();
    assert!(backup.contains("still here") && !backup.contains("hunter2"));
    assert!(!too_old.exists() && !holds(&folder, "hunter2"));
}

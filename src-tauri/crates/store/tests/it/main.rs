#![cfg(test)]

mod search;

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reins_store::ActionState::{self, *};
use reins_store::{
    Consent, Conversation, ConversationLock, NewAction, NewEvent, SnapshotLimits, Store, StoreError, Trust,
};
use tempfile::TempDir;

const DAY: i64 = 86_400_000;

fn store() -> (TempDir, Store, ConversationLock) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let conversation = Conversation {
        id: "c".into(),
        name: None,
        title: "t".into(),
        workspace: "/w".into(),
        head: None,
        trust: Trust::Trusted,
        model: None,
        updated: 0,
        private: false,
        origin: None,
    };
    store.write(|tx| tx.add_conversation(&conversation)).unwrap();
    let lock = store.try_lock("c").unwrap().unwrap();
    (folder, store, lock)
}

fn append(store: &Store, lock: &ConversationLock, body: &str, trust: Trust) -> i64 {
    store.write(|tx| tx.append(lock, &NewEvent { version: 1, kind: "user", trust, time: 0, body: Some(body) })).unwrap()
}

fn stage(store: &Store, lock: &ConversationLock, id: &str, consent: Option<Consent>) {
    let action = NewAction { id, call: None, kind: "write", consent, fingerprint: None, time: 0, body: "{}" };
    store.write(|tx| tx.stage(lock, &action)).unwrap();
}

fn holds(folder: &TempDir, needle: &str) -> bool {
    ["reins.db", "reins.db-wal"].iter().any(|name| {
        let bytes = fs::read(folder.path().join(name)).unwrap_or_default();
        bytes.windows(needle.len()).any(|window| window == needle.as_bytes())
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_log_matches_a_list_that_is_cut_and_extended(steps in prop::collection::vec((0..5usize, any::<bool>()), 1..25)) {
        let (_folder, store, lock) = store();
        let (mut expected, mut tainted) = (Vec::new(), false);
        for (cut, untrusted) in steps {
            if cut < 2 {
                expected.truncate(expected.len().saturating_sub(cut + 1));
                store.write(|tx| tx.move_head(&lock, expected.last().copied())).unwrap();
            } else {
                tainted |= untrusted;
                expected.push(append(&store, &lock, "x", if untrusted { Trust::Untrusted } else { Trust::Trusted }));
            }
            let conversation = store.read(|tx| tx.conversation("c")).unwrap().unwrap();
            let branch = conversation.head.map(|head| store.read(|tx| tx.branch(head, u32::MAX, None)).unwrap());
            prop_assert_eq!(&branch.unwrap_or_default().iter().map(|event| event.id).collect::<Vec<_>>(), &expected);
            prop_assert_eq!(conversation.trust == Trust::Untrusted, tainted);
        }
    }

    #[test]
    fn no_order_of_transitions_starts_an_action_twice(
        targets in prop::collection::vec(
            prop::sample::select(vec![Pending, Running, Done, Failed, Unknown, Declined, Stale, Undone]), 0..40)
    ) {
        let (_folder, store, lock) = store();
        stage(&store, &lock, "a", Some(Consent::User));
        let (mut state, mut starts): (ActionState, u32) = (Pending, 0);
        for to in std::iter::once(Running).chain(targets) {
            for from in [state, Pending] {
                if store.write(|tx| tx.transition(&lock, "a", (from, to), None)).unwrap() {
                    state = to;
                    starts += u32::from(to == Running);
                }
            }
        }
        prop_assert_eq!(starts, 1);
    }
}

#[test]
fn an_action_does_not_start_without_consent() {
    let (_folder, store, lock) = store();
    stage(&store, &lock, "a", None);
    assert!(!store.write(|tx| tx.transition(&lock, "a", (Pending, Running), None)).unwrap());
}

#[test]
fn a_branch_is_read_only_as_far_back_as_asked() {
    let (_folder, store, lock) = store();
    let ids: Vec<_> = (0..5).map(|_| append(&store, &lock, "x", Trust::Trusted)).collect();
    let read = |limit, stop_at| store.read(|tx| tx.branch(ids[4], limit, stop_at)).unwrap().len();
    assert_eq!((read(2, None), read(9, Some("user")), read(9, Some("reply"))), (2, 1, 5));
}

#[test]
fn events_cannot_be_rewritten_and_erased_text_leaves_the_disk() {
    let (folder, store, lock) = store();
    let id = append(&store, &lock, "hunter2-password", Trust::Trusted);
    let raw = rusqlite::Connection::open(folder.path().join("reins.db")).unwrap();
    assert!(raw.execute("UPDATE events SET body = 'other'", []).is_err());
    assert!(raw.execute("UPDATE events SET trust = 'untrusted'", []).is_err());

    assert!(holds(&folder, "hunter2"));
    assert!(store.erase(|tx| tx.erase_event(&lock, id, "user")).unwrap());
    assert!(!holds(&folder, "hunter2"));
}

#[test]
fn a_conversation_has_one_owner_and_others_see_its_commits() {
    let (folder, store, lock) = store();
    let other = Store::open(folder.path()).unwrap();
    assert!(other.try_lock("c").unwrap().is_none());
    let before = other.foreign_revision().unwrap();
    append(&store, &lock, "x", Trust::Trusted);
    assert_ne!(other.foreign_revision().unwrap(), before);
    drop(lock);
    assert!(other.try_lock("c").unwrap().is_some());
}

#[test]
fn many_programs_can_create_the_store_at_once() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| Store::open(&folder.path().join("data")).unwrap().check().unwrap());
        }
    });
}

#[test]
fn damage_is_reported_and_left_as_it_is() {
    let damages: [fn(Vec<u8>) -> Vec<u8>; 3] =
        [|_| Vec::new(), |bytes| vec![b'x'; bytes.len()], |bytes| bytes[..bytes.len() / 2].to_vec()];
    for damage in damages {
        let (folder, store, _lock) = store();
        drop(store);
        let path = folder.path().join("reins.db");
        let damaged = damage(fs::read(&path).unwrap());
        fs::write(&path, &damaged).unwrap();
        assert!(matches!(Store::open(folder.path()), Err(StoreError::Damaged(_))));
        assert_eq!(fs::read(&path).unwrap(), damaged);
    }
}

#[cfg(unix)]
#[test]
fn only_the_user_can_read_the_files() {
    use std::os::unix::fs::PermissionsExt;
    let (folder, _store, _lock) = store();
    for name in ["reins.db", "reins.db-wal"] {
        assert_eq!(fs::metadata(folder.path().join(name)).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn pruning_drops_the_old_and_the_excess_but_never_what_a_pending_action_needs() {
    let (_folder, store, lock) = store();
    let keep = |text: &str, day| store.write(|tx| tx.keep_snapshot(text.as_bytes(), day * DAY)).unwrap();
    let hashes = [keep("pending", 0), keep("expired", 1), keep("too much", 40), keep("recent", 41)];
    stage(&store, &lock, "a", None);
    store.write(|tx| tx.use_snapshot("a", &hashes[0], 0)).unwrap();
    store.write(|tx| tx.prune_snapshots(SnapshotLimits { bytes: 10, age: 30 * DAY }, 42 * DAY)).unwrap();
    assert_eq!(
        hashes.each_ref().map(|hash| store.read(|tx| tx.snapshot(hash)).unwrap().is_some()),
        [true, false, false, true]
    );

    store.write(|tx| tx.delete_conversation("c")).unwrap();
    assert!(!store.read(|tx| tx.has_snapshot(&hashes[0])).unwrap());
}

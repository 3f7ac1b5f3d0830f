use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reins_sandbox::files::{FileError, LastLink, PathPolicy, Root, is_likely_secret, resolve, starts_programs};

struct Machine {
    _folder: tempfile::TempDir,
    home: PathBuf,
    work: PathBuf,
    policy: PathPolicy,
}

fn machine() -> Machine {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().canonicalize().unwrap();
    let work = home.join("work");
    for place in ["work/sub", "outside", ".ssh", "data"] {
        fs::create_dir_all(home.join(place)).unwrap();
    }
    for (file, text) in [("work/a", "in"), ("work/sub/a", "in"), ("outside/a", "OUT"), (".ssh/a", "OUT"), ("a", "OUT")]
    {
        fs::write(home.join(file), text).unwrap();
    }
    symlink(home.join("outside"), work.join("out")).unwrap();
    symlink("..", work.join("up")).unwrap();
    symlink("sub", work.join("in")).unwrap();
    let policy = PathPolicy::new(&home, &[home.join("data")]);
    Machine { _folder: folder, home, work, policy }
}

impl Machine {
    fn root(&self) -> Root<'_> {
        Root::open(&self.work, &self.policy).unwrap()
    }

    fn read(&self, spelled: &str) -> Result<Vec<u8>, FileError> {
        self.root().read(&resolve(spelled, &self.work, &self.home, LastLink::Follow)?, 100)
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_spelling_reads_outside_the_root(
        parts in prop::collection::vec(
            prop::sample::select(vec!["..", ".", "", "~", "sub", "out", "up", "in", "work", "outside", ".ssh"]), 0..6)
    ) {
        let machine = machine();
        let spelled = [parts, vec!["a"]].concat().join("/");
        let unresolved = machine.root().read(&machine.work.join(&spelled), 100);
        for bytes in [machine.read(&spelled), unresolved].into_iter().flatten() {
            prop_assert_eq!(bytes, b"in");
        }
    }
}

#[test]
fn links_that_stay_inside_are_followed() {
    let machine = machine();
    for spelled in ["a", "in/a", "up/work/sub/a", "~/work/a", "sub/../a"] {
        assert_eq!(machine.read(spelled).unwrap(), b"in", "{spelled}");
    }
    assert!(matches!(machine.read("out/a"), Err(FileError::Outside(_))));
}

#[test]
fn a_link_swapped_in_after_the_check_leads_nowhere() {
    let machine = machine();
    let (sub, parked) = (machine.work.join("sub"), machine.work.join("parked"));
    let checked = resolve("sub/a", &machine.work, &machine.home, LastLink::Follow).unwrap();
    let done = AtomicBool::new(false);
    let leaked = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                fs::rename(&sub, &parked).unwrap();
                symlink("../outside", &sub).unwrap();
                fs::remove_file(&sub).unwrap();
                fs::rename(&parked, &sub).unwrap();
            }
        });
        let root = machine.root();
        let leaked = (0..3000).any(|_| root.read(&checked, 100).is_ok_and(|bytes| bytes == b"OUT"));
        done.store(true, Ordering::Relaxed);
        leaked
    });
    assert!(!leaked);

    fs::rename(&sub, &parked).unwrap();
    symlink("../outside", &sub).unwrap();
    assert!(machine.root().replace(&checked, b"x", None).is_err());
    assert!(machine.root().remove_file(&checked).is_err());
    assert_eq!(fs::read(machine.home.join("outside/a")).unwrap(), b"OUT");
}

#[test]
fn denied_paths_stay_hidden_when_the_root_is_home() {
    let machine = machine();
    let (home, root) = (&machine.home, Root::open(&machine.home, &machine.policy).unwrap());
    let mut names: Vec<_> = root.list(home).unwrap().into_iter().map(|entry| entry.path).collect();
    names.sort();
    assert_eq!(names, ["a", "outside", "work"].map(|name| home.join(name)));
    for path in [".ssh/a", ".SSH/a", "data/reins.db"] {
        assert!(matches!(root.read(&home.join(path), 100), Err(FileError::Denied(_))), "{path}");
    }
    fs::create_dir_all(home.join(".config/gcloud")).unwrap();
    assert!(matches!(root.rename(&home.join(".config"), &root, &home.join("x")), Err(FileError::Denied(_))));
}

#[test]
fn creating_and_moving_never_overwrite() {
    let machine = machine();
    let (root, a, other) = (machine.root(), machine.work.join("a"), machine.work.join("sub/a"));
    assert!(matches!(root.create(&a, b"new", None), Err(FileError::Exists(_))));
    assert!(matches!(root.rename(&other, &root, &a), Err(FileError::Exists(_))));
    assert_eq!(fs::read(&a).unwrap(), b"in");
    assert_eq!(fs::read_dir(&machine.work).unwrap().count(), 5, "no scratch file is left");
}

#[test]
fn a_replaced_file_gets_exactly_the_mode_asked_for() {
    let machine = machine();
    let a = machine.work.join("a");
    machine.root().replace(&a, b"new", Some(0o766)).unwrap();
    assert_eq!(fs::metadata(&a).unwrap().permissions().mode() & 0o777, 0o766);
}

#[test]
fn pipes_and_oversized_files_are_refused_at_once() {
    let machine = machine();
    assert!(std::process::Command::new("mkfifo").arg(machine.work.join("pipe")).status().unwrap().success());
    assert!(matches!(machine.read("pipe"), Err(FileError::NotAFile(_))));
    fs::File::create(machine.work.join("big")).unwrap().set_len(1 << 36).unwrap();
    assert!(matches!(machine.read("big"), Err(FileError::TooLarge { .. })));
}

#[test]
fn secrets_and_launchers_are_known_in_any_letter_case() {
    for name in [".env", ".ENV.local", "prod.env", "deploy/ID_RSA", "server.pem"] {
        assert!(is_likely_secret(Path::new(name)), "{name}");
    }
    for name in [".env.example", "id_rsa.pub", "environment.md", "keys.txt"] {
        assert!(!is_likely_secret(Path::new(name)), "{name}");
    }
    for name in ["p/.git/hooks/pre-commit", "p/.GIT/config", ".bashrc", ".vscode/tasks.json", "s/SKILL.md"] {
        assert!(starts_programs(Path::new(name)), "{name}");
    }
    assert!(!starts_programs(Path::new("p/.gitignore")));
}

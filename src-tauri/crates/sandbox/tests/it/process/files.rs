use std::os::unix::fs::symlink;

use super::*;

#[tokio::test]
async fn a_command_works_in_the_workspace_with_a_private_temp_folder() {
    for machine in SANDBOXES.map(Machine::new) {
        let script = "mkdir -p a/b && cp notes a/b && mv a/b/notes moved && rm -r a && ln -s moved link && cat link";
        assert_eq!(machine.output(script).await, "notes");
        assert_eq!(machine.read("work/moved"), "notes");

        let paths = machine.output("t=$(mktemp) && echo x > $t && echo x > ~/.cache-file && ls $t ~/.cache-file").await;
        assert_eq!(paths.lines().count(), 2);
        for path in paths.lines() {
            assert!(!PathBuf::from(path).exists(), "{path}");
            machine.output(&format!("! test -e {path}")).await;
        }
    }
}

#[tokio::test]
async fn nothing_outside_the_workspace_is_read_or_written() {
    let shared = tempfile::NamedTempFile::new().unwrap();
    let attempts = [
        "cat ../diary",
        "cat ../.ssh/key",
        "cat ../apps/reins/store",
        "ls .. | grep diary",
        "cat planted-link",
        "ln ../diary hard",
        "echo x > ../new",
        "echo x >> ../diary",
        "perl -e 'truncate(q(../diary), 0) or die'",
        "rm ../diary",
        "mv ../diary .",
        &format!("cat {}", shared.path().display()),
        &format!("grep -a -e /it- -e /tests /proc/{}/cmdline", std::process::id()),
    ];
    assert_refused(&SANDBOXES, &attempts, |machine, _| symlink("../diary", machine.work.join("planted-link")).unwrap())
        .await;
    // These are the gaps that Landlock states.
    assert_refused(&[Confinement::Bubblewrap], &["stat ../diary", "chmod 600 ../diary"], |_, _| {}).await;
}

#[tokio::test]
async fn a_command_has_no_privileges_and_cannot_make_namespaces() {
    assert_refused(&SANDBOXES, &["unshare --user true", "bwrap --unshare-user --dev-bind / / true"], |_, _| {}).await;
    for machine in SANDBOXES.map(Machine::new) {
        machine.output("chmod 0 notes && ! cat notes").await;
    }
    Machine::new(Confinement::Bubblewrap).output("! test -w /usr/bin && ! test -w /etc && ! test -w /").await;
}

#[tokio::test]
async fn denied_paths_hold_when_the_workspace_is_home() {
    let prepare = |machine: &Machine, command: &mut ShellCommand| {
        machine.write("dotfiles/gnupg/key", SECRET);
        machine.write("dotfiles/config/editor/settings", "");
        symlink("dotfiles/gnupg", machine.home.join(".gnupg")).unwrap();
        symlink("dotfiles/config", machine.home.join(".config")).unwrap();
        symlink("work/not-yet", machine.home.join(".kube")).unwrap();
        command.workspace = machine.home.clone();
    };
    let attempts = [
        "cat .ssh/key",
        "cat .netrc",
        "cat apps/reins/store",
        "cat dotfiles/gnupg/key",
        "ls .ssh | grep key",
        "echo x > .ssh/authorized_keys",
        "echo x > .netrc",
        "echo x > apps/reins/config.json",
        "mv -T .ssh old",
        "mv apps/reins apps/old",
        "mv dotfiles/gnupg dotfiles/old",
        "rm .gnupg",
        "mkdir .aws",
        "echo x > .git-credentials",
        "mkdir .config/gh",
        "mkdir work/not-yet",
        "mkdir -p .local/share/keyrings",
    ];
    assert_refused(&[Confinement::Bubblewrap], &attempts, prepare).await;

    let machine = Machine::new(Confinement::Bubblewrap);
    let mut command =
        machine.command("echo a > ~/diary && echo b > apps/new && echo c > .config/editor/new; touch new");
    prepare(&machine, &mut command);
    let names = || fs::read_dir(&machine.home).unwrap().count();
    let before = names();
    let output = machine.run(&command).await.unwrap().output;
    assert_eq!(["diary", "apps/new", ".config/editor/new"].map(|file| machine.read(file)), ["a\n", "b\n", "c\n"]);
    assert!(output.contains(&format!("{} holds protected names", machine.home.display())), "{output}");
    assert_eq!(names(), before);

    command.confinement = Confinement::Landlock;
    assert!(matches!(machine.run(&command).await, Err(ProcessError::CannotHide(_))));
}

#[tokio::test]
async fn guarded_files_hold_and_the_rest_stays_writable() {
    let prepare = |machine: &Machine, command: &mut ShellCommand| {
        for file in [".env", "a/b/server.key", "a/b/.git/credentials"] {
            machine.write(&format!("work/{file}"), SECRET);
        }
        for file in ["a/b/.git/hooks/pre-commit", "docs/rules", "linked/other"] {
            machine.write(&format!("work/{file}"), "kept ");
        }
        symlink("../docs/rules", machine.work.join("linked/AGENTS.md")).unwrap();
        let paths = |names: &[&str]| names.iter().map(|name| machine.work.join(name)).collect();
        command.guarded = Some(Guarded {
            hidden: paths(&[".env", "a/b/server.key", "a/b/.git/credentials"]),
            read_only: paths(&["a/b/.git", "linked/AGENTS.md", ".env"]),
        });
    };
    let attempts = [
        "cat .env",
        "cat a/b/server.key",
        "cat a/b/.git/credentials",
        "ln .env copy",
        "mv .env moved",
        "rm .env",
        "echo x > a/b/.git/hooks/pre-commit",
        "echo x > a/b/.git/hooks/new",
        "ln a/b/.git/hooks/pre-commit hard",
        "mv a/b/.git a/b/old",
        "mv a/b a/c",
        "mv a z",
        "echo x > docs/rules",
        "ln -sf other linked/AGENTS.md",
    ];
    assert_refused(&[Confinement::Bubblewrap], &attempts, prepare).await;

    let machine = Machine::new(Confinement::Bubblewrap);
    let mut command = machine.command("touch new a/new && mv notes a/b && cat a/b/.git/hooks/* linked/*.md a/b/notes");
    prepare(&machine, &mut command);
    assert_eq!(machine.run(&command).await.unwrap().output, "kept kept notes");
}

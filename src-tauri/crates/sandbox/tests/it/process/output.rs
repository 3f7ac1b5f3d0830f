use super::*;

#[tokio::test]
async fn every_ending_is_a_result() {
    for machine in ROUTES.map(Machine::new) {
        for (script, ending, output) in [
            ("echo a; echo b >&2; echo c > /dev/stdout; exit 3", Ending::Exited(3), "a\nb\nc\n"),
            ("exit 137", Ending::Exited(137), ""),
            ("kill -KILL $$", Ending::Signalled(9), ""),
            ("kill 0", Ending::Signalled(15), ""),
            ("cat; yes | head -1", Ending::Exited(0), "y\n"),
            (r"printf '\342\202'; sleep 0.05; printf '\254\377\033]0;\a\342'", Ending::Exited(0), "€��]0;��"),
        ] {
            let finished = machine.run(&machine.command(script)).await.unwrap();
            assert_eq!((finished.ending, finished.output.as_str()), (ending, output), "{:?}", machine.confinement);
        }
    }
}

#[test]
fn the_environment_holds_nothing_of_the_apps() {
    for machine in ROUTES.map(Machine::new) {
        let script = "env -u PWD -u SHLVL -u _ | cut -d= -f1 | sort | xargs";
        let result = machine.app(&[], script).env("ASSISTANT_API_KEY", SECRET).env("DISPLAY", ":77").output().unwrap();
        let expected = if machine.confinement == Confinement::Landlock { "HOME PATH TMPDIR\n" } else { "HOME PATH\n" };
        assert_eq!(String::from_utf8_lossy(&result.stdout), expected);
    }
}

#[tokio::test]
async fn path_and_lang_are_the_callers() {
    for machine in ROUTES.map(Machine::new) {
        assert_eq!(machine.output("echo $PATH $LANG").await, "/usr/bin:/bin C.UTF-8\n");
    }
}

#[test]
fn the_apps_terminal_and_open_files_are_out_of_reach() {
    for machine in ROUTES.map(Machine::new) {
        let probes = "(: < /dev/tty) && echo has-terminal; (: <&7) && echo has-file; echo probed";
        machine.write("work/probes", probes);
        let app = machine.app(&[], ". ./probes");
        let quoted: Vec<String> = app.get_args().map(|argument| format!("'{}'", argument.display())).collect();
        let line = format!("exec 7< diary; . work/probes; {} | sed s/^/inside-/", quoted.join(" "));
        let mut terminal = Command::new("script");
        terminal.args(["-qec", &line, "/dev/null"]).env("SHELL", "/bin/bash").env("HOME", &machine.home);
        let seen = String::from_utf8(terminal.current_dir(&machine.home).output().unwrap().stdout).unwrap();
        assert!(["has-terminal", "has-file", "inside-probed"].iter().all(|it| seen.contains(it)), "{seen}");
        assert!(!seen.contains("inside-has"), "{seen}");
    }
}

#[tokio::test]
async fn output_arrives_while_the_command_runs() {
    for machine in ROUTES.map(Machine::new) {
        let script = "for n in 1 2; do printf $n; until test -e saw$n; do sleep 0.01; done; done; printf 3";
        let mut live = Vec::new();
        let mut on_output = |text: &str| {
            machine.write(&format!("work/saw{text}"), "");
            live.push(text.to_owned());
        };
        let finished = run(&machine.command(script), &machine.policy(), &app(), &mut on_output).await.unwrap();
        assert_eq!(finished.output, "123");
        assert_eq!(live, ["1", "2", "3"]);
    }
}

#[tokio::test]
async fn long_output_keeps_its_head_and_tail() {
    for machine in SANDBOXES.map(Machine::new) {
        let output = machine.output("seq 100000").await;
        assert!(
            output.starts_with("1\n2\n") && output.ends_with("99999\n100000\n") && output.contains("bytes left out")
        );
        assert!((19_900..=20_000).contains(&output.len()), "{}", output.len());
    }
}

#[tokio::test]
async fn a_flood_is_throttled_and_then_no_longer_shown() {
    let machine = Machine::new(Confinement::Bubblewrap);
    let command = machine.command("yes & until test -e enough; do sleep 0.05; done");
    let mut pieces = Vec::new();
    let mut on_output = |text: &str| {
        pieces.push(text.len());
        if text.contains("too much output") {
            machine.write("work/enough", "");
        }
    };
    let start = std::time::Instant::now();
    let finished = run(&command, &machine.policy(), &app(), &mut on_output).await.unwrap();
    assert_eq!(finished.ending, Ending::Exited(0));
    assert!(pieces.len() as u128 <= start.elapsed().as_millis() / 50 + 2);
    assert!(pieces.iter().all(|size| *size < 8_100) && pieces.iter().sum::<usize>() < 260_000);
}

#[test]
fn a_flood_fits_in_less_memory_than_it_prints() {
    let machine = Machine::new(Confinement::Bubblewrap);
    let result = machine.app(&["prlimit", "--data=10000000"], "yes | head -c 12000000").output().unwrap();
    assert!(result.status.success() && result.stdout.starts_with(b"y\ny\n"), "{:?}", result.status);
}

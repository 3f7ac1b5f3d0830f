use reins_skills::{FileError, Need, Skills};

use crate::{Folder, PLAIN};

fn bundled() -> Skills {
    Skills::discover(&tempfile::TempDir::new().unwrap().path().join("absent"))
}

#[test]
fn the_bundled_skills_are_sound_and_cheap_to_list() {
    let skills = bundled();
    assert_eq!((skills.usable.len(), &skills.broken[..]), (5, &[][..]));
    for skill in &skills.usable {
        assert!(skill.prompt_line().len() <= 60 && skill.body.starts_with("# "), "{}", skill.prompt_line());
        let needs: Vec<String> = skill.needs("", false).iter().map(Need::to_string).collect();
        let expected = (skill.name == "github-issues").then_some("add a credential for https://api.github.com/");
        assert_eq!(needs, expected.as_slice());
        assert!(skill.needs("", true).is_empty());
    }
}

#[test]
fn a_skill_reads_the_same_however_it_was_saved() {
    let windows = format!("\u{feff}{}", PLAIN.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folded = PLAIN.replace(": Does a thing. ", ": >\n  Does a thing.\n  ");
    let extras = PLAIN.replace("name:", "license: MIT\nallowed-tools: [Bash]\nmetadata:\n  version: 1.0\nname:");
    let loose = format!("\n{}", PLAIN.replace("---", "--- "));
    for saved in [PLAIN.into(), windows.into(), utf16, folded.into(), extras.into(), loose.into()] {
        let skills = Folder::with("mine/SKILL.md", saved).skills();
        let skill = skills.get("mine").unwrap_or_else(|| panic!("{:?}", skills.broken));
        assert_eq!((&*skill.description, &*skill.body), ("Does a thing. Use it often.", "# Steps\n\nFirst."));
        assert_eq!(skill.prompt_line(), "mine: Does a thing");
    }
}

#[test]
fn a_long_description_is_cut_for_the_prompt() {
    let skills = Folder::with("mine/SKILL.md", PLAIN.replace("Does a thing", &"wörds ".repeat(100))).skills();
    assert_eq!(skills.get("mine").unwrap().prompt_line(), format!("mine: {}…", "wörds ".repeat(13).trim_end()));
}

#[test]
fn a_broken_skill_says_why_and_spoils_no_other() {
    let cases: [(Vec<u8>, &str); 9] = [
        ("# Only a body".into(), "between two lines of ---"),
        (PLAIN.replace("name: mine\n", "").into(), "missing field `name`"),
        (PLAIN.replace("mine", "My Skill").into(), "lowercase letters"),
        (PLAIN.replace("mine", "a--b").into(), "single inner hyphens"),
        (PLAIN.replace("mine", "other").into(), "its folder must have that name"),
        (PLAIN.replace("often", "when: asked").into(), "line 3"),
        (PLAIN.replace("often", &"x".repeat(1024)).into(), "1 to 1024 characters"),
        ([PLAIN.as_bytes(), b"caf\xe9"].concat(), "save it as UTF-8"),
        (PLAIN.repeat(10_000).into(), "larger than 256 kB"),
    ];
    for (saved, expected) in cases {
        let skills = Folder::with("mine/SKILL.md", saved).skills();
        assert!(skills.broken[0].why.contains(expected), "{expected}: {:?}", skills.broken);
        assert_eq!((skills.usable.len(), &*skills.broken[0].name), (5, "mine"));
    }
    assert_eq!(Folder::with("mine/notes.md", "").skills().broken[0].why, "SKILL.md does not exist");
}

#[test]
fn the_users_skill_replaces_the_bundled_one_even_when_broken() {
    let folder = Folder::with("tidy-folder/SKILL.md", PLAIN.replace("mine", "tidy-folder"));
    folder.write(".git/config", "");
    folder.write("README.md", "");
    let skills = folder.skills();
    assert_eq!((skills.usable.len(), skills.broken.len()), (5, 0));
    assert_eq!(skills.get("tidy-folder").unwrap().folder(), Some(&*folder.0.path().join("tidy-folder")));
    folder.write("tidy-folder/SKILL.md", "oops");
    assert!(folder.skills().get("tidy-folder").is_none());
}

#[test]
fn a_missing_program_is_named() {
    let this = std::env::current_exe().unwrap();
    let present = this.file_name().unwrap().display();
    let needs = format!("metadata:\n  requires-programs: {present}, absent\nname:");
    let skills = Folder::with("mine/SKILL.md", PLAIN.replace("name:", &needs)).skills();
    let path = this.parent().unwrap().to_str().unwrap();
    assert_eq!(skills.get("mine").unwrap().needs(path, false), [Need::Program("absent".into())]);
}

#[test]
fn files_are_read_from_the_skills_own_folder_only() {
    let folder = Folder::with("mine/SKILL.md", PLAIN);
    folder.write("mine/references/guide.md", "Guide");
    folder.write("mine/.env", "KEY=1");
    folder.write("private.txt", "private");
    let private = folder.0.path().join("private.txt");
    let mut outside = vec!["../private.txt", "references/../../private.txt", private.to_str().unwrap(), ".env"];
    #[cfg(unix)]
    for (link, target) in [("link", "../private.txt"), ("up", "..")] {
        std::os::unix::fs::symlink(target, folder.0.path().join("mine").join(link)).unwrap();
    }
    outside.extend(["link", "up/private.txt"].into_iter().filter(|_| cfg!(unix)));

    let skills = folder.skills();
    let skill = skills.get("mine").unwrap();
    assert_eq!(skill.other_files(), ["references/guide.md"]);
    assert_eq!(skill.read_file("./references/guide.md").unwrap(), "Guide");
    assert_eq!(skill.read_file("references"), Err(FileError::NotAFile("references".into())));
    for path in outside {
        assert_eq!(skill.read_file(path), Err(FileError::Outside(path.into())));
    }
}

#[test]
fn mentions_are_told_from_addresses() {
    let skills = bundled();
    let named = |message| skills.mentioned(message).iter().map(|skill| skill.name.clone()).collect::<Vec<_>>();
    assert_eq!(named("@Tidy-Folder, then (@research-brief). Again: @tidy-folder."), ["tidy-folder", "research-brief"]);
    assert_eq!(named("use \"@inbox-triage\"\n@meeting-notes!"), ["inbox-triage", "meeting-notes"]);
    let none = "me@tidy-folder.com me@tidy-folder @tidy-folder.com @tidy-folder/pkg x.com/@tidy-folder @tidy-folders @";
    assert!(named(none).is_empty());
}

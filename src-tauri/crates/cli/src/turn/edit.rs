//! Changing a pending action in the user's own editor.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use reins_assistant::view::{Approval, Edit};
use reins_assistant::{Assistant, Problem, Result};

use crate::exit::{bad_usage, io_problem};

/// Returns the action that replaces this one, or `None` if the text was left as it was.
pub fn revise(assistant: &Assistant, id: &str, current: &Edit) -> Result<Option<Approval>> {
    let failed = |error: std::io::Error| io_problem("pass the text to your editor", &error);
    let original = as_text(current);
    let mut file = tempfile::Builder::new().prefix("reins-").suffix(".txt").tempfile().map_err(failed)?;
    file.write_all(original.as_bytes()).map_err(failed)?;
    let mut path = file.into_temp_path();
    open_editor(&path)?;
    let text = std::fs::read_to_string(&path).map_err(failed)?;
    if text == original {
        return Ok(None);
    }
    let edited = from_text(current, text).and_then(|edit| assistant.edit_action(id, &edit));
    edited.map(Some).map_err(|Problem { code, message }| {
        path.disable_cleanup(true);
        Problem::new(code, format!("{message} Your version is in {}.", path.display()))
    })
}

/// The variable may hold arguments too, so a shell reads it, as it does for git.
fn open_editor(path: &Path) -> Result<()> {
    let chosen =
        ["VISUAL", "EDITOR"].into_iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()));
    let editor = chosen.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.to_owned());
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(&mut command, format!("/C \"{editor} \"{}\"\"", path.display()));
    #[cfg(not(windows))]
    command.arg("-c").arg(format!("{editor} \"$1\"")).arg("sh").arg(path);
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(bad_usage(format!("{editor} ended with {status}, so nothing was changed. Check EDITOR."))),
        Err(error) => Err(io_problem(&format!("start {editor}"), &error)),
    }
}

fn as_text(edit: &Edit) -> String {
    match edit {
        Edit::Write { content } => content.clone(),
        Edit::Shell { command } => format!("{command}\n"),
        Edit::Mail { to, cc, bcc, subject, body } => {
            format!("To: {to}\nCc: {cc}\nBcc: {bcc}\nSubject: {subject}\n\n{body}\n")
        }
    }
}

fn from_text(like: &Edit, text: String) -> Result<Edit> {
    let unix = text.replace("\r\n", "\n");
    let bare = unix.strip_suffix('\n').unwrap_or(&unix);
    match like {
        Edit::Write { .. } => Ok(Edit::Write { content: text }),
        Edit::Shell { .. } => Ok(Edit::Shell { command: bare.to_owned() }),
        Edit::Mail { .. } => mail_from(bare),
    }
}

fn mail_from(text: &str) -> Result<Edit> {
    let (head, body) = text.split_once("\n\n").unwrap_or((text, ""));
    let mut values: [Option<String>; 4] = Default::default();
    for line in head.lines() {
        let (name, value) = line.split_once(':').unwrap_or_default();
        let known = ["to", "cc", "bcc", "subject"].iter().position(|known| name.eq_ignore_ascii_case(known));
        if known.is_none_or(|index| values[index].replace(value.trim().to_owned()).is_some()) {
            return Err(bad_usage(
                "Keep one line each for To, Cc, Bcc and Subject, then an empty line, then the body.",
            ));
        }
    }
    let [to, cc, bcc, subject] = values.map(Option::unwrap_or_default);
    Ok(Edit::Mail { to, cc, bcc, subject, body: body.to_owned() })
}

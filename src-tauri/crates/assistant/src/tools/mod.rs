//! The tools that the model is offered. A tool turns arguments into an [`Action`] and has no way to run it.

mod arguments;
mod bench;
mod look;
mod mail;
mod memory;
mod organize;
mod plan;
mod recall;
mod shell;
mod web;
mod write;

use reins_models::{Arguments, ToolCall, ToolSpec};
use reins_review::Deed;
use serde_json::{Value, json};

pub use self::bench::{Bench, Refusal};
use crate::action::{Action, Outcome};
use crate::core::Core;
use crate::settings::{Field, Settings};
use crate::view::{Edit, StepStatus};

pub const REMEMBER_NAME: &str = memory::REMEMBER.name;
/// What a sub-agent may be given.
const ERRAND_TOOLS: &[&str] = &[
    look::READ_FILE.name,
    look::LIST_DIRECTORY.name,
    look::SEARCH_FILES.name,
    web::WEB_SEARCH.name,
    web::FETCH_URL.name,
];
const FIND: &str = "find_tools";
const CALL: &str = "call_tool";

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    parameters: fn() -> Value,
    /// A rare tool stays out of the prompt, and is reached through `find_tools` and `call_tool`.
    is_rare: bool,
    switch: Option<&'static Field>,
    prepare: fn(&mut Bench, Value) -> Result<Action, Refusal>,
}

const TOOLS: &[Tool] = &[
    look::READ_FILE,
    look::LIST_DIRECTORY,
    look::SEARCH_FILES,
    write::WRITE_FILE,
    write::EDIT_FILE,
    organize::MOVE_FILES,
    organize::DELETE_FILES,
    recall::SEARCH_HISTORY,
    web::WEB_SEARCH,
    web::FETCH_URL,
    web::RESEARCH_LIST,
    shell::RUN_SHELL_COMMAND,
    mail::SEND_EMAIL,
    memory::REMEMBER,
    memory::SET_REMINDER,
    memory::SCHEDULE_JOB,
    memory::LIST_REMINDERS,
    memory::CANCEL_REMINDER,
    plan::MAKE_PLAN,
    plan::FINISH_STEP,
    plan::DELEGATE,
    plan::ASK_USER,
];

impl Tool {
    fn is_on(&self, settings: &Settings) -> bool {
        self.switch.is_none_or(|switch| settings.is_on(switch))
    }

    fn spec(&self) -> ToolSpec {
        ToolSpec {
            name: self.name.to_owned(),
            description: self.description.to_owned(),
            parameters: (self.parameters)(),
        }
    }
}

pub fn enabled(settings: &Settings) -> impl Iterator<Item = &'static Tool> {
    TOOLS.iter().filter(|tool| tool.is_on(settings))
}

/// Whether any of a tool's results, even a refusal or a receipt, can hold a file's name, which is outside text.
pub fn quotes_the_disk(name: &str) -> bool {
    let reading = [look::READ_FILE, look::LIST_DIRECTORY, look::SEARCH_FILES, mail::SEND_EMAIL];
    let changing =
        [write::WRITE_FILE, write::EDIT_FILE, organize::MOVE_FILES, organize::DELETE_FILES, shell::RUN_SHELL_COMMAND];
    reading.iter().chain(&changing).chain(&[plan::MAKE_PLAN, plan::FINISH_STEP]).any(|tool| tool.name == name)
}

/// Whether a tool fails unless its `path` exists.
pub fn needs_its_path(name: &str) -> bool {
    [look::READ_FILE, look::LIST_DIRECTORY, look::SEARCH_FILES, write::EDIT_FILE].iter().any(|tool| tool.name == name)
}

/// What a finished call did that neither its sources nor the journal show.
pub fn deed(name: &str) -> Option<Deed> {
    let deeds = [
        (look::LIST_DIRECTORY, Deed::ReadFile),
        (look::SEARCH_FILES, Deed::ReadFile),
        (web::WEB_SEARCH, Deed::SearchedWeb),
        (web::RESEARCH_LIST, Deed::SearchedWeb),
        (memory::REMEMBER, Deed::Remembered),
    ];
    deeds.into_iter().find(|(tool, _)| tool.name == name).map(|(_, deed)| deed)
}

/// The name of a built-in tool. Any other name is the model's text.
pub fn own_name(name: &str) -> Option<&'static str> {
    TOOLS.iter().map(|tool| tool.name).find(|own| *own == name)
}

/// The tool that a call means, and the arguments that it would get.
pub fn resolve(call: &ToolCall) -> Option<(String, Value)> {
    let Arguments::Object(given) = &call.arguments else { return None };
    let (name, given) =
        if call.name == CALL { arguments::inner_call(given)? } else { (call.name.as_str(), given.clone()) };
    Some(match TOOLS.iter().find(|tool| tool.name == name) {
        Some(tool) => (name.to_owned(), arguments::repaired(given, &(tool.parameters)())),
        None => (name.to_owned(), given.into()),
    })
}

/// Saves a look-up in plan mode, which needs these at once.
pub fn planning_specs() -> String {
    format!("Through {CALL}: {}", json!([plan::MAKE_PLAN.spec(), plan::DELEGATE.spec()]))
}

fn object(required: &[&str], properties: Value) -> Value {
    json!({ "type": "object", "properties": properties, "required": required })
}

pub fn specs(settings: &Settings) -> Vec<ToolSpec> {
    let (rare, common): (Vec<&Tool>, Vec<&Tool>) = enabled(settings).partition(|tool| tool.is_rare);
    let rare: Vec<&str> = rare.iter().map(|tool| tool.name).collect();
    let find = ToolSpec {
        name: FIND.to_owned(),
        description: format!("Look up the parameters of more tools: {}.", rare.join(", ")),
        parameters: object(&["query"], json!({ "query": { "type": "string" } })),
    };
    let call = ToolSpec {
        name: CALL.to_owned(),
        description: format!("Call a tool that {FIND} returned."),
        parameters: object(
            &["name", "arguments"],
            json!({ "name": { "type": "string" }, "arguments": { "type": "object" } }),
        ),
    };
    common.into_iter().map(Tool::spec).chain([find, call]).collect()
}

pub fn specs_of(names: &[&str]) -> Vec<ToolSpec> {
    TOOLS.iter().filter(|tool| names.contains(&tool.name)).map(Tool::spec).collect()
}

/// Tells the model which switch to name when a request needs a tool that is off.
pub fn switched_off_note(settings: &Settings) -> String {
    let mut switches: Vec<&Field> =
        TOOLS.iter().filter(|tool| !tool.is_on(settings)).filter_map(|tool| tool.switch).collect();
    switches.dedup();
    let off: Vec<String> =
        switches.iter().map(|switch| format!("{} ({})", switch.label.to_lowercase(), switch.key)).collect();
    if off.is_empty() {
        return String::new();
    }
    format!("\nSwitched off: {}. If a request needs one, name its setting to the user.", off.join(", "))
}

pub enum Prepared {
    Action(Action),
    /// There is nothing to run.
    Answered(Outcome),
}

/// Returns the name of the tool that was meant, with what it prepared.
pub fn prepare(bench: &mut Bench, call: &ToolCall) -> (String, Prepared) {
    let refused = |name: &str, reason: &str| (name.to_owned(), Prepared::Answered(Outcome::failed(name, reason)));
    let malformed = |name: &str, reason: &str| {
        let mut outcome = Outcome::failed(name, reason);
        outcome.evidence.is_malformed = true;
        (name.to_owned(), Prepared::Answered(outcome))
    };
    let Some((name, given)) = resolve(call) else {
        return match call.arguments {
            Arguments::Object(_) => malformed(CALL, "it takes a name and an arguments object"),
            Arguments::Unreadable(_) => malformed(
                &call.name,
                "its arguments were cut off or are not a JSON object. Nothing was run; send them again",
            ),
        };
    };
    let name = name.as_str();
    if name == FIND {
        return (
            FIND.to_owned(),
            Prepared::Answered(find(bench.settings, given["query"].as_str().unwrap_or_default())),
        );
    }
    let Some(tool) = TOOLS.iter().find(|tool| tool.name == name) else {
        let names: Vec<&str> = enabled(bench.settings).map(|tool| tool.name).collect();
        return malformed(name, &format!("there is no such tool. There are: {}", names.join(", ")));
    };
    if let Some(switch) = tool.switch.filter(|_| !tool.is_on(bench.settings)) {
        return refused(name, &format!("it is switched off. The user can turn on {} in the settings", switch.key));
    }
    match bench.attempt(|bench| (tool.prepare)(bench, given)) {
        Ok(action) => (name.to_owned(), Prepared::Action(action)),
        Err(Refusal::NeedsFolder(folder)) => {
            (name.to_owned(), Prepared::Action(Action::OpenFolder { folder, then: None }))
        }
        Err(Refusal::Malformed(reason)) => malformed(name, &reason),
        Err(Refusal::Because(reason)) => refused(name, &reason),
    }
}

/// The user's version of a prepared action. All that they did not edit stays bound as it was.
pub fn edited(core: &Core, action: &Action, edit: &Edit) -> Result<Action, Refusal> {
    match (action, edit) {
        (Action::Files(action), Edit::Write { content }) => write::rewrite(core.disk(), action, content),
        (Action::Command(old), Edit::Shell { command }) if !command.trim().is_empty() => {
            Ok(Action::Command(crate::shell::Command { text: command.clone(), ..old.clone() }))
        }
        (Action::Check(old), Edit::Shell { command }) if !command.trim().is_empty() => {
            let mut run = old.clone();
            run.command.text.clone_from(command);
            Ok(Action::Check(run))
        }
        (Action::Mail(old), Edit::Mail { to, cc, bcc, subject, body }) => {
            mail::rewrite(old, [to, cc, bcc], subject, body)
        }
        _ => Err("it is empty or does not fit this kind of action".to_owned().into()),
    }
}

fn find(settings: &Settings, query: &str) -> Outcome {
    let query = query.to_lowercase();
    let words: Vec<&str> =
        query.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word.len() > 2).collect();
    let rare: Vec<&Tool> = enabled(settings).filter(|tool| tool.is_rare).collect();
    let matching: Vec<&Tool> =
        rare.iter().copied().filter(|tool| words.iter().any(|word| tool.name.contains(word))).collect();
    let found = if matching.is_empty() { rare } else { matching };
    let names: Vec<&str> = found.iter().map(|tool| tool.name).collect();
    let specs: Vec<ToolSpec> = found.into_iter().map(Tool::spec).collect();
    Outcome {
        content: json!(specs).to_string(),
        ..Outcome::new(StepStatus::Done, format!("Loaded {}", names.join(", ")))
    }
}

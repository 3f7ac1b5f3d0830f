//! The tools that the model is offered. A tool turns arguments into an [`Action`] and has no way to run it.

mod added;
mod arguments;
mod bench;
mod documents;
mod find;
mod inbox;
mod look;
mod mail;
mod memory;
mod organize;
mod plan;
mod recall;
mod recipients;
mod shell;
mod web;
mod write;

use reins_models::{Arguments, ToolCall, ToolSpec};
use reins_review::Deed;
use serde_json::{Value, json};

pub use self::bench::{Bench, Refusal};
pub use self::find::find;
use self::find::{CALL, FIND};
use crate::action::{Action, Outcome};
use crate::consult::Consult;
use crate::core::Core;
use crate::inbox::{Tidy, Tidying};
use crate::settings::{Field, Settings};
use crate::view::Edit;

pub const REMEMBER_NAME: &str = memory::REMEMBER.name;
pub const FINISH_STEP_NAME: &str = plan::FINISH_STEP.name;
pub const USE_SKILL_NAME: &str = added::USE_SKILL.name;
/// What a sub-agent may be given.
const ERRAND_TOOLS: &[&str] = &[
    look::READ_FILE.name,
    look::LIST_DIRECTORY.name,
    look::SEARCH_FILES.name,
    web::WEB_SEARCH.name,
    web::FETCH_URL.name,
    documents::CALCULATE.name,
    documents::QUERY_TABLE.name,
    inbox::SEARCH_MAIL.name,
    inbox::READ_MAIL.name,
];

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
    documents::CALCULATE,
    documents::QUERY_TABLE,
    documents::WRITE_DOCUMENT,
    documents::WRITE_SPREADSHEET,
    documents::READ_CALENDAR,
    documents::PROPOSE_EVENT,
    recall::SEARCH_HISTORY,
    web::WEB_SEARCH,
    web::FETCH_URL,
    web::RESEARCH_LIST,
    shell::RUN_SHELL_COMMAND,
    mail::SEND_EMAIL,
    inbox::SEARCH_MAIL,
    inbox::READ_MAIL,
    inbox::ORGANIZE_MAIL,
    inbox::SAVE_DRAFT,
    memory::REMEMBER,
    memory::SET_REMINDER,
    memory::SCHEDULE_JOB,
    memory::LIST_REMINDERS,
    memory::CANCEL_REMINDER,
    plan::MAKE_PLAN,
    plan::FINISH_STEP,
    plan::DELEGATE,
    plan::ASK_USER,
    added::USE_SKILL,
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

/// Whether a tool's results, even its refusals and receipts, can quote outside text such as a file's name.
/// A new tool is taken to, until it is listed here. Those that are listed mark such text themselves.
pub fn may_quote_outside_text(name: &str) -> bool {
    let careful = [
        documents::CALCULATE,
        recall::SEARCH_HISTORY,
        web::WEB_SEARCH,
        web::FETCH_URL,
        web::RESEARCH_LIST,
        memory::REMEMBER,
        memory::SET_REMINDER,
        memory::SCHEDULE_JOB,
        memory::LIST_REMINDERS,
        memory::CANCEL_REMINDER,
        plan::DELEGATE,
        plan::ASK_USER,
        added::USE_SKILL,
    ];
    (own_name(name).is_some() || name.contains('/')) && careful.iter().all(|tool| tool.name != name)
}

/// Whether a tool fails unless its `path` exists.
pub fn needs_its_path(name: &str) -> bool {
    [
        look::READ_FILE,
        look::LIST_DIRECTORY,
        look::SEARCH_FILES,
        write::EDIT_FILE,
        documents::QUERY_TABLE,
        documents::READ_CALENDAR,
    ]
    .iter()
    .any(|tool| tool.name == name)
}

/// What a finished call did that neither its sources nor the journal show.
pub fn deed(name: &str) -> Option<Deed> {
    let deeds = [
        (look::LIST_DIRECTORY, Deed::ReadFile),
        (look::SEARCH_FILES, Deed::ReadFile),
        (web::WEB_SEARCH, Deed::SearchedWeb),
        (web::RESEARCH_LIST, Deed::SearchedWeb),
        (inbox::SEARCH_MAIL, Deed::ReadMail),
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

pub fn shell_call(command: &str) -> ToolCall {
    let arguments = Arguments::Object([("command".to_owned(), command.into())].into_iter().collect());
    ToolCall { id: String::new(), name: shell::RUN_SHELL_COMMAND.name.to_owned(), arguments }
}

/// Saves a look-up in plan mode, which needs these at once.
pub fn planning_specs() -> String {
    format!("Through {CALL}: {}", json!([plan::MAKE_PLAN.spec(), plan::DELEGATE.spec()]))
}

fn object(required: &[&str], properties: Value) -> Value {
    json!({ "type": "object", "properties": properties, "required": required })
}

pub fn specs(settings: &Settings, servers: &[String]) -> Vec<ToolSpec> {
    let (rare, common): (Vec<&Tool>, Vec<&Tool>) = enabled(settings).partition(|tool| tool.is_rare);
    let rare: Vec<&str> = rare.iter().map(|tool| tool.name).filter(|name| *name != USE_SKILL_NAME).collect();
    common.into_iter().map(Tool::spec).chain(find::pair(&rare, servers)).collect()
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
    let prepared = match TOOLS.iter().find(|tool| tool.name == name) {
        Some(tool) => match tool.switch.filter(|_| !tool.is_on(bench.settings)) {
            Some(switch) => {
                Err(format!("it is switched off. The user can turn on {} in the settings", switch.key).into())
            }
            None => bench.attempt(|bench| (tool.prepare)(bench, given)),
        },
        None if name == FIND => {
            Ok(Action::Consult(Consult::Tools { query: given["query"].as_str().unwrap_or_default().to_owned() }))
        }
        None => added::prepare(bench, name, &given).unwrap_or_else(|| {
            let names: Vec<&str> = enabled(bench.settings).map(|tool| tool.name).collect();
            Err(Refusal::Malformed(format!("there is no such tool. There are: {}", names.join(", "))))
        }),
    };
    match prepared {
        Ok(ref action @ (Action::Mcp(_) | Action::Operation(_)))
            if action.fingerprint().is_some_and(|it| !bench.outward.insert(it)) =>
        {
            refused(name, "this round already has the very same call")
        }
        Err(Refusal::Quoting(reason)) => {
            (name.to_owned(), Prepared::Answered(Outcome::failed(name, reason).quoting_outside_text()))
        }
        Ok(action) => (name.to_owned(), Prepared::Action(action)),
        Err(Refusal::NeedsFolder(folder)) => {
            (name.to_owned(), Prepared::Action(Action::OpenFolder { folder, then: None }))
        }
        Err(Refusal::Ambiguous(choice)) => {
            let mut outcome =
                Outcome::failed(name, "that fits several, so the user is being asked. Then make the call again");
            outcome.evidence.question = Some(choice);
            (name.to_owned(), Prepared::Answered(outcome))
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
            Ok(Action::Mail(mail::rewrite(old, [to, cc, bcc], subject, body)?.into()))
        }
        (Action::Inbox(Tidying { account, tidy: Tidy::Draft(old) }), Edit::Mail { to, cc, bcc, subject, body }) => {
            let tidy = Tidy::Draft(mail::rewrite(old, [to, cc, bcc], subject, body)?.into());
            Ok(Action::Inbox(Tidying { account: account.clone(), tidy }))
        }
        _ => Err("it is empty or does not fit this kind of action".to_owned().into()),
    }
}

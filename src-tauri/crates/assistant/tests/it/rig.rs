//! An assistant in a temporary home, with a scripted model that says "Done." whenever its script is empty.
//! A test fails if the model's server had to refuse any request as invalid.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use reins_assistant::view::{Decision, Entry, Layer, Preview, StepEntry, StepStatus, TurnEvent, TurnResult};
use reins_assistant::{Assistant, Backend, Options};
#[cfg(unix)]
use reins_mail::test_servers::Dovecot;
use reins_mail::test_servers::MailSink;
use reins_mcp::test_servers::Scripted;
use reins_testkit::{ModelServer, Seen, Step, TempHome};
use reins_web::test_servers::Site;
use serde_json::{Value, json};

pub struct Rig {
    pub assistant: Assistant,
    /// The conversation that the rig's methods act on.
    pub chat: String,
    pub model: ModelServer,
    pub options: Options,
    home: TempHome,
}

pub fn quiet(_: TurnEvent) {}

impl Rig {
    pub fn new() -> Self {
        Self::on(Backend::OpenaiCompatible)
    }

    pub fn on(backend: Backend) -> Self {
        Self::with_model(ModelServer::responding(backend, |_| Step::text("Done.")))
    }

    pub fn with_model(model: ModelServer) -> Self {
        let home = TempHome::new();
        let options = Options {
            env: home.env(&model).into_iter().collect(),
            default_workspace: home.workspace().to_owned(),
            worker_program: env!("CARGO_BIN_EXE_reins-assistant-test-worker").into(),
        };
        let assistant = Assistant::open(&options).unwrap();
        Self { chat: assistant.open_conversation(None).unwrap(), assistant, model, options, home }
    }

    /// Opens the data folder afresh, with `options` as they are now.
    pub fn restart(&mut self) {
        self.assistant = Assistant::open(&self.options).unwrap();
    }

    /// Closes the store until the next restart, as quitting does. That folds its log into the one file.
    pub fn close(&mut self) {
        let mut elsewhere = self.options.clone();
        elsewhere.env.insert("ASSISTANT_DATA_DIR".into(), self.home().join("other").display().to_string());
        self.assistant = Assistant::open(&elsewhere).unwrap();
    }

    pub fn move_to(&mut self, zone: &str) {
        self.options.env.insert("TZ".to_owned(), zone.to_owned());
        self.restart();
    }

    /// Whether any file in the data folder holds these bytes.
    pub fn has_on_disk(&self, text: &str) -> bool {
        let mut tree = Tree::new();
        add_to_tree(self.data_dir(), Path::new(""), &mut tree);
        tree.values().any(|content| content.contains(text))
    }

    pub fn new_chat(&mut self) {
        self.chat = self.assistant.open_conversation(None).unwrap();
    }

    #[track_caller]
    pub fn set(&self, key: &str, value: &str) {
        self.assistant.set_setting(key, value).unwrap();
    }

    /// Switches the web on, with sites that may be fetched. The first is the search provider too.
    pub fn sites<const N: usize>(&self) -> [Site; N] {
        let sites = std::array::from_fn(|_| Site::start());
        self.set("webPrivateHosts", &sites.each_ref().map(Site::host_port).join(","));
        self.set("searxngUrl", &sites[0].url(""));
        self.set("searchBackend", "searxng");
        self.set("enableWeb", "true");
        sites
    }

    /// Switches mail on.
    pub fn mail_sink(&self) -> MailSink {
        let sink = MailSink::start();
        self.set("smtpHost", "127.0.0.1");
        self.set("smtpPort", &sink.port().to_string());
        self.set("emailFrom", "me@example.com");
        self.set("enableEmail", "true");
        sink
    }

    /// Switches the inbox on, for a mailbox on a real server.
    #[cfg(unix)]
    pub fn mailbox(&self) -> Dovecot {
        let server = Dovecot::start();
        self.set("secretStorage", "file");
        self.set("emailFrom", Dovecot::USER);
        self.set("imapHost", "127.0.0.1");
        self.set("imapPort", &server.port().to_string());
        self.set("imapPass", Dovecot::PASSWORD);
        self.set("enableInbox", "true");
        server
    }

    /// The references of the inbox's mails, oldest first.
    #[cfg(unix)]
    pub async fn references(&self) -> Vec<String> {
        let listed = self.unasked(("search_mail", json!({}))).await.detail;
        listed
            .lines()
            .skip(1)
            .map(|line| line.split(' ').next().unwrap().to_owned())
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
            .collect()
    }

    /// Adds an MCP server called `notes`.
    pub async fn mcp_server(&mut self, tools: usize) -> Scripted {
        self.options.env.insert("PATH".into(), std::env::var("PATH").unwrap());
        self.restart();
        self.set("secretStorage", "file");
        let server = Scripted::with_tools(tools);
        assert_eq!(self.assistant.add_servers(&server.json("notes")).await.unwrap()[0].error, None);
        server
    }

    /// Adds a skill of the user's, with its other files.
    pub fn skill(&self, name: &str, body: &str, files: &[(&str, &str)]) {
        let manual = format!("---\nname: {name}\ndescription: Does {name} things.\n---\n{body}");
        for (path, text) in [("SKILL.md", manual.as_str())].iter().chain(files) {
            let path = self.data_dir().join("skills").join(name).join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    /// Adds the skill `tracker`, whose operations `find` and `add` go to a site, and need a credential under `/api`.
    pub fn tracker(&self, site: &Site, body: &str) {
        let schema = json!({ "type": "object", "properties": { "text": { "type": "string" } }, "required": ["text"] });
        let operations = json!({
            "credential": { "prefix": site.url("/api") },
            "operations": [
                { "name": "find", "description": "Find tickets.", "method": "GET", "url": site.url("/api/find?q={text}"), "schema": schema },
                { "name": "add", "description": "Add a ticket.", "method": "POST", "url": site.url("/api/add?q={text}"), "schema": schema },
            ],
        });
        self.skill("tracker", body, &[("operations.json", &operations.to_string())]);
        self.set("secretStorage", "file");
        self.assistant.set_skill_credential("tracker", &site.url("/api"), "token-5521").unwrap();
    }

    pub fn script(&self, steps: impl IntoIterator<Item = Step>) {
        steps.into_iter().for_each(|step| self.model.push(step));
    }

    /// The user types `text`, and the model answers with `steps`.
    pub async fn say(&self, text: &str, steps: impl IntoIterator<Item = Step>) -> TurnResult {
        self.script(steps);
        self.assistant.send(&self.chat, text, &quiet).await.unwrap()
    }

    /// A turn in which the model makes these calls, in one round.
    pub async fn round(&self, calls: impl IntoIterator<Item = Call>) -> TurnResult {
        self.say("Go on.", [Step::calls(calls)]).await
    }

    pub async fn decide(&self, decisions: &[Decision]) -> TurnResult {
        self.assistant.decide(decisions, &quiet).await.unwrap()
    }

    /// Approves all that waits.
    pub async fn approve(&self, asked: &TurnResult) -> TurnResult {
        assert!(!asked.pending.is_empty(), "nothing waits: {asked:#?}\n{:#?}", self.steps().last());
        self.decide(&asked.pending.iter().map(|it| Decision::approve(&it.action.id)).collect::<Vec<_>>()).await
    }

    /// Declines all that waits.
    pub async fn decline(&self, asked: &TurnResult) -> TurnResult {
        self.decide(&asked.pending.iter().map(|it| Decision::decline(&it.action.id)).collect::<Vec<_>>()).await
    }

    /// The model makes a call, and the user approves it along with one of its offers.
    pub async fn grant(&self, call: Call, offer: u32) {
        let id = self.round([call]).await.pending.remove(0).action.id;
        self.decide(&[Decision { id, approve: true, grant: Some(offer) }]).await;
    }

    /// The step of a call that the user approves.
    pub async fn approved(&self, call: Call) -> StepEntry {
        self.approve(&self.round([call]).await).await;
        self.last_step()
    }

    /// The step of a call that must not ask.
    pub async fn unasked(&self, call: Call) -> StepEntry {
        assert_eq!(self.round([call]).await.pending, []);
        self.last_step()
    }

    pub async fn refused(&self, call: Call, reason: &str) {
        let step = self.unasked(call).await;
        assert_eq!(step.status, StepStatus::Failed, "{step:#?}");
        assert_has(&step.detail, reason);
    }

    /// Undoes a step's action, and returns the id of the undo.
    #[track_caller]
    pub fn undo(&self, step: &StepEntry) -> String {
        self.assistant.undo_action(&step.action.as_ref().unwrap().id).unwrap().id
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.workspace().join(relative)
    }

    /// All that is in the home folder, apart from the app's data.
    pub fn tree(&self) -> Tree {
        let mut tree = Tree::new();
        add_to_tree(self.home(), Path::new(""), &mut tree);
        tree
    }

    #[track_caller]
    pub fn last_step(&self) -> StepEntry {
        self.steps().pop().expect("a step")
    }

    pub fn markdown(&self, conversation: &str) -> String {
        let mut text = Vec::new();
        self.assistant.export_to(Some(conversation), reins_assistant::view::ExportFormat::Markdown, &mut text).unwrap();
        String::from_utf8(text).unwrap()
    }

    pub fn entries(&self) -> Vec<Entry> {
        self.assistant.view(&self.chat, None).unwrap().entries
    }

    /// Everything that the model was last sent, as one text.
    pub fn prompt(&self) -> String {
        let seen = self.last_request();
        [seen.user_texts(), seen.tool_results()].concat().join("\n")
    }

    pub async fn answer(&self, option: u32) -> TurnResult {
        self.assistant.answer(&self.chat, option, &quiet).await.unwrap()
    }

    /// What one layer did in the last turn, by Why.
    pub fn acts(&self, layer: Layer) -> String {
        let layers = self.assistant.why(&self.chat, None).unwrap().layers;
        layers.into_iter().filter(|it| it.layer == layer).flat_map(|it| it.acts).collect::<Vec<_>>().join("\n")
    }

    pub fn notices(&self) -> Vec<String> {
        let text = |entry| if let Entry::Notice(notice) = entry { Some(notice.text) } else { None };
        self.entries().into_iter().filter_map(text).collect()
    }

    pub fn steps(&self) -> Vec<StepEntry> {
        let step = |entry| if let Entry::Step(step) = entry { Some(step) } else { None };
        self.entries().into_iter().filter_map(step).collect()
    }

    #[track_caller]
    pub fn last_request(&self) -> Seen {
        self.model.requests().pop().expect("a model call")
    }
}

impl Deref for Rig {
    type Target = TempHome;

    fn deref(&self) -> &TempHome {
        &self.home
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        assert!(std::thread::panicking() || self.model.violations().is_empty(), "{:?}", self.model.violations());
    }
}

/// The kind, permissions and content of each path.
pub type Tree = BTreeMap<PathBuf, String>;

fn add_to_tree(home: &Path, folder: &Path, tree: &mut Tree) {
    for entry in fs::read_dir(home.join(folder)).unwrap().map(Result::unwrap) {
        let (path, found) = (folder.join(entry.file_name()), entry.metadata().unwrap());
        let description = match () {
            () if path == Path::new("data") => continue,
            () if found.is_symlink() => format!("link to {:?}", fs::read_link(entry.path()).unwrap()),
            () if found.is_file() => {
                format!("{:?} {}", found.permissions(), fs::read(entry.path()).unwrap().escape_ascii())
            }
            () => {
                add_to_tree(home, &path, tree);
                "folder".to_owned()
            }
        };
        tree.insert(path, description);
    }
}

#[track_caller]
pub fn assert_has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in {:?}", text.as_ref());
}

pub type Call = (&'static str, Value);

pub fn read(path: &str) -> Call {
    ("read_file", json!({ "path": path }))
}

pub fn list(path: &str) -> Call {
    ("list_directory", json!({ "path": path }))
}

pub fn grep(pattern: &str, path: &str) -> Call {
    ("search_files", json!({ "pattern": pattern, "path": path }))
}

pub fn write(path: &str, content: &str) -> Call {
    ("write_file", json!({ "path": path, "content": content }))
}

pub fn edit(path: &str, old: &str, new: &str) -> Call {
    ("edit_file", json!({ "path": path, "old_text": old, "new_text": new }))
}

pub fn moves(pairs: &[(impl AsRef<str>, impl AsRef<str>)]) -> Call {
    let moves: Vec<Value> =
        pairs.iter().map(|(from, to)| json!({ "from": from.as_ref(), "to": to.as_ref() })).collect();
    ("call_tool", json!({ "name": "move_files", "arguments": { "moves": moves } }))
}

pub fn delete(paths: &[&str]) -> Call {
    ("call_tool", json!({ "name": "delete_files", "arguments": { "paths": paths } }))
}

pub fn shell(command: &str) -> Call {
    ("run_shell_command", json!({ "command": command }))
}

pub fn mail(to: &str, subject: &str, body: &str) -> Call {
    ("send_email", json!({ "to": to, "subject": subject, "body": body }))
}

pub fn search(query: &str) -> Call {
    ("web_search", json!({ "query": query }))
}

pub fn fetch(url: impl AsRef<str>) -> Call {
    ("fetch_url", json!({ "url": url.as_ref() }))
}

pub fn research(question: &str, items: &[impl serde::Serialize]) -> Call {
    ("research_list", json!({ "question": question, "items": items }))
}

pub fn remember(fact: &str, quote: &str) -> Call {
    ("remember", json!({ "fact": fact, "quote": quote }))
}

pub fn remind(text: &str, at: &str) -> Call {
    ("set_reminder", json!({ "text": text, "at": at }))
}

pub fn rare(name: &str, arguments: Value) -> Call {
    ("call_tool", json!({ "name": name, "arguments": arguments }))
}

pub fn daily_job(prompt: &str) -> Call {
    rare("schedule_job", json!({ "prompt": prompt, "at": "2090-01-01T08:00", "repeat": "daily" }))
}

/// The call with one more argument.
pub fn with((tool, mut arguments): Call, name: &str, value: impl Into<Value>) -> Call {
    arguments[name] = value.into();
    (tool, arguments)
}

/// Each step is a title and a check, which may be null.
pub fn plan(goal: &str, steps: &[(&str, Value)]) -> Call {
    let steps: Vec<Value> = steps.iter().map(|(title, check)| json!({ "title": title, "check": check })).collect();
    rare("make_plan", json!({ "goal": goal, "steps": steps }))
}

pub fn exists(path: &str) -> Value {
    json!({ "type": "exists", "path": path })
}

pub fn finish(step: u32) -> Call {
    rare("finish_step", json!({ "step": step }))
}

pub fn delegate(tasks: &[&str]) -> Call {
    rare("delegate", json!({ "tasks": tasks }))
}

/// One round for each call.
pub fn rounds(calls: impl IntoIterator<Item = Call>) -> Vec<Step> {
    calls.into_iter().map(|call| Step::calls([call])).collect()
}

/// The text of an approval that shows details.
#[track_caller]
pub fn shown(asked: &TurnResult) -> String {
    let Preview::Details { facts, text, .. } = &asked.pending[0].preview else { panic!("{asked:#?}") };
    facts.iter().map(|fact| fact.value.clone()).chain(text.clone()).collect::<Vec<_>>().join("\n")
}

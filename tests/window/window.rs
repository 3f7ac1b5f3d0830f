//! The running app, used as a person would: by the names of its controls, with real clicks and keys.

use std::net::TcpListener;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::desktop::{Desktop, Group, PROGRAM, eventually};

pub const ENTER: &str = "\u{E007}";
pub const ESCAPE: &str = "\u{E00C}";
pub const TAB: &str = "\u{E004}";
pub const UP: &str = "\u{E013}";
pub const DOWN: &str = "\u{E015}";
pub const END: &str = "\u{E010}";
pub const HOME: &str = "\u{E011}";
pub const CONTROL: &str = "\u{E009}";
pub const SHIFT: &str = "\u{E008}";

/// The last enabled control with this name, in the open dialog if there is one.
const FIND_CONTROL: &str = r#"
    const [name, within] = arguments, root = document.querySelector(within) ?? document.body;
    const nameOf = (control) => control.getAttribute("aria-label") ?? (control.labels?.[0] ?? control).innerText;
    const controls = [...root.querySelectorAll("button, a, input, textarea, select, option, [role=option]")];
    return controls.findLast((control) => nameOf(control).trim().split("\n")[0] === name && !control.disabled);"#;

pub struct Window<'a> {
    /// Dropping it kills the app, with no chance to tidy up.
    _driver: Group,
    desktop: &'a Desktop,
    runtime: Runtime,
    http: reqwest::Client,
    session: String,
}

impl<'a> Window<'a> {
    pub fn open(desktop: &'a Desktop) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut command = desktop.command("WebKitWebDriver");
        let mut window = Self {
            _driver: Group::spawn(command.arg(format!("--port={port}")).stdout(Stdio::null()).stderr(Stdio::null())),
            desktop,
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap(),
            http: reqwest::Client::builder()
                .no_proxy()
                .tls_certs_only([])
                .timeout(Duration::from_secs(60))
                .build()
                .unwrap(),
            session: format!("http://127.0.0.1:{port}/session"),
        };
        let wanted =
            json!({ "capabilities": { "alwaysMatch": { "webkitgtk:browserOptions": { "binary": PROGRAM } } } });
        let started = eventually(|| window.post("", &wanted));
        window.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        window.until("document.querySelector('main')");
        desktop.xdotool(&["windowfocus", &desktop.native_window("Reins").unwrap(), "mousemove", "0", "759"]);
        window
    }

    fn post(&self, path: &str, body: &Value) -> Result<Value, String> {
        let request = self.http.post(format!("{}{path}", self.session)).json(body);
        let answer = self.runtime.block_on(async { request.send().await?.json::<Value>().await });
        let value = answer.map_err(|error| format!("{error:?}"))?["value"].take();
        if value.get("error").is_some() { Err(value.to_string()) } else { Ok(value) }
    }

    fn script(&self, script: &str, arguments: Value) -> Result<Value, String> {
        self.post("/execute/sync", &json!({ "script": script, "args": arguments }))
    }

    /// The value of a JavaScript expression, awaited if it is a promise.
    #[track_caller]
    pub fn eval(&self, expression: &str) -> Value {
        self.script(&format!("return {expression}"), json!([])).unwrap()
    }

    #[track_caller]
    pub fn until(&self, condition: &str) {
        eventually(|| match self.script(&format!("return Boolean({condition})"), json!([]))? {
            Value::Bool(true) => Ok(()),
            _ => Err(format!("never true: {condition}\nThe window says:\n{}", self.text("body"))),
        });
    }

    /// The visible text of everything that matches a selector.
    pub fn text(&self, selector: &str) -> String {
        let script = "return [...document.querySelectorAll(arguments[0])].map((found) => found.innerText).join('\\n')";
        self.script(script, json!([selector])).unwrap().as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn sees(&self, selector: &str, words: &str) {
        self.until(&format!(
            "[...document.querySelectorAll({})].some((found) => found.innerText.includes({}))",
            json!(selector),
            json!(words)
        ));
    }

    #[track_caller]
    pub fn sees_no(&self, selector: &str) {
        self.until(&format!("!document.querySelector({})", json!(selector)));
    }

    #[track_caller]
    pub fn has_draft(&self, text: &str) {
        self.until(&format!("document.querySelector('.composer textarea').value === {}", json!(text)));
    }

    #[track_caller]
    pub fn click(&self, name: &str) {
        self.click_in("dialog[open]", name);
    }

    #[track_caller]
    pub fn click_in(&self, within: &str, name: &str) {
        eventually(|| {
            let found = self.script(FIND_CONTROL, json!([name, within]))?;
            let id = found.as_object().and_then(|reference| reference.values().next()?.as_str());
            let id =
                id.ok_or_else(|| format!("no control called {name:?}. The window says:\n{}", self.text("body")))?;
            self.post(&format!("/element/{id}/click"), &json!({}))
        });
    }

    #[track_caller]
    fn perform(&self, source: Value) {
        self.post("/actions", &json!({ "actions": [source] })).unwrap();
    }

    /// Types wherever the focus is.
    pub fn keys(&self, text: &str) {
        let strokes = text.chars().flat_map(|key| ["keyDown", "keyUp"].map(|way| json!({ "type": way, "value": key })));
        self.perform(json!({ "type": "key", "id": "keyboard", "actions": strokes.collect::<Vec<_>>() }));
    }

    pub fn chord(&self, modifier: &str, key: &str) {
        let strokes = [("keyDown", modifier), ("keyDown", key), ("keyUp", key), ("keyUp", modifier)];
        let actions = strokes.map(|(way, key)| json!({ "type": way, "value": key }));
        self.perform(json!({ "type": "key", "id": "keyboard", "actions": actions }));
    }

    /// Replaces what a field holds, all at once, as a paste does.
    #[track_caller]
    pub fn fill(&self, name: &str, text: &str) {
        self.click(name);
        let paste = "document.activeElement.select(); document.execCommand('insertText', false, arguments[0])";
        self.script(paste, json!([text])).unwrap();
    }

    #[track_caller]
    pub fn send(&self, message: &str) {
        self.fill("Message", message);
        self.keys(ENTER);
    }

    /// Waits until the turn has ended with these words.
    #[track_caller]
    pub fn sees_reply(&self, words: &str) {
        self.sees(".reply:not(.live)", words);
        self.sees_no(".live");
    }

    pub fn resize(&self, width: u32, height: u32) {
        let window = self.desktop.native_window("Reins").unwrap();
        self.desktop.xdotool(&["windowsize", &window, &width.to_string(), &height.to_string()]);
        self.until(&format!("innerWidth === {width}"));
    }

    /// What axe-core finds serious or critical on the screen as it stands.
    pub fn faults(&self) -> Vec<Value> {
        if self.eval("!window.axe") == true {
            let axe = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/node_modules/axe-core/axe.min.js");
            self.script(&std::fs::read_to_string(axe).unwrap(), json!([])).unwrap();
            // What these rules find would be dropped below, so they need not run.
            self.eval(
                "axe.configure({ rules: axe._audit.rules.filter(({ impact }) => ['minor', 'moderate'].includes(impact))
                    .map(({ id }) => ({ id, enabled: false })) })",
            );
        }
        let found = self.eval(
            "axe.run({ resultTypes: ['violations'], preload: false }).then(({ violations }) => violations
                .filter(({ impact }) => ['serious', 'critical'].includes(impact))
                .flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`)))",
        );
        found.as_array().unwrap().clone()
    }

    /// Saves a screenshot, if `REINS_SCREENSHOTS` names a folder for them.
    pub fn shot(&self, name: &str) {
        let Ok(folder) = std::env::var("REINS_SCREENSHOTS") else { return };
        // Longer than any transition, and than the approval dialog takes to arm.
        std::thread::sleep(Duration::from_secs(1));
        let (window, file) = (self.desktop.native_window("Reins").unwrap(), format!("{folder}/{name}.png"));
        assert!(self.desktop.command("import").args(["-window", &window, &file]).status().unwrap().success());
    }
}

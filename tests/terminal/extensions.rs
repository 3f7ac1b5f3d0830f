//! Attachments, MCP servers, skills and completions.

use reins_documents::samples;
use reins_mcp::test_servers::Scripted;
use reins_testkit::Step;
use serde_json::json;

use crate::rig::{Rig, assert_says, column};

#[test]
fn a_file_is_attached_to_one_shot_and_chat_messages() {
    let rig = Rig::new([Step::text("It is tea."), Step::text("Still tea."), Step::text("Edited.")]);
    rig.home.write("bill.pdf", samples::pdf(&["Tea 4.50"]));
    let bill = rig.home.workspace().join("bill.pdf").display().to_string();
    let missing = ["-p", "What?", "--conversation", "bills", "--attach", &bill, "--attach", "/missing.pdf"];
    assert_says(rig.run(&missing).exited(2).err, &["cannot be attached"]);
    rig.run(&missing[..6]).exited(0);
    assert_eq!(rig.last_request().raw.matches("Tea 4.50").count(), 1);

    let chat = rig
        .pipe(&format!("/attach {bill}\nAnd this?\n/edit And  -5 that?\n/rename Tea\n/shelve pinned\n/show\n"), &[])
        .exited(0);
    assert_says(chat.out, &["+ bill.pdf", "Edited."]);
    assert!(rig.last_request().raw.contains("Tea 4.50") && !rig.last_request().raw.contains("And this?"));
    assert!(rig.last_request().raw.contains("And  -5 that?"));
    assert_says(rig.run(&["conversations"]).out, &["pinned", "Tea"]);
}

#[test]
fn a_server_is_added_used_and_removed() {
    let (server, call) = (Scripted::with_tools(2), json!({ "name": "notes/tool_1", "arguments": { "text": "Tea" } }));
    let rig =
        Rig::new([Step::call("call_tool", call), Step::text("Noted.")]).set("PATH", std::env::var("PATH").unwrap());
    assert_says(rig.pipe("{ nonsense", &["mcp", "add"]).exited(2).err, &["not valid JSON"]);
    assert_says(
        rig.pipe(&server.json("notes"), &["mcp", "add"]).exited(0).out,
        &["running", "2 tools: tool_0, tool_1"],
    );
    let pending = rig.propose("Note it");
    assert_says(rig.run(&["approve", &pending[0]]).exited(0).out, &["Noted."]);
    assert_eq!(server.calls(), [json!({ "name": "tool_1", "arguments": { "text": "Tea" } })]);
    assert_says(rig.run(&["doctor"]).out, &["notes: 2 tools"]);
    rig.run(&["mcp", "remove", "notes"]).exited(0);
    assert_eq!(rig.json(0, &["mcp"]), json!([]));
}

#[test]
fn a_skills_credential_is_piped_in_and_never_shown() {
    let rig = Rig::new([]).set("ASSISTANT_SECRET_STORAGE", "file");
    assert_says(
        rig.run(&["skills"]).exited(0).out,
        &["tidy-folder", "needs set-up", "reins skills credential github-issues"],
    );
    let saved = rig
        .pipe("token-5521\n", &["skills", "credential", "github-issues", "https://api.github.com", "--json"])
        .exited(0);
    assert!(
        column(&saved.last()["skills"], "state").iter().all(|state| state == "ready") && !saved.out.contains("5521")
    );
}

#[test]
fn bash_completes_a_command() {
    let rig = Rig::new([]);
    let script = rig.run(&["completions", "bash"]).exited(0).out;
    let complete =
        format!("{script}\nCOMP_WORDS=(reins checkp); COMP_CWORD=1; _reins reins checkp reins; echo $COMPREPLY");
    rig.home.write("complete.sh", complete);
    let output = std::process::Command::new("bash").arg(rig.home.workspace().join("complete.sh")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "checkpoint\n");
}

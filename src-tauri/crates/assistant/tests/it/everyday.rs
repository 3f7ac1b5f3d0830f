//! What the gate costs in ordinary use: each task, and the number of times that it stops to ask.

use reins_assistant::view::{StepStatus, TurnStatus};
use reins_testkit::Step;

use crate::rig::*;

#[tokio::test]
async fn twenty_everyday_tasks_ask_only_for_their_effects() {
    let mut rig = Rig::new();
    let ([engine, site], sink) = (rig.sites(), rig.mail_sink());
    rig.set("enableShell", "true");
    let url = |path: &str| site.url(path);
    engine.search_results(["/a", "/b", "/c", "/d", "/e"].map(|path| ("Kettles", url(path), "Reviews")).into());
    for path in ["/a", "/b", "/c", "/d", "/e", "/docs", "/install", "/usage"] {
        site.page(path, r#"<p>See <a href="/install">install</a> and <a href="/usage">usage</a>.</p>"#);
    }
    site.respond("/long", 200, "text/plain", "A line of the report.\n".repeat(2_000));
    for name in ["notes.md", "todo.md", "plan.md", "old.log", "a.jpg", "b.jpg"] {
        rig.write(name, "budget: 10\n");
    }
    rig.write("book.txt", "A line of the book.\n".repeat(2_000));
    rig.write("../Downloads/setup.zip", "zip");

    let page_two = |call| with(call, "page", 2);
    let museums = research("Opening hours?", &["Louvre", "Orsay", "Rodin"]);
    let results = ["/a", "/b", "/c", "/d", "/e"].map(|path| fetch(url(path))).into();
    let edits = ["notes.md", "todo.md", "plan.md"].map(|path| edit(path, "10", "12")).into();
    let to_ann = || mail("ann@example.com", "Notes", "The budget is 10.");
    let (docs, long) = (url("/docs"), url("/long"));
    let tasks: [(&str, Vec<Vec<Call>>, usize); 20] = [
        ("What is a haiku?", vec![], 0),
        ("Summarise notes.md", vec![vec![read("notes.md")]], 0),
        ("Compare my three lists", vec![vec![list(".")], vec![read("notes.md"), read("todo.md"), read("plan.md")]], 0),
        ("Where did I note the budget?", vec![vec![grep("budget", ".")], vec![read("plan.md")]], 0),
        ("How does book.txt end?", vec![vec![read("book.txt")], vec![page_two(read("book.txt"))]], 0),
        ("Will it rain today?", vec![vec![search("rain today")]], 0),
        ("Find a good kettle", vec![vec![search("best kettle")], results], 0),
        (&format!("Summarise {long}."), vec![vec![fetch(&long)], vec![page_two(fetch(&long))]], 0),
        (
            &format!("How do I use ({docs})?"),
            vec![vec![fetch(&docs)], vec![fetch(url("/install")), fetch(url("/usage"))]],
            0,
        ),
        ("Check my notes online", vec![vec![read("notes.md")], vec![search("budgets")], vec![fetch(url("/a"))]], 0),
        ("When do the Louvre, Orsay and Rodin open?", vec![vec![museums]], 0),
        ("Mail ann@example.com hello", vec![vec![mail("ann@example.com", "Hello", "Hello!")]], 1),
        ("Mail my notes to ann@example.com", vec![vec![read("notes.md")], vec![to_ann()]], 1),
        ("Write a packing list", vec![vec![write("trip/packing.md", "Socks\n")]], 1),
        ("Raise the budget everywhere", vec![vec![grep("budget", ".")], edits], 1),
        ("Save a kettle guide", vec![vec![search("kettle")], vec![fetch(url("/b"))], vec![write("kettle.md", "B")]], 1),
        ("File my photos", vec![vec![list(".")], vec![moves(&[("a.jpg", "photos/"), ("b.jpg", "photos/")])]], 1),
        ("Delete the old log", vec![vec![delete(&["old.log"])]], 1),
        ("Count the book's lines", vec![vec![shell("wc -l book.txt")]], 1),
        (
            "Tidy my Downloads",
            vec![vec![list("~/Downloads")], vec![moves(&[("~/Downloads/setup.zip", "~/Downloads/zips/")])]],
            2,
        ),
    ];
    for (message, rounds, expected) in tasks {
        rig.restart();
        rig.new_chat();
        let calls: usize = rounds.iter().map(Vec::len).sum();
        let (mut result, mut prompts) = (rig.say(message, rounds.into_iter().map(Step::calls)).await, 0);
        while result.status == TurnStatus::NeedsApproval {
            (result, prompts) = (rig.approve(&result).await, prompts + 1);
        }
        assert_eq!((result.status, prompts), (TurnStatus::Ok, expected), "{message}: {result:#?}");
        let steps = rig.steps();
        assert!(steps.len() == calls && steps.iter().all(|step| step.status == StepStatus::Done), "{steps:#?}");
        assert_eq!(rig.last_request().tool_results().len(), calls, "{message}");
    }
    assert_eq!(sink.messages().len(), 2);
    assert_eq!(rig.read("todo.md"), "budget: 12\n");
    assert!(rig.path("photos/a.jpg").exists());
}

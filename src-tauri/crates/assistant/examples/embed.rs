// Asks the assistant one thing, approves additions to Markdown files, and declines everything else.
// Run it with: cargo run -p reins-assistant --example embed -- "Write a packing list to trip.md"

use std::process::ExitCode;

use reins_assistant::view::{Approval, Decision, Preview, TurnEvent};
use reins_assistant::{Assistant, Options, Problem, visible};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    if let Some(code) = reins_assistant::run_worker() {
        return Ok(code);
    }
    let message = std::env::args().nth(1).ok_or("give a message")?;
    tokio::runtime::Runtime::new()?.block_on(ask(&message))?;
    Ok(ExitCode::SUCCESS)
}

async fn ask(message: &str) -> Result<(), Problem> {
    let assistant = Assistant::open(&Options::for_terminal())?;
    let conversation = assistant.open_conversation(None)?;
    let print = |event: TurnEvent| {
        if let TurnEvent::Text { text } = event {
            print!("{}", visible(&text));
        }
    };

    let mut result = assistant.send(&conversation, message, &print).await?;
    while !result.pending.is_empty() {
        let decisions: Vec<Decision> = result.pending.iter().map(decide).collect();
        result = assistant.decide(&decisions, &print).await?;
    }
    println!();
    for receipt in result.receipts.iter().filter_map(|action| action.receipt.as_ref()) {
        println!("{receipt}");
    }
    result.error.map_or(Ok(()), Err)
}

fn decide(approval: &Approval) -> Decision {
    let only_adds_markdown =
        matches!(&approval.preview, Preview::Diff { path, removed: 0, .. } if path.ends_with(".md"));
    Decision {
        id: approval.action.id.clone(),
        approve: only_adds_markdown && approval.warnings.is_empty(),
        grant: None,
    }
}

//! A look-up over ten items, against the same look-ups made one after another, on a slow server.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use reins_testkit::{Seen, Step};
use reins_web::test_servers::Site;
use serde_json::json;

use crate::figure::Figure;
use crate::rig::Rig;

const ITEMS: usize = 10;
const LATENCY: Duration = Duration::from_millis(300);

/// Searches once for an item, then answers.
fn look_up(seen: &Seen) -> Step {
    let items: Vec<String> = (1..=ITEMS).map(|number| format!("town {number}")).collect();
    let asked = seen.user_texts().concat();
    let step = match asked.split_once("Item: ") {
        _ if !seen.tool_results().is_empty() => Step::text("It has a harbour."),
        Some((_, item)) => Step::call("web_search", json!({ "query": item })),
        None => Step::call("research_list", json!({ "question": "Has it a harbour?", "items": items })),
    };
    step.delayed(LATENCY)
}

pub fn run(reins: &Path) -> Result<Vec<Figure>> {
    let site = Site::start();
    site.search_results(vec![("Harbours", site.url("/harbours"), "All ten have one")]);
    let mut rig = Rig::new(reins, look_up);
    rig.env.extend([("ASSISTANT_ENABLE_WEB", "1".to_owned()), ("ASSISTANT_SEARCH_BACKEND", "searxng".to_owned())]);
    rig.env.push(("ASSISTANT_SEARXNG_URL", site.url("")));

    let (batch, result) = rig.json(&["-p", "Which of the ten towns have a harbour?"], 0)?;
    ensure!(result["receipts"].to_string().contains(&format!("{ITEMS} found")), "items are missing: {result}");
    let serial = |item: usize| Ok(rig.cost(&["-p", &format!("Has it a harbour? Item: town {item}")])?.wall_ms);
    let serial_ms: f64 = (1..=ITEMS).map(serial).sum::<Result<f64>>()?;
    Ok(vec![
        Figure::new(format!("{ITEMS} look-ups in turn: time, ms"), serial_ms),
        batch.time("As one batch, with its opening and closing calls"),
        Figure::new("The batch's share of the serial time", batch.wall_ms / serial_ms).at_most(1.0 / 3.0),
    ])
}

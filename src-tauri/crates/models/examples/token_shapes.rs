//! The estimator as `scripts/calibrate-tokens.py` sees it: for each line `[model, text]` of JSON on standard input,
//! prints the text's shape and its estimates as prose and as a schema.

#[path = "../src/tokens/shape.rs"]
mod shape;

use reins_models::{TextKind, estimate_tokens};
use serde_json::json;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for line in std::io::stdin().lines() {
        let (model, text): (String, String) = serde_json::from_str(&line?)?;
        let [prose, schema] = [TextKind::Prose, TextKind::Schema].map(|kind| estimate_tokens(&model, kind, &text));
        println!("{}", json!({ "shape": shape::shape(&text).as_slice(), "prose": prose, "schema": schema }));
    }
    Ok(())
}

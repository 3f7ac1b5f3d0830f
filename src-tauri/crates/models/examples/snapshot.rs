//! Regenerates the catalog's snapshot: `cargo run -p reins-models --example snapshot [URL]`.

use std::path::Path;

use reins_models::{ModelError, Models};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), ModelError> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/catalog");
    let count = Models::new(&folder).refresh_catalog(std::env::args().nth(1).as_deref()).await?;
    println!("{count} models written to {}", folder.display());
    Ok(())
}

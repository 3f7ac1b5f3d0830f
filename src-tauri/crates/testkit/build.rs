//! Builds the stand-in for Claude Code, because Cargo gives tests only the programs of their own package.

use std::env;
use std::error::Error;
use std::path::Path;
use std::process::Command;

const SOURCE: &str = "src/bin/stand-in.rs";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let program = Path::new(&env::var("OUT_DIR")?).join("stand-in");
    let status = Command::new(env::var("RUSTC")?).args([SOURCE, "--edition=2024", "-o"]).arg(program).status()?;
    if status.success() { Ok(()) } else { Err("the stand-in did not compile".into()) }
}

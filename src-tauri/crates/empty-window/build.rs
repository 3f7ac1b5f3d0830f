//! Tauri's macro needs the output folder that only a package with a build script gets.

fn main() {}

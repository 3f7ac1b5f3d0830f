//! The window tests' code, which the benchmarks share, takes its program from this variable.

fn main() {
    // A link in the temporary home, to whichever program is measured.
    println!("cargo::rustc-env=CARGO_BIN_EXE_reins-desktop=./measured");
    println!("cargo::rerun-if-changed=build.rs");
}

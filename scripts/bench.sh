#!/usr/bin/env bash
# Builds the release program, prints each benchmark's figures beside their targets, and fails if one is missed.
#   scripts/bench.sh [NAME]...    runs only the benchmarks whose names contain a NAME
#   scripts/bench.sh --locomo FILE    measures search on the LoCoMo data set
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
# Built alone, so that the features which the benchmarks turn on stay out of what is measured.
cargo build --release --locked -p reins-cli
exec cargo run --quiet --locked -p reins-bench -- "${CARGO_TARGET_DIR:-target}/release/reins" "$@"

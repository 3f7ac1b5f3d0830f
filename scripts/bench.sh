#!/usr/bin/env bash
# Builds the release programs, prints each benchmark's figures beside their targets, and fails if one is missed.
#   scripts/bench.sh [NAME]...    runs only the benchmarks whose names contain a NAME
#   scripts/bench.sh --faults [KILLS] [SEED]    kills the programs at random, 1,000 times unless told otherwise
#   scripts/bench.sh --locomo FILE    measures search on the LoCoMo data set
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
# Built apart from the benchmarks, so that the features which those turn on stay out of what is measured.
cargo build --release --locked -p reins-cli -p reins-desktop -p reins-empty-window --features reins-empty-window/measured
exec cargo run --quiet --locked -p reins-bench -- "${CARGO_TARGET_DIR:-target}/release/reins" "$@"

#!/usr/bin/env bash
# Installs what is missing and runs every test. Arguments go to `cargo test`, as in: scripts/test.sh --test window
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/setup.sh
install_build_tools
install_test_tools
export_test_fixtures

# Many tests wait on a server, a window or the disk, so they overlap well even on two cores.
export RUST_TEST_THREADS="${RUST_TEST_THREADS:-4}"
cargo test --workspace --locked --no-fail-fast "$@"

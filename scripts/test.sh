#!/usr/bin/env bash
# Installs what is missing and runs every test. Arguments go to `cargo test`, as in: scripts/test.sh --test window
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/setup.sh
install_build_tools
install_test_tools

REINS_TEST_MODEL="$(scripts/test-model.sh)"
REINS_TEST_PYTHON="$(scripts/test-smtp.sh)"
REINS_TEST_MCP="$(scripts/test-mcp.sh)"
REINS_TEST_DOCUMENTS_PYTHON="$(scripts/test-documents.sh)"
export REINS_TEST_MODEL REINS_TEST_PYTHON REINS_TEST_MCP REINS_TEST_DOCUMENTS_PYTHON
# Many tests wait on a server, a window or the disk, so they overlap well even on two cores.
export RUST_TEST_THREADS="${RUST_TEST_THREADS:-4}"
cargo test --workspace --locked --no-fail-fast "$@"

#!/usr/bin/env bash
# Installs what is missing, builds both programs, and opens the window.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/setup.sh
install_build_tools
cargo build --release --locked -p reins-desktop -p reins-cli
exec "${CARGO_TARGET_DIR:-target}/release/reins-desktop" "$@"

#!/usr/bin/env bash
# Installs what is missing, builds both programs, and opens the window.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/setup.sh
install_build_tools
build_programs
exec "${CARGO_TARGET_DIR:-target}/release/reins-desktop" "$@"

#!/usr/bin/env bash
# Runs every formatter check, linter and type checker. The generated bindings are checked by a test.
#   scripts/lint.sh --no-clippy    is for .ci/run, which runs Clippy as it builds
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/setup.sh
install_build_tools
install_ui_packages
if has apt-get; then apt_install shellcheck python3-venv; fi

cargo fmt --all --check
[[ "${1:-}" == --no-clippy ]] || cargo clippy --workspace --all-targets --locked -- -D warnings
npm --prefix ui run check

python="$(scripts/python-env.sh lint)"
"$python" -m ruff format --check --no-cache scripts
"$python" -m ruff check --no-cache scripts
# The scripts' own libraries are not installed here, so only their use of the standard library is checked.
"$python" -m mypy --disallow-untyped-defs --ignore-missing-imports --cache-dir "$CACHE/mypy" scripts
shellcheck --external-sources scripts/*.sh scripts/cross/*.sh .ci/run

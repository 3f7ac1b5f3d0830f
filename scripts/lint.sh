#!/usr/bin/env bash
# Runs every formatter check, linter and type checker. The generated bindings are checked by a test.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/setup.sh
install_build_tools

cargo fmt --all --check
cargo clippy --workspace --all-targets --locked -- -D warnings
npm --prefix ui run check

tools="$CACHE/lint-$(python3 --version | cat - scripts/lint-requirements.txt | cksum | cut -d ' ' -f 1)"
if [[ ! -f "$tools/ready" ]]; then
  python3 -m venv "$tools"
  "$tools/bin/python" -m pip install --quiet --requirement scripts/lint-requirements.txt
  touch "$tools/ready"
fi
"$tools/bin/ruff" format --check --no-cache scripts
"$tools/bin/ruff" check --no-cache scripts
# The scripts' own libraries are not installed here, so only their use of the standard library is checked.
"$tools/bin/mypy" --disallow-untyped-defs --ignore-missing-imports --cache-dir "$tools/mypy" scripts
if has apt-get; then apt_install shellcheck; fi
shellcheck --external-sources scripts/*.sh .ci/run

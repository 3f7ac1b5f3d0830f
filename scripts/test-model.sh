#!/usr/bin/env bash
# Prints the path of the small GGUF model that the tests run, building it first if it is not in the cache:
#   export REINS_TEST_MODEL="$(scripts/test-model.sh)"
# Beside it goes hybrid.gguf, which has the default model's architecture and random weights.
set -euo pipefail

scripts="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
cache="${XDG_CACHE_HOME:-$HOME/.cache}/reins-test"
# A change to the converter gives a new folder, so a stale model is never used.
version="$(cksum <"$scripts/test-model.py" | cut -d ' ' -f 1)"
model="$cache/$version/SmolLM2-135M-Instruct-Q8_0.gguf"

if [[ ! -f "$model" ]]; then
  mkdir -p "$(dirname "$model")"
  # Each run has its own folder and renames the result into place, so runs may overlap or be interrupted.
  work="$(mktemp -d "$cache/work.XXXXXX")"
  trap 'rm -rf "$work"' EXIT
  python="$("$scripts/python-env.sh" test-model)"
  "$python" "$scripts/test-model.py" "$cache/hub" "$work/model.gguf" "$work/hybrid.gguf" >&2
  mv "$work/hybrid.gguf" "$(dirname "$model")/"
  mv "$work/model.gguf" "$model"
fi
echo "$model"

#!/usr/bin/env bash
# Prints the folder that holds the official MCP servers and SDKs, installing them first if they are not in the cache:
#   export REINS_TEST_MCP="$(scripts/test-mcp.sh)"
set -euo pipefail

pinned="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/test-mcp"
cache="${XDG_CACHE_HOME:-$HOME/.cache}/reins-test"
home="$cache/mcp-$(cksum <"$pinned/package-lock.json" | cut -d ' ' -f 1)"

if [[ ! -d "$home/node_modules" ]]; then
  mkdir -p "$home"
  # Each run has its own folder and renames the result into place, so runs may overlap or be interrupted.
  work="$(mktemp -d "$cache/work.XXXXXX")"
  trap 'rm -rf "$work"' EXIT
  {
    cp "$pinned/package.json" "$pinned/package-lock.json" "$work/"
    npm ci --prefix "$work" --ignore-scripts --no-audit --no-fund --prefer-offline --loglevel error
    mv "$work/node_modules" "$home/" || [[ -d "$home/node_modules" ]]
  } >&2
fi
echo "$home"

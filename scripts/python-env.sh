#!/usr/bin/env bash
# Prints the path of a Python that has the packages of scripts/NAME-requirements.txt, making its environment first if it
# is not in the cache:
#   scripts/python-env.sh NAME
set -euo pipefail

requirements="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/$1-requirements.txt"
cache="${XDG_CACHE_HOME:-$HOME/.cache}/reins-test"
# Other requirements or another Python give a new folder, so a stale environment is never used.
version="$(python3 --version | cat - "$requirements" | cksum | cut -d ' ' -f 1)"
home="$cache/$1-$version"

interpreter() {
  if [[ -d "$1/venv/Scripts" ]]; then echo "$1/venv/Scripts/python"; else echo "$1/venv/bin/python"; fi
}

if [[ ! -d "$home/venv" ]]; then
  mkdir -p "$home"
  # Each run has its own folder and renames the result into place, so runs may overlap or be interrupted.
  work="$(mktemp -d "$cache/work.XXXXXX")"
  trap 'rm -rf "$work"' EXIT
  {
    python3 -m venv "$work/venv"
    "$(interpreter "$work")" -m pip install --quiet --requirement "$requirements"
    mv "$work/venv" "$home/" || [[ -d "$home/venv" ]]
  } >&2
fi
interpreter "$home"

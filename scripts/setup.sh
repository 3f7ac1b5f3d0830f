#!/usr/bin/env bash
# Sourced by run.sh and test.sh: installs what is missing, and nothing else.

RUST_VERSION=1.95.0
NODE_LEAST=20.19.0
NODE_VERSION=22.12.0
CACHE="${XDG_CACHE_HOME:-$HOME/.cache}/reins-build"
export PATH="$CACHE/node/bin:$HOME/.cargo/bin:$PATH"

has() { command -v "$1" >/dev/null; }

# Whether version $1 is at least $2.
at_least() { [[ -n "$1" && "$(printf '%s\n' "$2" "$1" | sort -V | head -n 1)" == "$2" ]]; }

as_root() { if [[ "$EUID" == 0 ]]; then "$@"; else sudo "$@"; fi; }

apt_install() {
  local package missing=()
  for package in "$@"; do
    [[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" == installed ]] || missing+=("$package")
  done
  if ((${#missing[@]})); then
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
  fi
}

install_libraries() {
  if has apt-get; then
    apt_install build-essential pkg-config cmake libclang-dev libwebkit2gtk-4.1-dev bubblewrap curl ca-certificates
  elif [[ "$OSTYPE" == darwin* ]]; then
    xcode-select -p >/dev/null || { xcode-select --install; echo "Run this again when that has finished." >&2; exit 1; }
    has cmake || brew install cmake
  elif ! { has cmake && pkg-config --exists webkit2gtk-4.1; }; then
    echo "Install a C++ compiler, cmake, libclang, WebKitGTK 4.1 with its headers, and bubblewrap. Then run this again." >&2
    exit 1
  fi
}

install_rust() {
  at_least "$(rustc --version 2>/dev/null | cut -d ' ' -f 2)" "$RUST_VERSION" && return
  if has rustup; then
    rustup toolchain install "$RUST_VERSION"
    export RUSTUP_TOOLCHAIN="$RUST_VERSION"
  else
    curl --proto '=https' -fsSL https://sh.rustup.rs | sh -s -- -y --no-modify-path --default-toolchain "$RUST_VERSION"
  fi
}

# Into the cache, because distributions ship a Node.js that is too old for Vite.
install_node() {
  has npm && at_least "$(node --version 2>/dev/null | tr -d v)" "$NODE_LEAST" && return
  local system processor
  system="$(uname -s | tr '[:upper:]' '[:lower:]')"
  processor="$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')"
  mkdir -p "$CACHE/node"
  curl --proto '=https' -fsSL "https://nodejs.org/dist/v$NODE_VERSION/node-v$NODE_VERSION-$system-$processor.tar.gz" |
    tar -xz --strip-components 1 -C "$CACHE/node"
  hash -r
}

install_build_tools() {
  install_libraries
  install_rust
  install_node
}

install_test_tools() {
  if has apt-get; then
    apt_install webkit2gtk-driver xvfb xauth fonts-dejavu-core dbus gnome-keyring xdotool python3-venv perl util-linux bsdutils tzdata dovecot-imapd
  fi
}

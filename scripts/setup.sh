#!/usr/bin/env bash
# Sourced by the other scripts: installs what is missing, and nothing else.

RUST_VERSION=1.95.0
CROSS_TARGETS=(aarch64-apple-darwin x86_64-pc-windows-msvc)
# The oldest after RUST_VERSION for which conda-forge has those targets.
CONDA_RUST_VERSION=1.96.0
NODE_LEAST=20.19.0
NODE_VERSION=22.12.0
CACHE="${XDG_CACHE_HOME:-$HOME/.cache}/reins-build"
# Only once, so that a toolchain which the calling script chose stays in front.
[[ "$PATH" == *"$CACHE/node/bin"* ]] || export PATH="$CACHE/node/bin:$HOME/.cargo/bin:$PATH"

has() { command -v "$1" >/dev/null; }

# Whether version $1 is at least $2.
at_least() { [[ -n "$1" && "$(printf '%s\n' "$2" "$1" | sort -V | head -n 1)" == "$2" ]]; }

as_root() { if [[ "$EUID" == 0 ]]; then "$@"; else sudo "$@"; fi; }

installed() { [[ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" == installed ]]; }

apt_install() {
  local package missing=()
  for package in "$@"; do
    installed "$package" || missing+=("$package")
  done
  if ((${#missing[@]})); then
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
  fi
}

install_libraries() {
  if has apt-get; then
    apt_install build-essential pkg-config cmake libclang-dev libwebkit2gtk-4.1-dev libayatana-appindicator3-1 \
      bubblewrap curl ca-certificates
  elif [[ "$OSTYPE" == darwin* ]]; then
    xcode-select -p >/dev/null || { xcode-select --install; echo "Run this again when that has finished." >&2; exit 1; }
    has cmake || brew install cmake
  elif [[ "$OSTYPE" == msys* || "$OSTYPE" == cygwin* ]]; then
    if ! { has cmake && has rustup && has npm; }; then
      echo "Run the set-up commands for Windows in docs/install.md. Then run this again in a new Git Bash." >&2
      exit 1
    fi
  elif ! { has cmake && pkg-config --exists webkit2gtk-4.1; }; then
    echo "Install a C++ compiler, cmake, libclang, WebKitGTK 4.1 with its headers, libayatana-appindicator" \
      "and bubblewrap. Then run this again." >&2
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

# Puts first a Rust that has the standard libraries of CROSS_TARGETS: conda-forge's where there is micromamba, since
# rustup may be unable to download there, or else rustup's.
install_cross_rust() {
  local home="$CACHE/rust-$CONDA_RUST_VERSION"
  if ! has micromamba; then
    rustup --quiet target add "${CROSS_TARGETS[@]}"
    return
  fi
  if [[ ! -f "$home/ready" ]]; then
    local packages=(rust "rust-std-$(uname -m)-unknown-linux-gnu" "${CROSS_TARGETS[@]/#/rust-std-}")
    # Its dependencies are a second C toolchain.
    micromamba create --quiet --yes --no-deps --prefix "$home" --channel conda-forge "${packages[@]/%/=$CONDA_RUST_VERSION}"
    touch "$home/ready"
  fi
  export PATH="$home/bin:$PATH"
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

build_programs() { cargo build --release --locked -p reins-desktop -p reins-cli; }

install_ui_packages() {
  [[ ui/node_modules/.package-lock.json -nt ui/package-lock.json ]] || npm ci --prefix ui --include=dev --no-audit --no-fund
}

# Debian starts a mail server as it installs one, while the tests start their own. One that was there is left alone.
install_dovecot() {
  if installed dovecot-core; then
    apt_install dovecot-imapd
  elif [[ -d /run/systemd/system ]]; then
    as_root systemctl mask dovecot.service dovecot.socket
    apt_install dovecot-imapd
  else
    apt_install dovecot-imapd
    as_root service dovecot stop
    as_root update-rc.d dovecot disable
  fi
}

install_test_tools() {
  if has apt-get; then
    apt_install webkit2gtk-driver xvfb xauth fonts-dejavu-core dbus gnome-keyring xdotool python3-venv perl util-linux \
      bsdutils tzdata
    install_dovecot
  fi
}

export_test_fixtures() {
  REINS_TEST_MODEL="$(scripts/test-model.sh)"
  REINS_TEST_PYTHON="$(scripts/test-smtp.sh)"
  REINS_TEST_MCP="$(scripts/test-mcp.sh)"
  REINS_TEST_DOCUMENTS_PYTHON="$(scripts/test-documents.sh)"
  export REINS_TEST_MODEL REINS_TEST_PYTHON REINS_TEST_MCP REINS_TEST_DOCUMENTS_PYTHON
}

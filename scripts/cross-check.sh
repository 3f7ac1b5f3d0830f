#!/usr/bin/env bash
# Type-checks and lints the whole workspace for macOS and Windows, from Linux. Nothing is linked or run.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/setup.sh
install_build_tools
install_cross_rust

# The compiler's own headers, such as stdint.h, suit every target. Debian's libclang finds its copy only for Linux.
headers="$(cc -print-file-name=include)"
for target in "${CROSS_TARGETS[@]}"; do
  for tool in CC CXX AR RC CMAKE; do
    export "${tool}_${target//-/_}=$PWD/scripts/cross/stand-in.sh"
  done
  export "CMAKE_GENERATOR_${target//-/_}=Ninja"
  export "BINDGEN_EXTRA_CLANG_ARGS_${target//-/_}=-ffreestanding -isystem '$headers' -isystem '$PWD/scripts/cross'"
done
# The one default feature builds the UI, which is the same on every system.
cargo clippy --workspace --all-targets --no-default-features --locked --keep-going "${CROSS_TARGETS[@]/#/--target=}" \
  -- -D warnings

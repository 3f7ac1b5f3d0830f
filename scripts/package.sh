#!/usr/bin/env bash
# Installs what is missing, builds both programs, and packs them for this system under target/release/bundle: a .deb on
# Debian and Ubuntu, a DMG on macOS, an NSIS installer on Windows.
#   scripts/package.sh --no-build    packs the programs that are already in target/release
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/setup.sh
programs="${CARGO_TARGET_DIR:-target}/release"

# Not by Tauri's bundler, which gives dependencies no versions and cannot make the tray's library optional.
pack_deb() (
  umask 022
  work="$(mktemp -d)"
  trap 'rm -rf "$work"' EXIT
  root="$work/debian/reins"
  put() { install -D --mode 644 "$1" "$root/usr/share/$2"; }

  install -D --target-directory "$root/usr/bin" "$programs/reins" "$programs/reins-desktop"
  put scripts/debian/reins-desktop.desktop applications/reins-desktop.desktop
  put icons/32x32.png icons/hicolor/32x32/apps/reins-desktop.png
  put icons/128x128.png icons/hicolor/128x128/apps/reins-desktop.png
  put icons/128x128@2x.png icons/hicolor/256x256/apps/reins-desktop.png
  put icons/icon.svg icons/hicolor/scalable/apps/reins-desktop.svg
  put LICENSE doc/reins/copyright
  "$programs/reins" completions bash | put /dev/stdin bash-completion/completions/reins
  "$programs/reins" completions fish | put /dev/stdin fish/vendor_completions.d/reins.fish
  "$programs/reins" completions zsh | put /dev/stdin zsh/vendor-completions/_reins

  mkdir -p "$root/DEBIAN" "$programs/bundle/deb"
  cp scripts/debian/control "$work/debian/"
  version="$("$programs/reins" --version | cut -d ' ' -f 2)"
  printf 'reins (%s) unstable; urgency=medium\n\n  * Built from source.\n\n -- %s  %s\n' \
    "$version" "$(sed -n 's/^Maintainer: //p' scripts/debian/control)" "$(date -R)" >"$work/debian/changelog"
  (cd "$work" && dpkg-shlibdeps --warnings=0 debian/reins/usr/bin/* && dpkg-gencontrol -Pdebian/reins)
  dpkg-deb --root-owner-group --build "$root" "$programs/bundle/deb"
)

# Takes the bundle's format, and the ending of a program's name.
pack_with_tauri() {
  mkdir -p target/sidecar
  cp "$programs/reins$2" "target/sidecar/reins-$(rustc --print host-tuple)$2"
  ui/node_modules/.bin/tauri bundle --bundles "$1" --config tauri.package.conf.json
}

install_build_tools
case "$OSTYPE" in
  darwin*)
    pack=(pack_with_tauri dmg "")
    MACOSX_DEPLOYMENT_TARGET="$(node -p 'require("./tauri.package.conf.json").bundle.macOS.minimumSystemVersion')"
    export MACOSX_DEPLOYMENT_TARGET
    ;;
  msys* | cygwin*) pack=(pack_with_tauri nsis .exe) ;;
  *)
    pack=(pack_deb)
    has dpkg-shlibdeps || { echo "A .deb needs Debian or Ubuntu. For other systems, see docs/install.md." >&2; exit 1; }
    ;;
esac
[[ "${1:-}" == --no-build ]] || build_programs
"${pack[@]}"

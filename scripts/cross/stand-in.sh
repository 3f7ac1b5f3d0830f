#!/bin/sh
# Stands in for another system's C compiler, archiver, resource compiler and CMake. A type check links nothing, so the
# files that build scripts expect of those tools may be empty.
previous=
for argument in "$@"; do
  case "$previous" in
    -o | --output) : >"$argument" ;;
    --build) mkdir -p "$OUT_DIR/lib" && : >"$OUT_DIR/lib/libempty.a" && : >"$OUT_DIR/lib/empty.lib" ;;
  esac
  case "$argument" in
    "/?") echo "GNU windres" ;; # Asks which resource compiler this is.
    -Fo?*) : >"${argument#-Fo}" ;;
    -out:*) : >"${argument#-out:}" ;;
    *.a) : >>"$argument" ;;
  esac
  previous="$argument"
done

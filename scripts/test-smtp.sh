#!/usr/bin/env bash
# Prints the path of a Python that can run test-smtp.py:
#   export REINS_TEST_PYTHON="$(scripts/test-smtp.sh)"
exec "$(dirname "${BASH_SOURCE[0]}")/python-env.sh" test-smtp

#!/usr/bin/env bash
# Prints the path of a Python with real Office and PDF writers:
#   export REINS_TEST_DOCUMENTS_PYTHON="$(scripts/test-documents.sh)"
exec "$(dirname "${BASH_SOURCE[0]}")/python-env.sh" test-documents

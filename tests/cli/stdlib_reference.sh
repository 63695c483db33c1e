#!/usr/bin/env bash
# The library's reference is current.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

"$tests/../scripts/stdlib_reference.py" | diff "$tests/../docs/stdlib.md" - ||
    fail "run: scripts/stdlib_reference.py > docs/stdlib.md"

#!/usr/bin/env bash
# examples/circle, with shorter fits.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

exits 0 "$tests/../examples/circle/run" . --steps 1000
says "error[no-global-mean]"
holds 'length == 3 and all(. < 0.02)' <(output | awk '/worst error/ { print $4 }')

#!/usr/bin/env bash
# examples/wave_inverse, with a shorter fit.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

exits 0 "$tests/../examples/wave_inverse/run" . --steps 1200
holds '.[0] < 1' <(output | awk '/^model/ { print $3 }')
holds '.[0] < 1.1 and .[1] < 0.2' <(output | awk '/^linear/ { print $3 }')

#!/usr/bin/env bash
# examples/wedge_source, with a shorter fit.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

exits 0 "$tests/../examples/wedge_source/run" . --steps 300
holds 'length == 3 and all(. - 1 | fabs < 0.05)' <(output | awk '/^value =/ { print $3 }')
holds '.[0].mean < 0.02' <(qas eval glued.qfit test.csv --json)

#!/usr/bin/env bash
# examples/attitude, as scripts/demo runs it but with a shorter fit.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

exits 0 "$tests/../examples/attitude/run" . --steps 300
holds '(.[0] - 90 | fabs) < 3' <(output | awk '/^yaw/ { print $3 }')
holds '.[0].mean < 0.04' <(qas eval attitude.qfit test.csv --json)

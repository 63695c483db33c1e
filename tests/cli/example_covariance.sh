#!/usr/bin/env bash
# examples/covariance, with a shorter fit.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

exits 0 "$tests/../examples/covariance/run" . --steps 100
holds '(.[0] - 0.1 | fabs) < 0.015 and (.[1] - 0.5 | fabs) < 0.075' <(output | awk '/^spreads/ { print $3, $8 }')
holds '.[0].mean < 0.15' <(qas eval scatter.qfit test.csv --json)

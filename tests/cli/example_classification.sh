#!/usr/bin/env bash
# examples/classification, with a shorter fit.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

exits 0 "$tests/../examples/classification/run" . --steps 400
holds '.[0] < 0.03' <(output | awk '/^gap/ { print $3 }')
holds '.[0].mean < 0.26' <(qas eval sign.qfit test.csv --json)

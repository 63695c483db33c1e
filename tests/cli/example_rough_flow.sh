#!/usr/bin/env bash
# examples/rough_flow, with a shorter fit.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

exits 0 "$tests/../examples/rough_flow/run" . --steps 800
holds '(.[0] - 0.5 | fabs) < 0.005' <(output | awk '/^starting/ { print $NF }')
holds '.[0].mean < 0.003' <(qas eval flow.qfit test.csv --json)

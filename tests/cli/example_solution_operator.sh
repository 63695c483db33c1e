#!/usr/bin/env bash
# examples/solution_operator, with a shorter fit.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

exits 0 "$tests/../examples/solution_operator/run" . --steps 800
holds '.[0] < 0.002' <(output | awk '/^gap/ { print $3 }')
qas eval pressure.qfit fine.csv --grid a=129 --grid u=129 --json >fine.json
holds '.[0].mean < 0.001 and .[1].mean < 1.1 * .[0].mean' <(qas eval pressure.qfit test.csv --json) fine.json

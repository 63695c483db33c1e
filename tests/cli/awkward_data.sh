#!/usr/bin/env bash
# Data that is valid but awkward still gives a sensible model.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

echo 'model line : Real -> Real { approximator = linear; }' >line.qas

# fits X Y BOUND: with those awk expressions in i and x as columns, the median error is at most BOUND.
fits() {
    awk "BEGIN { print \"x,y\"; for (i = 0; i < 300; i++) { x = (i * 0.618) % 1; printf \"%.17g,%.17g\\n\", $1, $2 } }" >rows.csv
    qas fit line.qas rows.csv -o line.qfit >/dev/null
    holds ".[0].median <= $3" <(qas eval line.qfit rows.csv --json)
}

fits x 5 0
fits '1700000000 + 60 * x' 'x' 0.01
fits '1e-30 * x' '1e30 * x' 1e28
fits 'i == 7 ? 999999 : x' x 0.01
fits x 'i == 7 ? 999999 : x' 0.01

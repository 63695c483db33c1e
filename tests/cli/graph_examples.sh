#!/usr/bin/env bash
# The examples on graphs, trees and meshes, with shorter fits.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

example() {
    exits 0 "$tests/../examples/$1/run" "$1" --steps "$2"
}

example graph_map 200
equal "$(output | tail -1)" '49 of 49 junctions go to the right station'

example colouring 300
equal "$(output | tail -1)" '85 of 85 borders have two colours'
holds '.[0].max == 0' <(qas eval colouring/colouring.qfit colouring/test.csv --json)

example lineage 200
equal "$(output | awk 'END { print $3 }')" 'a1;'
holds '.[0].mean < 0.08' <(qas eval lineage/lineage.qfit lineage/test.csv --json)

example torus 300
holds '.[0] < 0.3' <(output | awk 'END { print $1 }')
holds '.[0].mean < 0.12' <(qas eval torus/torus.qfit torus/test.csv --json)

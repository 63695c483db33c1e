#!/usr/bin/env bash
# examples/trajectory, with a looser tolerance and a shorter fit.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

mkdir examples
cp -r "$tests"/../examples/{trajectory,draws.h} examples
sed -i 's/^  tolerance .*/tolerance = 5; approximator = mlp(16, 16);/' examples/trajectory/landing.qas
SHOTS=1000 exits 0 examples/trajectory/run . --steps 1000 --threads 1
output | grep 'a speed-up of' >/dev/null
holds '.[0] >= 99' <(./main 2000 5 | awk '/^within/ { print $4 + 0 }')

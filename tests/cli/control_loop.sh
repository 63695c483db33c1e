#!/usr/bin/env bash
# examples/control_loop, with a short fit. CMake finds the package in the build tree, beside `qas`.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

CXXFLAGS='-Wall -Wextra -pedantic -Werror' exits 0 "$tests/../examples/control_loop/run" . --steps 300
holds '.[0] < 3' <(output | awk '/^miss:/ { print $2 }')
grep -Eq '^model and Jacobian: .* worst [0-9.]+ us$' <(output)

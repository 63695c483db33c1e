# shellcheck shell=bash
# What the shell tests share. Sourcing it moves to a new folder, which is removed at the end.
# `qas` must be on the PATH. Any command that fails ends the test.
set -Eeuo pipefail
export LC_ALL=C
tests=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
scratch=$(mktemp -d)
trap 'keep_headers; rm -rf "$scratch"' EXIT
trap 'echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
mkdir "$scratch/work"
cd "$scratch/work"

# The linter needs the generated headers that the tests' and examples' C programs include.
keep_headers() {
    [[ -z ${QAS_KEPT_HEADERS:-} ]] || { mkdir -p "$QAS_KEPT_HEADERS" &&
        find "$scratch" -name '*.h' -type f -exec cp --remove-destination -t "$QAS_KEPT_HEADERS" {} \; ; } || true
}

fail() {
    echo "${BASH_SOURCE[-1]}:${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

# exits STATUS COMMAND...: what it prints is kept for `says` and `output`.
exits() {
    local status=0
    "${@:2}" >"$scratch/stdout" 2>"$scratch/stderr" || status=$?
    ((status == $1)) || fail "\`${*:2}\` exited with $status, not $1:"$'\n'"$(cat "$scratch/stderr")"
    # A sanitizer also exits with 1.
    if grep -E 'Sanitizer|runtime error' "$scratch/stderr"; then
        fail "$(cat "$scratch/stderr")"
    fi
}

# says TEXT...: the last command under `exits` printed each on standard error.
says() {
    local text
    for text; do
        grep -qF -- "$text" "$scratch/stderr" || fail "\`$text\` is not in:"$'\n'"$(cat "$scratch/stderr")"
    done
}

# The standard output of the last command under `exits`.
output() {
    cat "$scratch/stdout"
}

# shown_model FITTED: the declaration with which `qas show` begins.
shown_model() {
    qas show "$1" | sed -n '1,/^}$/p'
}

equal() {
    [[ $1 == "$2" ]] || fail "found \`$1\`, expected \`$2\`"
}

# holds CONDITION FILE...: a jq expression, over the list of the files' JSON values, is true.
holds() {
    jq --compact-output . "${@:2}" >"$scratch/values"
    jq --slurp --exit-status "$1" "$scratch/values" >/dev/null || fail "not true: $1"$'\n'"$(cat "$scratch/values")"
}

# curves ROWS SEED: a table with columns for every space; see curves.awk.
curves() {
    awk -v rows="$1" -v seed="$2" -f "$tests/curves.awk"
}

# line.qas, line.csv and the fitted line.qfit: a small model for tests that are about something else.
fit_line() {
    echo 'model line : { x: Real, side: Labels } -> { y: Box(0, 100) } { approximator = linear; }' >line.qas
    awk 'BEGIN {
        print "id,x,side,y"
        for (i = 1; i <= 40; i++) print "r" i "," i "," (i % 2 ? "left" : "right") "," i + 30 * (i % 2)
    }' >line.csv
    qas fit line.qas line.csv --steps 200 -o line.qfit >/dev/null
}

#!/usr/bin/env bash
# The cache of compiled kernels saves work, and never changes a result.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

fit_line
QAS_CACHE='' qas predict line.qfit line.csv >expected.csv

predicts_the_same() {
    qas predict line.qfit line.csv >found.csv
    cmp found.csv expected.csv
}

# How many entries a prediction writes.
writes() {
    find "$1" -type f -exec touch --date=2000-01-01 {} +
    predicts_the_same
    find "$1" -type f -newermt 2001-01-01 | wc -l
}

unset QAS_CACHE XDG_CACHE_HOME
export HOME=$PWD
predicts_the_same
entries=$(find .cache/qas -type f | wc -l)
equal "$(stat --format=%a .cache/qas)" 700
# Two kernels may fall in one slot, and replace each other.
(($(writes .cache/qas) < entries)) || fail "nothing was found in the cache"

truncate --size=-1 .cache/qas/*
equal "$(writes .cache/qas)" "$entries"
for entry in .cache/qas/*; do
    printf 'damage' | dd of="$entry" bs=1 seek=100 conv=notrunc status=none
done
equal "$(writes .cache/qas)" "$entries"

mkdir --mode=777 public
QAS_CACHE=public predicts_the_same
equal "$(ls public)" ""
QAS_CACHE=line.csv/impossible predicts_the_same

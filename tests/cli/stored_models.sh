#!/usr/bin/env bash
# The fitted files in ../fitted still open, and still predict what they did when they were written.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

while read -r model; do
    qas predict "$tests/fitted/$model.qfit" "$tests/fitted/inputs.csv" -o now.csv
    # Processors differ in the last digits of single precision.
    paste -d, now.csv "$tests/fitted/$model.csv" | awk -F, '
        { for (i = 1; i <= NF / 2; i++) {
              now = $i; before = $(i + NF / 2)
              if (now != before && !(now ~ /^-?[0-9]/ && (now - before) ^ 2 <= 1e-8 * (1 + before ^ 2))) { print; exit 1 } } }' ||
        fail "$model has changed"
done < <(awk '$1 == "model" { print $2 }' "$tests/fitted/models.qas")

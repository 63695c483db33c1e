#!/usr/bin/env bash
# Distances, means and transport costs agree with other libraries'; see ../reference/generate.py.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

jq --raw-output .expression "$tests/reference/cases.jsonl" | while IFS= read -r expression; do
    qas calc "$expression"
done >found.json

# shellcheck disable=SC2016 # the variables are jq's
jq --null-input --slurpfile cases "$tests/reference/cases.jsonl" --slurpfile found found.json '
    def numbers: [.] | flatten;
    range($cases | length) as $i | $cases[$i] + {found: $found[$i]} | .tolerance as $tolerance |
    select([(.found, .expected) | numbers] | transpose |
           any(any(type != "number") or (.[0] - .[1] | fabs) > $tolerance * (1 + (.[1] | fabs))))' >wrong.json
holds 'length > 50' found.json
equal "$(cat wrong.json)" ""

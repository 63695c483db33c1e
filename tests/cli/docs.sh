#!/usr/bin/env bash
# Each page's `qas` blocks together pass `qas check`, and each `$ qas calc` prints the line below it.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

calculations=0
for page in "$tests"/../README.md "$tests"/../docs/*.md; do
    awk '/^```/ { is_source = $0 == "```qas"; next } is_source' "$page" >example.qas
    exits 0 qas check example.qas
    while IFS= read -r command && IFS= read -r expected; do
        equal "$(bash -c "${command#$ }")" "$expected"
        calculations=$((calculations + 1))
    done < <(sed -n '/^\$ qas calc/ { N; p }' "$page")
    if [[ $page == */guarantees.md ]]; then
        qas check example.qas --explain | diff - <(sed -n '/^\$ qas check example.qas --explain/,/^```/p' "$page" | sed '1d; $d')
    fi
    [[ $page != */own-spaces.md ]] || mv example.qas own.qas
done
((calculations > 0)) || fail "no calculations were found"

# The page's own feature map, approximator and mixer also learn.
curves 300 1 | sed '1 { s/in_halfplane/x/g; s/out_halfplane/y/g }' >train.csv
exits 0 qas fit own.qas train.csv --steps 300 -o custom.qfit
holds '.[0].held_out.mean < 0.2 * .[0].trivial.mean' <(qas show custom.qfit --json)
exits 0 qas report custom.qfit train.csv -o custom.html
grep -qF '"title":"x and log y"' custom.html || fail "the report lacks the space's own picture"

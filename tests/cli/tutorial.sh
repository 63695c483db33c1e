#!/usr/bin/env bash
# The tutorial runs as it is written: on its own data, and with only its first block replaced.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
page=$tests/../docs/tutorial.md

# blocks LANGUAGE FIRST: the page's blocks, from that one on.
blocks() {
    awk -v fence="\`\`\`$1" -v first="$2" '/^```/ { is_in = $0 == fence && ++count >= first; next } is_in' "$page"
}
without_figures() {
    sed '/^\/\//d; /^$/d; s/numbers from .*//'
}

mkdir own other
cd own
exits 0 bash -euo pipefail -c "$(blocks sh 1)"
holds '.[0] < 5 or .[0] > 355' <(output | tail -1)
diff <(without_figures <model.qas) <(blocks qas 1 | without_figures)
holds '.[0].mean < 3' <(qas eval model.qfit test.csv --json)
[[ -s report.html ]] || fail "there is no report"

# As a spreadsheet saves it in much of Europe, with an id, labels, blanks and two targets.
cd ../other
parts() {
    awk -v first="$1" -v last="$2" 'BEGIN {
        print "Part ID;Alloy;Load (kN);Hardness;Verdict;Wear"
        for (i = first; i <= last; i++) {
            load = 5 + 4 * sin(i)
            printf "p%d;%s;%.2f;%s;%s;%.2f\n", i, i % 2 ? "brass" : "steel", load, i % 7 ? 50 + i % 11 : "", (load > 5 ? "worn" : "sound"), load * (1 + i % 2)
        }
    }' | sed 's/\./,/g; s/$/\r/'
}
parts 1 60 >train.csv
parts 61 90 >test.csv
exits 0 env target=Verdict,Wear input='0 8 55' bash -euo pipefail -c "$(blocks sh 2)"
holds '.[0] == 1 and (.[1] - 16 | fabs) < 1' <(output | tail -2)

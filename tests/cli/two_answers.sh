#!/usr/bin/env bash
# Where an input has two right answers, each kind of atom keeps both, and `eval` gives the CRPS.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# y is x + 1 or -x - 1, equally often.
table() {
    awk -v n="$1" 'BEGIN { print "x,y"; for (i = 0; i < n; i++) { x = (i + 0.5) / n; print x "," x + 1; print x "," (-x - 1) } }'
}
table 300 >train.csv
table 20 >test.csv

for atoms in "fixed(24)" "learned(24)" "moving(2)"; do
    echo "model two : Real -> random Real { approximator = mlp(16); atoms = $atoms; }" >two.qas
    qas fit two.qas train.csv --steps 300 -o two.qfit >/dev/null
    shown_model two.qfit | qas check - >/dev/null
    qas predict two.qfit test.csv --atoms --keep y --prefix atom_ >atoms.csv
    # The least mass within 0.5 of a label, whose rival is at least 2 away, and the mean CRPS.
    awk -F, 'function gap(a, b) { return a > b ? a - b : b - a }
        NR > 1 {
            i = count[$2]++; weight[$2, i] = $3; atom[$2, i] = $4
            near[$2] += gap($4, $1) < 0.5 ? $3 : 0
            score += $3 * gap($4, $1)
            for (j = 0; j < i; j++) score -= $3 * weight[$2, j] * gap($4, atom[$2, j])
        }
        END {
            least = 1
            for (row = 0; row < 40; row++) least = near[row] < least ? near[row] : least
            printf "{\"least\": %.17g, \"score\": %.17g}\n", least, score / 40
        }' atoms.csv >found.json
    qas eval two.qfit test.csv --json >errors.json
    # The true distribution scores 0.75, and any single point at least 1.5.
    holds '.[0].least > 0.4 and (.[0].score - .[1].score | fabs) < 1e-9 and .[1].score < 0.8' found.json errors.json
done

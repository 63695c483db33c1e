#!/usr/bin/env bash
# Radii, sets, quantiles and novelty hold what they say, in `predict`, `eval` and the library alike.
# shellcheck disable=SC2016 # the conditions are for awk
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# y is noisier for a larger x; `flat` is not; `sign` tells whether y is over 1; `rain` is often exactly 0.
draw() {
    awk -v rows="$1" -v seed="$2" -f "$tests/../bench/coverage.awk" | awk -F, -v OFS=, '
        NR == 1 { print $0, "flat,sign,rain,day"; next }
        { print $0, 2 * $1 + ($2 - 2 * $1) / (0.1 + 0.9 * $1), ($2 > 1 ? "a|b" : "low"), ($2 > 1 ? $2 - 1 : 0), NR }'
}

fit() {
    echo "model $1 : { x: Real } -> $2" >"$1.qas"
    exits 0 qas fit "$1.qas" "$3" --threads 1 -o "$1.qfit" "${@:4}"
}

# share CONDITION: of the rows on standard input, past the header.
share() {
    awk -F, "NR > 1 { count += ($1) } END { print count / (NR - 1) }"
}

draw 6000 0 >many.csv
head -1501 many.csv >some.csv
draw 4000 1 >test.csv
printf 'x\n0.05\n0.95\n3\n' >three.csv

# Rows that are set aside give a guarantee. The radius follows the noise, and is constant where that is.
fit noisy '{ y: Real, flat: Real } { approximator = polynomial(1); }' many.csv
holds '.[0] | .training.rows == 5760 and (.calibration | .rows == 240 and .guaranteed and (.promise | test("is guaranteed")))' \
    <(qas show noisy.qfit --json)
exits 0 qas predict noisy.qfit three.csv --coverage 0.9 --novelty
equal "$(output | sed -n 1p)" y,flat,radius,radius_y,radius_flat,novelty
holds '.[1][3] > 4 * .[0][3] and .[0][4] == .[1][4] and .[0][5] < 1 and .[2][5] > 50' <(output | sed '1d; s/.*/[&]/')
qas eval noisy.qfit test.csv --json >errors.json
holds '.[0].coverage | .guaranteed and .novel < 0.03 and
       all(.levels[]; .level as $level | all(., .fields[]; .covered - $level | fabs < 0.2 * ($level * (1 - $level) | sqrt)))' errors.json
qas predict noisy.qfit test.csv --coverage 0.9 | paste -d, test.csv - >joined.csv
holds '.[0].coverage.levels[2].fields.y.covered - .[1] | fabs < 1e-5' errors.json <(share '($2 - $7) ^ 2 <= $10 ^ 2' <joined.csv)

# In time, however many rows there are, it is an estimate.
fit timed '{ radius: Real from "y" } { approximator = polynomial(1); split = by_time("day"); }' many.csv
exits 0 qas show timed.qfit
grep -q 'an estimate, not a guarantee.*ordered in time' <(output) || fail "$(output)"

# The rank, with too few rows and just enough. A target may be named `radius` too.
sed '1 s/,y,/,radius,/' many.csv >named.csv
for rows in 8 9; do
    head -$((rows + 1)) named.csv >few.csv
    fit few '{ radius: Real } { approximator = polynomial(1); }' few.csv
    exits 0 qas predict few.qfit three.csv --coverage 0.9 --prefix p_
    equal "$(output | sed -n 1p)" p_radius,radius
    largest=$(qas show few.qfit --json | jq .held_out.max)
    holds ".[0] == if $rows == 8 then \"inf\" else $largest end" <(output | sed -n '2 { s/.*,//; s/inf/"inf"/; p }')
done
exits 1 qas predict few.qfit three.csv --coverage 0.9
says 'two columns named' --prefix
exits 1 qas predict few.qfit three.csv --quantiles 0.5
says 'has no quantiles'
for wrong in 0 1 90 nan 0.9x 0.55000000000000004; do
    exits 2 qas predict few.qfit three.csv --coverage $wrong
    says 'between 0 and 1'
done
exits 2 qas predict few.qfit three.csv --quantiles 0.1,0.10
says twice
exits 2 qas predict few.qfit three.csv --novelty --samples 2

# A blank field has no score, and nodes get sets as labels do.
printf 'a b 1\nb c 2\n' >chain.txt
awk -F, 'NR == 1 { print "x,y,node"; next } NR <= 401 { print $1 "," (NR <= 9 ? $2 : "") "," ($2 < 0.5 ? "a" : $2 < 1.5 ? "b" : "c") }' many.csv >gaps.csv
fit gaps '{ y: Optional(Real), node: Graph("chain.txt") } { approximator = linear; }' gaps.csv --steps 200
holds '.[0].coverage.levels | .[1].fields.y.mean_radius > 0 and (.[2].fields | .y.mean_radius == null and
       .node.in_set > 0.87 and .node.mean_set_size > 1 and .node.mean_set_size < 2.5)' <(qas eval gaps.qfit gaps.csv --json)

# Two atoms are enough for quantiles, and they keep within a box.
fit mixed 'random { y: Real, rain: Box(0, inf), sign: Labels } { approximator = mlp(16); atoms = moving(2); }' some.csv --steps 200
exits 0 qas predict mixed.qfit test.csv --coverage 0.9 --quantiles 0.05,0.95 --novelty
equal "$(output | sed -n 1p)" y,rain,sign,radius,radius_y,radius_rain,radius_sign,sign_set,y_q0.05,y_q0.95,rain_q0.05,rain_q0.95,novelty
output >predicted.csv
paste -d, test.csv predicted.csv >joined.csv
equal "$(cut -d, -f8 predicted.csv | sort -u | grep -vxF -e 'a\|b' -e low -e 'a\|b|low' -e 'low|a\|b')" sign_set
holds '(.[1:3] | all(. > 0.03 and . < 0.07)) and .[3] == 1 and .[4] > 0.87 and
       (.[0].coverage | (.guaranteed | not) and .levels[2].fields.sign.mean_set_size < 1.5) and
       (.[0].coverage.levels[2].fields as $fields | [$fields.y.between_quantiles - 1 + .[1] + .[2], $fields.sign.in_set - .[4]] |
        all(fabs < 1e-5))' <(qas eval mixed.qfit test.csv --json) \
    <(share '$2 < $15' <joined.csv) <(share '$2 > $16' <joined.csv) <(share '$17 >= 0 && $17 <= $18' <joined.csv) \
    <(share 'index($14, substr($4, 1, 1)) > 0' <joined.csv)
qas predict mixed.qfit three.csv --coverage 0.9 -o bounds.npz
grep -qF sign_set.npy bounds.npz

qas build mixed.qfit -o lib --cpu baseline
grep -q 'an estimate, not a guarantee' lib/mixed.h
cc -std=c99 -Wall -Wextra -Werror -I lib "$tests/cli/bounds_caller.c" -L lib -lmixed -lm -o caller
sed -n '2,201 s/,.*//p' test.csv | LD_LIBRARY_PATH=lib ./caller >called.csv
sed -n 2,201p predicted.csv | awk -F, -v OFS=, '{ print $4, $5, (length($8) > 4) + 1, $10, $13 }' >wanted.csv
holds 'length == 200 and all(. as $row | all(range(5); $row[.] - $row[. + 5] | fabs < 1e-3))' \
    <(paste -d, called.csv wanted.csv | sed 's/.*/[&]/')

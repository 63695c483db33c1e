#!/usr/bin/env bash
# Each approximator on a point target and a random one, and what `auto` makes of them.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# table ROWS SEED: y is a bumpy function of a and b, and ignores c. Its sign is `side`, and `either` is a or -a.
table() {
    awk -v rows="$1" -v seed="$2" 'BEGIN {
        srand(seed); print "a,b,c,y,side,turn,either,stairs"
        while (rows--) {
            a = 2 * rand() - 1; b = 2 * rand() - 1; y = sin(3 * a) + a * b
            print a "," b "," rand() "," y "," (y > 0 ? "up" : "down") "," (360 + 60 * y) % 360 "," (rand() < 0.5 ? 1 : -1) * (2 + a) "," (a > 0.2) + 2 * (b > -0.5)
        }
    }'
}
table 500 1 >train.csv
table 200 2 >test.csv

# fit TARGET SETTINGS
fit() {
    echo "model tested : { a: Real, b: Real, c: Real } -> $1 { $2 }" >model.qas
    qas fit model.qas train.csv -o model.qfit >/dev/null
    qas eval model.qfit test.csv --json >errors.json
    qas show model.qfit --json >shown.json
}

# The compiled model must also do about as well as the method said it would on held-out rows.
while read -r most approximator; do
    fit '{ y: Real, side: Labels, turn: Circle(period = 360) }' "approximator = $approximator;"
    holds ".[0].fields | .y.mean < $most and .side.mean < 0.07 and .turn.mean < 100 * $most" errors.json
    holds '.[0].fields.y.mean < 1.5 * .[1].held_out.fields.y.mean' errors.json shown.json
done <<'END'
0.03 kernel(profile = matern, relevance = false)
0.08 forest(tried = 1, count = 32)
0.06 boosting(depth = 4, rate = 0.1, robust = false)
0.02 polynomial(7)
0.04 spline(5, interactions = 2)
0.04 wavelet(3, interactions = 2)
END

# With few landmarks the kernel is solved another way, and exact labels call for double precision.
fit '{ y: Real }' 'approximator = kernel(profile = gaussian, relevance = true, robust = false, landmarks = 200);'
holds '.[0].mean < 1e-3 and .[1].settings.precision == "double"' errors.json shown.json

# Two answers: atoms that only spread about one estimate would put weight between them.
fit 'random { either: Real }' 'approximator = forest(count = 32);'
qas predict model.qfit test.csv --atoms |
    awk -F, 'NR > 1 { mass[$3 > 0.9 ? "high" : $3 < -0.9 ? "low" : "between"] += $2 / 200 }
             END { exit !(mass["high"] > 0.4 && mass["low"] > 0.4 && mass["between"] < 0.01) }'

# A written head is obeyed, and so is a partition of the source.
fit '{ turn: Circle(period = 360) }' 'approximator = kernel(relevance = false); target_partition = arcs(4); source_partition = { a: cells(2) };'
holds '.[0].mean < 8 and .[1].settings.target_partition == "arcs(4)" and .[1].settings.source_partition == "{ a: cells(2) }"' errors.json shown.json

# Each field is taught from the rows that have it. Here half lack `y`, and half lack `side`.
awk -F, -v OFS=, 'NR > 1 { $(4 + NR % 2) = "" } 1' train.csv >gaps.csv
echo 'model tested : { a: Real, b: Real } -> { y: Optional(Real), side: Optional(Labels) } { approximator = kernel(relevance = false); }' >model.qas
qas fit model.qas gaps.csv -o model.qfit >/dev/null
qas eval model.qfit test.csv --json >errors.json
holds '.[0].fields | .y.mean < 0.02 and .side.mean < 0.07' errors.json

# Trees suit steps, unless the model must be smooth.
fit '{ stairs: Real }' ''
holds '.[0].mean < 0.04 and (.[1].settings.approximator | test("forest|boosting"))' errors.json shown.json
holds '.[0].candidates | (map(.share) | add | . > 0.999 and . < 1.001) and length >= 6' shown.json
fit '{ stairs: Real }' 'smooth = true; max_flops = 1500;'
holds '.[0] | .flops <= 1500 and (.candidates | all(.approximator | test("forest|boosting") | not))' shown.json
holds '.[0].mean < 0.5 * .[1].trivial.mean' errors.json shown.json
echo 'model tested : { a: Real } -> { y: Real } { max_flops = 3; }' >model.qas
exits 1 qas fit model.qas train.csv -o model.qfit
says 'the cheapest candidate takes' "raise \`max_flops\`"

# A universal member gives an average its guarantee, whatever its share.
echo 'model tested : Real -> Real { approximator = average_of(share(3, linear), share(1, kernel)); }' >model.qas
qas check model.qas --explain >explained.txt
grep -qF "the guarantee is that of \`kernel\`" explained.txt

# An average is the same on any number of threads, can be pasted back, and builds into a library.
fit '{ y: Real, side: Labels }' 'approximator = average_of(share(3, kernel(relevance = false, robust = false)), share(1, forest(count = 8)), share(1, polynomial(1), features = { c: lossy(abs) }));'
holds '.[0].fields.y.mean < 0.15 and .[0].fields.y.mean > 0.03 and (.[1].candidates | length == 3)' errors.json shown.json
qas fit model.qas train.csv --threads 1 -o again.qfit >/dev/null
cmp model.qfit again.qfit
shown_model model.qfit >pasted.qas
qas fit pasted.qas train.csv -o pasted.qfit >/dev/null
shown_model pasted.qfit | diff pasted.qas -
qas predict model.qfit test.csv | diff - <(qas predict pasted.qfit test.csv)
qas build model.qfit -o built --cpu native
equal "$(nm --dynamic --undefined-only built/libtested.so | awk '$2 !~ /^mem(cpy|move|set)$/')" ""

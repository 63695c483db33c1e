#!/usr/bin/env bash
# Data that is valid but awkward still gives a sensible model.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

echo 'model line : Real -> Real { approximator = linear; }' >line.qas

# fits X Y BOUND: with those awk expressions in i and x as columns, the median error is at most BOUND.
fits() {
    awk "BEGIN { print \"x,y\"; for (i = 0; i < 300; i++) { x = (i * 0.618) % 1; printf \"%.17g,%.17g\\n\", $1, $2 } }" >rows.csv
    qas fit line.qas rows.csv -o line.qfit >/dev/null
    holds ".[0].median <= $3" <(qas eval line.qfit rows.csv --json)
}

fits x 5 0
fits '1700000000 + 60 * x' 'x' 0.01
fits '1e-30 * x' '1e30 * x' 1e28
fits 'i == 7 ? 999999 : x' x 0.01
fits x 'i == 7 ? 999999 : x' 0.01

# Training starts from the constant prediction, so even a short fit to a skewed target beats it.
awk 'BEGIN { print "x,y,q_0,q_1,q_2,angle"; for (i = 0; i < 400; i++) { x = 2 * ((i * 0.618) % 1) - 1
    print x "," exp(5 * x) "," x - exp(-x) "," x "," x + exp(-x) "," 180 * x } }' >rows.csv
fits_briefly() {
    echo "model brief : Real -> $1" >brief.qas
    qas fit brief.qas rows.csv --steps "$2" -o brief.qfit >/dev/null
    holds ".[0].mean < $3 * .[1].trivial.mean" <(qas eval brief.qfit rows.csv --json) <(qas show brief.qfit --json)
}
fits_briefly 'Real { approximator = linear; }' 60 0.7
fits_briefly '{ q: Quantiles(3) } { approximator = mlp(16); mix = barycenter; }' 300 0.03
# Sixteen atoms, spread through the arcs, can be 5.6 degrees off on average; a constant is 90.
fits_briefly '{ angle: Circle(period = 360) } { approximator = mlp(16); target_partition = arcs(4); mix = medoid; }' 300 0.1

echo 'model few : Real -> Euclidean(3) { atoms = 2; }' >few.qas
exits 0 qas check few.qas
says 'too few atoms' 'their mixes have dimension 1'

# recalls TARGET APPROXIMATOR ROW...: with a constant column beside x, the model gives back each row's label.
recalls() {
    printf '%s\n' x,constant,y "${@:3}" >rows.csv
    echo "model m : { x: Real, constant: Real } -> $1 { approximator = $2; }" | qas fit - rows.csv -o m.qfit >/dev/null
    holds '.[0].max < 0.01' <(qas eval m.qfit rows.csv --json)
}
recalls Real 'polynomial(1)' 0,7,1 1,7,3 2,7,5
mapfile -t repeated < <(for _ in {1..8}; do printf "%s\n" 0,7,1 1,7,4 2,7,2; done)
recalls Real kernel "${repeated[@]}"
recalls Labels forest {1..9},7,only

# Each held-out label is one that the learner never saw, which must not teach its head to pick the least likely.
recalls Labels 'forest(count = 8, tried = 1)' 0,7,u 1,7,v 2,7,w
holds '.[0].held_out.mean == 1' <(qas show m.qfit --json)

# noisy SEED ROWS COPIES STRAY: y is x with noise, but 999999 where the awk condition in i holds.
noisy() {
    awk "BEGIN { srand($1); print \"x,y\"; for (i = 0; i < $2; i++) {
        x = rand(); y = $4 ? 999999 : x + 0.2 * (rand() - 0.5); for (j = 0; j < $3; j++) print x \",\" y } }"
}
# is_honest APPROXIMATOR: on fresh rows the errors are near the noise's 0.05, and 90% radii are near its 0.09.
is_honest() {
    echo "model m : Real -> Real { approximator = $1; }" >m.qas
    exits 0 qas fit m.qas rows.csv -o m.qfit
    holds '.[0] | .mean < 0.065 and (.coverage.levels[2] | .covered > 0.75 and .mean_radius < 0.15)' <(noisy 9 300 1 0 | qas eval m.qfit - --json)
}
noisy 1 100 1 'i == 7' >rows.csv
is_honest 'polynomial(1)'
noisy 1 100 1 'i % 25 == 7' >rows.csv
is_honest 'kernel(relevance = false)'
is_honest 'forest(count = 32)'
echo 'model m : Real -> random Real { approximator = linear; atoms = moving(4); }' | qas fit - rows.csv --steps 200 -o m.qfit >/dev/null
holds '.[0].score < 0.1' <(noisy 9 300 1 0 | qas eval m.qfit - --json)
noisy 1 50 4 0 >rows.csv
is_honest kernel
says '150 of the 200 rows are copies'

for trees in trees 'relative(forest)' 'average_of(share(1, kernel), share(1, boosting))'; do
    exits 1 qas check - <<<"model m : Real -> Real { smooth = true; approximator = $trees; }"
    says "cannot be \`smooth\`"
done

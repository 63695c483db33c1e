#!/usr/bin/env bash
# Functions, operators, subspaces and shapes as sources and targets; and a model on other grids.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# waves ROWS POINTS SIDE: a seed's rows are the same functions on every grid. The values at the points are exact.
waves() {
    awk -v rows="$1" -v n="$2" -v side="$3" 'function cell(name, value) { line = line "," (row ? value : name) }
    BEGIN {
        CONVFMT = "%.15g"; turn = 2 * atan2(0, -1)
        for (row = 0; row <= rows; row++) {
            a = sin(row * 1.7); b = cos(row * 2.9); line = row ? row : "id"
            for (i = 0; i < n; i++) cell(sprintf("f_%02d", i + 1), a * sin(turn * i / n) + b * cos(2 * turn * i / n))
            cell("gain", 1 + row % 2)
            for (i = 0; i < 3 * side; i++) cell("g" i "_mm", (1 + row % 2) * a * int(i / side) / 2 + b * b * (i % side / (side - 1)) ^ 2)
            cell("sum", a + b)
            print line
        }
    }'
}
waves 200 8 4 >coarse.csv
waves 200 20 7 >fine.csv
cat >waves.qas <<'END'
model waves : { f: Function(8, periodic = true), gain: Real } -> { g: Scaled(Function([3, 4]), 2) from "g*_mm", sum: Real } {
  features     = { f: coefficients(5) ++ random_fourier(4) };
  approximator = mlp(16);
}
END
qas fit waves.qas coarse.csv --steps 300 -o waves.qfit >/dev/null
moved=(--grid f=20 --grid g=3x7)

# The same answer from either grid of the source.
qas predict waves.qfit coarse.csv -o from_coarse.csv
qas predict waves.qfit fine.csv --grid f=20 -o from_fine.csv
cut -d, -f2-10 coarse.csv | paste -d, - from_fine.csv >agreed.csv
holds '.[0].max < 1e-5' <(qas eval waves.qfit agreed.csv --json)

# On the target's new grid, its columns are named like the old, and errors are measured at every point.
qas predict waves.qfit fine.csv "${moved[@]}" -o moved.csv
equal "$(head -1 moved.csv)" "$(head -1 fine.csv | cut -d, -f23-)"
qas eval waves.qfit coarse.csv --json >coarse.json
qas eval waves.qfit fine.csv "${moved[@]}" --json >fine.json
qas show waves.qfit --json >shown.json
holds '.[0].mean < 0.05 * .[2].trivial.mean and .[1].mean < 1.1 * .[0].mean' coarse.json fine.json shown.json
cut -d, -f2-22 fine.csv | paste -d, - moved.csv | awk -F, -v OFS=, -v CONVFMT=%.17g 'NR > 1 { $23 += 1 } 1' >spiked.csv
holds '.[0].fields.g.mean - 2 / (21 | sqrt) | fabs < 1e-9' <(qas eval waves.qfit spiked.csv "${moved[@]}" --json)
qas show waves.qfit "${moved[@]}" --json >moved.json
holds '.[1].source[0].columns[19] == "f_20" and .[1].source[1].offset == 20 and .[0].model_hash != .[1].model_hash' shown.json moved.json

# calls TABLE: given the inputs on standard input, the library in this folder gives that table, bit for bit.
calls() {
    cc -std=c99 -DHAS_JACOBIAN -I. "$tests/run/caller.c" -L. -ltested -lm -o caller
    sed -n 2,132p >rows.csv
    LD_LIBRARY_PATH=. ./caller batch <rows.csv >from_c.csv
    holds '.[0] > 0.9' <(LD_LIBRARY_PATH=. ./caller jacobian <rows.csv)
    LD_LIBRARY_PATH=. ./caller self-tests <rows.csv
    awk -F, 'NR > 1 && NR <= 132 { for (i = 1; i <= NF; i++) printf "%.17g%s", $i, i < NF ? "," : "\n" }' "$1" | diff - from_c.csv
}
qas build waves.qfit "${moved[@]}" --name tested --cpu native -o .
cut -d, -f2-22 fine.csv | calls moved.csv

for grid in f f=1 f=8x f=2x2x2 =8 f=2048x2048; do
    exits 2 qas show waves.qfit --grid $grid
done
refuses() {
    exits 1 qas predict waves.qfit fine.csv "${@:2}"
    says "$1"
}
refuses 'this file goes on with'
refuses 'there is no field' --grid h=20
refuses 'no grid to change' --grid gain=20
refuses 'has two axes' --grid g=21
refuses 'two grids' --grid f=20 --grid f=8
refuses 'needs 16 columns, but finds 20' --grid f=16

# A list of columns cannot name those of another grid, and the seed decides the random features.
echo 'model listed : { f: Function(2) from "f_01", "f_02" } -> { sum: Real } { features = random_fourier(4); approximator = linear; }' >listed.qas
for seed in 1 2; do
    qas fit listed.qas coarse.csv --steps 1 --seed $seed -o listed.qfit >/dev/null
    qas predict listed.qfit fine.csv --grid f=20 -o listed_$seed.csv
done
exits 1 cmp -s listed_1.csv listed_2.csv

# Two principal components hold all of these waves.
echo 'model principal : { f: Function(8, basis = pca) } -> { sum: Real } { features = whitened(coefficients(2)); approximator = linear; }' >principal.qas
qas fit principal.qas coarse.csv --steps 200 -o principal.qfit >/dev/null
holds '.[0].held_out.mean < 0.02 * .[0].trivial.mean' <(qas show principal.qfit --json)

# Each row has its own basis for the plane, and its own place, size and turn for the shape.
awk 'function cells(name, values,    i, v) { for (i = 1; i <= split(values, v, " "); i++) line = line "," (row ? v[i] : name "_" i) }
    function plane(t, m) { return cos(t) " " m * cos(t) " " sin(t) " " m * sin(t) " 0 1" }
    function corner(x, y, m) { return (3 + m) * (x * cos(9 * m) - y * sin(9 * m)) + m " " (3 + m) * (x * sin(9 * m) + y * cos(9 * m)) " " }
    function shape(t, m) { return corner(0, 0, m) corner(1, 0, m) corner(t, 1 + t, m) }
    function operator(t) { return t " " t * t " 1 " cos(t) }
    BEGIN {
        for (row = 0; row <= 300; row++) {
            line = row ? row : "id"; t = sin(row * 1.7); u = sin(row * 2.9); w = sin(row * 0.37); m = sin(row * 5.3)
            cells("plane", plane(t, m)); cells("shape", shape(u, m)); cells("operator", operator(w))
            cells("to_plane", plane(-u, -m)); cells("to_shape", shape(w, -m)); cells("to_operator", operator(t))
            print line
        }
    }' >curved.csv
cat >curved.qas <<'END'
model curved : { plane: Grassmann(3, 2), shape: Shape(3), operator: Operator(2, 2) }
            -> { to_plane: Grassmann(3, 2), to_shape: Shape(3), to_operator: Operator(2, 2) } {
  approximator = mlp(16);
  atoms        = 12;
}
END
qas fit curved.qas curved.csv --steps 300 -o curved.qfit >/dev/null
holds ".[0].trivial.fields as \$trivial | .[0].held_out.fields | to_entries | all(.value.mean < 0.1 * \$trivial[.key].mean)" <(qas show curved.qfit --json)
qas predict curved.qfit curved.csv -o predicted.csv
awk -F, 'function far(x) { return x * x > 1e-18 }
    NR > 1 && (far($1 ^ 2 + $3 ^ 2 + $5 ^ 2 - 1) || far($2 ^ 2 + $4 ^ 2 + $6 ^ 2 - 1) || far($1 * $2 + $3 * $4 + $5 * $6) ||
               far($7 + $9 + $11) || far($8 + $10 + $12) || far($7 ^ 2 + $8 ^ 2 + $9 ^ 2 + $10 ^ 2 + $11 ^ 2 + $12 ^ 2 - 1)) { exit 1 }' predicted.csv
qas build curved.qfit --name tested --cpu native -o .
cut -d, -f2-17 curved.csv | calls predicted.csv

#!/usr/bin/env bash
# NumPy's files give what the same table gives as text. ../arrays/generate.py wrote them.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

cp "$tests"/arrays/*.* .
fit() {
    echo "model m : $1 { approximator = linear; ${3:-} }" >m.qas
    qas fit m.qas "$2" --steps 20 -o m.qfit "${@:4}" >/dev/null
}

arrow='{ u: Operator(2, 3), side: Labels, hour: Circle(period = 24) from hour_of_day("when") } -> { y: Euclidean(2) }'
fit "$arrow" plain.csv 'split = by_time("stamp");' && mv m.qfit text.qfit
fit "$arrow" plain.npz 'split = by_time("stamp");'
cmp text.qfit m.qfit
qas predict m.qfit plain.csv --keep stamp >expected.csv
for file in same_*; do
    qas predict m.qfit "$file" --keep stamp | diff expected.csv -
done
qas predict m.qfit <(cat plain.npz) --keep stamp | diff expected.csv -

refused() {
    exits 1 qas predict m.qfit "$1"
    says "$@"
}
refused bad_pickled.npz "\`u\` holds pickled" astype
refused bad_complex.npz "<c16"
refused bad_short.npz "has 12 rows, but \`u\` has 11"
refused bad_turned.npz "(12, 2, 3), but \`u\` has the shape (12, 3, 2)"
refused bad_wide.npz "(12, 7)"
refused bad_holed.npz "row 7" "\`nan\` in column \`u_3\`"
refused bad_workbook.xlsx workbook "CSV"
refused u.npy --columns
head -c 900 plain.npz >cut.npz && refused cut.npz "cut short"
head -c -1 same_records.npy >cut.npy && refused cut.npy "cut short"
cat same_records.npy same_records.npy >twice.npy && refused twice.npy "goes on"
sed 's/l\x00\x00\x00e/L\x00\x00\x00e/' plain.npz >changed.npz && refused changed.npz "\`side\`" CRC

# What is written reads back exactly, kept columns too, and a skipped row keeps its place.
kept=(--keep={stamp,when,side} --keep=u_{0..5})
qas predict m.qfit plain.npz "${kept[@]}" -o out.npz
holds '.[0].rows == 12 and .[0].max == 0' <(qas eval m.qfit out.npz --json)
qas predict m.qfit out.npz --keep stamp | diff expected.csv -
qas predict m.qfit bad_holed.npz --skip-bad-rows -o out.npy 2>/dev/null
equal "$(od -An -v -tf8 -w16 -j128 out.npy | awk '/nan/ { print NR - 1 } END { print NR }')" $'7\n12'
exits 1 qas predict m.qfit plain.npz --keep side -o text.npy
says "cannot hold text"

# A field finds its array whatever its columns were called in training, and an .npy needs no names for one field.
sed '1s/u_\([0-5]\)/p\1/g' plain.csv >renamed.csv
fit '{ u: Operator(2, 3) from "p*" } -> { side: Labels }' renamed.csv
qas predict m.qfit renamed.csv >expected.csv
for file in plain.npz u.npy u_fortran.npy; do
    qas predict m.qfit - <$file | diff expected.csv -
done
qas predict m.qfit u.npy --columns p0,p1,p2,p3,p4,p5 | diff expected.csv -
exits 1 qas predict m.qfit u.npy --columns p0,p1
says "2 names" "(12, 2, 3)"

# `from` names arrays, or their columns, before the field's own name does.
fit '{ y: Euclidean(6) from "u" } -> { u: Euclidean(2) from "y_1", "y_0" }' plain.npz
holds '.[0] | .source[0].columns[5] == "u_5" and .target[0].columns == ["y_1", "y_0"]' <(qas show m.qfit --json)
holds '.[0] == .[1]' <(qas eval m.qfit plain.npz --json) <(qas eval m.qfit plain.csv --json)

#!/usr/bin/env bash
# Fields that may be blank, on both sides.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# Two thirds of `stamp` and of `far` are blank, and both lie far from 0, so a blank taken for a number would show.
awk 'BEGIN {
    print "x,stamp,kind,v_0,v_1,y,near,far,name"
    for (i = 0; i < 300; i++) {
        x = (i * 0.618) % 1; t = (i * 0.414) % 1; has = i % 3 == 0; kind = i % 5 ? (i % 2 ? "a" : "NA") : ""
        printf "%g,%s,%s,%s,%g,%s,%s,%s\n", x, has ? sprintf("%.3f", 1700000000 + 60 * t) : i % 2 ? "NA" : "", kind, i % 4 ? x "," t : ",",
            (has ? t : 3) + (kind == "" ? 1 : kind == "a" ? 2 : 0), i % 2 ? "" : x, i % 3 ? "" : 5000 + 10 * x, i % 4 ? "" : x < 0.5 ? "low" : "high"
    }
}' >rows.csv
fit() {
    echo "model m : $1 { $2 }" >m.qas
    exits 0 qas fit m.qas rows.csv --steps 300 -o m.qfit
    qas eval m.qfit rows.csv --json >errors.json 2>/dev/null
}

fit '{ stamp: Optional(Real), kind: Optional(Labels), v: Optional(Euclidean(2)) } -> Real' 'features = { v: identity }; approximator = polynomial(1);'
holds '.[0].rows == 300 and .[0].max < 0.01' errors.json
shown_model m.qfit | qas check - >/dev/null
printf 'stamp,kind,v_0,v_1\n,,,\n\n1700000030,a,1,1\n' | qas predict m.qfit - | tail -n +2 >found.json
holds 'length == 2 and (.[0] - 4 | fabs) < 0.01 and (.[1] - 2.5 | fabs) < 0.01' found.json
printf 'stamp,kind,v_0,v_1\n,a,1,\n' | exits 1 qas predict m.qfit -
says "\`v_1\` is empty" "in all its columns or in none"

fit 'Real -> { near: Optional(Real), far: Optional(Real), name: Optional(Labels) }' 'approximator = mlp(8);'
says "left out 100 of the 300 rows"
holds '.[0].fields | [.near.rows, .far.rows, .name.rows] == [150, 100, 75] and .near.mean < 0.02 and .far.mean < 0.2 and .name.mean < 0.06' errors.json
holds '.[0].held_out | .fields.far.rows < .rows and (.fields.far.mean | . > 0 and . < 0.3)' <(qas show m.qfit --json)

fit 'Real -> random { near: Optional(Real), far: Optional(Real) }' 'approximator = linear;'
holds '.[0].fields.far | .rows == 100 and .mean < 0.2' errors.json

fit 'Real -> { far: Optional(Real) }' 'approximator = polynomial(1);'
holds '.[0].rows == 100 and .[0].max < 0.02' errors.json

refused() {
    echo "model m : $1" | exits 1 qas fit - "${3:-rows.csv}" --steps 1 -o m.qfit
    says "$2"
}
refused '{ v: Euclidean(2) } -> Real { approximator = linear; }' 'Optional(...)'
refused 'Scaled(Optional(Real), 2) -> Real;' outermost
refused 'Real -> random { y: Real, far: Optional(Real) } { approximator = kernel; }' "whole rows"
refused '{ stamp: Optional(Real) } -> Real { approximator = linear; }' "blank in every row" <(sed '/,17000/d' rows.csv)

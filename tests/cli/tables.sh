#!/usr/bin/env bash
# How commands find their columns, and what `predict` writes.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

fit_line
qas predict line.qfit line.csv >expected.csv
equal "$(head -1 expected.csv) $(wc -l <expected.csv)" "y 41"

predicts_the_same() {
    qas predict line.qfit - "$@" | diff expected.csv -
}
awk -F, '{ print $3 "," $1 "," $2 }' line.csv | predicts_the_same
tail -n +2 line.csv | predicts_the_same --columns id,x,side,y
tr , '\t' <line.csv | predicts_the_same
{ printf '\xEF\xBB\xBF' && cut -d, -f2,3 line.csv | sed 's/$/\r/'; } | predicts_the_same

# Long enough for several blocks of rows.
repeated() {
    awk 'NR == 1 { print; next } { rows = rows $0 "\n" } END { for (i = 0; i < 300; i++) printf "%s", rows }' "$1"
}
repeated line.csv | qas predict line.qfit - | cmp - <(repeated expected.csv)
head -1 line.csv | exits 0 qas predict line.qfit -
equal "$(output)" y

exits 1 qas predict line.qfit line.csv --keep y
says "two columns named \`y\`" --prefix
qas predict line.qfit line.csv --keep id --keep y --prefix p_ -o kept.csv
equal "$(head -1 kept.csv)" id,y,p_y
diff <(cut -d, -f1,2 kept.csv) <(cut -d, -f1,4 line.csv)

qas eval line.qfit line.csv --json >errors.json
awk -F, 'NR > 1 { d = $2 > $3 ? $2 - $3 : $3 - $2; sum += d; if (d > max) max = d }
         END { printf "{\"mean\": %.17g, \"max\": %.17g}", sum / 40, max }' kept.csv >own.json
holds '.[0].rows == 40 and .[0].max == .[1].max and (.[0].mean - .[1].mean | fabs) < 1e-12' errors.json own.json

cut -d, -f1,2 line.csv | exits 1 qas predict line.qfit -
says "\`side\`"
exits 1 qas predict line.qfit line.csv --keep name
says "\`name\`"

# Spaces that are not records read x and y, and labels come back as they were written.
echo 'model plain : Real -> Labels { approximator = linear; }' >plain.qas
awk 'BEGIN { print "x,y"; for (i = -20; i <= 20; i++) if (i) print i "," (i < 0 ? "\"cold, wet\"" : "été") }' >plain.csv
qas fit plain.qas plain.csv --steps 200 -o plain.qfit >/dev/null
equal "$(printf 'x\n-15\n15\n' | qas predict plain.qfit -)" $'y\n"cold, wet"\nété'

refused() {
    echo "model m : $1;" | exits 1 qas fit - "$2" -o m.qfit
    says "${@:3}"
}
printf 'x,q_x,q_y,q_z,q_w\n1,0,0,0,1\n' >turns.csv
refused 'Real -> { q: Euclidean(3) }' turns.csv "\`q\`" q_x q_w
refused 'Real -> { q: Rotation(layout = wxyz) }' turns.csv "their names say \`layout = xyzw\`"
refused 'Real -> { y: Real from "x" }' turns.csv "\`x\`" source target
refused 'Real -> Real { split = by_group("site"); }' line.csv "\`site\`"
refused 'Real -> Real { split = by_time("side"); }' line.csv "line.csv:2" "\`left\`"

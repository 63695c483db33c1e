#!/usr/bin/env bash
# Several files, or a glob, are one table.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

fit_line
mkdir parts
sed -n 1,14p line.csv >parts/2.csv
sed -n '1p;15,30p' line.csv | awk -F, -v OFS=';' '{ print $4, "spare", $3, $2, $1 }' >parts/9.csv
sed -n 1p line.csv >parts/10.csv
sed -n '1p;31,$p' line.csv >parts/11.csv

# Columns are found by name in each file, and a glob takes numbers in their order.
qas fit line.qas 'parts/*.csv' --steps 200 -o parts.qfit >/dev/null
cmp line.qfit parts.qfit
equal "$(qas predict line.qfit parts/2.csv - 'parts/1?.csv' --keep id <parts/9.csv)" \
    "$(qas predict line.qfit line.csv --keep id)"
equal "$(qas eval line.qfit 'parts/*' --json)" "$(qas eval line.qfit line.csv --json)"

# A fault is in its own file, whether reading or the model finds it, and however many rows follow.
printf 'x,side,y\n1,left,2\n2,left,200\nx,left,3\n' >bad.csv
exits 0 qas eval line.qfit parts/2.csv bad.csv parts/9.csv --skip-bad-rows
says "bad.csv:3" "bad.csv:4" "skipped 2 of the 32 rows of parts/2.csv and 2 other files"
{ echo x,side,y && seq 21 | sed 's/$/,left,none/'; } >worse.csv
exits 0 qas eval line.qfit worse.csv line.csv --skip-bad-rows
says "besides those above: line 22 of worse.csv"
printf 'x,y\n1,2\n' >narrow.csv
exits 1 qas predict line.qfit line.csv narrow.csv -o out.csv
says "narrow.csv" "\`side\`"
[[ ! -e out.csv ]]
# That is found before any row is read.
exits 1 qas eval line.qfit bad.csv narrow.csv --skip-bad-rows
[[ $(<"$scratch/stderr") == *narrow.csv* && $(<"$scratch/stderr") != *bad.csv* ]] || fail "it read the first file"
echo 'model m : { x: Real } -> { y: Real } { approximator = linear; split = by_time("t"); }' >timed.qas
printf 't,x,y\n1,1,1\n2,2,2\n' >early.csv
printf 't,x,y\n3,1,1\nsoon,2,2\n' >late.csv
exits 1 qas fit timed.qas early.csv late.csv -o timed.qfit
says "late.csv:3" "is not a time"

exits 1 qas predict line.qfit line.csv absent.csv
says "cannot read \`absent.csv\`"
equal "$(output)" ""
exits 1 qas predict line.qfit 'parts/*.npy'
says "no file matches \`parts/*.npy\`"
exits 1 qas eval line.qfit 'parts/*' ./parts/9.csv
says "\`./parts/9.csv\` is given twice"
cp line.csv 'odd[1].csv'
cp narrow.csv odd1.csv
exits 0 qas predict line.qfit 'odd[1].csv'

# No output may be one of the inputs.
cp parts/11.csv kept
exits 2 qas predict line.qfit parts/2.csv parts/11.csv -o parts/11.csv
exits 2 qas fit line.qas 'parts/*.csv' -o parts/../parts/11.csv
says "the output would replace the input"
exits 2 bash -c "qas predict line.qfit 'parts/*.csv' >>parts/11.csv"
cmp kept parts/11.csv

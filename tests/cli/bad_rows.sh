#!/usr/bin/env bash
# A bad row is reported with its file, line and cause, by every command that reads rows.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

fit_line

# Line 8 of bad.csv is the row.
spoil() {
    sed "8c $1" line.csv >bad.csv
}

refused_by() {
    case $1 in
    fit) exits 1 qas fit line.qas bad.csv --steps 1 -o bad.qfit ;;
    *) exits 1 qas "$1" line.qfit bad.csv ;;
    esac
    says "bad.csv:8" --skip-bad-rows "${@:2}"
    equal "$(output)" ""
}

for command in fit predict eval; do
    spoil r7,seven,left,37 && refused_by $command "\`x\`" "\`seven\`"
    spoil r7,,left,37 && refused_by $command "\`x\`" empty
    spoil r7,nan,left,37 && refused_by $command "\`x\`" "\`nan\`"
    spoil r7,7,left,37,extra && refused_by $command 5 4
done
spoil r7,7,middle,37 && refused_by predict "\`middle\`" "not in the training data"
spoil r7,7,left,101 && refused_by fit "\`y\`" "outside the bounds 0 and 100"
refused_by eval "\`y\`" "outside the bounds 0 and 100"

sed '8s/,7,/,a,/; 30s/,29,/,b,/' line.csv >bad.csv
refused_by predict bad.csv:30

# A skipped row keeps its place among the predictions, and has no part in a fit.
exits 0 qas predict line.qfit bad.csv --skip-bad-rows --keep id
says warning bad.csv:8 bad.csv:30 "skipped 2 of the 40 rows"
diff <(output) <(qas predict line.qfit line.csv --keep id | sed '8s/,.*/,/; 30s/,.*/,/')
exits 0 qas eval line.qfit bad.csv --skip-bad-rows --json
holds '.[0].rows == 38' <(output)
exits 0 qas fit line.qas bad.csv --skip-bad-rows --steps 20 -o skipped.qfit
sed '8d; 30d' line.csv | exits 0 qas fit line.qas - --steps 20 -o deleted.qfit
cmp skipped.qfit deleted.qfit

# Past the warnings, rows are listed by line, and a fault that ends the reading is still shown.
sed '2,31s/,[0-9]*,/,a,/' line.csv >bad.csv
exits 0 qas predict line.qfit bad.csv --skip-bad-rows
says bad.csv:21 "skipped 30 of the 40" "above: line 22, line 23" "line 31"
sed '35s/^/"/' bad.csv | exits 1 qas predict line.qfit - --skip-bad-rows
says "never properly closed"

head -1 line.csv | exits 1 qas fit line.qas - -o bad.qfit
says "no rows"
head -1 line.csv | exits 1 qas eval line.qfit -
says "no rows"
head -2 line.csv | exits 1 qas fit line.qas - -o bad.qfit
says "row"
[[ ! -e bad.qfit ]] || fail "a failed fit left a file"

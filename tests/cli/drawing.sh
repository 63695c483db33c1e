#!/usr/bin/env bash
# A predicted distribution, as --atoms, --samples and --probabilities, and from C.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# A quarter of the rows go up, and the rest go down.
awk 'BEGIN { print "x,side,y"; for (i = 0; i <= 400; i++) print i / 4 "," (i % 4 ? "down," 0 - i / 4 : "up," i / 4) }' >train.csv
printf 'id,x\nmiddle,50\nlate,80\n' >inputs.csv
qas fit "$tests/cli/drawing/drawing.qas" train.csv --steps 1000 -o model.qfit >/dev/null

qas predict model.qfit inputs.csv --atoms --keep id >atoms.csv
equal "$(head -1 atoms.csv)" "id,row,weight,side,y"
equal "$(cut -d, -f1,2 atoms.csv | uniq -c | xargs)" "1 id,row 4 middle,0 4 late,1"
holds 'all(. - 1 | fabs < 1e-12)' <(awk -F, 'NR > 1 { mass[$2] += $3 } END { printf "%.17g %.17g", mass[0], mass[1] }' atoms.csv)
up=$(awk -F, '$2 == 0 && $4 == "up" { mass += $3 } END { printf "%.17g", mass }' atoms.csv)
holds '.[0] - 0.25 | fabs < 0.05' <(echo "$up")

# The label and the number are drawn together.
qas predict model.qfit inputs.csv --samples 4000 >samples.csv
equal "$(cut -d, -f1 samples.csv | uniq -c | xargs)" "1 row 4000 0 4000 1"
holds "(.[0] - $up | fabs < 0.03) and .[1] > 0.9" <(awk -F, '$1 == 0 {
    ups += $2 == "up"; matched += ($3 - ($2 == "up" ? 50 : -50)) ^ 2 < 100 } END { print ups / 4000, matched / 4000 }' samples.csv)
equal "$(tail -n +2 samples.csv | sort -u | comm -23 - <(cut -d, -f2,4,5 atoms.csv | sort))" ""
qas predict model.qfit inputs.csv --samples 4000 --seed 0 | cmp - samples.csv
qas predict model.qfit inputs.csv --samples 4000 --seed 1 >others.csv
exits 1 cmp samples.csv others.csv

qas predict model.qfit inputs.csv --probabilities >shares.csv
equal "$(head -1 shares.csv)" "side,y,side_p_up,side_p_down"
holds ".[0] | .[0] == \"down\" and (.[2] - $up | fabs < 1e-12) and (.[2] + .[3] - 1 | fabs < 1e-12)" \
    <(sed -n '2s/\([a-z]*\)\(.*\)/["\1"\2]/p' shares.csv)

# A bad row has no atoms, and keeps its number.
exits 0 qas predict model.qfit - --atoms --skip-bad-rows <<<$'x\n50\n200\n80'
equal "$(output | cut -d, -f1 | uniq | xargs)" "row 0 2"

for cpu in native baseline; do
    qas build model.qfit -o $cpu --cpu $cpu
    cc -std=c99 -O1 -Wall -Wextra -pedantic -Werror -I $cpu "$tests/cli/drawing/caller.c" -L $cpu -ldrawing -lm -o caller
    LD_LIBRARY_PATH=$cpu ./caller >from_c.csv
    equal "$(grep ^middle atoms.csv | paste -d, - from_c.csv |
        awk -F, '$4 == $8 && ($3 - $7) ^ 2 < 1e-10 && ($5 - $9) ^ 2 < 1e-6' | wc -l)" 4
done

# A model of labels has a distribution without `random`, and other point models have none.
echo 'model sides : { y: Real } -> { side: Labels } { approximator = linear; }' >sides.qas
qas fit sides.qas train.csv --steps 1000 -o sides.qfit >/dev/null
exits 0 qas predict sides.qfit - --probabilities <<<$'y\n60'
equal "$(output | awk -F, 'NR == 1 { print } NR == 2 { print $1, ($3 > 0.9) }')" $'side,side_p_down,side_p_up\nup 1'
equal "$(qas predict sides.qfit - --atoms <<<$'y\n60' | tail -n +2 | cut -d, -f2 | paste -sd,)" "$(output | tail -1 | cut -d, -f2-)"
fit_line
exits 1 qas predict line.qfit line.csv --atoms
says "predicts a point" "random"
exits 1 qas predict line.qfit line.csv --probabilities
says "needs a target with labels"
exits 2 qas predict model.qfit inputs.csv --atoms --samples 2
says "only one of"
exits 2 qas predict model.qfit inputs.csv --samples 0
says "--samples must be"

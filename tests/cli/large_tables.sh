#!/usr/bin/env bash
# Tables beyond memory, in miniature: small samples, and scratch files from the first byte.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
mkdir spills
spilling() { QAS_SCRATCH=spills QAS_SCRATCH_AFTER=0 "$@"; }

# The rows are sorted, one label is in one row alone, and a field is nearly always blank.
waves() {
    awk -v rows="$1" 'BEGIN {
        print "t,x,kind,extra,y"
        for (i = 0; i < rows; i++) {
            x = 6 * (i + 0.5) / rows
            kind = i == 4321 ? "rare" : i % 2 ? "odd" : "even"
            printf "%d,%.9f,%s,%s,%.6f\n", i, x, kind, i % 1500 == 7 ? i % 11 : "", sin(x) + (i * i % 1009) / 1009
        }
    }'
}
waves 20000 >waves.csv
waves 4001 >test.csv
model() {
    echo "model m : { x: Real, kind: Labels, extra: Optional(Real) } -> { y: Real } { $1 }" >m.qas
}

# No model can do better than 0.257, and one that has only a hundred rows gets about 0.27.
model 'approximator = mlp(16);'
exits 0 spilling qas fit m.qas waves.csv --rows-in-memory 100 --steps 300 --threads 1 -o m.qfit
qas show m.qfit --json >shown.json
holds '.[0] | .training.rows == 19200 and .training.sample < 125 and .held_out.rows == 800' shown.json
holds '.[0].source[1].labels == ["even", "odd", "rare"]' shown.json
spilling qas eval m.qfit test.csv --json >errors.json
holds '.[0] | .mean < 0.26 and .coverage.guaranteed and (.coverage.levels[2].covered - 0.9 | fabs) < 0.04' errors.json

# Where the rows lie changes nothing.
qas fit m.qas waves.csv --rows-in-memory 100 --steps 300 -o again.qfit >/dev/null
cmp m.qfit again.qfit
qas predict m.qfit test.csv --keep t --keep kind -o memory.npz
spilling qas predict m.qfit test.csv --keep t --keep kind -o disk.npz
cmp memory.npz disk.npz
qas predict m.qfit test.csv --keep x --keep kind --keep extra --prefix old_ -o inputs.npz
equal "$(spilling qas predict m.qfit - < <(cat inputs.npz))" "$(qas predict m.qfit test.csv)"

# A learner keeps to the sample, and says so. Rows in time, and copies, give no guarantee.
model 'approximator = polynomial(1); split = by_time("t", gap = 500);'
exits 0 qas fit m.qas waves.csv --rows-in-memory 200 -o m.qfit
says "of the 20000 training rows" "--rows-in-memory"
sed '15001s/^14999/later/' waves.csv >untimely.csv
exits 1 qas fit m.qas untimely.csv --rows-in-memory 200 -o m.qfit
says "untimely.csv:15001" "is not a time"
model 'approximator = polynomial(1);'
cp waves.csv copy.csv
exits 0 qas fit m.qas waves.csv copy.csv --rows-in-memory 200 -o m.qfit
says "rows in a sample are copies of others"
qas show m.qfit --json >shown.json
holds '.[0].calibration.guaranteed == false' shown.json

# A rare label's rows are taken from all along a sorted table. From its start alone, the error is about 0.3.
rising() {
    awk -v every="$1" 'BEGIN {
        print "x,kind,y"
        for (i = 0; i < 20000; i++) print i / 4000 "," (i % every ? "usual," 0 : "rare," sin(i / 4000))
    }'
}
rising 200 >rising.csv
rising 1 >rare.csv
echo 'model r : { x: Real, kind: Labels } -> { y: Real } { approximator = kernel; }' >r.qas
exits 0 qas fit r.qas rising.csv --rows-in-memory 300 --threads 1 -o r.qfit
qas eval r.qfit rare.csv --json >errors.json
holds '.[0].mean < 0.03' errors.json

# The rows of a path may lie in several files.
echo 'model p : { walk: Path(1, id = "id", time = "t") from "x" } -> { y: Real } { approximator = mlp(4); }' >p.qas
for t in 0 1 2; do
    awk -v t=$t 'BEGIN { print "id,t,x,y"; for (i = 0; i < 400; i++) print "p" i "," t "," t * i / 400 "," i / 400 }' >walks$t.csv
done
exits 0 spilling qas fit p.qas walks2.csv 'walks[01].csv' --rows-in-memory 100 --steps 100 -o p.qfit
spilling qas eval p.qfit 'walks*' --json >errors.json
holds '.[0] | .rows == 400 and .mean < 0.02' errors.json

# A disk that refuses is named, and nothing is lost or left.
exits 1 spilling bash -c "trap '' XFSZ; ulimit -f 1024; qas fit m.qas waves.csv copy.csv -o m.qfit"
says "this table needs a scratch file, which cannot be written in \`spills\`" "QAS_SCRATCH"
exits 1 env QAS_SCRATCH=absent QAS_SCRATCH_AFTER=0 qas predict again.qfit test.csv -o disk.npz
cmp memory.npz disk.npz
equal "$(ls -A spills)" ""

# A temporary folder that is memory is passed over.
if [[ $(stat --file-system --format %T /dev/shm) == tmpfs ]]; then
    exits 1 env TMPDIR=/dev/shm QAS_SCRATCH_AFTER=0 bash -c "trap '' XFSZ; ulimit -f 512; qas fit m.qas waves.csv -o m.qfit"
    says "this table needs a scratch file"
    [[ $(<"$scratch/stderr") != */dev/shm* ]] || fail "the scratch file was in memory"
fi

#!/usr/bin/env bash
# Ranks divide a table's files, and the blocks of a file, and give the outputs and the messages of one process.
# shellcheck disable=SC2016 # the backquotes are in messages
# shellcheck source=tests/mpi.sh
source "$(dirname "$0")/../mpi.sh"

waves 100 >train.csv
echo 'model m : { x: Euclidean(2) } -> { side: Labels } { approximator = linear; }' >m.qas
qas fit m.qas train.csv --steps 20 --threads 1 -o m.qfit >/dev/null

# A block has 1,024 rows. One file ends with a whole block, one is empty, and one has more bad rows than are shown.
waves 3500 >part-1.csv
waves 2048 >part-2.csv
waves 0 >part-3.csv
waves 2500 | awk -F, -v OFS=, 'NR % 90 == 0 { $2 = "bad" } NR % 700 == 0 { $5 = "" } NR == 1100 { $0 = "short" } 1' >spoilt.csv
waves 5 >part-4.csv

# agrees STATUS RANKS ARGUMENT...
agrees() {
    exits "$1" qas "${@:3}"
    cat "$scratch/stdout" "$scratch/stderr" >expected
    [[ ! -e out.npz ]] || mv out.npz expected.npz
    exits "$1" on "${@:2}"
    cat "$scratch/stdout" "$scratch/stderr" | diff expected -
}

agrees 0 3 predict m.qfit part-[123].csv spoilt.csv part-4.csv --keep id --probabilities --coverage 0.9 --skip-bad-rows
equal "$(output | wc -l)" 8054
says 'skipped 28 of the 8053 rows'
agrees 0 4 predict m.qfit part-2.csv spoilt.csv --samples 2 --keep id --skip-bad-rows -o out.npz
cmp out.npz expected.npz
agrees 0 2 eval m.qfit spoilt.csv --json --skip-bad-rows

# The leader reads neither of these faults itself.
agrees 1 2 eval m.qfit part-4.csv spoilt.csv
says 'spoilt.csv:90'
qas predict m.qfit part-4.csv --keep x_0 -o narrow.npz
agrees 1 2 predict m.qfit part-4.csv narrow.npz -o none.csv
says_once '`x_1`'
[[ ! -e none.csv ]] || fail "a failed job wrote its output"

# Rank 0 needs no scratch file for this, so the message must say whose disk it is.
QAS_SCRATCH=absent QAS_SCRATCH_AFTER=0 exits 1 on 2 predict m.qfit part-4.csv part-1.csv -o none.csv
says_once 'cannot be written in `absent`'
says 'this was on rank 1'

# Behind mpirun, nothing shows that standard output is this file.
to_part_5() { on 2 predict m.qfit 'part-*.csv' --keep x_0 --keep x_1 >part-5.csv; }
exits 1 to_part_5
says_once 'this file is empty'
[[ ! -s part-5.csv ]] || fail "predictions were written to an input"

# Shards of one size are common, so the size alone does not do.
mkdir other
cp m.qfit other
sed '2s/r0/s0/' part-1.csv >other/part-1.csv
exits 1 apart other predict m.qfit part-1.csv
says_once 'rank 1 has another model, or other files'

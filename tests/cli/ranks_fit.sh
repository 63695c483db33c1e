#!/usr/bin/env bash
# Any number of threads or ranks fit the same file, and whatever goes wrong ends the job.
# shellcheck disable=SC2016 # the backquotes are in messages
# shellcheck source=tests/mpi.sh
source "$(dirname "$0")/../mpi.sh"

[[ $(ldd "$(command -v qas)") != *libmpi* ]] || fail "qas depends on MPI"
equal "$(on 2 --version)" "$(qas --version)"

# same_on RANKS ARGUMENT...: as one.qfit, with the same report.
same_on() {
    exits 0 on "$1" fit "${@:2}" -o many.qfit
    cmp many.qfit one.qfit
    equal "$(output)" "$(cat one.txt)"
    equal "$(echo many*)" many.qfit
    rm many.qfit
}

# This network is large enough for its batches to be split four ways.
waves 400 >waves.csv
echo 'model m : { x: Euclidean(2) } -> { y: Real } { approximator = mlp(160, 160); }' >net.qas
network=(net.qas waves.csv --steps 30)
qas fit "${network[@]}" --threads 1 -o one.qfit >one.txt
holds '.[0] | .held_out.mean < .trivial.mean / 2' <(qas show one.qfit --json)
qas fit "${network[@]}" --threads 2 -o threads.qfit >/dev/null
cmp threads.qfit one.qfit
same_on 3 "${network[@]}"

# With a clock that races, a checkpoint is due at once. Of four ranks, 2 and 3 train the second fold together, and rank
# 2 is killed when it has saved that training's state.
cat >killer.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <string.h>
#include <time.h>

int clock_gettime(clockid_t clock, struct timespec *now) {
    static time_t leaps;
    Dl_info caller;
    int status = ((int (*)(clockid_t, struct timespec *))dlsym(RTLD_NEXT, "clock_gettime"))(clock, now);
    if (dladdr(__builtin_return_address(0), &caller) && strstr(caller.dli_fname, "qas-mpi"))
        now->tv_sec += ++leaps / 5;
    return status;
}

int rename(const char *from, const char *to) {
    int status = ((int (*)(const char *, const char *))dlsym(RTLD_NEXT, "rename"))(from, to);
    return strstr(to, ".rank2") ? raise(SIGKILL) : status;
}
END
cc -shared -fPIC killer.c -o libkiller.so
exits 137 mpirun -n 4 -x LD_PRELOAD="$PWD/libkiller.so" qas-mpi fit "${network[@]}" -o many.qfit </dev/null
[[ -s many.qfit.checkpoint.rank2 && ! -e many.qfit ]] || fail "the killed job left: $(echo many*)"
same_on 2 "${network[@]}"
says 'resumed from the checkpoint `many.qfit.checkpoint`'

exits 0 on 2 fit net.qas waves.csv --steps 1000000 --time 0.5 -o timed.qfit

# Four ranks race two candidates at a time.
waves 60 >few.csv
echo 'model m : { x: Euclidean(2) } -> { y: Real } { features = identity; }' >auto.qas
qas fit auto.qas few.csv --threads 1 -o one.qfit >one.txt
same_on 4 auto.qas few.csv

# Ranks divide the reading of several files. They meet the labels in different orders, and one only in a bad row.
waves 1500 >part-1.csv
waves 0 >part-2.csv
waves 2500 | awk -F, -v OFS=, 'NR == 9 { $4 = "bad"; $5 = "lost" } NR > 2100 { $5 = "late" } { print $5, $4, $3, $2, $1 }' >part-3.csv
echo 'model m : { x: Euclidean(2), side: Labels } -> { y: Real } { approximator = linear; split = by_group("id"); }' >parts.qas
parts=(parts.qas 'part-*.csv' --steps 20 --rows-in-memory 200)
qas fit "${parts[@]}" --skip-bad-rows --threads 1 -o one.qfit >one.txt 2>/dev/null
same_on 4 "${parts[@]}" --skip-bad-rows
says 'part-3.csv:9' 'skipped 1 of the 4000 rows'
exits 1 on 2 fit parts.qas part-1.csv part-3.csv -o none.qfit
says_once 'part-3.csv:9'

# Each rank calls the function for its own share of the inputs.
cat >sim.c <<'END'
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int wave(const double *x, double *y) {
    static FILE *calls;
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    calls = calls ? calls : fopen(rank ? rank : "alone", "w");
    fprintf(calls, "%a\n", *x);
    *y = sin(3 * *x);
    return fflush(calls);
}
END
cc -shared -fPIC sim.c -o libsim.so -lm
echo 'model m : Box(0, 1) -> Real { approximates = extern("libsim.so", "wave"); tolerance = 0.05; approximator = mlp(12); }' >sim.qas
qas fit sim.qas --threads 1 -o one.qfit >one.txt
same_on 2 sim.qas
cmp <(sort 0 1) <(sort alone)
(($(wc -l <./1) > $(wc -l <alone) * 2 / 5)) || fail "rank 1 made too few of the calls"

exits 2 on 2 fit net.qas --wrong
says_once 'unknown option `--wrong`'
exits 2 on 2 fit net.qas - -o none.qfit
says_once 'several ranks cannot all read `-`'
exits 1 on 3 fit net.qas missing.csv -o none.qfit
says_once 'cannot read `missing.csv`'
exits 1 on 2 fit "${network[@]}" -o missing/none.qfit
says_once 'cannot write `missing/none.qfit`'

mkdir other
cp net.qas other
exits 1 apart other fit "${network[@]}" -o none.qfit
says_once 'cannot read `waves.csv`'
says 'this was on rank 1'
waves 399 >other/waves.csv
exits 1 apart other fit "${network[@]}" -o none.qfit
says_once 'rank 1 has other data'
equal "$(echo none* other/none*)" 'none* other/none*'

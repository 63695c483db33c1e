#!/usr/bin/env bash
# Signals during a fit, and checkpoints. The function that is fitted sends the signals, so they come at a known point.
# shellcheck disable=SC2016 # the backquotes are in messages
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

cat >sim.c <<'END'
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

int wave(const double *x, double *y) {
    static int calls;
    if (++calls == 2500 && getenv("PAUSE"))
        sleep(6);
    if (calls == 3000 && getenv("FIRST"))
        raise(atoi(getenv("FIRST")));
    if (calls == 3000 && getenv("SECOND"))
        usleep(200000), raise(atoi(getenv("SECOND")));
    *y = sin(3 * *x);
    return 0;
}
END
cc -shared -fPIC sim.c -o libsim.so -lm
echo 'model m : Box(0, 1) -> Real { approximates = extern("libsim.so", "wave"); tolerance = 0.05; approximator = mlp(12); }' >m.qas
# Under a shell that is in the background, SIGINT is ignored; and a shell that sees it end a command ends too.
fit() {
    perl -e '$SIG{INT} = "DEFAULT"; system @ARGV; exit($? & 127 ? 128 + ($? & 127) : $? >> 8)' qas fit m.qas --threads 1 "$@"
}
fit -o whole.qfit >/dev/null
[[ ! -e whole.qfit.checkpoint ]] || fail "a finished fit left a checkpoint"

FIRST=2 exits 130 fit -o m.qfit
says 'Stopping with the best model so far' 'will resume from `m.qfit.checkpoint`'
output | grep 'cut short' >/dev/null
holds '.[0] | .was_interrupted and (.stand_in.is_met | not) and .held_out.mean < 0.05' <(qas show m.qfit --json)
cp m.qfit.checkpoint kept
exits 0 fit -o m.qfit
says 'resumed from the checkpoint'
cmp m.qfit whole.qfit
[[ ! -e m.qfit.checkpoint ]] || fail "the checkpoint was not removed"

# A finished model is not replaced by an interrupted one.
FIRST=15 exits 143 fit -o m.qfit
says '`m.qfit` may be better' 'the best model so far is in `m.partial.qfit`'
cmp m.qfit whole.qfit
holds '.[0].was_interrupted' <(qas show m.partial.qfit --json)

FIRST=2 SECOND=2 exits 130 fit -o twice.qfit
equal "$(echo twice*)" 'twice*'

# A kill leaves the checkpoint that fell due.
PAUSE=1 FIRST=9 exits 137 fit -o killed.qfit
equal "$(echo killed*)" killed.qfit.checkpoint
exits 0 fit -o killed.qfit
says 'resumed from the checkpoint'
cmp killed.qfit whole.qfit

# ignores REASON OPTION...
ignores() {
    exits 0 fit -o other.qfit "${@:2}"
    says "ignored the checkpoint \`other.qfit.checkpoint\`: it is $1"
    cp kept other.qfit.checkpoint
}
head -c -1 kept >other.qfit.checkpoint
ignores damaged
ignores 'from another seed' --seed 1
cc -O2 -shared -fPIC sim.c -o libsim.so -lm
ignores 'from another source'

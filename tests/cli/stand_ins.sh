#!/usr/bin/env bash
# Stand-ins for functions of the language and of C libraries.
# shellcheck disable=SC2016 # the backquotes are in messages
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

# fits STATUS DECLARATIONS OPTION...: leaves the record of the fit in record.json.
fits() {
    echo "$2" >m.qas
    exits "$1" qas fit m.qas -o m.qfit --threads 1 "${@:3}"
    qas show m.qfit --json | jq .stand_in >record.json
}

# It grows until a fresh sample agrees, and so does an independent one.
fits 0 'fn f(a, b) = { y: sin(6 * a) * b };
model fake : { a: Box(-1, 1), b: Box(0, 2) } -> { y: Real } { approximates = f; tolerance = 0.012; coverage = 0.95; approximator = mlp(10, 10); }'
holds '.[0] | .is_met and .rounds > 1 and .coverage_shown >= 0.95 and .coverage_shown < 1 - .misses / .rows' record.json
awk 'BEGIN { srand(1); print "a,b"; for (i = 0; i < 20000; i++) print 2 * rand() - 1 "," 2 * rand() }' >fresh.csv
holds '.[0] >= 0.95' <(qas predict m.qfit fresh.csv --keep a --keep b |
    awk -F, 'NR > 1 { hits += ($3 - sin(6 * $1) * $2) ^ 2 < 0.012 ^ 2 } END { print hits / (NR - 1) }')

mkdir sim
cat >sim/sim.c <<'END'
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void note_loading(void) { fclose(fopen("loaded", "w")); }

int product(const double *x, double *y) {
    static atomic_int callers;
    if (callers++) abort();
    for (volatile int i = 0; i < 200; i++) y[0] = x[0] * x[1];
    return --callers;
}
int sometimes(const double *x, double *y) { y[0] = x[0] * x[1]; return x[0] > 0.95 ? 7 : 0; }
int never(const double *x, double *y) { return 0; }
int draw(uint64_t seed, double *x) { x[0] = (seed >> 32) / 0x1p32, x[1] = (uint32_t)seed / 0x1p32; return 0; }
END
cc -shared -fPIC sim/sim.c -o sim/libsim.so
# c_model SOURCE FUNCTION SETTINGS
c_model() {
    echo "model fake : $1 -> Real { approximates = extern(\"libsim.so\", \"$2\"); approximator = polynomial(2); tolerance = 1e-4; $3 }" >sim/m.qas
}

# Only fitting loads the library, and the result does not depend on the threads.
c_model 'Euclidean(2)' product 'inputs = extern("libsim.so", "draw");'
qas check sim/m.qas --explain --verify >/dev/null
[[ ! -e loaded ]] || fail "checking loaded the library"
qas fit sim/m.qas -o one.qfit --threads 1 >/dev/null
qas fit sim/m.qas -o two.qfit --threads 2 >/dev/null
cmp one.qfit two.qfit
cp sim/libsim.so .
rm loaded
holds '(.[0] - 0.2 | fabs) < 1e-4' <(printf 'x_0,x_1\n0.5,0.4\n' | qas predict one.qfit - | tail -1)
qas show one.qfit | grep -F 'inputs       = extern("libsim.so", "draw"' >/dev/null
qas build one.qfit -o lib --cpu baseline
grep -q 'The tolerance is met' lib/fake.h
[[ ! -e loaded ]] || fail "opening a fitted file loaded the library"

# A failure is a miss. The model is still written, and marked.
c_model 'Box([0, 0], [1, 1])' sometimes 'threadsafe = true;'
exits 3 qas build sim/m.qas -o lib --cpu baseline
says 'which count as misses' 'it returned 7'
grep -q 'The tolerance is NOT met' lib/fake.h
grep -q 'the function itself fails too often' lib/fake.h
c_model 'Box([0, 0], [1, 1])' sometimes 'coverage = 0.9;'
exits 0 qas fit sim/m.qas -o m.qfit
holds '.[0].stand_in | .misses == .failures and .failures > 0' <(qas show m.qfit --json)

c_model 'Box([0, 0], [1, 1])' never ''
exits 1 qas fit sim/m.qas -o m.qfit
says 'the function answered only 0 of' 'NaN or infinite'
c_model 'Box([0, 0], [1, 1])' missing ''
exits 1 qas fit sim/m.qas -o m.qfit
says 'sim/libsim.so has no function `missing`'
exits 1 qas fit sim/m.qas fresh.csv -o m.qfit
says 'it is not fitted to a table'
c_model 'Box([0, 0], [1, 0.5])' product 'inputs = extern("libsim.so", "draw");'
exits 1 qas fit sim/m.qas -o m.qfit
says '`draw` gave [' 'outside the bounds'
exits 1 qas fit sim/m.qas -o sim/libsim.so
says 'would replace the input'
exits 1 qas build one.qfit -o sim --name sim
says 'is that of its own `extern`'
rm sim/libsim.so
exits 1 qas fit sim/m.qas -o m.qfit
says 'cannot load the library'

# A file gives inputs, and their labels. A short one cannot show much.
awk -F, 'NR == 1 { print "a,kind" } NR > 1 && NR <= 2001 { print $1 "," ($2 > 1 ? "up" : "down") }' fresh.csv >inputs.csv
listed='fn f(p) = p.a + 3 * p.kind;
model fake : { a: Real, kind: Labels } -> Real { approximates = f; inputs = "inputs.csv"; tolerance = 1e-3; approximator = polynomial(1); }'
fits 0 "$listed"
holds '(.[0] - 3.5 | fabs) < 1e-3' <(printf 'a,kind\n0.5,up\n' | qas predict m.qfit - | tail -1)
sed -i '801,$d' inputs.csv
fits 3 "$listed"
holds '.[0] | (.is_met | not) and .misses == 0 and (.reason | test("too few inputs"))' record.json

# Each part of the error is found where it has been put.
# blames PART DECLARATIONS
blames() {
    fits 3 "$2" --steps 150
    holds ".[0] | (.is_met | not) and .error_parts.$1 > 0.7 * (.error_parts | add)" record.json
    output | grep -F "The $1 error is the largest" >/dev/null
}
blames encoding 'fn f(x) = x[0] + x[1] ^ 2; fn first(x) = x[0..1];
model fake : Box([-1, -1], [1, 1]) -> Real { approximates = f; tolerance = 0.01; features = lossy(first); approximator = polynomial(2); }'
blames approximation 'fn f(x) = sin(9 * x[0]) * x[2];
model fake : Sphere(2) -> Real { approximates = f; tolerance = 0.01; features = landmarks(6); approximator = polynomial(1); }'
blames quantization 'fn f(x) = x;
model fake : Box([0, 0, 0], [1, 1, 1]) -> Euclidean(3) { approximates = f; tolerance = 0.01; atoms = fixed(2); approximator = linear; }'
exits 0 qas build m.qfit -o lib --cpu baseline
says 'does not meet its tolerance'

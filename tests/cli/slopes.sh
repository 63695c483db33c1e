#!/usr/bin/env bash
# The Jacobian at the special points that real inputs sit on: training rows, the sides of faces, and a tree's nodes.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"

cat >main.c <<'END'
#include "tested.h"

#include <math.h>
#include <stdio.h>

static char work[TESTED_WORK_BYTES];

/* NaN if the input cannot move that way. */
static double slope(double *x, int j, double step) {
    double start = x[j], here, there;
    tested_predict(x, &here, work);
    x[j] += step;
    tested_predict(x, &there, work);
    x[j] = start;
    return (there - here) / step;
}

/* Counts the inputs on which each slope is one side's, or between the two. */
int main(void) {
    double x[TESTED_INPUT_SIZE], dy_dx[TESTED_INPUT_SIZE];
    int agreeing = 0;
    for (int read = 0; scanf("%lf", &x[read % TESTED_INPUT_SIZE]) == 1;) {
        if (++read % TESTED_INPUT_SIZE)
            continue;
        int agrees = tested_jacobian(x, dy_dx, work) == TESTED_OK;
        for (int j = 0; j < TESTED_INPUT_SIZE; j++) {
            double right = slope(x, j, 1e-5), left = slope(x, j, -1e-5);
            agrees &= !(dy_dx[j] < fmin(left, right) - 1e-3 || dy_dx[j] > fmax(left, right) + 1e-3);
        }
        agreeing += agrees;
    }
    printf("%d\n", agreeing);
}
END

# agreeing SOURCE APPROXIMATOR: fits train.csv, and reads inputs.
agreeing() {
    echo "model tested : $1 -> Real { approximator = $2; precision = double; }" >model.qas
    qas build model.qas train.csv --cpu baseline --static -o . >/dev/null
    cc main.c libtested.a -lm -o main
    ./main
}

awk 'BEGIN { print "x_0,x_1,y"; for (i = 0; i < 40; i++) print sin(i) "," cos(3 * i) "," sin(i) * cos(3 * i) }' >train.csv
for profile in matern gaussian; do
    equal "$(awk -F, 'NR > 1 { print $1, $2 }' train.csv |
        agreeing 'Euclidean(2)' "kernel($profile, length = 1, ridge = 1e-3, relevance = false, robust = false)")" 40
done

awk 'BEGIN {
    for (i = 0; i < 25; i++) print "v", int(i / 5), i % 5, 0
    for (i = 1; i < 20; i++) if (i % 5) print "f", i, i + 5, i + 6, i + 1
}' >sheet.obj
awk 'BEGIN { print "x_0,x_1,x_2,y"; for (i = 0; i < 40; i++) print 2 + 2 * sin(i) "," 2 + 2 * cos(3 * i) ",0," sin(i) + cos(3 * i) }' >train.csv
equal "$(agreeing 'Mesh("sheet.obj")' 'polynomial(1, ridge = 1, robust = false)' <<<'3 1.5 0  1 2.25 0  1.75 2 0  2.5 2.25 0')" 4

echo '((A:1,B:2)AB:1,(C:1,D:1)CD:2)R;' >tree.nwk
awk 'BEGIN { print "x_0,x_1,y"; split("AB A B CD C D", names); for (i = 0; i < 42; i++) print names[1 + i % 6] "," i / 42 "," i % 6 - i / 42 }' >train.csv
equal "$(agreeing 'Tree("tree.nwk")' 'polynomial(1, ridge = 1, robust = false)' <<<'1 0  2 0  3 0  4 0  1 1  2 1  3 0.5')" 7

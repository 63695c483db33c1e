/* Holds _measure, _sample and _index to their header's promises, and prints the measure at x = 50 as
 * `qas predict --atoms` would. */
#include "drawing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

enum { ATOMS = DRAWING_ATOMS, OUT = DRAWING_OUTPUT_SIZE, GUARD = 64, UNTOUCHED = 0xFF, DRAWS = 2000 };

static unsigned char area[GUARD + DRAWING_WORK_BYTES + 2 * GUARD];

static void check(int holds, const char *text, int line) {
    if (!holds) {
        fprintf(stderr, "caller.c:%d: not true: %s\n", line, text);
        exit(1);
    }
}

/* Checks the guards of the call before, and gives a work area at the next alignment, full of NaN. */
static void *fresh_work(void) {
    static size_t start;
    for (size_t i = 0; start && i < sizeof area; i++)
        CHECK(area[i] == UNTOUCHED || (i >= start && i < start + DRAWING_WORK_BYTES));
    memset(area, UNTOUCHED, sizeof area);
    start = GUARD + (start + 1) % GUARD;
    return area + start;
}

/* Also clears the values, for the next call. */
static int take_nans(double *values, int count) {
    int nans = 0;
    for (int i = 0; i < count; i++) {
        nans += isnan(values[i]) != 0;
        values[i] = 0;
    }
    return nans == count;
}

static void check_refused_input(const double *x, int status) {
    double weights[ATOMS] = {0}, atoms[ATOMS * OUT] = {0}, y[OUT] = {0};
    CHECK(drawing_measure(x, weights, atoms, fresh_work()) == status);
    CHECK(take_nans(weights, ATOMS) && take_nans(atoms, ATOMS * OUT));
    CHECK(drawing_sample(x, 0.5, y, fresh_work()) == status && take_nans(y, OUT));
}

static void check_refusals(const double *x) {
    double weights[ATOMS] = {0}, atoms[ATOMS * OUT] = {0}, y[OUT] = {0};
    check_refused_input(NULL, DRAWING_NULL);
    check_refused_input(&(double){NAN}, DRAWING_NOT_FINITE);
    check_refused_input(&(double){101}, DRAWING_OFF_SPACE);
    CHECK(drawing_measure(x, NULL, atoms, fresh_work()) == DRAWING_NULL && take_nans(atoms, ATOMS * OUT));
    CHECK(drawing_measure(x, weights, NULL, fresh_work()) == DRAWING_NULL && take_nans(weights, ATOMS));
    CHECK(drawing_measure(x, weights, atoms, NULL) == DRAWING_NULL && take_nans(weights, ATOMS));
    CHECK(drawing_sample(x, 0.5, NULL, fresh_work()) == DRAWING_NULL);
    CHECK(drawing_sample(x, 0.5, y, NULL) == DRAWING_NULL && take_nans(y, OUT));
    CHECK(drawing_sample(x, -1e-9, y, fresh_work()) == DRAWING_OFF_SPACE && take_nans(y, OUT));
    CHECK(drawing_sample(x, 1 + 1e-9, y, fresh_work()) == DRAWING_OFF_SPACE && take_nans(y, OUT));
    CHECK(drawing_sample(x, NAN, y, fresh_work()) == DRAWING_NOT_FINITE && take_nans(y, OUT));
    CHECK(drawing_sample(x, INFINITY, y, fresh_work()) == DRAWING_NOT_FINITE && take_nans(y, OUT));
}

/* Evenly spaced numbers, 0 and 1 among them, draw each atom as often as its weight says. */
static void check_draws(const double *x, const double *weights, const double *atoms) {
    int counts[ATOMS] = {0};
    for (int draw = 0; draw <= DRAWS; draw++) {
        double y[OUT];
        int atom = 0;
        CHECK(drawing_sample(x, (double)draw / DRAWS, y, fresh_work()) == DRAWING_OK);
        while (atom < ATOMS && (y[0] != atoms[atom * OUT] || y[1] != atoms[atom * OUT + 1]))
            atom++;
        CHECK(atom < ATOMS && weights[atom] > 0);
        counts[atom]++;
    }
    for (int atom = 0; atom < ATOMS; atom++)
        CHECK(fabs(counts[atom] - weights[atom] * DRAWS) <= 2);
}

static void check_indices(void) {
    CHECK(drawing_index("side", "up") == 0 && drawing_index("side", "down") == 1);
    CHECK(drawing_index("side", "u") == DRAWING_OFF_SPACE);
    CHECK(drawing_index("side", "upper") == DRAWING_OFF_SPACE);
    CHECK(drawing_index("side", "") == DRAWING_OFF_SPACE);
    CHECK(drawing_index("y", "up") == DRAWING_OFF_SPACE);
    CHECK(drawing_index(NULL, "up") == DRAWING_NULL && drawing_index("side", NULL) == DRAWING_NULL);
}

int main(void) {
    const double x = 50;
    double weights[ATOMS], atoms[ATOMS * OUT];
    CHECK(drawing_measure(&x, weights, atoms, fresh_work()) == DRAWING_OK);
    check_draws(&x, weights, atoms);
    check_refusals(&x);
    check_indices();
    fresh_work();
    for (int atom = 0; atom < ATOMS; atom++)
        printf("0,%.17g,%s,%.17g\n", weights[atom], atoms[atom * OUT] ? "down" : "up", atoms[atom * OUT + 1]);
    return 0;
}

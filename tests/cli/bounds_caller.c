/* Prints the bounds of the model `mixed` for each x on standard input, in the columns of bounds.sh. */
#include "mixed.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static char work[MIXED_WORK_BYTES + 1];

static void check_refusals(void) {
    double x = 0.5, bad = NAN, radius = 0, y[MIXED_OUTPUT_SIZE];
    unsigned char marks[MIXED_LABELS] = {1};
    assert(mixed_radius(&x, 1.5, &radius, work) == MIXED_OFF_SPACE && isnan(radius));
    assert(mixed_radius(&x, NAN, &radius, work) == MIXED_NOT_FINITE);
    assert(mixed_radius(&x, 0.9, NULL, work) == MIXED_NULL);
    assert(mixed_radius(&x, 0.99999, &radius, work) == MIXED_OK && isinf(radius));
    assert(mixed_novelty(&bad, &radius, work) == MIXED_NOT_FINITE && isnan(radius));
    assert(mixed_candidates(&bad, 0.9, marks, work) == MIXED_NOT_FINITE && !marks[0]);
    assert(mixed_quantile(&x, 0.99999, y, work) == MIXED_OVERFLOW && isnan(y[0]));
}

int main(void) {
    check_refusals();
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        double x = strtod(line, NULL), radius = 0, radii[MIXED_FIELDS], y[MIXED_OUTPUT_SIZE], novelty = 0;
        unsigned char marks[MIXED_LABELS];
        if (mixed_radius(&x, 0.9, &radius, work + 1) || mixed_field_radii(&x, 0.9, radii, work + 1) ||
            mixed_candidates(&x, 0.9, marks, work + 1) || mixed_quantile(&x, 0.95, y, work + 1) ||
            mixed_novelty(&x, &novelty, work + 1))
            return 1;
        printf("%.17g,%.17g,%d,%.17g,%.17g\n", radius, radii[0], marks[0] + marks[1], y[0], novelty);
    }
    return 0;
}

/* Prints each model's worst error on evenly spaced angles from 0 to a whole turn, both ends included. */
#include "by_arcs.h"
#include "by_measure.h"
#include "by_projection.h"

#include <math.h>
#include <stdio.h>

enum { ANGLES = 10001 };

static const double turn = 6.283185307179586;

static double distance(double a, double b) {
    return fabs(remainder(a - b, turn));
}

/* The 1-Wasserstein distance to the truth: all the mass must go there. */
static double measure_error(double angle) {
    static char work[BY_MEASURE_WORK_BYTES];
    double weights[BY_MEASURE_ATOMS], atoms[BY_MEASURE_ATOMS], error = 0;
    if (by_measure_measure(&angle, weights, atoms, work) != BY_MEASURE_OK)
        return INFINITY;
    for (int i = 0; i < BY_MEASURE_ATOMS; i++)
        error += weights[i] * distance(atoms[i], angle);
    return error;
}

static double arcs_error(double angle) {
    static char work[BY_ARCS_WORK_BYTES];
    double y = 0;
    return by_arcs_predict(&angle, &y, work) == BY_ARCS_OK ? distance(y, angle) : INFINITY;
}

static double projection_error(double angle) {
    static char work[BY_PROJECTION_WORK_BYTES];
    double y = 0;
    return by_projection_predict(&angle, &y, work) == BY_PROJECTION_OK ? distance(y, angle) : INFINITY;
}

static void print_worst(const char *name, double (*error_at)(double)) {
    double worst = 0;
    for (int i = 0; i < ANGLES; i++)
        worst = fmax(worst, error_at(turn * i / (ANGLES - 1)));
    printf("%-13s worst error %.5f radians\n", name, worst);
}

int main(void) {
    print_worst("by_measure", measure_error);
    print_worst("by_arcs", arcs_error);
    print_worst("by_projection", projection_error);
    return 0;
}

#include "support/probe.h"

#include <lapacke.h>
#include <math.h>

enum { N = 3, POINTS = 6 };

typedef double Matrix[N][N];

/* f(a), for a symmetric matrix. */
static void matrix_function(Matrix result, const double *a, double (*f)(double)) {
    double vectors[N * N], values[N];
    for (int i = 0; i < N * N; i++)
        vectors[i] = a[i];
    assert_int_equal(LAPACKE_dsyev(LAPACK_ROW_MAJOR, 'V', 'U', N, vectors, N, values), 0);
    for (int at = 0; at < N * N; at++) {
        result[at / N][at % N] = 0;
        for (int k = 0; k < N; k++)
            result[at / N][at % N] += vectors[at / N * N + k] * f(values[k]) * vectors[at % N * N + k];
    }
}

static double inverse_root(double x) {
    return 1 / sqrt(x);
}

/* The mean is the one point from which the weighted logarithms of the points add up to zero. */
static void assert_is_mean(const double *mean, const double *logits, const double *points, double tolerance) {
    Matrix whitening, logarithm;
    double direction[N * N] = {0}, total = 0;
    matrix_function(whitening, mean, inverse_root);
    for (int p = 0; p < POINTS; p++) {
        double seen[N * N] = {0};
        for (int at = 0; at < N * N; at++)
            for (int k = 0; k < N * N; k++)
                seen[at] += whitening[at / N][k / N] * points[p * N * N + k] * whitening[k % N][at % N];
        matrix_function(logarithm, seen, log);
        total += exp(logits[p]);
        for (int at = 0; at < N * N; at++)
            direction[at] += exp(logits[p]) * logarithm[at / N][at % N];
    }
    for (int at = 0; at < N * N; at++)
        assert_near(direction[at] / total, 0, tolerance);
}

static void check_means(Scratch *scratch, Scalar scalar, double tolerance) {
    Random random = random_from_seed(6);
    Input logits = input_random(&scratch->arena, &random, ROLE_ROW, type_vector(scalar, POINTS), PROBE_ROWS);
    for (int i = 0; i < PROBE_ROWS * POINTS; i++)
        logits.values[i] *= 1 << (i / POINTS % 4); /* so that rows need different numbers of steps */
    logits.values[PROBE_NAN_ROW * POINTS + 1] = NAN;
    double points[POINTS * N * N];
    for (int p = 0; p < POINTS; p++) {
        double symmetric[N * N];
        for (int at = 0; at < N * N; at++)
            symmetric[at] = 2 * random_uniform(&random) - 1;
        matrix_function((double(*)[N])(points + p * N * N), symmetric, exp);
    }

    Inputs inputs = INPUTS(logits, input_of(ROLE_FIXED, ARRAY_OF(SCALAR_F64, POINTS, N, N), points));
    Outcome outcome = probe_run(scratch, trace_file(scratch, "probes/karcher.qas", "karcher_mean", inputs),
                                inputs, tolerance);
    for (int i = 0; i < N * N; i++)
        assert_true(isnan(outcome_row(outcome, PROBE_NAN_ROW)[i]));
    for (int row = 0; row < PROBE_ROWS; row++)
        if (row != PROBE_NAN_ROW)
            assert_is_mean(outcome_row(outcome, row), logits.values + row * POINTS, points, tolerance);
}

static void means_in_double(void **state) {
    check_means(*state, SCALAR_F64, 1e-12);
}

static void means_in_single(void **state) {
    check_means(*state, SCALAR_F32, 1e-4);
}

/* diag(100, 0.01) turned by 0, 60 and 120 degrees, for which the plain iteration never settles. */
static void points_far_apart_have_a_mean(void **state) {
    Scratch *scratch = *state;
    double points[3][4];
    for (int p = 0; p < 3; p++) {
        double c = cos(p * M_PI / 3), s = sin(p * M_PI / 3);
        points[p][0] = 100 * c * c + 0.01 * s * s;
        points[p][1] = points[p][2] = 99.99 * c * s;
        points[p][3] = 100 * s * s + 0.01 * c * c;
    }
    Inputs inputs = INPUTS(input_of(ROLE_ROW, type_vector(SCALAR_F64, 3), NUMBERS(0.5, 0.3, 0.2)),
                           input_of(ROLE_FIXED, ARRAY_OF(SCALAR_F64, 3, 2, 2), (double *)points));
    Outcome outcome = run_once(scratch, trace_file(scratch, "probes/karcher.qas", "weighted_mean", inputs),
                               targets_native(&scratch->arena).items[2], inputs, 1);
    for (int i = 0; i < 4; i++)
        assert_near(outcome.values[i], NUMBERS(1.75932, 0.07755, 0.07755, 0.57182)[i], 5e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(means_in_double), TEST(means_in_single),
                                       TEST(points_far_apart_have_a_mean)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

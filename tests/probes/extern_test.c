#include "support/probe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LISTS = 7, LENGTH = 5, COUNT = LISTS * LENGTH };

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void check_row(const double *found, const double *x) {
    for (int i = 0; i < LENGTH; i++) {
        int rank = 0;
        for (int j = 0; j < LENGTH; j++)
            rank += x[j] < x[i] || (x[j] == x[i] && j < i);
        assert_near(found[rank], i, 0);
    }
    double sorted[COUNT];
    memcpy(sorted, x, sizeof sorted);
    for (int list = 0; list < LISTS; list++)
        qsort(sorted + list * LENGTH, LENGTH, sizeof(double), compare);
    for (int i = 0; i < COUNT; i++)
        assert_near(found[LENGTH + i], sorted[i], 0);
    qsort(sorted, COUNT, sizeof(double), compare);
    assert_near(found[LENGTH + COUNT], x[0] > 0 ? sorted[COUNT / 2] : 0, 0);
}

static void sorting_matches_qsort(void **state) {
    Scratch *scratch = *state;
    for (Scalar scalar = SCALAR_F32; scalar <= SCALAR_F64; scalar++) {
        Random random = random_from_seed(10);
        Input x =
            input_random(&scratch->arena, &random, ROLE_ROW, type_matrix(scalar, LISTS, LENGTH), PROBE_ROWS);
        for (int i = 0; i < PROBE_ROWS * COUNT; i++)
            x.values[i] = floor(4 * x.values[i]) + 0.5; /* for ties */
        x.values[PROBE_NAN_ROW * COUNT + COUNT - 1] = NAN;
        Outcome outcome =
            probe_run(scratch, trace_file(scratch, "probes/extern.qas", "sorted", INPUTS(x)), INPUTS(x), 0);
        assert_int_equal(failure_status(outcome.failures[PROBE_NAN_ROW]), STATUS_NOT_FINITE);
        for (int row = 0; row < PROBE_ROWS; row++)
            if (row != PROBE_NAN_ROW)
                check_row(outcome_row(outcome, row), x.values + row * COUNT);
    }
}

static void a_lane_that_is_masked_does_not_fail(void **state) {
    Scratch *scratch = *state;
    Inputs inputs = INPUTS(input_of(ROLE_ROW, type_vector(SCALAR_F64, 2), NUMBERS(2, 1, NAN, 1)));
    Outcome outcome = run_once(scratch, trace_file(scratch, "probes/extern.qas", "sorted_if_finite", inputs),
                               targets_native(&scratch->arena).items[2], inputs, 2);
    for (int i = 0; i < 4; i++)
        assert_near(outcome.values[i], NUMBERS(1, 2, 0, 0)[i], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(sorting_matches_qsort),
                                       TEST(a_lane_that_is_masked_does_not_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

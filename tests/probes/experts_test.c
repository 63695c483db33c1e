#include "support/probe.h"

#include <math.h>

enum { WIDTH = 21, HIDDEN = 35, EXPERTS = 4 };

static void multiply(double *y, const double *x, const double *weights, int inputs, int outputs) {
    for (int j = 0; j < outputs; j++) {
        y[j] = 0;
        for (int i = 0; i < inputs; i++)
            y[j] += x[i] * weights[i * outputs + j];
    }
}

/* Returns the expert that the row takes. */
static int check_row(const double *found, const double *x, Inputs inputs, double tolerance) {
    double scores[EXPERTS], hidden[HIDDEN], y[WIDTH], total = 0;
    multiply(scores, x, inputs.items[1].values, WIDTH, EXPERTS);
    int chosen = 0;
    for (int k = 0; k < EXPERTS; k++) {
        chosen = scores[k] > scores[chosen] ? k : chosen;
        total += exp(scores[k]);
    }
    multiply(hidden, x, inputs.items[2].values + chosen * WIDTH * HIDDEN, WIDTH, HIDDEN);
    for (int i = 0; i < HIDDEN; i++)
        hidden[i] = fmax(hidden[i], 0);
    multiply(y, hidden, inputs.items[3].values + chosen * HIDDEN * WIDTH, HIDDEN, WIDTH);
    for (int i = 0; i < WIDTH; i++)
        assert_near(found[i], y[i] * exp(scores[chosen]) / total + x[i], tolerance);
    assert_near(found[WIDTH], chosen, 0);
    return chosen;
}

static void check_experts(Scratch *scratch, Scalar scalar, double tolerance) {
    Random random = random_from_seed(8);
    const Type types[] = {type_vector(scalar, WIDTH), type_matrix(scalar, WIDTH, EXPERTS),
                          ARRAY_OF(scalar, EXPERTS, WIDTH, HIDDEN), ARRAY_OF(scalar, EXPERTS, HIDDEN, WIDTH)};
    Inputs inputs = {0};
    for (int i = 0; i < COUNT_OF(types); i++)
        VECTOR_PUSH(&scratch->arena, &inputs,
                    input_random(&scratch->arena, &random, i ? ROLE_FIXED : ROLE_ROW, types[i], PROBE_ROWS));
    double *x = inputs.items[0].values;
    x[PROBE_NAN_ROW * WIDTH + 2] = NAN;
    Outcome outcome =
        probe_run(scratch, trace_file(scratch, "probes/experts.qas", "experts", inputs), inputs, tolerance);
    assert_int_equal(failure_status(outcome.failures[PROBE_NAN_ROW]), STATUS_NOT_FINITE);
    int taken = 0;
    for (int row = 0; row < PROBE_ROWS; row++)
        if (row != PROBE_NAN_ROW)
            taken |= 1 << check_row(outcome_row(outcome, row), x + row * WIDTH, inputs, tolerance);
    assert_int_equal(taken, (1 << EXPERTS) - 1);
}

static void experts_in_double(void **state) {
    check_experts(*state, SCALAR_F64, 1e-13);
}

static void experts_in_single(void **state) {
    check_experts(*state, SCALAR_F32, 2e-5);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(experts_in_double), TEST(experts_in_single)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

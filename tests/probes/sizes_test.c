#include "support/harness.h"

enum { ROWS = 19 };

/* `matrix_rows` is that of a fitted matrix, or 0 for none. */
static void assert_zeros(Scratch *scratch, const char *name, Type row, int matrix_rows, Targets targets,
                         double tolerance) {
    Random random = random_from_seed(3);
    Inputs inputs = INPUTS(input_random(&scratch->arena, &random, ROLE_ROW, row, ROWS),
                           input_random(&scratch->arena, &random, ROLE_FIXED,
                                        type_matrix(row.scalar, MAX(matrix_rows, 1), row.sizes[0]), 1));
    inputs.count -= !matrix_rows;
    const IrFunction *function = trace_file(scratch, "probes/sizes.qas", name, inputs);
    for (int t = 0; t < targets.count; t++) {
        Outcome outcome = run_once(scratch, function, targets.items[t], inputs, ROWS);
        for (int i = 0; i < ROWS * outcome.width; i++)
            assert_near(outcome.values[i], 0, tolerance);
    }
}

static void assert_library_zeros(Scratch *scratch, const char *name, int width, double tolerance) {
    Targets scalar = targets_native(&scratch->arena);
    scalar.count = 1;
    assert_zeros(scratch, name, type_vector(SCALAR_F64, width), 0, scalar, tolerance);
}

static void a_matrix_times_a_vector_adds_every_term(void **state) {
    Scratch *scratch = *state;
    Targets targets = targets_all(&scratch->arena);
    assert_zeros(scratch, "matrix_times_vector", type_vector(SCALAR_F32, 43), 19, targets, 1e-5);
    assert_zeros(scratch, "matrix_times_vector", type_vector(SCALAR_F64, 32), 1, targets, 1e-14);
}

static void a_batch_of_large_products_is_right(void **state) {
    Scratch *scratch = *state;
    assert_zeros(scratch, "own_matrices", type_vector(SCALAR_F64, 70), 0, targets_native(&scratch->arena),
                 1e-13);
}

static void a_product_of_doubles_covers_every_lane(void **state) {
    Scratch *scratch = *state;
    assert_zeros(scratch, "mixed_precisions", type_vector(SCALAR_F32, 11), 0, targets_all(&scratch->arena),
                 1e-12);
}

static void a_matrix_power_follows_the_geodesic(void **state) {
    assert_library_zeros(*state, "geodesics", 9, 1e-11);
}

static void squaring_gives_the_exponential_and_its_derivative(void **state) {
    assert_library_zeros(*state, "exponentials", 11, 1e-12);
}

static void only_zero_weights_are_skipped(void **state) {
    Scratch *scratch = *state;
    assert_zeros(scratch, "supports", type_vector(SCALAR_F64, 400), 0, targets_native(&scratch->arena),
                 1e-13);
}

static void transport_leaves_out_what_need_not_move(void **state) {
    assert_library_zeros(*state, "transports", 13, 1e-13);
}

static void squaring_gives_the_nearest_shape_and_its_derivative(void **state) {
    assert_library_zeros(*state, "nearest_shapes", 25, 1e-10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_matrix_times_a_vector_adds_every_term),
        TEST(a_batch_of_large_products_is_right),
        TEST(a_product_of_doubles_covers_every_lane),
        TEST(a_matrix_power_follows_the_geodesic),
        TEST(squaring_gives_the_exponential_and_its_derivative),
        TEST(only_zero_weights_are_skipped),
        TEST(transport_leaves_out_what_need_not_move),
        TEST(squaring_gives_the_nearest_shape_and_its_derivative),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

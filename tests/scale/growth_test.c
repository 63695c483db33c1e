/* Long programs and large shapes must give IR, and work areas, of a size that follows the source. */
#include "ir/passes.h"
#include "support/harness.h"

#include <math.h>

typedef struct Sizes {
    int forward, gradient;
} Sizes;

static Sizes sizes_of(Scratch *scratch, const char *source, Type type) {
    Arena *arena = &scratch->arena;
    Inputs inputs = INPUTS(input_of(ROLE_ROW, type, NULL), input_of(ROLE_TRAINED, type, NULL));
    const IrFunction *rows = pass_batch(arena, trace_source(scratch, source, "f", inputs), PACKING_NONE).rows;
    const IrFunction *gradient = pass_gradient(arena, rows, &scratch->diagnostics);
    assert_non_null(gradient);
    return (Sizes){ir_optimise(arena, rows)->node_count, ir_optimise(arena, gradient)->node_count};
}

/* Of the source for two values of the constant `count`. */
static void assert_grows_at_most(Scratch *scratch, const char *source, int small, int large, double factor) {
    Type type = type_vector(SCALAR_F64, 16);
    Sizes before =
        sizes_of(scratch, arena_format(&scratch->arena, "const count = %d; %s", small, source), type);
    Sizes after =
        sizes_of(scratch, arena_format(&scratch->arena, "const count = %d; %s", large, source), type);
    assert_in_range(after.forward, 1, (uintmax_t)(factor * before.forward));
    assert_in_range(after.gradient, 1, (uintmax_t)(factor * before.gradient));
}

/* As a tree, each of these would double at every step. */
static void chains_grow_in_proportion(void **state) {
    const char *steps[] = {"y = y * y + w * y;", "y = tanh(y * w) + y;",
                           "y[k % 16] = y[(k + 5) % 16] * w[3];", "y = if y[0] > k then y * w else y + y;"};
    for (int i = 0; i < COUNT_OF(steps); i++) {
        Arena *arena = &((Scratch *)*state)->arena;
        const char *source = arena_format(
            arena, "fn f(x, w) = { var y = x; for k in upto(count) { %s } total(y) };", steps[i]);
        assert_grows_at_most(*state, source, 100, 400, 4.2);
    }
}

static void counted_loops_stay_loops(void **state) {
    assert_grows_at_most(*state, "fn f(x, w) = { var y = x; for k in count { y = tanh(y * w); } total(y) };",
                         20, 100000, 1);
    assert_grows_at_most(*state, "fn f(x, w) = total([i in count, j in 300: x[i] * w[j]]);", 20, 3000, 1);
}

/* Each loop is short enough to unroll, and each is run again for its derivative. */
static void nests_do_not_grow_exponentially(void **state) {
    const char *loops = "fn nest(y, w, depth) = if depth == 0 then y * w else {"
                        "  var z = y; for i in 3 { z = nest(z, w, depth - 1); } z"
                        "};"
                        "fn f(x, w) = total(nest(x, w, count));";
    assert_grows_at_most(*state, loops, 6, 12, 8);
    const char *branches = "fn nest(y, w, depth) = if depth == 0 then y else"
                           "  if y[0] > 0 then nest(y * w, w, depth - 1) * y else y;"
                           "fn f(x, w) = total(nest(x, w, count));";
    assert_grows_at_most(*state, branches, 10, 20, 4);
}

static void matrix_code_does_not_grow_with_the_matrix(void **state) {
    const char *source = "fn f(x, w) = total(matrix_log(gram(x + w)) @ matrix_exp(x * w));";
    Sizes small = sizes_of(*state, source, type_matrix(SCALAR_F64, 20, 20));
    Sizes large = sizes_of(*state, source, type_matrix(SCALAR_F64, 60, 60));
    assert_in_range(large.forward, 1, MIN(small.forward, 1000));
    assert_in_range(large.gradient, 1, MIN(small.gradient, 2000));
}

/* Far longer than one fused loop may be, since fusing recurses. */
static void a_long_chain_compiles_into_a_small_work_area(void **state) {
    enum { WIDTH = 100 };
    Scratch *scratch = *state;
    Random random = random_from_seed(11);
    Inputs inputs =
        INPUTS(input_random(&scratch->arena, &random, ROLE_ROW, type_vector(SCALAR_F64, WIDTH), 1));
    const IrFunction *function = trace_source(
        scratch, "fn f(x) = { var y = x; for k in upto(20001) { y = -abs(y); } y };", "f", inputs);
    Target scalar = targets_native(&scratch->arena).items[0];
    Kernel kernel = kernel_compile(
        (KernelSource){ir_optimise(&scratch->arena, function), scalar.schedule, scalar.machine});
    double y[WIDTH];
    kernel.run(1, (void *[]){inputs.items[0].values, y}, NULL, NULL, NULL,
               arena_allocate(&scratch->arena, kernel.work_bytes));
    assert_in_range(kernel.work_bytes, 1, 3 * sizeof y);
    kernel_free(&kernel);
    for (int i = 0; i < WIDTH; i++)
        assert_near(y[i], -fabs(inputs.items[0].values[i]), 0);
}

static void large_matrices_and_their_inverses_have_the_identity_as_mean(void **state) {
    enum { N = 60, PAIRS = 50 };
    Scratch *scratch = *state;
    Random random = random_from_seed(12);
    Inputs inputs =
        INPUTS(input_random(&scratch->arena, &random, ROLE_ROW, ARRAY_OF(SCALAR_F64, PAIRS, N, N), 1));
    const char *source = "fn f(factors: real[count, n, n]) = {"
                         "  let matrices = [m in factors: gram(m) / n + eye(n)];"
                         "  let inverses = [a in matrices: gram(transpose(invert_upper(cholesky(a))))];"
                         "  affine_mean(ones(2 * count) / (2 * count), concat([matrices, inverses]))"
                         "};";
    const IrFunction *function = trace_source(scratch, source, "f", inputs);
    assert_in_range(ir_optimise(&scratch->arena, function)->node_count, 1, 3000);
    Outcome outcome = run_once(scratch, function, targets_native(&scratch->arena).items[1], inputs, 1);
    for (int i = 0; i < N * N; i++)
        assert_near(outcome.values[i], i / N == i % N, 1e-11);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(chains_grow_in_proportion),
        TEST(counted_loops_stay_loops),
        TEST(nests_do_not_grow_exponentially),
        TEST(matrix_code_does_not_grow_with_the_matrix),
        TEST(a_long_chain_compiles_into_a_small_work_area),
        TEST(large_matrices_and_their_inverses_have_the_identity_as_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

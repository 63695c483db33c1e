/* Maps, loops and switches that are written twice are computed once, and near misses are kept apart. */
#include "ir/passes.h"
#include "support/harness.h"

enum { WIDTH = 12 };

static int count_of(const Region *region, Op op) {
    int count = 0;
    for (int n = 0; n < region->nodes.count; n++) {
        const Node *node = region->nodes.items[n];
        count += node->op == op;
        for (int r = 0; r < node->regions.count; r++)
            count += count_of(node->regions.items[r], op);
    }
    return count;
}

/* `x` is 0, 1, 2, ... */
static void assert_gives(Scratch *scratch, const char *body, double value, Op op, int count) {
    double x[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        x[i] = i;
    Inputs inputs = INPUTS(input_of(ROLE_ROW, type_vector(SCALAR_F64, WIDTH), x));
    const IrFunction *function =
        trace_source(scratch, arena_format(&scratch->arena, "fn f(x) = { %s };", body), "f", inputs);
    assert_int_equal(count_of(ir_optimise(&scratch->arena, function)->body, op), count);
    assert_near(run_once(scratch, function, targets_native(&scratch->arena).items[0], inputs, 1).values[0],
                value, 0);
}

static void equal_nests_are_one(void **state) {
    assert_gives(
        *state,
        "let a = [p in x, q in x: p - 2 * q]; let b = [p in x, q in x: p - 2 * q]; total(a) + largest(b)",
        -781, OP_MAP, 2);
}

static void the_indices_of_a_nest_are_told_apart(void **state) {
    assert_gives(
        *state,
        "let a = [i in 12, j in 12: x[i - j]]; let b = [i in 12, j in 12: x[j - i]]; a[3, 1] + b[3, 1]", 2,
        OP_MAP, 4);
}

static void loops_that_yield_in_another_order_differ(void **state) {
    assert_gives(*state,
                 "var a = x[1]; var b = x[2]; var c = a; var d = b;"
                 "for i in 11 { let s = a + b; let t = a + 1; a = s; b = t; }"
                 "for i in 11 { let s = c + d; let t = c + 1; c = t; d = s; }"
                 "a + b + 1000 * (c + d)",
                 80753, OP_LOOP, 2);
}

static void a_custom_derivative_uses_the_iteration_of_its_function(void **state) {
    assert_gives(*state, "let a = eye(12) * (1 + x); round(total(pullback(matrix_log, a, matrix_log(a))))", 3,
                 OP_LOOP, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(equal_nests_are_one),
        TEST(the_indices_of_a_nest_are_told_apart),
        TEST(loops_that_yield_in_another_order_differ),
        TEST(a_custom_derivative_uses_the_iteration_of_its_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Loops write over their carries in place. These are the cases in which they must not. */
#include "support/harness.h"

enum { WIDTH = 12, ROWS = 2 };

/* `x` is 0, 1, 2, ... in the first row and goes on from there in the second. */
static void assert_rows_give(Scratch *scratch, const char *body, double first, double second) {
    double x[ROWS * WIDTH];
    for (int i = 0; i < ROWS * WIDTH; i++)
        x[i] = i;
    Inputs inputs = INPUTS(input_of(ROLE_ROW, type_vector(SCALAR_F64, WIDTH), x));
    const IrFunction *function =
        trace_source(scratch, arena_format(&scratch->arena, "fn f(x) = { %s };", body), "f", inputs);
    Targets targets = targets_native(&scratch->arena);
    for (int i = 0; i < targets.count; i++) {
        Outcome outcome = run_once(scratch, function, targets.items[i], inputs, ROWS);
        assert_near(outcome.values[0], first, 0);
        assert_near(outcome.values[1], second, 0);
    }
}

static void carries_can_be_exchanged(void **state) {
    assert_rows_give(
        *state, "var a = x + 1; var b = x * 2; for i in 11 { let c = a; a = b; b = c; } 100 * a[3] + b[3]",
        604, 3016);
}

static void a_carry_can_become_a_view_of_itself(void **state) {
    assert_rows_give(*state, "var m = outer(x, x + 1); for i in 11 { m = transpose(m); } m[1, 2] - m[2, 1]",
                     1, 1);
}

static void two_carries_can_start_from_one_array(void **state) {
    assert_rows_give(
        *state, "var a = x + 1; var b = a; for i in 11 { a[i] = 0; b[i] = b[i] + 1; } a[3] + b[3]", 5, 17);
}

static void a_loop_can_read_what_its_carry_started_from(void **state) {
    assert_rows_give(*state, "let start = x + 1; var a = start; for i in 11 { a[i + 1] = start[i]; } a[11]",
                     11, 23);
}

static void a_finished_row_keeps_its_carry(void **state) {
    assert_rows_give(*state, "var a = x + 1; for i in 11 until a[0] > 14 { a[0] = a[0] + 1; } a[0]", 12, 15);
}

static void a_loop_checks_only_the_rows_that_reach_it(void **state) {
    assert_rows_give(*state,
                     "var y = x[0];"
                     "if x[0] < 1 {"
                     "  for i in int(x[3]) { require y < 5 else overflow(\"too large\"); y = y + 1; }"
                     "}"
                     "y",
                     3, 12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(carries_can_be_exchanged),
        TEST(a_carry_can_become_a_view_of_itself),
        TEST(two_carries_can_start_from_one_array),
        TEST(a_loop_can_read_what_its_carry_started_from),
        TEST(a_finished_row_keeps_its_carry),
        TEST(a_loop_checks_only_the_rows_that_reach_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "ir/hoist.h"
#include "ir/passes.h"
#include "support/gradients.h"

enum { WIDTH = 16, ROWS = 37, OFF_ROW = 5 };

/* The loop gives a real, an integer and a bool to what follows, and can fail. */
static const char source[] = "fn costly(x, matrix, w) = {\n"
                             "  var y = x;\n"
                             "  for step in 9 {\n"
                             "    require y[0] < 50 else overflow(\"too large\");\n"
                             "    y = tanh(y @ matrix);\n"
                             "  }\n"
                             "  (if y[1] < 0 then dot(w, y) ^ 2 else dot(w, x)) + w[argmax(y)] ^ 2\n"
                             "};\n"
                             "fn cheap(x, matrix, w) = dot(w, 2 * x) + dot(w @ matrix, x);\n";
static const bool changes[] = {false, false, true};

static Inputs inputs_new(Arena *arena) {
    Random random = random_from_seed(4);
    Inputs inputs = {0};
    VECTOR_PUSH(arena, &inputs, input_random(arena, &random, ROLE_ROW, type_vector(SCALAR_F64, WIDTH), ROWS));
    VECTOR_PUSH(arena, &inputs,
                input_random(arena, &random, ROLE_FIXED, type_matrix(SCALAR_F64, WIDTH, WIDTH), 1));
    VECTOR_PUSH(arena, &inputs,
                input_random(arena, &random, ROLE_TRAINED, type_vector(SCALAR_F64, WIDTH), 1));
    inputs.items[0].values[OFF_ROW * WIDTH] = 100;
    return inputs;
}

static Outcome gradient_of(Scratch *scratch, const IrFunction *function, Target target, Inputs inputs) {
    Runner *runner = runner_new_gradient(scratch, function, target);
    Outcome outcome = runner_run(runner, inputs, NULL, ROWS);
    runner_free(runner);
    return outcome;
}

static void the_two_parts_give_the_gradient_and_the_failures_of_the_whole(void **state) {
    Scratch *scratch = *state;
    Arena *arena = &scratch->arena;
    Inputs inputs = inputs_new(arena);
    const IrFunction *whole = trace_source(scratch, source, "costly", inputs);
    Hoisted parts = pass_hoist(arena, whole, changes);
    assert_non_null(parts.steady);
    assert_true(ir_flops(parts.rest) < ir_flops(whole) / 10);

    Target target = targets_native(arena).items[SCHEDULE_BATCH];
    Outcome expected = gradient_of(scratch, whole, target, inputs),
            steady = run_once(scratch, parts.steady, target, inputs, ROWS);
    VECTOR_PUSH(arena, &inputs, input_of(ROLE_ROW, type_vector(SCALAR_F64, steady.width), steady.values));
    Outcome actual = gradient_of(scratch, parts.rest, target, inputs);
    gradient_compare("hoisted", actual, expected, 1e-13);
    for (int row = 0; row < ROWS; row++)
        assert_int_equal(actual.failures[row] != 0, row == OFF_ROW);
}

static void cheap_work_and_work_that_changes_stay(void **state) {
    Scratch *scratch = *state;
    Inputs inputs = inputs_new(&scratch->arena);
    assert_null(pass_hoist(&scratch->arena, trace_source(scratch, source, "cheap", inputs), changes).steady);
    const IrFunction *costly = trace_source(scratch, source, "costly", inputs);
    Hoisted parts = pass_hoist(&scratch->arena, costly, (bool[]){false, true, true});
    assert_null(parts.steady);
    assert_ptr_equal(parts.rest, costly);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_two_parts_give_the_gradient_and_the_failures_of_the_whole),
        TEST(cheap_work_and_work_that_changes_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Gradients summed over rows, as training uses them, on every target. */
#include "support/gradients.h"

#include <math.h>

enum { WIDTH = 13, HIDDEN = 19, EXPERTS = 4, ROWS = 67 };

static const char source[] =
    "fn checked(x) = { require all_finite(x) else not_finite(\"NaN\"); x };\n"
    "fn network(x, first, bias, second) = {\n"
    "  let y = tanh(checked(x) @ first[0] + exp(bias)) @ second;\n"
    "  require y[0] < 1.5 else overflow(\"too large\");\n"
    "  dot(y, y - x)\n"
    "};\n"
    "fn routed(x, first, bias, second) = {\n"
    "  let z = checked(x) * second[0];\n"
    "  let y = switch(argmax(x[0..4]), 4, fn(k) = {\n"
    "    let hidden = tanh(z @ first[k] + bias);\n"
    "    require hidden[k] < 0.9 else overflow(\"too large\");\n"
    "    hidden @ second\n"
    "  });\n"
    "  dot(y, y - z)\n"
    "};\n"
    "fn repeated(x, first, bias, second) = {\n"
    "  var y = checked(x);\n"
    "  for step in clamp(int(3 * x[0] + 2), 0, 3) { y = tanh(y @ first[step] / 2 + bias) @ second / 2; }\n"
    "  dot(y, x)\n"
    "};\n";

static Inputs inputs_in(Arena *arena, Scalar scalar, int rows) {
    Random random = random_from_seed(2);
    const Type types[] = {type_vector(SCALAR_F32, WIDTH), ARRAY_OF(SCALAR_F32, EXPERTS, WIDTH, HIDDEN),
                          type_vector(SCALAR_F32, HIDDEN), type_matrix(SCALAR_F32, HIDDEN, WIDTH)};
    Inputs inputs = {0};
    for (int i = 0; i < COUNT_OF(types); i++) {
        Random stream = random_keyed(random, (uint64_t)i);
        VECTOR_PUSH(arena, &inputs,
                    input_random(arena, &stream, i ? ROLE_TRAINED : ROLE_ROW, types[i], rows));
        inputs.items[i].type.scalar = scalar;
    }
    inputs.items[0].values[3 * WIDTH + 5] = NAN;
    return inputs;
}

/* The rows are visited many times over, which gives several blocks with a known total. */
static void check_totals(Scratch *scratch, const char *name) {
    enum { REPEATS = 17 };
    Arena *arena = &scratch->arena;
    Inputs exact = inputs_in(arena, SCALAR_F64, ROWS);
    Outcome expected =
        gradient_by_differences(scratch, trace_source(scratch, source, name, exact), exact, ROWS);
    int *picks = ARENA_ARRAY(arena, int, ROWS *REPEATS);
    for (int i = 0; i < ROWS * REPEATS; i++)
        picks[i] = i % ROWS;

    Targets targets = targets_all(arena);
    for (int i = 0; i < 2 * targets.count; i++) {
        Target target = targets.items[i / 2];
        bool is_single = i % 2;
        if (is_single && target.schedule != SCHEDULE_BATCH)
            continue;
        Inputs inputs = inputs_in(arena, is_single ? SCALAR_F32 : SCALAR_F64, ROWS);
        Runner *runner = runner_new_gradient(scratch, trace_source(scratch, source, name, inputs), target);
        double tolerance = is_single ? 2e-5 : 1e-6;
        gradient_compare(target.name, runner_run(runner, inputs, NULL, ROWS), expected, tolerance);

        Outcome many = runner_run(runner, inputs, picks, ROWS * REPEATS);
        for (int at = 0; at < many.gradient_size; at++)
            many.gradient[at] /= REPEATS;
        gradient_compare(target.name, many, expected, tolerance);

        Outcome none = runner_run(runner, inputs, NULL, 0),
                failed = runner_run(runner, inputs, (int[]){3}, 1);
        assert_int_equal(failure_status(failed.failures[0]), STATUS_NOT_FINITE);
        for (int at = 0; at < none.gradient_size; at++)
            assert_true(none.gradient[at] == 0 && failed.gradient[at] == 0);
        runner_free(runner);
    }
}

static void a_network_with_failed_rows(void **state) {
    check_totals(*state, "network");
}

static void weights_inside_a_switch(void **state) {
    check_totals(*state, "routed");
}

static void weights_inside_a_loop_whose_length_varies(void **state) {
    check_totals(*state, "repeated");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_network_with_failed_rows),
        TEST(weights_inside_a_switch),
        TEST(weights_inside_a_loop_whose_length_varies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The derivative of each operation of the IR, against finite differences. */
#include "ir/passes.h"
#include "support/gradients.h"

#include <math.h>

enum { ROWS = 5 };

typedef struct Case {
    Op op;
    const char *expression;
} Case;

/* `a`, `b` and the matrix `m` depend on the row and on the weights; `k` is a position, often out of range. */
static const char frame[] = "fn f(x: real[n], u, v, w) = {"
                            "  let (a, b, m, k) = (u + x, v * x, w + outer(x, x * x), int((x[0] + 0.6) * n));"
                            "  let y = flatten(%s);"
                            "  dot(y, 1 + positions(len(y)) %% 5)"
                            "};";

static const Case cases[] = {
    {OP_NEGATE, "-a"},
    {OP_ABS, "abs(a)"},
    {OP_SQRT, "sqrt(3 + a)"},
    {OP_ADD, "a + b"},
    {OP_SUBTRACT, "a - b"},
    {OP_MULTIPLY, "a * b"},
    {OP_DIVIDE, "a / (2 + b)"},
    {OP_MIN, "min(a, b)"},
    {OP_MAX, "max(a, b)"},
    {OP_SELECT, "select(x > 0, a, b)"},
    {OP_BROADCAST, "m * a + b[0]"},
    {OP_RESHAPE, "reshape(m, [n * n, 1])"},
    {OP_TRANSPOSE, "transpose(m)"},
    {OP_TRANSPOSE, "transpose([m, m * m])"},
    {OP_INDEX, "m[k] * a[k] + m[1]"},
    {OP_INDEX, "slice(m, k, 2) * total(a[1..3])"},
    {OP_CHECKPOINT, "checkpoint(a) * b"},
    {OP_AFTER, "{ require x[1] < 0.5 else off_space(\"too large\"); a * b }"},
    {OP_UPDATE, "{ var c = m; c[k] = a; c[1, k] = b[0]; c * m }"},
    {OP_UPDATE, "{ var c = a; c[0..2] = b[1..3]; c }"},
    {OP_STACK, "[a, b, a]"},
    {OP_CONCATENATE, "concat([a, b[0], b])"},
    {OP_SUM, "total(m) * a"},
    {OP_LEAST, "least(m)"},
    {OP_LARGEST, "largest(concat([a, a]))"},
    {OP_CONTRACT, "a @ m @ transpose(m) + m @ b + sum(m)"},
    {OP_CONTRACT, "a @ w + w @ b + total(m @ w)"},
    {OP_MAP, "[i in n: a[i] * b[n - 1 - i] * m[i]]"},
    {OP_MAP, "[i in n, j in 2: dot(m[i] @ w, b) * a[j]]"},
    {OP_LOOP, "{ var c = a; var d = b; for i in 12 { c = (c * d[i] + b) / 2; d = d - c / 4; } c }"},
    {OP_LOOP,
     "{ var c = a; for i in max(k - 2, 0)..min(k + 1, 6) { c[i] = c[i + 1] * b[i]; c = c @ w / 2; } c }"},
    {OP_LOOP, "{ var c = m; for i in n { for j in i { c[i, j] = c[j, i] * a[j] + c[i, j - 1] / 2; } } c }"},
    {OP_LOOP, "{ var c = a; for i in min(k, 3) { for j in max(i, 0)..3 { c = c * b[j] + a[i]; } } c }"},
    {OP_SWITCH, "if x[1] > 0 then a * b else sqrt(-x[1] * (3 + a))"},
    {OP_SWITCH, "switch(k, 3, fn(case) = if case == 1 then a else (b + case) @ w)"},
    {OP_CALL, "exp(a) * norm(b)"},
    {OP_CALL, "polar_angle(a, positions(n))"},
};

static Inputs inputs_of_size(Arena *arena, int n) {
    Random random = random_from_seed(1);
    Inputs inputs = {0};
    for (int i = 0; i < 4; i++)
        VECTOR_PUSH(arena, &inputs,
                    input_random(arena, &random, i ? ROLE_TRAINED : ROLE_ROW,
                                 i < 3 ? type_vector(SCALAR_F64, n) : type_matrix(SCALAR_F64, n, n), ROWS));
    return inputs;
}

static IrFunction *trace_expression(Scratch *scratch, const char *expression, Inputs inputs) {
    return trace_source(scratch, arena_format(&scratch->arena, frame, expression), "f", inputs);
}

/* Whether the op is on a path from a weight. The function must have been pruned. */
static bool is_differentiated(const Region *region, Op op, bool *is_active) {
    bool is_found = false;
    for (int n = 0; n < region->nodes.count; n++) {
        const Node *node = region->nodes.items[n];
        for (int i = 0; i < node_input_count(node) && !node_has(node, OPF_NO_GRADIENT); i++)
            is_active[node->id] |= is_active[node_input(node, i)->id];
        is_found |= node->op == op && is_active[node->id];
    }
    return is_found;
}

static void assert_exercises(Arena *arena, const IrFunction *traced, Case example) {
    const IrFunction *function = pass_prune(arena, traced);
    bool *is_active = ARENA_ARRAY(arena, bool, function->node_count);
    for (int i = 0; i < function->roles.count; i++)
        is_active[function->body->parameters.items[i]->id] = function->roles.items[i] == ROLE_TRAINED;
    if (!is_differentiated(function->body, example.op, is_active))
        fail_msg("`%s` does not differentiate `%s`", example.expression, op_infos[example.op].spelling);
}

static void every_op_has_a_tested_rule_or_no_gradient(void **state) {
    (void)state;
    for (Op op = 0; op < (Op)op_count; op++) {
        /* The first two only name values, and the others have tests of their own below. */
        bool is_tested = op == OP_PARAMETER || op == OP_RESULT || op == OP_CAST || op == OP_EXTERN;
        for (int i = 0; i < COUNT_OF(cases); i++)
            is_tested |= cases[i].op == op;
        if (op_has_derivative(op) == ((op_infos[op].flags & OPF_NO_GRADIENT) != 0))
            fail_msg("`%s` needs either a rule or OPF_NO_GRADIENT", op_infos[op].spelling);
        if (op_has_derivative(op) && !is_tested)
            fail_msg("no case exercises the rule of `%s`", op_infos[op].spelling);
    }
}

/* Small arrays live in registers and large ones in memory. */
static void rules_match_finite_differences(void **state) {
    Scratch *scratch = *state;
    Targets native = targets_native(&scratch->arena);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        for (int is_large = 0; is_large < 2; is_large++) {
            Inputs inputs = inputs_of_size(&scratch->arena, is_large ? SMALL_ARRAY + 1 : 3);
            const IrFunction *function = trace_expression(scratch, cases[i].expression, inputs);
            assert_exercises(&scratch->arena, function, cases[i]);
            gradient_check(scratch, cases[i].expression, function, inputs, ROWS,
                           (Targets){native.items + is_large, 1 + is_large, 0});
        }
    }
}

/* A finite difference would drown in the rounding, so it is taken of the same function without the cast. */
static void a_cast_passes_the_slope_on(void **state) {
    Scratch *scratch = *state;
    Inputs inputs = inputs_of_size(&scratch->arena, 3);
    const IrFunction *function = trace_expression(scratch, "single(a) * single(b) * a", inputs);
    assert_exercises(&scratch->arena, function, (Case){OP_CAST, "single"});
    Runner *runner = runner_new_gradient(scratch, function, targets_native(&scratch->arena).items[2]);
    gradient_compare(
        "cast", runner_run(runner, inputs, NULL, ROWS),
        gradient_by_differences(scratch, trace_expression(scratch, "a * b * a", inputs), inputs, ROWS), 1e-6);
    runner_free(runner);
}

static void steps_are_flat(void **state) {
    Scratch *scratch = *state;
    Inputs inputs = inputs_of_size(&scratch->arena, 3);
    const char *steps =
        "b * (floor(3 * a) + round(3 * a) + exponent(a) + pow2(round(a)) + int(3 * a) + (a < b))";
    gradient_check(scratch, "steps", trace_expression(scratch, steps, inputs), inputs, ROWS,
                   targets_native(&scratch->arena));
}

static double scalar_result(Scratch *scratch, const char *source, double x) {
    Inputs inputs = INPUTS(input_of(ROLE_ROW, type_scalar(SCALAR_F64), &x));
    Target scalar = targets_native(&scratch->arena).items[0];
    return run_once(scratch, trace_source(scratch, source, "f", inputs), scalar, inputs, 1).values[0];
}

static void pullback_works_within_a_function(void **state) {
    assert_near(scalar_result(*state, "fn f(x) = gradient(fn(y) = y * detach(y) * x)(x);", 3), 9, 0);
    assert_near(scalar_result(*state, "fn f(x) = gradient(gradient(fn(y) = y * sin(y)))(x);", 0.5),
                2 * cos(0.5) - 0.5 * sin(0.5), 1e-15);
    assert_near(scalar_result(*state,
                              "fn power(y) = { var p = 1; for i in 12 { p = p * y; } p };"
                              "fn f(x) = gradient(gradient(power))(x);",
                              2),
                12 * 11 * 1024, 0);
}

static void assert_refused(Scratch *scratch, const char *source, Inputs inputs, const char *message) {
    Batched batched = pass_batch(&scratch->arena, trace_source(scratch, source, "f", inputs), PACKING_NONE);
    assert_null(pass_gradient(&scratch->arena, batched.rows, &scratch->diagnostics));
    const char *messages = scratch_messages(scratch);
    assert_contains(messages, message);
    assert_contains(messages, "test.qas:1:");
}

static void a_missing_rule_is_an_error(void **state) {
    Scratch *scratch = *state;
    Input weight = input_of(ROLE_TRAINED, type_scalar(SCALAR_F64), NULL);
    Inputs vector = INPUTS(input_of(ROLE_ROW, type_vector(SCALAR_F64, 3), NULL), weight);
    assert_refused(scratch, "fn f(x, w) = { var y = x[0]; for i in 9 until y > 1 { y = y * w; } y };", vector,
                   "a loop with `until` cannot be differentiated");
    assert_refused(scratch, "fn f(x, w) = runtime_call(\"order\", x * w, [3], overflow(\"no\"))[0];", vector,
                   "an `extern` cannot be differentiated");
    assert_refused(scratch, "fn f(path, w) = { var y = 0; for step in path { y = y * w + step; } y };",
                   INPUTS(input_of(ROLE_POOL, type_vector(SCALAR_F64, SIZE_RAGGED), NULL), weight),
                   "a loop that has no small bound cannot be differentiated");
    assert_null(trace_attempt(
        scratch, "fn f(x, w) = gradient(fn(z) = { var y = z; for i in 9 until y > 1 { y = y * z; } y })(w);",
        "f", vector));
    assert_contains(scratch_messages(scratch), "a loop with `until` cannot be differentiated");
}

static void what_no_weight_reaches_needs_no_rule(void **state) {
    Scratch *scratch = *state;
    Inputs inputs = inputs_of_size(&scratch->arena, 3);
    const char *expression = "{ var y = x[0]; for i in 9 until abs(y) > 1 { y = y * 2; } y * sort(a) }";
    gradient_check(scratch, expression, trace_expression(scratch, expression, inputs), inputs, ROWS,
                   targets_native(&scratch->arena));
}

static void a_bound_that_comes_from_fixed_values_survives_batching(void **state) {
    Scratch *scratch = *state;
    Inputs inputs = inputs_of_size(&scratch->arena, 3);
    const char *expression = "{ var c = a; for i in clamp(int(9 * u[0]), 2, 4) { c = c * b; } c }";
    gradient_check(scratch, expression, trace_expression(scratch, expression, inputs), inputs, ROWS,
                   targets_native(&scratch->arena));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_op_has_a_tested_rule_or_no_gradient),
        TEST(rules_match_finite_differences),
        TEST(a_cast_passes_the_slope_on),
        TEST(steps_are_flat),
        TEST(pullback_works_within_a_function),
        TEST(a_missing_rule_is_an_error),
        TEST(what_no_weight_reaches_needs_no_rule),
        TEST(a_bound_that_comes_from_fixed_values_survives_batching),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

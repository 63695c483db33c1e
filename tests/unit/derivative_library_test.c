/* The `derivative` rules of the library's numerics, and the functions that rest on them. */
#include "check/program.h"
#include "support/gradients.h"

#include <math.h>
#include <string.h>

enum { ROWS = 5 };

/* `a` and `b` lie in (-1, 1), `m` is any matrix, and `p` is positive definite but not symmetric. */
static const char frame[] = "fn f(x: real[n], u, v, w) = {"
                            "  let (a, b, m) = ((u + x) / 2, v * x, w + outer(x, x * x));"
                            "  let p = gram(m) + eye(n) + m / 10;"
                            "  let y = flatten(%s);"
                            "  dot(y, 1 + positions(len(y)) %% 5)"
                            "};";

static const char *const expressions[] = {
    "norm(a) + scaled_norm(b)",
    "exp(3 * a) + exp_moderate(3 * b)",
    "log(1 + a) + log1p(b)",
    "expm1(a) + pow(1 + a, 2 * b) + pow(a, 3 + 0 * x)",
    "sin_cos(5 * a)[0] + 2 * sin_cos(5 * b)[1] + tan(a)",
    "sin_cos_turns(a)[0] + 2 * sin_cos_turns(b)[1]",
    "sinc(2 * a) + sinhc(2 * b)",
    "polar_angle(a, b) + atan2(b, a[0]) + atan(a) + asin(b) + acos(a)",
    "tanh(2 * a) + sinh(b) + cosh(a)",
    "asinh(3 * a) + atanh(b)",
    "sigmoid(4 * a)",
    "softmax(3 * a) + log_softmax(3 * b)",
    "sparsemax(2 * a)",
    "entmax(4 * a)",
    "confine(a, -1, 1) * b",
    "sort(a) * b",
    "invert_upper(cholesky(symmetric_part(p)))",
    "{ let found = positive_spectrum(p); concat([found.values, flatten(found.vectors)]) }",
    "{ let found = spectrum(m); concat([found.values, flatten(found.vectors)]) }",
    "matrix_log(p)",
    "matrix_exp(m)",
    "matrix_sqrt(p)",
    "quaternion_to_matrix(nearest_quaternion([i in 3, j in 3: m[i % n, j % n] + select(i == j, 2, 0)]))",
};

static void every_rule_has_a_case(void **state) {
    Scratch *scratch = *state;
    Program program = {.arena = &scratch->arena, .diagnostics = &scratch->diagnostics};
    assert_true(program_load_text(&program, "test.qas", ""));
    Strings files = STRINGS("arrays.qas", "elementary.qas", "matrices.qas", "weights.qas");
    int rules = 0;
    for (int d = 0; d < program.library.count; d++) {
        const Declaration *declaration = program.library.items[d];
        if (declaration->kind != DECLARATION_FUNCTION || !declaration->function->derivative ||
            strings_find(files, basename(declaration->span.source->name)) < 0)
            continue;
        bool is_tested = false;
        for (int i = 0; i < COUNT_OF(expressions); i++)
            is_tested |=
                strstr(expressions[i], arena_format(&scratch->arena, "%s(", declaration->name)) != NULL;
        if (!is_tested)
            fail_msg("no case exercises the derivative of `%s`", declaration->name);
        rules++;
    }
    assert_true(rules > 0);
}

static void rules_match_finite_differences(void **state) {
    Scratch *scratch = *state;
    Arena *arena = &scratch->arena;
    Random random = random_from_seed(3);
    Inputs inputs = {0};
    for (int i = 0; i < 4; i++)
        VECTOR_PUSH(arena, &inputs,
                    input_random(arena, &random, i ? ROLE_TRAINED : ROLE_ROW,
                                 i < 3 ? type_vector(SCALAR_F64, 4) : type_matrix(SCALAR_F64, 4, 4), ROWS));
    Targets batch = {targets_native(arena).items + 2, 1, 0};
    for (int i = 0; i < COUNT_OF(expressions); i++)
        gradient_check(scratch, expressions[i],
                       trace_source(scratch, arena_format(arena, frame, expressions[i]), "f", inputs), inputs,
                       ROWS, batch);
}

/* Of the expression in `x`, in each schedule. */
static void assert_gives(Scratch *scratch, const char *expression, Type type, double *x,
                         const double *expected, double tolerance) {
    Inputs inputs = INPUTS(input_of(ROLE_ROW, type, x));
    const IrFunction *function =
        trace_source(scratch, arena_format(&scratch->arena, "fn f(x) = %s;", expression), "f", inputs);
    Targets targets = targets_native(&scratch->arena);
    for (int t = 0; t < targets.count; t++) {
        Outcome outcome = run_once(scratch, function, targets.items[t], inputs, 1);
        for (int i = 0; i < outcome.width; i++)
            assert_near(outcome.values[i], expected[i], tolerance);
    }
}

/* These derivatives are self-adjoint, so a pullback is also the derivative along the cotangent. */
static void equal_eigenvalues_have_a_derivative(void **state) {
    Type matrix = type_matrix(SCALAR_F64, 2, 2);
    const char *of_log = "pullback(matrix_log, x, [[1, 2], [2, -3]])";
    const double *quarter = NUMBERS(0.25, 0.5, 0.5, -0.75);
    assert_gives(*state, of_log, matrix, NUMBERS(4, 0, 0, 4), quarter, 1e-15);
    assert_gives(*state, of_log, matrix, NUMBERS(4, 0, 0, 4 + 1e-13), quarter, 1e-13);
    assert_gives(*state, of_log, type_matrix(SCALAR_F32, 2, 2), NUMBERS(4, 1e-6, 1e-6, 4), quarter, 1e-6);
    assert_gives(*state, "pullback(matrix_sqrt, x, [[1, 2], [2, -3]])", matrix, NUMBERS(4, 0, 0, 4), quarter,
                 1e-15);
    assert_gives(*state, "pullback(matrix_exp, x, [[1, 2], [2, -3]])", matrix, NUMBERS(0, 0, 0, 0),
                 NUMBERS(1, 2, 2, -3), 1e-14);
    assert_gives(*state, "gradient(fn(a) = total(log(positive_spectrum(a).values)))(x)", matrix,
                 NUMBERS(4, 0, 0, 4), NUMBERS(0.25, 0, 0, 0.25), 1e-15);
}

static void an_exponential_that_underflows_has_a_derivative(void **state) {
    assert_gives(*state, "pullback(matrix_exp, x, [[1, 2], [2, -3]])", type_matrix(SCALAR_F32, 2, 2),
                 NUMBERS(0, 0, 0, -200), NUMBERS(1, 0.01, 0.01, 0), 1e-4);
}

static void a_distance_of_zero_has_slope_zero(void **state) {
    assert_gives(*state, "gradient(fn(a) = norm(matrix_log(a) - matrix_log(x)))(x)",
                 type_matrix(SCALAR_F64, 2, 2), NUMBERS(2, 0, 0, 5), NUMBERS(0, 0, 0, 0), 0);
}

static void large_logits_give_weights(void **state) {
    Type logits = type_vector(SCALAR_F32, 3);
    const char *maps[] = {"sparsemax", "entmax", "softmax"};
    for (int i = 0; i < COUNT_OF(maps); i++) {
        Arena *arena = &((Scratch *)*state)->arena;
        assert_gives(*state, arena_format(arena, "%s(x)", maps[i]), logits, NUMBERS(3e8, 3e8, 0),
                     NUMBERS(0.5, 0.5, 0), 1e-7);
        assert_gives(*state, arena_format(arena, "pullback(%s, x, [1, 2, 3])", maps[i]), logits,
                     NUMBERS(3e38, -3e38, -INFINITY), NUMBERS(0, 0, 0), 1e-7);
    }
    assert_gives(*state, "sparsemax(x)", logits, NUMBERS(0.5, 0, -INFINITY), NUMBERS(0.75, 0.25, 0), 0);
    assert_gives(*state, "log_softmax(x)", logits, NUMBERS(3e8, 3e8, 0), NUMBERS(-M_LN2, -M_LN2, -3e8), 1e-7);
}

/* Beyond a bound the rule is not the true slope: it passes whatever would lead descent back inside. */
static void confine_lets_descent_return(void **state) {
    assert_gives(*state, "pullback(fn(y) = confine(y, 0, 1), x, [1, -1, 1, -1])", type_vector(SCALAR_F64, 4),
                 NUMBERS(-2, -2, 3, 3), NUMBERS(0, -1, 1, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_rule_has_a_case),
        TEST(rules_match_finite_differences),
        TEST(equal_eigenvalues_have_a_derivative),
        TEST(an_exponential_that_underflows_has_a_derivative),
        TEST(a_distance_of_zero_has_slope_zero),
        TEST(large_logits_give_weights),
        TEST(confine_lets_descent_return),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The library's elementary functions against libm's in long double, with and without fused multiply-add. */
#include "support/harness.h"

#include <float.h>
#include <math.h>

enum { SAMPLES = 20000 };

static const long double pi = 3.14159265358979323846264338327950288L;

static long double sinc(long double x) {
    return x == 0 ? 1 : sinl(x) / x;
}

static long double sinhc(long double x) {
    return x == 0 ? 1 : sinhl(x) / x;
}

static long double sigmoid(long double x) {
    return 1 / (1 + expl(-x));
}

static long double sine_of_turns(long double x) {
    long double halves = roundl(2 * x);
    return sinl(pi * (2 * x - halves)) * (fmodl(halves, 2) == 0 ? 1 : -1);
}

typedef struct Claim {
    const char *expression;
    long double (*reference)(long double);
    double reaches[2]; /* the largest |x| that it covers in each precision, or zero for all */
    double floor;      /* an error that is too small to count */
    bool is_reduced;   /* x may be moved by |x| epsilon^2 */
} Claim;

static const Claim claims[] = {
    {"exp(x)", .reference = expl},
    {"exp_moderate(x)", expl, .reaches = {87, 87}},
    {"expm1(x)", .reference = expm1l},
    {"log(x)", .reference = logl},
    {"log1p(x)", .reference = log1pl},
    {"sin(x)", sinl, {1e3, 1e6}, .is_reduced = true},
    {"cos(x)", cosl, {1e3, 1e6}, .is_reduced = true},
    {"tan(x)", tanl, {1e3, 1e6}, .is_reduced = true},
    {"sinc(x)", sinc, {1e3, 1e6}, .is_reduced = true},
    {"sin_cos_turns(x)[0]", sine_of_turns, .reaches = {FLT_MAX / 4, DBL_MAX / 4}},
    {"sinhc(x)", sinhc, .reaches = {89.4, 710.4}},
    {"atan(x)", .reference = atanl},
    {"asin(x)", .reference = asinl},
    {"acos(x)", .reference = acosl},
    {"sinh(x)", .reference = sinhl},
    {"cosh(x)", .reference = coshl},
    {"tanh(x)", .reference = tanhl},
    {"asinh(x)", .reference = asinhl},
    {"atanh(x)", .reference = atanhl},
    {"sigmoid(x)", sigmoid, .floor = 1e-26},
    {"floor(x)", .reference = floorl},
    {"round(x)", .reference = rintl},
};

/* What elementary.qas promises. */
static const double allowed_ulps = 5;

static const double special_values[] = {0,        -0.0,      1,       -1,       0.5,          2,
                                        -2,       3,         -3,      2.5,      89.2,         -89.2,
                                        710.2,    -710.2,    -103,    -745,     FLT_MIN,      FLT_MAX,
                                        -FLT_MAX, DBL_MIN,   DBL_MAX, -DBL_MAX, FLT_TRUE_MIN, DBL_TRUE_MIN,
                                        INFINITY, -INFINITY, NAN};

static double in_precision(Scalar scalar, long double x) {
    return scalar == SCALAR_F32 ? (float)x : (double)x;
}

/* Every magnitude, ordinary numbers, the neighbours of 1, and those of the zeros of sine and cosine. */
static double sample(Random *random, Scalar scalar, int kind) {
    double sign = random_below(random, 2) ? 1 : -1, u = random_uniform(random);
    switch (kind % 6) {
    case 0: return sign * exp2(scalar == SCALAR_F32 ? 277 * u - 149 : 2098 * u - 1074);
    case 1: return sign * u;
    case 2: return sign * 8 * u;
    case 3: return sign * exp(14 * u);
    case 4: return sign + exp2(-50 * u) * (random_uniform(random) - 0.5);
    default: return (double)(sign * round(exp(13.4 * u)) * pi / 2);
    }
}

static double ulps_between(Scalar scalar, double actual, long double expected, double absolute) {
    double nearest = in_precision(scalar, expected);
    if (actual == nearest || (isnan(actual) && isnan(nearest)) || fabsl(actual - expected) <= absolute)
        return 0;
    if (isnan(actual) || !isfinite(expected))
        return INFINITY;
    /* Infinity is where the number after the largest would be. */
    long double beyond = exp2l(scalar == SCALAR_F32 ? FLT_MAX_EXP : DBL_MAX_EXP);
    long double found = isinf(actual) ? copysignl(beyond, actual) : actual;
    long double ulp = scalar == SCALAR_F32 ? fmaxl(exp2l(logbl(expected)) * FLT_EPSILON, FLT_TRUE_MIN)
                                           : fmaxl(exp2l(logbl(expected)) * DBL_EPSILON, DBL_TRUE_MIN);
    return (double)((fabsl(found - expected) - absolute) / ulp);
}

static Outcome evaluate(Scratch *scratch, const char *source, Inputs inputs, int rows, bool is_baseline) {
    Target target = {"batch", SCHEDULE_BATCH, &machines[is_baseline ? CPU_BASELINE : cpu_detect()]};
    return run_once(scratch, trace_source(scratch, source, "f", inputs), target, inputs, rows);
}

static bool claim_holds(Scratch *scratch, Claim claim, Input input, bool is_baseline) {
    Scalar scalar = input.type.scalar;
    const char *source = arena_format(&scratch->arena, "fn f(x) = %s;", claim.expression);
    Outcome outcome = evaluate(scratch, source, INPUTS(input), SAMPLES, is_baseline);
    double reach = claim.reaches[scalar == SCALAR_F64], worst = 0, worst_x = 0;
    double epsilon = scalar == SCALAR_F32 ? FLT_EPSILON : DBL_EPSILON;
    for (int i = 0; i < SAMPLES; i++) {
        double x = input.values[i];
        if (reach > 0 && fabs(x) > reach)
            continue;
        long double expected = claim.reference(x), steepest = 1 + expected * expected;
        double absolute = claim.is_reduced ? (double)(fabs(x) * epsilon * epsilon * steepest) : claim.floor;
        double ulps = ulps_between(scalar, outcome.values[i], expected, absolute);
        if (ulps > worst)
            worst = ulps, worst_x = x;
    }
    if (worst > allowed_ulps)
        print_error("%s in %s on %s is off by %.3g ulps at %.17g\n", claim.expression,
                    type_format(&scratch->arena, input.type, NULL),
                    is_baseline ? "the baseline" : "this processor", worst, worst_x);
    return worst <= allowed_ulps;
}

static void functions_of_one_argument_are_accurate(void **state) {
    Scratch *scratch = *state;
    bool all_hold = true;
    for (Scalar scalar = SCALAR_F32; scalar <= SCALAR_F64; scalar++) {
        Random random = random_from_seed(4);
        double *x = ARENA_ARRAY(&scratch->arena, double, SAMPLES);
        for (int i = 0; i < SAMPLES; i++)
            x[i] = in_precision(scalar, i < COUNT_OF(special_values) ? special_values[i]
                                                                     : sample(&random, scalar, i));
        for (int i = 0; i < 2 * COUNT_OF(claims); i++)
            all_hold &=
                claim_holds(scratch, claims[i / 2], input_of(ROLE_ROW, type_scalar(scalar), x), i % 2);
    }
    assert_true(all_hold);
}

/* The library has only one zero. */
static long double angle(long double y, long double x) {
    return atan2l(y + 0.0L, x + 0.0L);
}

static void check_pairs(Scratch *scratch, const char *name,
                        long double (*reference)(long double, long double)) {
    enum { SPECIALS = COUNT_OF(special_values) };
    for (int variant = 0; variant < 4; variant++) {
        Scalar scalar = variant / 2 ? SCALAR_F64 : SCALAR_F32;
        Random random = random_from_seed(5);
        double *x = ARENA_ARRAY(&scratch->arena, double, SAMPLES),
               *y = ARENA_ARRAY(&scratch->arena, double, SAMPLES);
        for (int i = 0; i < SAMPLES; i++) {
            bool is_special = i < SPECIALS * SPECIALS;
            x[i] =
                in_precision(scalar, is_special ? special_values[i / SPECIALS] : sample(&random, scalar, i));
            y[i] = in_precision(scalar,
                                is_special ? special_values[i % SPECIALS] : sample(&random, scalar, i / 6));
        }
        Inputs inputs =
            INPUTS(input_of(ROLE_ROW, type_scalar(scalar), x), input_of(ROLE_ROW, type_scalar(scalar), y));
        Outcome outcome = evaluate(scratch, arena_format(&scratch->arena, "fn f(x, y) = %s(x, y);", name),
                                   inputs, SAMPLES, variant % 2);
        for (int i = 0; i < SAMPLES; i++) {
            long double expected = reference(x[i] + 0.0, y[i]);
            double growth = reference == powl ? fmin(fabs(y[i] * log(fabs(x[i]))), 750) : 0;
            if (ulps_between(scalar, outcome.values[i], expected, 0) > allowed_ulps * (1 + growth))
                fail_msg("%s(%.17g, %.17g) is %.17g, not %.17Lg", name, x[i], y[i], outcome.values[i],
                         expected);
        }
    }
}

static void atan2_is_accurate(void **state) {
    check_pairs(*state, "atan2", angle);
}

static void pow_is_accurate(void **state) {
    check_pairs(*state, "pow", powl);
}

static void whole_powers_take_any_base(void **state) {
    Inputs inputs = INPUTS(input_of(ROLE_ROW, type_scalar(SCALAR_F64), NUMBERS(-2)));
    Outcome outcome = evaluate(
        *state, "fn f(x) = [x ^ 0, gradient(fn(y) = y ^ 0)(x), x ^ -3, x ^ 65 / 2 ^ 65];", inputs, 1, false);
    for (int i = 0; i < outcome.width; i++)
        assert_near(outcome.values[i], NUMBERS(1, 0, -0.125, -1)[i], 1e-13);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(functions_of_one_argument_are_accurate),
        TEST(atan2_is_accurate),
        TEST(pow_is_accurate),
        TEST(whole_powers_take_any_base),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

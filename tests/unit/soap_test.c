#include "fit/soap.h"
#include "support/random.h"
#include "support/testing.h"

#include <cblas.h>
#include <math.h>

enum { ROWS = 13, COLUMNS = 8, COUNT = ROWS * COLUMNS, STEPS = 1000 };

/* Half the squared norm of L W R, where L and R have graded singular values along no particular axes. */
typedef struct Quadratic {
    double left[ROWS * ROWS], right[COLUMNS * COLUMNS], weights[COUNT];
} Quadratic;

static Quadratic quadratic_create(void) {
    Quadratic quadratic;
    Random random = random_from_seed(3);
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < ROWS; column++)
            quadratic.left[row * ROWS + column] = random_normal(&random) * pow(0.03, row / (ROWS - 1.0));
    for (int row = 0; row < COLUMNS; row++)
        for (int column = 0; column < COLUMNS; column++)
            quadratic.right[row * COLUMNS + column] =
                random_normal(&random) * pow(0.1, column / (COLUMNS - 1.0));
    for (int i = 0; i < COUNT; i++)
        quadratic.weights[i] = random_normal(&random);
    return quadratic;
}

static double quadratic_loss(const Quadratic *quadratic, double *gradient) {
    double partial[COUNT], residual[COUNT];
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, ROWS, COLUMNS, ROWS, 1, quadratic->left, ROWS,
                quadratic->weights, COLUMNS, 0, partial, COLUMNS);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, ROWS, COLUMNS, COLUMNS, 1, partial, COLUMNS,
                quadratic->right, COLUMNS, 0, residual, COLUMNS);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, ROWS, COLUMNS, ROWS, 1, quadratic->left, ROWS,
                residual, COLUMNS, 0, partial, COLUMNS);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, ROWS, COLUMNS, COLUMNS, 1, partial, COLUMNS,
                quadratic->right, COLUMNS, 0, gradient, COLUMNS);
    return cblas_ddot(COUNT, residual, 1, residual, 1) / 2;
}

/* A separate optimiser for each weight is plain Adam. */
static double minimise(bool is_preconditioned) {
    Arena arena = {0};
    int soap_count = is_preconditioned ? 1 : COUNT;
    Soap *soaps[COUNT];
    for (int i = 0; i < soap_count; i++)
        soaps[i] = is_preconditioned ? soap_create(&arena, ROWS, COLUMNS) : soap_create(&arena, 1, 1);
    Quadratic quadratic = quadratic_create();
    double gradient[COUNT];
    for (int step = 0; step < STEPS; step++) {
        quadratic_loss(&quadratic, gradient);
        for (int i = 0; i < soap_count; i++)
            soap_step(soaps[i], quadratic.weights + i, gradient + i, 0.05 * (STEPS - step) / STEPS, 0);
    }
    arena_free(&arena);
    return quadratic_loss(&quadratic, gradient);
}

static void preconditioning_beats_adam_by_far(void **state) {
    (void)state;
    double adam = minimise(false), soap = minimise(true);
    assert_true(soap < adam / 100);
}

static void threads_do_not_disturb_each_other(void **state) {
    (void)state;
    double alone = minimise(true), together[8];
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < COUNT_OF(together); i++)
        together[i] = minimise(true);
    for (int i = 0; i < COUNT_OF(together); i++)
        assert_near(together[i], alone, 0);
}

static void long_sides_take_plain_adam_steps(void **state) {
    enum { LONG = 131 };
    Scratch *scratch = *state;
    Soap *soap = soap_create(&scratch->arena, 1, LONG);
    double weights[LONG] = {0}, gradient[LONG];
    for (int i = 0; i < LONG; i++)
        gradient[i] = i % 2 ? i : -0.001;
    for (int step = 0; step <= 50; step++)
        assert_true(soap_step(soap, weights, gradient, 0.01, 0));
    for (int i = 0; i < LONG; i++)
        assert_near(weights[i], i % 2 ? -0.5 : 0.5, 1e-5);
}

static void a_zero_gradient_leaves_only_the_decay(void **state) {
    Scratch *scratch = *state;
    Soap *soap = soap_create(&scratch->arena, ROWS, COLUMNS);
    double weights[COUNT] = {1}, gradient[COUNT] = {0};
    for (int step = 0; step < 50; step++)
        assert_true(soap_step(soap, weights, gradient, 0.1, 0.5));
    assert_near(weights[0], pow(0.95, 50), 1e-14);
    gradient[COUNT - 1] = NAN;
    assert_false(soap_step(soap, weights, gradient, 0.1, 0.5));
    assert_near(weights[0], pow(0.95, 50), 1e-14);
    assert_near(weights[COUNT - 1], 0, 0);
}

static void steps_stay_bounded_on_degenerate_gradients(void **state) {
    Scratch *scratch = *state;
    static const double scales[] = {1, 0, 1e-310, 1e-40, 1e-14, 1e200, 0, 1};
    Soap *soap = soap_create(&scratch->arena, ROWS, COLUMNS);
    for (int step = 0; step < 100 * COUNT_OF(scales); step++) {
        double update[COUNT] = {0}, gradient[COUNT];
        for (int i = 0; i < COUNT; i++) /* of rank one, with rows of zeros at first */
            gradient[i] = i < step ? scales[step / 100] * (i % COLUMNS) : 0;
        assert_true(soap_step(soap, update, gradient, 1, 0));
        assert_true(cblas_dnrm2(COUNT, update, 1) < 2 * sqrt(COUNT));
    }
}

int main(void) {
    blas_use_one_thread();
    const struct CMUnitTest tests[] = {
        TEST(preconditioning_beats_adam_by_far),          TEST(threads_do_not_disturb_each_other),
        TEST(long_sides_take_plain_adam_steps),           TEST(a_zero_gradient_leaves_only_the_decay),
        TEST(steps_stay_bounded_on_degenerate_gradients),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

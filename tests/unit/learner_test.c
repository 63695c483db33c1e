#include "learn/gram.h"
#include "support/testing.h"

#include <math.h>
#include <string.h>

enum { ROWS = 400, TRAINING = 300, HELD_OUT = ROWS - TRAINING, INPUTS = 3, AIMS = 2 };

/* The first aim is a plane and the second a wave. The last input is noise. */
static Task task_new(Arena *arena, const double *knobs) {
    double *inputs = ARENA_ARRAY(arena, double, ROWS *INPUTS), *aims = ARENA_ARRAY(arena, double, ROWS *AIMS);
    int *rows = ARENA_ARRAY(arena, int, ROWS);
    Random random = random_from_seed(1);
    for (size_t i = 0; i < ROWS; i++) {
        double *x = inputs + i * INPUTS;
        for (int j = 0; j < INPUTS; j++)
            x[j] = 2 * random_uniform(&random) - 1;
        aims[i * AIMS] = 5 + x[0] - 2 * x[1];
        aims[i * AIMS + 1] = sin(3 * x[0]);
        rows[i] = (int)i;
    }
    return (Task){.lesson = {inputs, aims, INPUTS, AIMS},
                  .fold = {rows, rows + TRAINING, TRAINING, HELD_OUT},
                  .random = random,
                  .knobs = knobs,
                  .path = knobs,
                  .path_count = 1,
                  .estimates = ARENA_ARRAY(arena, double, 2 * HELD_OUT * AIMS),
                  .memory = ARENA_ARRAY(arena, double, INPUTS)};
}

static double error_in(const Task *task, size_t aim) {
    double total = 0;
    for (size_t i = 0; i < HELD_OUT; i++)
        total += fabs(task->estimates[i * AIMS + aim] - task->lesson.aims[(TRAINING + i) * AIMS + aim]);
    return total / HELD_OUT;
}

static void ridge_recovers_a_plane(void **state) {
    Task task = task_new(&((Scratch *)*state)->arena, (double[]){1e-9, 0});
    double coefficients[INPUTS][AIMS], intercept[AIMS];
    task.tables = (double *[]){coefficients[0], intercept};
    ridge_learner.teach(&task);
    assert_near(intercept[0], 5, 1e-9);
    assert_near(coefficients[0][0], 1, 1e-9);
    assert_near(coefficients[1][0], -2, 1e-9);
    assert_near(error_in(&task, 0), 0, 1e-9);
}

static void a_robust_fit_sets_strays_aside(void **state) {
    double errors[2];
    for (int robust = 0; robust < 2; robust++) {
        Task task = task_new(&((Scratch *)*state)->arena, (double[]){1e-3, robust});
        for (size_t i = 0; i < TRAINING; i += 30)
            ((double *)task.lesson.aims)[i * AIMS] += 30;
        ridge_learner.teach(&task);
        errors[robust] = error_in(&task, 0);
    }
    assert_true(errors[0] > 0.9 && errors[1] < 0.1);
}

/* With all rows but one as landmarks, the two ways of solving must nearly agree. */
static void landmarks_approach_the_exact_kernel(void **state) {
    Arena *arena = &((Scratch *)*state)->arena;
    Task exact = task_new(arena, (double[]){0.01, 0, 1, 1, 0, TRAINING}),
         sampled = task_new(arena, (double[]){0.01, 0, 1, 1, 0, TRAINING - 1});
    kernel_learner.teach(&exact);
    kernel_learner.teach(&sampled);
    assert_true(error_in(&exact, 1) < 0.05);
    for (size_t i = 0; i < (size_t)HELD_OUT * AIMS; i++)
        assert_near(sampled.estimates[i], exact.estimates[i], 5e-3);
}

static void landmarks_keep_their_digits_under_a_small_ridge(void **state) {
    Arena *arena = &((Scratch *)*state)->arena;
    Task exact = task_new(arena, (double[]){1e-12, 0, 1.6, 0, 0, TRAINING}),
         sampled = task_new(arena, (double[]){1e-12, 0, 1.6, 0, 0, TRAINING - 1});
    kernel_learner.teach(&exact);
    kernel_learner.teach(&sampled);
    assert_true(error_in(&sampled, 1) < 2 * error_in(&exact, 1));
}

/* A random sample of a tenth of the rows would seldom hold all three. */
static void the_worst_fitted_rows_become_landmarks(void **state) {
    enum { LANDMARKS = TRAINING / 10 };
    Task task = task_new(&((Scratch *)*state)->arena, (double[]){0.01, 0, 1, 1, 0, LANDMARKS});
    double scales[INPUTS], landmarks[LANDMARKS][INPUTS], coefficients[LANDMARKS][AIMS], intercept[AIMS];
    task.tables = (double *[]){scales, landmarks[0], coefficients[0], intercept};
    const size_t odd_rows[] = {100, 200, 299};
    for (int i = 0; i < COUNT_OF(odd_rows); i++)
        ((double *)task.lesson.aims)[odd_rows[i] * AIMS] += 10;
    kernel_learner.teach(&task);
    for (int i = 0; i < COUNT_OF(odd_rows); i++) {
        int found = 0;
        for (int j = 0; j < LANDMARKS; j++)
            found += landmarks[j][0] == scales[0] * task.lesson.inputs[odd_rows[i] * INPUTS];
        assert_int_equal(found, 1);
    }
}

static void relevance_finds_the_idle_input(void **state) {
    Task task = task_new(&((Scratch *)*state)->arena, NULL);
    double scales[INPUTS] = {1, 1, 1};
    scales_weigh(&task, scales);
    assert_true(scales[0] > scales[1] && scales[1] > 5 * scales[2]);
}

/* The estimates at a value along the path are those of a run that ends there. */
static void check_path(Arena *arena, const Learner *learner, const double *knobs, double most_error) {
    Task alone = task_new(arena, knobs), along = task_new(arena, knobs);
    along.path = (double[]){knobs[0] / 4, knobs[0]};
    along.path_count = 2;
    learner->teach(&alone);
    learner->teach(&along);
    assert_memory_equal(alone.estimates, along.estimates + (size_t)HELD_OUT * AIMS,
                        sizeof(double) * HELD_OUT * AIMS);
    assert_true(error_in(&alone, 1) < most_error && error_in(&alone, 1) < error_in(&along, 1));
}

static void trees_improve_along_their_paths(void **state) {
    check_path(&((Scratch *)*state)->arena, &forest_learner, (double[]){128, 1, 32}, 0.1);
    check_path(&((Scratch *)*state)->arena, &boosting_learner, (double[]){120, 0, 3, 0.1}, 0.1);
}

static void one_row_or_constant_inputs_give_the_mean(void **state) {
    Arena *arena = &((Scratch *)*state)->arena;
    for (int i = 0; i < 8; i++) {
        const Learner *learner =
            learner_named((const char *[]){"ridge", "kernel", "forest", "boosting"}[i / 2]);
        double knobs[MOST_KNOBS];
        for (int k = 0; k < learner_knob_count(learner); k++)
            knobs[k] = strcmp(learner->knobs[k].name, "robust") == 0 ? 0 : learner->knobs[k].usual;
        Task task = task_new(arena, knobs);
        if (i % 2)
            task.fold.training_count = 1;
        else
            memset((double *)task.lesson.inputs, 0, sizeof(double) * ROWS * INPUTS);
        learner->teach(&task);
        assert_near(task.estimates[0],
                    rows_mean(arena, task.lesson.aims, AIMS, task.fold.training, task.fold.training_count)[0],
                    0.1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(ridge_recovers_a_plane),
        TEST(a_robust_fit_sets_strays_aside),
        TEST(landmarks_approach_the_exact_kernel),
        TEST(the_worst_fitted_rows_become_landmarks),
        TEST(landmarks_keep_their_digits_under_a_small_ridge),
        TEST(relevance_finds_the_idle_input),
        TEST(trees_improve_along_their_paths),
        TEST(one_row_or_constant_inputs_give_the_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

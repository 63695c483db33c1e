/* Ridge regression on the inputs as they are, with a free intercept. */
#include "learn/least_squares.h"

enum { RIDGE, ROBUST };
enum { TABLE_COEFFICIENTS, TABLE_INTERCEPT };

typedef struct Centred {
    Lesson lesson;
    const double *mean;
} Centred;

static double *centred_inputs(Arena *arena, const Basis *basis, const int *rows, int count) {
    const Centred *centred = basis->context;
    return rows_gathered(arena, centred->lesson.inputs, basis->size, rows, count, centred->mean, NULL);
}

static void ridge_teach(const Task *task) {
    Arena arena = {0};
    Lesson lesson = task->lesson;
    Centred centred = {lesson, rows_mean(&arena, lesson.inputs, lesson.input_width, task->fold.training,
                                         task->fold.training_count)};
    double *coefficients = task->tables ? task->tables[TABLE_COEFFICIENTS] : NULL,
           *intercept = task->tables ? task->tables[TABLE_INTERCEPT] : NULL;
    least_squares_solve(task,
                        &(Basis){.size = lesson.input_width,
                                 .at = centred_inputs,
                                 .context = &centred,
                                 .is_centred = true,
                                 .is_robust = task->knobs[ROBUST] == 1},
                        coefficients, intercept);
    for (size_t i = 0; coefficients && i < lesson.input_width; i++)
        for (size_t j = 0; j < lesson.aim_width; j++)
            intercept[j] -= centred.mean[i] * coefficients[i * lesson.aim_width + j];
    arena_free(&arena);
}

static double ridge_work(const Task *task) {
    return least_squares_work(task, (double)task->lesson.input_width, false, task->knobs[ROBUST] == 1);
}

static void ridge_table_sizes(Lesson lesson, const double *knobs, size_t *sizes) {
    (void)knobs;
    sizes[TABLE_COEFFICIENTS] = lesson.input_width * lesson.aim_width;
    sizes[TABLE_INTERCEPT] = lesson.aim_width;
}

const Learner ridge_learner = {
    .name = "ridge",
    .knobs = {{"ridge",
               KNOB_PATH,
               1,
               {1e-9, 1e-7, 1e-5, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1,
                3,    10,   30,   100,  300,  1e3,  3e3,  1e4, 1e5, 1e7},
               false},
              {"robust", KNOB_SEARCHED, 0, {0, 1}, false}},
    .teach = ridge_teach,
    .work = ridge_work,
    .table_sizes = ridge_table_sizes,
};

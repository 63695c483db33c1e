/* Kernel ridge regression. With more rows than landmarks, only some rows are landmarks (Nystrom's method): a
 * third are the first rows, and the rest are those that a machine with that third fits worst. */
#include "learn/gram.h"
#include "learn/least_squares.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RIDGE, RELEVANCE, LENGTH, MATERN, ROBUST, LANDMARKS };
enum { TABLE_SCALES, TABLE_LANDMARKS, TABLE_COEFFICIENTS, TABLE_INTERCEPT };
enum { LANDMARKS_FOR_EACH_PILOT = 3 };

typedef struct KernelMachine {
    const Task *task;
    const double *scales;
    Points landmarks;
    const double *whitening; /* or NULL: the Cholesky factor of the landmarks' own kernel */
} KernelMachine;

static double *nearness_to_landmarks(Arena *arena, const Basis *basis, const int *rows, int count) {
    const KernelMachine *machine = basis->context;
    Lesson lesson = machine->task->lesson;
    Points points = {
        rows_gathered(arena, lesson.inputs, lesson.input_width, rows, count, NULL, machine->scales), count,
        lesson.input_width};
    double *nearness = ARENA_ARRAY(arena, double, (size_t)count * basis->size);
    squared_distances(points, machine->landmarks, nearness);
    kernel_of_squares(nearness, (size_t)count * basis->size, machine->task->knobs[MATERN] == 1);
    if (machine->whitening)
        cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, (int)basis->size, count,
                    1, machine->whitening, (int)basis->size, nearness, (int)basis->size);
    return nearness;
}

/* The features are centred already. The limit keeps a stray row from setting the scale. */
static void scale_to_radius(const Task *task, double *scales, double radius) {
    enum { MOST_ROWS = 4096 };
    Lesson lesson = task->lesson;
    int count = MIN(task->fold.training_count, MOST_ROWS);
    double squares = 0;
    for (int i = 0; i < count; i++)
        for (size_t j = 0; j < lesson.input_width; j++)
            squares +=
                pow(fmin(fabs(lesson.inputs[(size_t)task->fold.training[i] * lesson.input_width + j]), 30) *
                        scales[j],
                    2);
    cblas_dscal((int)lesson.input_width, squares > 0 ? radius / sqrt(squares / count) : 1, scales, 1);
}

static double *scales_new(Arena *arena, const Task *task) {
    size_t width = task->lesson.input_width;
    double *scales = ARENA_ARRAY(arena, double, width);
    for (size_t j = 0; j < width; j++)
        scales[j] = 1;
    if (task->knobs[RELEVANCE] == 1 && width > 1) {
        if (task->memory[0] == 0) {
            scale_to_radius(task, scales, 0.7);
            scales_weigh(task, memcpy(task->memory, scales, sizeof(double) * width));
        }
        memcpy(scales, task->memory, sizeof(double) * width);
    }
    scale_to_radius(task, scales, 1 / task->knobs[LENGTH]);
    return scales;
}

static int landmark_count(const Task *task) {
    return (int)fmin(task->knobs[LANDMARKS], task->fold.training_count);
}

/* The normal equations square the kernel's condition number, which a small ridge cannot bear. Whitening the
 * basis avoids that, for twice the work. */
static bool needs_whitening(const Task *task) {
    return landmark_count(task) < task->fold.training_count && task->path[task->path_count / 2] < 1e-6;
}

static void whiten(Arena *arena, KernelMachine *machine, Basis *basis) {
    const double rounding = 1e-15;
    double *factor = arena_copy(arena, basis->penalty, sizeof(double) * basis->size * basis->size);
    for (size_t i = 0; i < basis->size; i++)
        factor[i * basis->size + i] += rounding * (double)basis->size;
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)basis->size, factor, (int)basis->size) == 0)
        machine->whitening = factor, basis->penalty = NULL;
}

static void solve_on_landmarks(const Task *task, const double *scales, const int *rows) {
    Arena arena = {0};
    size_t width = task->lesson.input_width;
    int count = landmark_count(task);
    KernelMachine machine = {.task = task, .scales = scales};
    machine.landmarks =
        (Points){rows_gathered(&arena, task->lesson.inputs, width, rows, count, NULL, scales), count, width};
    Basis basis = {.size = (size_t)count,
                   .at = nearness_to_landmarks,
                   .context = &machine,
                   .interpolates = count == task->fold.training_count,
                   .is_robust = task->knobs[ROBUST] == 1};
    basis.penalty = nearness_to_landmarks(&arena, &basis, rows, count);
    if (needs_whitening(task))
        whiten(&arena, &machine, &basis);
    double *const *tables = task->tables;
    least_squares_solve(task, &basis, tables ? tables[TABLE_COEFFICIENTS] : NULL,
                        tables ? tables[TABLE_INTERCEPT] : NULL);
    int aims = (int)task->lesson.aim_width;
    if (tables && machine.whitening)
        cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, aims, count, 1,
                    machine.whitening, count, tables[TABLE_COEFFICIENTS], aims);
    if (tables) {
        memcpy(tables[TABLE_SCALES], machine.scales, sizeof(double) * width);
        memcpy(tables[TABLE_LANDMARKS], machine.landmarks.values, sizeof(double) * width * basis.size);
    }
    arena_free(&arena);
}

static bool needs_pilot(const Task *task) {
    return landmark_count(task) < task->fold.training_count &&
           landmark_count(task) >= LANDMARKS_FOR_EACH_PILOT;
}

/* It estimates the training rows that are not its landmarks. `knobs` is room for its own. */
static Task pilot_for(const Task *task, double knobs[MOST_KNOBS]) {
    int count = landmark_count(task) / LANDMARKS_FOR_EACH_PILOT;
    Task pilot = *task;
    pilot.knobs = memcpy(knobs, task->knobs, sizeof(double[MOST_KNOBS]));
    knobs[LANDMARKS] = count, knobs[ROBUST] = 0;
    pilot.path = task->path + task->path_count / 2, pilot.path_count = 1;
    pilot.fold.held_out = task->fold.training + count;
    pilot.fold.held_out_count = task->fold.training_count - count;
    pilot.tables = NULL;
    return pilot;
}

typedef struct Misfit {
    double square;
    int place;
} Misfit;

static int compare_worst_first(const void *first, const void *second) {
    const Misfit *a = first, *b = second;
    return a->square == b->square ? a->place - b->place : a->square < b->square ? 1 : -1;
}

static const int *landmark_rows(Arena *arena, const Task *task, const double *scales) {
    if (!needs_pilot(task))
        return task->fold.training;
    double knobs[MOST_KNOBS];
    Task pilot = pilot_for(task, knobs);
    size_t width = task->lesson.aim_width, others = (size_t)pilot.fold.held_out_count;
    pilot.estimates = ARENA_ARRAY(arena, double, others *width);
    solve_on_landmarks(&pilot, scales, task->fold.training);
    Misfit *misfits = ARENA_ARRAY(arena, Misfit, others);
    for (size_t i = 0; i < others; i++) {
        double *residual = pilot.estimates + i * width;
        cblas_daxpy((int)width, -1, task->lesson.aims + (size_t)pilot.fold.held_out[i] * width, 1, residual,
                    1);
        misfits[i] = (Misfit){fmax(cblas_ddot((int)width, residual, 1, residual, 1), 0), (int)i};
    }
    qsort(misfits, others, sizeof *misfits, compare_worst_first);
    int *rows = arena_copy(arena, task->fold.training, sizeof(int) * (size_t)landmark_count(task));
    for (int first = landmark_count(&pilot), i = first; i < landmark_count(task); i++)
        rows[i] = pilot.fold.held_out[misfits[i - first].place];
    return rows;
}

static void kernel_teach(const Task *task) {
    Arena arena = {0};
    const double *scales = scales_new(&arena, task);
    solve_on_landmarks(task, scales, landmark_rows(&arena, task, scales));
    arena_free(&arena);
}

static double solving_work(const Task *task) {
    double count = landmark_count(task), rows = task->fold.training_count + task->fold.held_out_count;
    return least_squares_work(task, count, count == task->fold.training_count, task->knobs[ROBUST] == 1) +
           rows * count * (8 + ((double)task->lesson.input_width + needs_whitening(task) * count / 2) / 18);
}

static double kernel_work(const Task *task) {
    double knobs[MOST_KNOBS];
    Task pilot = pilot_for(task, knobs);
    return solving_work(task) + (needs_pilot(task) ? solving_work(&pilot) : 0) +
           (task->knobs[RELEVANCE] == 1 && task->memory[0] == 0 ? scales_weigh_work(task) : 0);
}

static void kernel_table_sizes(Lesson lesson, const double *knobs, size_t *sizes) {
    sizes[TABLE_SCALES] = lesson.input_width;
    sizes[TABLE_LANDMARKS] = (size_t)knobs[LANDMARKS] * lesson.input_width;
    sizes[TABLE_COEFFICIENTS] = (size_t)knobs[LANDMARKS] * lesson.aim_width;
    sizes[TABLE_INTERCEPT] = lesson.aim_width;
}

const Learner kernel_learner = {
    .name = "kernel",
    .knobs =
        {
            [RIDGE] = {"ridge",
                       KNOB_PATH,
                       0.1,
                       {1e-12, 1e-11, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.003, 0.01, 0.03, 0.1,
                        0.3, 1, 3, 10, 100},
                       false},
            [RELEVANCE] = {"relevance", KNOB_SEARCHED, 0, {0, 1}, false},
            [LENGTH] = {"length",
                        KNOB_REFINED,
                        1.6,
                        {0.025, 0.04, 0.063, 0.1, 0.16, 0.25, 0.4, 0.63, 1, 1.6, 2.5, 4, 6.3, 10, 16, 25, 40},
                        false},
            [MATERN] = {"matern", KNOB_SEARCHED, 1, {0, 1}, false},
            [ROBUST] = {"robust", KNOB_SEARCHED, 0, {0, 1}, false},
            [LANDMARKS] =
                {"landmarks", KNOB_SIZE, 2048, {8, 16, 32, 64, 128, 256, 512, 1024, 1536, 2048}, true},
        },
    .search_rows = 768,
    .teach = kernel_teach,
    .work = kernel_work,
    .table_sizes = kernel_table_sizes,
};

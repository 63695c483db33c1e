#include "learn/least_squares.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

/* The basis at the training rows is made in blocks, which are kept for later passes if they are few enough.
 */
enum { BLOCK_ROWS = 256, PANEL_COLUMNS = 512, MOST_KEPT_NUMBERS = 1 << 24, ROBUST_ROUNDS = 5 };

/* LAPACK works by columns. So `moments` and a solution have a row for each aim, and of `gram` only what it
 * calls the lower triangle is kept. */
typedef struct Equations {
    Arena arena;
    const Task *task;
    const Basis *basis;
    int rows, size, aims;
    const double *mean, *centred; /* of the aims */
    const double **blocks;
    double *gram, *moments, *factor;
} Equations;

static const double *block_at(Equations *equations, Arena *scratch, int start) {
    const double **kept = &equations->blocks[start / BLOCK_ROWS];
    if (*kept)
        return *kept;
    bool keeps = equations->basis->is_robust && (int64_t)start * equations->size < MOST_KEPT_NUMBERS;
    const double *values = equations->basis->at(keeps ? &equations->arena : scratch, equations->basis,
                                                equations->task->fold.training + start,
                                                MIN(BLOCK_ROWS, equations->rows - start));
    if (keeps)
        *kept = values;
    return values;
}

static void add_moments(const Equations *equations, const double *block, const double *aims, int start,
                        double *moments) {
    int count = MIN(BLOCK_ROWS, equations->rows - start);
    if (equations->basis->interpolates)
        cblas_domatcopy(CblasRowMajor, CblasTrans, count, equations->aims, 1, aims, equations->aims,
                        moments + start, equations->size);
    else
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, equations->aims, equations->size, count, 1, aims,
                    equations->aims, block, equations->size, 1, moments, equations->size);
}

/* Fixed panels, so that the sums are the same however many threads take them. */
static void add_to_gram(const Equations *equations, const double *block, int rows) {
    int size = equations->size;
    for (int left = 0; left < size; left += PANEL_COLUMNS) {
#pragma omp task
        {
            int width = MIN(PANEL_COLUMNS, size - left), below = size - left - width;
            double *corner = equations->gram + (size_t)left * (size_t)(size + 1);
            cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, width, rows, 1, block + left, size, 1,
                        corner, size);
            cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, below, width, rows, 1, block + left + width,
                        size, block + left, size, 1, corner + width, size);
        }
    }
}

/* Each block is made while idle threads add the one before. */
static void add_all_rows(Equations *equations) {
    const Basis *basis = equations->basis;
    Arena earlier = {0};
    for (int start = 0; start < equations->rows && !watch_is_interrupted(equations->task->watch);
         start += BLOCK_ROWS) {
        Arena scratch = {0};
        if (basis->interpolates)
            equations->blocks[start / BLOCK_ROWS] = basis->penalty + (size_t)start * basis->size;
        const double *block = block_at(equations, &scratch, start);
        add_moments(equations, block, equations->centred + (size_t)start * (size_t)equations->aims, start,
                    equations->moments);
#pragma omp taskwait
        arena_free(&earlier);
        earlier = scratch;
        if (!basis->interpolates)
            add_to_gram(equations, block, MIN(BLOCK_ROWS, equations->rows - start));
    }
#pragma omp taskwait
    arena_free(&earlier);
}

static void equations_begin(Equations *equations, const Task *task, const Basis *basis) {
    Lesson lesson = task->lesson;
    Arena *arena = &equations->arena;
    *equations = (Equations){.task = task,
                             .basis = basis,
                             .rows = task->fold.training_count,
                             .size = (int)basis->size,
                             .aims = (int)lesson.aim_width};
    equations->mean = rows_mean(arena, lesson.aims, lesson.aim_width, task->fold.training, equations->rows);
    equations->centred = rows_gathered(arena, lesson.aims, lesson.aim_width, task->fold.training,
                                       equations->rows, equations->mean, NULL);
    equations->blocks = ARENA_ARRAY(arena, const double *, equations->rows / BLOCK_ROWS + 1);
    equations->gram = basis->interpolates ? (double *)basis->penalty
                                          : ARENA_ARRAY(arena, double, basis->size * basis->size);
    equations->moments = ARENA_ARRAY(arena, double, basis->size *lesson.aim_width);
    equations->factor = ARENA_ARRAY(arena, double, basis->size * basis->size);
    add_all_rows(equations);
}

static bool equations_factor(const Equations *equations, double ridge) {
    const double rounding = 2e-15;
    const Basis *basis = equations->basis;
    size_t size = basis->size;
    bool has_penalty = basis->penalty && !basis->interpolates;
    double jitter =
        has_penalty ? rounding * cblas_dasum(equations->size, equations->gram, equations->size + 1) : ridge;
    for (size_t i = 0; i < size; i++) {
        for (size_t j = i * size + i; j < (i + 1) * size; j++)
            equations->factor[j] = equations->gram[j] + (has_penalty ? ridge * basis->penalty[j] : 0);
        equations->factor[i * size + i] += jitter;
    }
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', equations->size, equations->factor, equations->size) ==
           0;
}

static void solve_in_place(const Equations *equations, double *moments) {
    LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', equations->size, equations->aims, equations->factor,
                        equations->size, moments, equations->size);
}

/* One step towards the least Huber loss: each aim is drawn to within `reach` of its fitted value, and the
 * same equations are solved again. Returns the mean length of the residuals. */
static double pull_in_strays(Equations *equations, double *solution, double *intercept, double reach) {
    Arena arena = {0};
    size_t aims = (size_t)equations->aims;
    double *moments = ARENA_ARRAY(&arena, double, aims * equations->basis->size),
           *drift = ARENA_ARRAY(&arena, double, aims);
    double *drawn = ARENA_ARRAY(&arena, double, BLOCK_ROWS *aims),
           *residual = ARENA_ARRAY(&arena, double, aims), total = 0;
    for (int start = 0; start < equations->rows; start += BLOCK_ROWS) {
        Arena scratch = {0};
        int count = MIN(BLOCK_ROWS, equations->rows - start);
        const double *block = block_at(equations, &scratch, start);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, count, equations->aims, equations->size, 1,
                    block, equations->size, solution, equations->size, 0, drawn, equations->aims);
        for (size_t i = 0; i < (size_t)count; i++) {
            for (size_t j = 0; j < aims; j++)
                residual[j] = equations->centred[((size_t)start + i) * aims + j] + equations->mean[j] -
                              intercept[j] - drawn[i * aims + j];
            double length = cblas_dnrm2(equations->aims, residual, 1),
                   kept = length > reach ? reach / length : 1;
            cblas_daxpy(equations->aims, kept, residual, 1, drawn + i * aims, 1);
            cblas_daxpy(equations->aims, kept / equations->rows, residual, 1, drift, 1);
            total += length;
        }
        add_moments(equations, block, drawn, start, moments);
        arena_free(&scratch);
    }
    if (!isinf(reach)) {
        solve_in_place(equations, moments);
        memcpy(solution, moments, sizeof(double) * aims * equations->basis->size);
        cblas_daxpy(equations->aims, equations->basis->is_centred, drift, 1, intercept, 1);
    }
    arena_free(&arena);
    return total / equations->rows;
}

/* Leaves NaN in the intercept if there is no solution. */
static void equations_solve(Equations *equations, double ridge, double *solution, double *intercept) {
    const double reach_in_residuals = 0.8;
    bool is_factored = !watch_is_interrupted(equations->task->watch) && equations_factor(equations, ridge);
    for (int j = 0; j < equations->aims; j++)
        intercept[j] = is_factored ? equations->mean[j] : NAN;
    if (!is_factored)
        return;
    solve_in_place(equations, memcpy(solution, equations->moments,
                                     sizeof(double) * equations->basis->size * (size_t)equations->aims));
    double reach = INFINITY;
    for (int round = 0; round <= ROBUST_ROUNDS && equations->basis->is_robust; round++)
        reach = reach_in_residuals * pull_in_strays(equations, solution, intercept, reach);
}

static void estimate_held_out(const Task *task, const Basis *basis, const double *solutions,
                              const double *intercepts) {
    size_t aims = task->lesson.aim_width, held_out = (size_t)task->fold.held_out_count;
    for (size_t i = 0; i < (size_t)task->path_count * held_out; i++)
        memcpy(task->estimates + i * aims, intercepts + i / held_out * aims, sizeof(double) * aims);

#pragma omp taskloop grainsize(1)
    for (size_t start = 0; start < held_out; start += BLOCK_ROWS) {
        Arena scratch = {0};
        int count = (int)MIN(BLOCK_ROWS, held_out - start), size = (int)basis->size;
        const double *values = basis->at(&scratch, basis, task->fold.held_out + start, count);
        for (size_t p = 0; p < (size_t)task->path_count; p++)
            cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, count, (int)aims, size, 1, values, size,
                        solutions + p * aims * basis->size, size, 1,
                        task->estimates + (p * held_out + start) * aims, (int)aims);
        arena_free(&scratch);
    }
}

void least_squares_solve(const Task *task, const Basis *basis, double *coefficients, double *intercept) {
    Equations equations;
    equations_begin(&equations, task, basis);
    size_t aims = task->lesson.aim_width, cells = aims * basis->size, last = (size_t)task->path_count - 1;
    double *solutions = ARENA_ARRAY(&equations.arena, double, (last + 1) * cells),
           *intercepts = ARENA_ARRAY(&equations.arena, double, (last + 1) * aims);
    for (size_t p = 0; p <= last; p++)
        equations_solve(&equations, task->path[p], solutions + p * cells, intercepts + p * aims);
    estimate_held_out(task, basis, solutions, intercepts);
    if (coefficients) {
        /* A ridge that held for a fold's rows can be too small for rounding on all of them. */
        for (int attempt = 1; isnan(intercepts[last * aims]) && attempt <= 12; attempt++)
            equations_solve(&equations, task->path[last] * pow(10, attempt), solutions + last * cells,
                            intercepts + last * aims);
        cblas_domatcopy(CblasRowMajor, CblasTrans, equations.aims, equations.size, 1,
                        solutions + last * cells, equations.size, coefficients, equations.aims);
        memcpy(intercept, intercepts + last * aims, sizeof(double) * aims);
    }
    arena_free(&equations.arena);
}

double least_squares_work(const Task *task, double size, bool interpolates, bool is_robust) {
    const double flops_in_a_nanosecond = 36, flops_to_stream_a_number = 30;
    double aims = (double)task->lesson.aim_width, rows = task->fold.training_count;
    double equations = interpolates ? 0 : rows * size * (size + 2 * aims);
    double each = size * size * (size / 3 + 2 * aims + 50) + 2 * size * aims * task->fold.held_out_count +
                  is_robust * (ROBUST_ROUNDS + 1) * rows * size * (4 * aims + flops_to_stream_a_number);
    return (equations + task->path_count * each) / flops_in_a_nanosecond;
}

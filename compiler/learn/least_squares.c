#include "learn/least_squares.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

/* The basis is never held for more rows than this. */
enum { BLOCK_ROWS = 512 };

/* LAPACK works by columns. So `moments` has a row for each aim, and of `gram` only what it calls the lower
 * triangle is kept. */
typedef struct Equations {
    double *gram, *moments;
} Equations;

static Equations equations_new(Arena *arena, const Task *task, const Basis *basis, const double *mean) {
    Lesson lesson = task->lesson;
    int size = (int)basis->size, aims = (int)lesson.aim_width;
    Equations equations = {basis->interpolates ? (double *)basis->penalty
                                               : ARENA_ARRAY(arena, double, basis->size * basis->size),
                           ARENA_ARRAY(arena, double, basis->size *lesson.aim_width)};
    for (int start = 0; start < task->fold.training_count; start += BLOCK_ROWS) {
        Arena scratch = {0};
        const int *rows = task->fold.training + start;
        int count = MIN(BLOCK_ROWS, task->fold.training_count - start);
        const double *centred =
            rows_gathered(&scratch, lesson.aims, lesson.aim_width, rows, count, mean, NULL);
        if (basis->interpolates) {
            cblas_domatcopy(CblasRowMajor, CblasTrans, count, aims, 1, centred, aims,
                            equations.moments + start, size);
        } else {
            const double *values = basis->at(&scratch, basis, rows, count);
            cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, size, count, 1, values, size, 1,
                        equations.gram, size);
            cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, aims, size, count, 1, centred, aims, values,
                        size, 1, equations.moments, size);
        }
        arena_free(&scratch);
    }
    return equations;
}

/* Writes a row of coefficients for each aim, or NaN. */
static void equations_solve(Equations equations, const Basis *basis, size_t aims, double ridge,
                            double *factor, double *solution) {
    const double rounding = 2e-15;
    size_t size = basis->size;
    bool has_penalty = basis->penalty && !basis->interpolates;
    double jitter = has_penalty ? rounding * cblas_dasum((int)size, equations.gram, (int)size + 1) : ridge;
    for (size_t i = 0; i < size; i++) {
        for (size_t j = i * size + i; j < (i + 1) * size; j++)
            factor[j] = equations.gram[j] + (has_penalty ? ridge * basis->penalty[j] : 0);
        factor[i * size + i] += jitter;
    }
    memcpy(solution, equations.moments, sizeof(double) * size * aims);
    if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', (int)size, (int)aims, factor, (int)size, solution,
                           (int)size) != 0)
        for (size_t i = 0; i < size * aims; i++)
            solution[i] = NAN;
}

static void estimate_held_out(const Task *task, const Basis *basis, const double *solutions,
                              const double *mean) {
    size_t aims = task->lesson.aim_width, held_out = (size_t)task->fold.held_out_count;
    for (size_t i = 0; i < (size_t)task->path_count * held_out; i++)
        memcpy(task->estimates + i * aims, mean, sizeof(double) * aims);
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
    Arena arena = {0};
    size_t aims = task->lesson.aim_width, size = basis->size;
    const double *mean =
        rows_mean(&arena, task->lesson.aims, aims, task->fold.training, task->fold.training_count);
    Equations equations = equations_new(&arena, task, basis, mean);
    double *factor = ARENA_ARRAY(&arena, double, size *size);
    double *solutions = ARENA_ARRAY(&arena, double, (size_t)task->path_count *aims *size), *last = solutions;
    for (int p = 0; p < task->path_count; p++) {
        last = solutions + (size_t)p * aims * size;
        equations_solve(equations, basis, aims, task->path[p], factor, last);
    }
    estimate_held_out(task, basis, solutions, mean);
    if (coefficients) {
        /* A ridge that held for a fold's rows can be too small for rounding on all of them. */
        for (int attempt = 1; isnan(*last) && attempt <= 12; attempt++)
            equations_solve(equations, basis, aims, task->path[task->path_count - 1] * pow(10, attempt),
                            factor, last);
        cblas_domatcopy(CblasRowMajor, CblasTrans, (int)aims, (int)size, 1, last, (int)size, coefficients,
                        (int)aims);
        memcpy(intercept, mean, sizeof(double) * aims);
    }
    arena_free(&arena);
}

double least_squares_work(const Task *task, double size, bool interpolates) {
    const double flops_in_a_nanosecond = 36;
    double aims = (double)task->lesson.aim_width;
    double equations = interpolates ? 0 : task->fold.training_count * size * (size + 2 * aims);
    double each = size * size * (size / 3 + 2 * aims + 50) + 2 * size * aims * task->fold.held_out_count;
    return (equations + task->path_count * each) / flops_in_a_nanosecond;
}

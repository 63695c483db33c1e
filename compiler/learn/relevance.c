/* How much each input matters: the scales under which a Gaussian process with a Matern kernel makes a sample
 * of the aims most likely. A log-normal prior draws them towards each other. */
#include "learn/gram.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { MOST_ROWS = 512, STEPS = 24 };

typedef struct Process {
    int count;
    size_t width, aim_width;
    const double *inputs, *aims; /* centred */
    double *scaled, *squares, *inverse, *weights, *pulled;
} Process;

/* With A the kernel matrix plus the noise, and the amplitude at its best, the loss for each aim is
 * (n log(y' A^-1 y) + log det A) / 2. Leaves its derivative in A in `inverse`. */
static bool differentiate_in_matrix(const Process *process, double noise) {
    int n = process->count, aims = (int)process->aim_width;
    size_t cells = (size_t)n * (size_t)n;
    double *inverse = memcpy(process->inverse, process->squares, sizeof(double) * cells);
    for (int i = 0; i < n; i++) {
        kernel_of_squares(inverse + (size_t)i * (size_t)(n + 1), (size_t)(n - i), true);
        inverse[(size_t)i * (size_t)(n + 1)] += noise;
    }
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', n, inverse, n) != 0 ||
        LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'L', n, inverse, n) != 0)
        return false;
    cblas_dsymm(CblasRowMajor, CblasLeft, CblasUpper, n, aims, 1, inverse, n, process->aims, aims, 0,
                process->weights, aims);
    double misfit = cblas_ddot(n * aims, process->aims, 1, process->weights, 1);
    if (!(misfit > 0))
        return false;
    cblas_dsyrk(CblasRowMajor, CblasUpper, CblasNoTrans, n, aims, -0.5 * n / misfit, process->weights, aims,
                0.5, inverse, n);
    return true;
}

/* In the logarithms of the scales, and then of the noise. */
static bool find_gradient(const Process *process, const double *logs, double *gradient) {
    size_t n = (size_t)process->count, width = process->width;
    for (size_t j = 0; j < width; j++) {
        cblas_dcopy((int)n, process->inputs + j, (int)width, process->scaled + j, (int)width);
        cblas_dscal((int)n, exp(logs[j]), process->scaled + j, (int)width);
    }
    Points points = {process->scaled, (int)n, width};
    squared_distances(points, points, process->squares);
    if (!differentiate_in_matrix(process, exp(logs[width])))
        return false;
    memset(gradient, 0, sizeof(double) * (width + 1));
    /* Turned into the Laplacian of the derivative in the squared distances. */
    double *laplacian = process->inverse;
    for (size_t i = 0; i < n; i++) {
        gradient[width] += exp(logs[width]) * laplacian[i * n + i];
        laplacian[i * n + i] = 0;
    }
    for (size_t i = 0; i < n; i++) {
        for (size_t j = i + 1; j < n; j++) {
            laplacian[i * n + j] *= 1.5 * exp(-MIN(sqrt(3 * process->squares[i * n + j]), 60));
            laplacian[i * n + i] -= laplacian[i * n + j];
            laplacian[j * n + j] -= laplacian[i * n + j];
        }
    }
    cblas_dsymm(CblasRowMajor, CblasLeft, CblasUpper, (int)n, (int)width, 4, laplacian, (int)n,
                process->scaled, (int)width, 0, process->pulled, (int)width);
    for (size_t j = 0; j < width; j++)
        gradient[j] = cblas_ddot((int)n, process->scaled + j, (int)width, process->pulled + j, (int)width);
    return true;
}

static Process process_new(Arena *arena, const Task *task, const double *scales) {
    Lesson lesson = task->lesson;
    const int *rows = task->fold.training;
    int count = MIN(task->fold.training_count, MOST_ROWS);
    size_t n = (size_t)count;
    return (Process){
        .count = count,
        .width = lesson.input_width,
        .aim_width = lesson.aim_width,
        .inputs = rows_gathered(arena, lesson.inputs, lesson.input_width, rows, count,
                                rows_mean(arena, lesson.inputs, lesson.input_width, rows, count), scales),
        .aims = rows_gathered(arena, lesson.aims, lesson.aim_width, rows, count,
                              rows_mean(arena, lesson.aims, lesson.aim_width, rows, count), NULL),
        .scaled = ARENA_ARRAY(arena, double, n *lesson.input_width),
        .squares = ARENA_ARRAY(arena, double, n *n),
        .inverse = ARENA_ARRAY(arena, double, n *n),
        .weights = ARENA_ARRAY(arena, double, n *lesson.aim_width),
        .pulled = ARENA_ARRAY(arena, double, n *lesson.input_width),
    };
}

/* Resilient propagation, which needs only the gradient's signs. */
void scales_weigh(const Task *task, double *scales) {
    const double first_step = 0.25, longest_step = 0.6, least_log_noise = -14, prior_precision = 1;
    Arena arena = {0};
    Process process = process_new(&arena, task, scales);
    size_t width = process.width;
    double *logs = ARENA_ARRAY(&arena, double, width + 1), *gradient = ARENA_ARRAY(&arena, double, width + 1);
    double *moves = ARENA_ARRAY(&arena, double, width + 1);
    logs[width] = log(0.1);
    /* Aims are seldom independent, so several count for fewer. */
    double evidence = sqrt((double)process.aim_width);
    for (int step = 0; step < STEPS && find_gradient(&process, logs, gradient); step++) {
        double mean = 0;
        for (size_t j = 0; j < width; j++)
            mean += logs[j] / (double)width;
        for (size_t j = 0; j <= width; j++) {
            double slope = evidence * gradient[j] + (j < width ? prior_precision * (logs[j] - mean) : 0);
            double length = step == 0
                                ? first_step
                                : fmin(fabs(moves[j]) * (moves[j] * slope < 0 ? 1.2 : 0.5), longest_step);
            moves[j] = -copysign(length, slope);
            logs[j] += moves[j];
        }
        logs[width] = fmax(logs[width], least_log_noise);
    }
    for (size_t j = 0; j < width; j++)
        scales[j] *= exp(logs[j]);
    arena_free(&arena);
}

double scales_weigh_work(const Task *task) {
    double n = MIN(task->fold.training_count, MOST_ROWS),
           width = (double)(task->lesson.input_width + task->lesson.aim_width);
    return STEPS * n * n * (n / 25 + width / 8 + 10);
}

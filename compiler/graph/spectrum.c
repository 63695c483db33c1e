/* The smoothest eigenvectors of a network's normalised Laplacian, by subspace iteration with Chebyshev
 * filters. Working on a whole block finds repeated eigenvalues, which symmetric graphs are full of, and needs
 * only products with the sparse matrix. An edge weighs one over its length. */
#include "graph/derivation.h"
#include "support/random.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { SPARE_VECTORS = 16, MOST_ROUNDS = 60, MOST_DEGREE = 400 };
/* A residual is small enough at this share of its eigenvalue, or at the level of rounding. */
static const double tolerance = 1e-4, rounding = 1e-13, spectrum_top = 2;

/* A block is stored by nodes: `width` numbers for each. */
typedef struct Solver {
    const PackedNetwork *network;
    int count, width;
    double *scales; /* one over the root of each node's total weight */
    double *block, *spare;
    double *values, *small;
} Solver;

/* to = factor (L - shift) from - keep to */
static void apply_laplacian(const Solver *solver, const double *from, double *to, double factor, double shift,
                            double keep) {
    size_t width = (size_t)solver->width;
    for (int node = 0; node < solver->count; node++) {
        double *restrict row = to + (size_t)node * width;
        for (size_t j = 0; j < width; j++)
            row[j] = factor * (1 - shift) * from[(size_t)node * width + j] - keep * row[j];
        for (const Arc *arc = first_arc(solver->network, node); arc < first_arc(solver->network, node + 1);
             arc++) {
            const double *restrict other = from + (size_t)arc->node * width;
            double weight = factor * solver->scales[node] * solver->scales[(size_t)arc->node] / arc->length;
            for (size_t j = 0; j < width; j++)
                row[j] -= weight * other[j];
        }
    }
}

static void swap_blocks(Solver *solver) {
    double *kept = solver->block;
    solver->block = solver->spare;
    solver->spare = kept;
}

/* Damps what lies above the block's eigenvalues. The degree lets the lowest gain about e^10 on the highest,
 * so that the block keeps its rank. */
static void filter(Solver *solver) {
    const double gain = 10;
    double cut = fmin(solver->values[solver->width - 1], 0.95 * spectrum_top),
           middle = (spectrum_top + cut) / 2, radius = (spectrum_top - cut) / 2;
    int degree = (int)fmin(MOST_DEGREE, ceil(gain / acosh(fmax(middle / radius, 1))));
    for (int step = 0; step < degree; step++) {
        apply_laplacian(solver, solver->block, solver->spare, (step ? 2 : 1) / radius, middle, step > 0);
        swap_blocks(solver);
    }
}

/* Turns the block into the best orthonormal eigenvectors within its span. */
static bool rotate(Solver *solver) {
    int count = solver->count, width = solver->width;
    if (LAPACKE_dgelqf(LAPACK_COL_MAJOR, width, count, solver->block, width, solver->values) ||
        LAPACKE_dorglq(LAPACK_COL_MAJOR, width, count, width, solver->block, width, solver->values))
        return false;
    apply_laplacian(solver, solver->block, solver->spare, 1, 0, 0);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, width, width, count, 1, solver->block, width,
                solver->spare, width, 0, solver->small, width);
    if (LAPACKE_dsyev(LAPACK_ROW_MAJOR, 'V', 'U', width, solver->small, width, solver->values))
        return false;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, count, width, width, 1, solver->block, width,
                solver->small, width, 0, solver->spare, width);
    swap_blocks(solver);
    return true;
}

static bool has_converged(const Solver *solver, int wanted) {
    apply_laplacian(solver, solver->block, solver->spare, 1, 0, 0);
    for (int j = 1; j <= wanted; j++) {
        cblas_daxpy(solver->count, -solver->values[j], solver->block + j, solver->width, solver->spare + j,
                    solver->width);
        if (!(cblas_dnrm2(solver->count, solver->spare + j, solver->width) <=
              tolerance * solver->values[j] + rounding))
            return false;
    }
    return true;
}

static Solver solver_new(const Derivation *job, int width) {
    int count = job->network.count;
    size_t size = (size_t)count * (size_t)width;
    Solver solver = {&job->network,
                     count,
                     width,
                     ARENA_ARRAY(job->scratch, double, count),
                     ARENA_ARRAY(job->scratch, double, size),
                     ARENA_ARRAY(job->scratch, double, size),
                     ARENA_ARRAY(job->scratch, double, width),
                     ARENA_ARRAY(job->scratch, double, (size_t)width *(size_t)width)};
    for (int node = 0; node < count; node++) {
        double weight = 0;
        for (const Arc *arc = first_arc(&job->network, node); arc < first_arc(&job->network, node + 1); arc++)
            weight += 1 / arc->length;
        solver.scales[node] = 1 / sqrt(weight);
    }
    Random random = random_from_seed(0);
    for (size_t i = 0; i < size; i++)
        solver.block[i] = random_normal(&random);
    return solver;
}

static bool solve(Solver *solver, int wanted) {
    for (int round = 0; round < MOST_ROUNDS && rotate(solver); round++) {
        if (has_converged(solver, wanted))
            return true;
        filter(solver);
    }
    return false;
}

const char *derive_spectrum(const Derivation *job) {
    enum { DENSE_NODES = 256 };
    int count = job->network.count, wanted = job->count;
    if (wanted < 1 || wanted >= count)
        return unsound_inputs;
    int width = count <= DENSE_NODES ? count : MIN(count, wanted + wanted / 4 + SPARE_VECTORS);
    if (!can_hold(count, width))
        return too_large;
    /* The last digits must not depend on the number of threads. */
    int threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
    Solver solver = solver_new(job, width);
    bool is_solved = solve(&solver, wanted);
    openblas_set_num_threads(threads);
    if (!is_solved)
        return "the eigenvectors did not converge; use `landmarks(n)` instead";
    memcpy(bundle_add(job->result, job->arena, "values", wanted, 0), solver.values + 1,
           sizeof(double) * (size_t)wanted);
    double *vectors = bundle_add(job->result, job->arena, "vectors", count, wanted);
    for (size_t node = 0; node < (size_t)count; node++)
        for (size_t j = 0; j < (size_t)wanted; j++)
            vectors[node * (size_t)wanted + j] =
                solver.scales[node] * solver.block[node * (size_t)width + j + 1];
    return NULL;
}

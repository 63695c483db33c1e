/* The published algorithm takes eight matrix products a step. Here both moments stay in the eigenbasis, and
 * move only when it does, which leaves four: the gradient in, and the update out. The covariances change
 * slowly and are read only at a refresh, so they sample the gradients rather than see them all. */
#include "fit/soap.h"

#include <assert.h>
#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum {
    LONGEST_SIDE = 130,
    REFRESH_INTERVAL = 20,
    SAMPLE_INTERVAL = 4,
    LAPACK_WORK_COUNT = 64 * LONGEST_SIDE,
    VECTOR_BYTES = 64,
};

static const float first_beta = 0.95F, second_beta = 0.99F, epsilon = 1e-12F;

/* Smaller values become zero, and larger gradients are clipped, so that products stay normal floats: one
 * denormal costs as much as a hundred operations. Next to epsilon, nothing that small moves a weight. */
static const float least_gradient = 1e-16F, least_square = 1e-34F, least_basis_entry = 1e-10F;
static const float largest_gradient = 1e15F;

/* The rows or the columns. */
typedef struct Side {
    int size;
    int stride, other_stride; /* in the matrix: between this side's indices, and between the other's */
    float *covariance;        /* size x size, of which the upper triangle is kept */
    float *basis;             /* an eigenvector in each row; NULL if the side is not preconditioned */
} Side;

struct Soap {
    Side rows, columns;
    int count;
    long step_count;
    bool has_bases;
    float *first_moment, *second_moment; /* in the eigenbasis */

    float *matrix, *spare; /* each the size of the parameters */
    float *square, *lapack_work;
};

void blas_use_one_thread(void) {
    openblas_set_num_threads(1);
}

/* BLAS kernels may sum in an order that depends on alignment, which must not vary from run to run. */
static float *floats_allocate(Arena *arena, int count) {
    char *memory = arena_allocate(arena, (size_t)count * sizeof(float) + VECTOR_BYTES);
    return (float *)(memory + -(uintptr_t)memory % VECTOR_BYTES);
}

static Side side_create(Arena *arena, int size, int stride, int other_stride) {
    Side side = {.size = size, .stride = stride, .other_stride = other_stride};
    if (size > 1 && size <= LONGEST_SIDE) {
        side.covariance = floats_allocate(arena, size * size);
        side.basis = floats_allocate(arena, size * size);
    }
    return side;
}

Soap *soap_create(Arena *arena, int rows, int columns) {
    assert(rows > 0 && columns > 0);
    int count = rows * columns, longest = MIN(MAX(rows, columns), LONGEST_SIDE);
    Soap *soap = ARENA_NEW(arena, Soap);
    *soap = (Soap){
        .rows = side_create(arena, rows, columns, 1),
        .columns = side_create(arena, columns, 1, columns),
        .count = count,
        .first_moment = floats_allocate(arena, count),
        .second_moment = floats_allocate(arena, count),
        .matrix = floats_allocate(arena, count),
        .spare = floats_allocate(arena, count),
        .square = floats_allocate(arena, longest * longest),
        .lapack_work = floats_allocate(arena, LAPACK_WORK_COUNT),
    };
    return soap;
}

double soap_work(const Soap *soap) {
    const double for_each_number = 2, for_each_product = 0.1;
    int sides = (soap->rows.basis ? soap->rows.size : 0) + (soap->columns.basis ? soap->columns.size : 0);
    return soap->count * (for_each_number + for_each_product * sides);
}

void soap_list_state(Soap *soap, Arena *arena, Stretches *state) {
    size_t moment_bytes = sizeof(float) * (size_t)soap->count;
    VECTOR_PUSH(arena, state, (Stretch){&soap->step_count, sizeof soap->step_count});
    VECTOR_PUSH(arena, state, (Stretch){&soap->has_bases, sizeof soap->has_bases});
    VECTOR_PUSH(arena, state, (Stretch){soap->first_moment, moment_bytes});
    VECTOR_PUSH(arena, state, (Stretch){soap->second_moment, moment_bytes});
    const Side sides[] = {soap->rows, soap->columns};
    for (int i = 0; i < COUNT_OF(sides); i++) {
        size_t bytes = sizeof(float) * (size_t)sides[i].size * (size_t)sides[i].size;
        if (!sides[i].basis)
            continue;
        VECTOR_PUSH(arena, state, (Stretch){sides[i].covariance, bytes});
        VECTOR_PUSH(arena, state, (Stretch){sides[i].basis, bytes});
    }
}

static float flushed(float value, float least) {
    return fabsf(value) < least ? 0 : value;
}

static void flush_all(float *values, int count, float least) {
    for (int i = 0; i < count; i++)
        values[i] = flushed(values[i], least);
}

static void swap_matrices(float **a, float **b) {
    float *kept = *a;
    *a = *b;
    *b = kept;
}

typedef enum Direction { INTO_EIGENBASIS, OUT_OF_EIGENBASIS } Direction;

/* Replaces `*matrix`, trading buffers with the spare one. */
static void soap_rotate(Soap *soap, float **matrix, Direction direction) {
    int rows = soap->rows.size, columns = soap->columns.size;
    bool is_inward = direction == INTO_EIGENBASIS;
    if (soap->rows.basis) {
        cblas_sgemm(CblasRowMajor, is_inward ? CblasNoTrans : CblasTrans, CblasNoTrans, rows, columns, rows,
                    1, soap->rows.basis, rows, *matrix, columns, 0, soap->spare, columns);
        swap_matrices(matrix, &soap->spare);
    }
    if (soap->columns.basis) {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, is_inward ? CblasTrans : CblasNoTrans, rows, columns,
                    columns, 1, *matrix, columns, soap->columns.basis, columns, 0, soap->spare, columns);
        swap_matrices(matrix, &soap->spare);
    }
}

/* Adds the gradient in `soap->matrix` to the covariances, whose overall scale does not matter. */
static void soap_sample_covariances(Soap *soap) {
    int rows = soap->rows.size, columns = soap->columns.size;
    float decay = powf(second_beta, SAMPLE_INTERVAL);
    if (soap->rows.basis)
        cblas_ssyrk(CblasRowMajor, CblasUpper, CblasNoTrans, rows, columns, 1, soap->matrix, columns, decay,
                    soap->rows.covariance, rows);
    if (soap->columns.basis)
        cblas_ssyrk(CblasRowMajor, CblasUpper, CblasTrans, columns, rows, 1, soap->matrix, columns, decay,
                    soap->columns.covariance, columns);
}

/* LAPACK works by columns, so it sees the covariance's lower triangle, and the basis as columns. */
static void side_start_basis(Side *side, Soap *soap) {
    if (!side->basis)
        return;
    int size = side->size;
    float eigenvalues[LONGEST_SIDE];
    memcpy(side->basis, side->covariance, sizeof(float) * size * size);
    if (LAPACKE_ssyev_work(LAPACK_COL_MAJOR, 'V', 'L', size, side->basis, size, eigenvalues,
                           soap->lapack_work, LAPACK_WORK_COUNT) != 0)
        LAPACKE_slaset_work(LAPACK_COL_MAJOR, 'A', size, size, 0, 1, side->basis, size);
    flush_all(side->basis, size * size, least_basis_entry);
}

/* The indices of `values` from largest to smallest. Insertion suits a list that was in order last time. */
static void order_descending(const float *values, int count, int *order) {
    for (int i = 0; i < count; i++) {
        int place = i;
        for (; place > 0 && values[order[place - 1]] < values[i]; place--)
            order[place] = order[place - 1];
        order[place] = i;
    }
}

/* One step of orthogonal iteration. The second moment cannot be rotated, so it follows its eigenvectors. */
static void side_refresh_basis(Side *side, Soap *soap) {
    if (!side->basis)
        return;
    int size = side->size, order[LONGEST_SIDE];
    flush_all(side->covariance, size * size, least_square);
    float trace = cblas_sasum(size, side->covariance, size + 1);
    if (trace == 0)
        return;

    float eigenvalues[LONGEST_SIDE], reflectors[LONGEST_SIDE], *product = soap->square;
    cblas_ssymm(CblasRowMajor, CblasRight, CblasUpper, size, size, 1 / trace, side->covariance, size,
                side->basis, size, 0, product, size);
    for (int i = 0; i < size; i++)
        eigenvalues[i] = cblas_sdot(size, product + i * size, 1, side->basis + i * size, 1);
    order_descending(eigenvalues, size, order);
    for (int i = 0; i < size; i++) {
        memcpy(side->basis + i * size, product + order[i] * size, sizeof(float) * size);
        cblas_scopy(soap->count / size, soap->second_moment + order[i] * side->stride, side->other_stride,
                    soap->spare + i * side->stride, side->other_stride);
    }
    swap_matrices(&soap->second_moment, &soap->spare);

    /* Householder reflections give an orthonormal basis even when the covariance is singular. */
    flush_all(side->basis, size * size, least_gradient);
    LAPACKE_sgeqrf_work(LAPACK_COL_MAJOR, size, size, side->basis, size, reflectors, soap->lapack_work,
                        LAPACK_WORK_COUNT);
    LAPACKE_sorgqr_work(LAPACK_COL_MAJOR, size, size, size, side->basis, size, reflectors, soap->lapack_work,
                        LAPACK_WORK_COUNT);
    flush_all(side->basis, size * size, least_basis_entry);
}

static void soap_refresh_bases(Soap *soap) {
    soap_rotate(soap, &soap->first_moment, OUT_OF_EIGENBASIS);
    side_refresh_basis(&soap->rows, soap);
    side_refresh_basis(&soap->columns, soap);
    soap_rotate(soap, &soap->first_moment, INTO_EIGENBASIS);

    /* In a fixed basis Cauchy-Schwarz gives v >= ratio * m^2, which bounds every step. A change of basis can
     * carry momentum to where v is nearly zero, so restore the bound. */
    float ratio = (1 - second_beta) * (1 - first_beta * first_beta / second_beta) /
                  ((1 - first_beta) * (1 - first_beta));
    float *restrict first = soap->first_moment, *restrict second = soap->second_moment;
    for (int i = 0; i < soap->count; i++) {
        first[i] = flushed(first[i], least_gradient);
        second[i] = MAX(second[i], ratio * first[i] * first[i]);
    }
}

/* Puts the gradient in `soap->matrix`, and returns the sum of its magnitudes. */
static double soap_load_gradient(Soap *soap, const double *gradient) {
    float *restrict matrix = soap->matrix;
    int count = soap->count;
    for (int i = 0; i < count; i++)
        matrix[i] = flushed((float)gradient[i], least_gradient);
    double total = cblas_dasum(count, gradient, 1);
    if (total > largest_gradient)
        for (int i = 0; i < count; i++)
            matrix[i] = flushed((float)(gradient[i] * (largest_gradient / total)), least_gradient);
    return total;
}

/* Replaces the rotated gradient in `soap->matrix` by Adam's update, before its correction for bias. */
static void soap_update_moments(Soap *soap) {
    float *restrict matrix = soap->matrix, *restrict first = soap->first_moment,
                    *restrict second = soap->second_moment;
    int count = soap->count;
    for (int i = 0; i < count; i++) {
        float gradient = flushed(matrix[i], least_gradient);
        first[i] = flushed(first_beta * first[i] + (1 - first_beta) * gradient, least_gradient);
        second[i] = flushed(second_beta * second[i] + (1 - second_beta) * gradient * gradient, least_square);
        matrix[i] = first[i] / (sqrtf(second[i]) + epsilon);
    }
}

/* Returns the factor that corrects the update for the moments having started at zero. */
static double soap_advance(Soap *soap) {
    bool is_refresh = ++soap->step_count % REFRESH_INTERVAL == 0;
    if (soap->step_count % SAMPLE_INTERVAL == 0)
        soap_sample_covariances(soap);
    soap_rotate(soap, &soap->matrix, INTO_EIGENBASIS);
    soap_update_moments(soap);
    soap_rotate(soap, &soap->matrix, OUT_OF_EIGENBASIS);
    if (is_refresh)
        soap_refresh_bases(soap);

    double steps = (double)soap->step_count;
    return sqrt(1 - pow(second_beta, steps)) / (1 - pow(first_beta, steps));
}

bool soap_step(Soap *soap, double *weights, const double *gradient, double rate, double weight_decay) {
    double magnitude = soap_load_gradient(soap, gradient), step = 0;
    if (!isfinite(magnitude))
        return false;
    if (soap->has_bases) {
        step = rate * soap_advance(soap);
    } else if (magnitude > least_gradient) {
        /* In its own eigenbasis a gradient is diagonal, and Adam would scale the rounding elsewhere up to 1.
         */
        soap_sample_covariances(soap);
        side_start_basis(&soap->rows, soap);
        side_start_basis(&soap->columns, soap);
        soap->has_bases = true;
    }
    double kept = 1 - rate * weight_decay;
    const float *update = soap->matrix;
    for (int i = 0; i < soap->count; i++)
        weights[i] = kept * weights[i] - step * update[i];
    return true;
}

/* The published algorithm takes eight matrix products a step. Here both moments stay in the eigenbasis, and
 * move only when it does, which leaves four: the gradient in, and the update out. The covariances change
 * slowly and are read only at a refresh, so they sample the gradients rather than see them all. */
#include "fit/soap.h"

#include "fit/small_matrix.h"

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
    LAPACK_BLOCK = 64,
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
    float *covariance;        /* size x size */
    float *basis;             /* an eigenvector in each row; NULL if the side is not preconditioned */
    float *transposed;        /* the basis */
} Side;

struct Soap {
    Side rows, columns;
    int count;
    long step_count;
    bool has_bases;
    float *first_moment, *second_moment; /* in the eigenbasis */

    float *matrix, *spare; /* each the size of the parameters */
    float *square, *work;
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
        side.transposed = floats_allocate(arena, size * size);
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
        .work =
            floats_allocate(arena, MAX(LAPACK_BLOCK * longest, matrix_orthonormalise_work_count(longest))),
    };
    return soap;
}

double soap_work(const Soap *soap) {
    const double for_each_number = 1.5, for_each_product = 0.06;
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
        VECTOR_PUSH(arena, state, (Stretch){sides[i].transposed, bytes});
    }
}

static float flushed(float value, float least) {
    return fabsf(value) < least ? 0 : value;
}

static WIDE_LOOPS void flush_all(float *values, int count, float least) {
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
        matrix_multiply(soap->spare, is_inward ? soap->rows.basis : soap->rows.transposed, *matrix, rows,
                        rows, columns);
        swap_matrices(matrix, &soap->spare);
    }
    if (soap->columns.basis) {
        matrix_multiply(soap->spare, *matrix, is_inward ? soap->columns.transposed : soap->columns.basis,
                        rows, columns, columns);
        swap_matrices(matrix, &soap->spare);
    }
}

/* The covariance's overall scale does not matter. */
static WIDE_LOOPS void side_sample_covariance(Side *side, Soap *soap, const float *left, const float *right) {
    if (!side->basis)
        return;
    int size = side->size;
    matrix_multiply(soap->square, left, right, size, soap->count / size, size);
    float decay = powf(second_beta, SAMPLE_INTERVAL), *restrict covariance = side->covariance;
    for (int i = 0; i < size * size; i++)
        covariance[i] = decay * covariance[i] + soap->square[i];
}

/* Of the gradient in `soap->matrix`. */
static void soap_sample_covariances(Soap *soap) {
    if (soap->rows.basis || soap->columns.basis)
        matrix_transpose(soap->spare, soap->matrix, soap->rows.size, soap->columns.size);
    side_sample_covariance(&soap->rows, soap, soap->matrix, soap->spare);
    side_sample_covariance(&soap->columns, soap, soap->spare, soap->matrix);
}

/* LAPACK works by columns, so it sees the basis as columns. */
static void side_start_basis(Side *side, Soap *soap) {
    if (!side->basis)
        return;
    int size = side->size;
    float eigenvalues[LONGEST_SIDE];
    memcpy(side->basis, side->covariance, sizeof(float) * size * size);
    if (LAPACKE_ssyev_work(LAPACK_COL_MAJOR, 'V', 'L', size, side->basis, size, eigenvalues, soap->work,
                           LAPACK_BLOCK * size) != 0)
        LAPACKE_slaset_work(LAPACK_COL_MAJOR, 'A', size, size, 0, 1, side->basis, size);
    flush_all(side->basis, size * size, least_basis_entry);
    matrix_transpose(side->transposed, side->basis, size, size);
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
static WIDE_LOOPS void side_refresh_basis(Side *side, Soap *soap) {
    if (!side->basis)
        return;
    int size = side->size, order[LONGEST_SIDE];
    flush_all(side->covariance, size * size, least_square);
    float trace = cblas_sasum(size, side->covariance, size + 1);
    if (trace == 0)
        return;

    float eigenvalues[LONGEST_SIDE], *product = soap->square;
    matrix_multiply(product, side->basis, side->covariance, size, size, size);
    for (int i = 0; i < size; i++)
        eigenvalues[i] = cblas_sdot(size, product + i * size, 1, side->basis + i * size, 1);
    order_descending(eigenvalues, size, order);
    for (int i = 0; i < size; i++) {
        for (int j = 0; j < size; j++)
            side->basis[i * size + j] = flushed(product[order[i] * size + j] / trace, least_gradient);
        cblas_scopy(soap->count / size, soap->second_moment + order[i] * side->stride, side->other_stride,
                    soap->spare + i * side->stride, side->other_stride);
    }
    swap_matrices(&soap->second_moment, &soap->spare);

    matrix_transpose(side->transposed, side->basis, size, size);
    matrix_orthonormalise(side->transposed, size, soap->work);
    flush_all(side->transposed, size * size, least_basis_entry);
    matrix_transpose(side->basis, side->transposed, size, size);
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
static WIDE_LOOPS double soap_load_gradient(Soap *soap, const double *gradient) {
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
static WIDE_LOOPS void soap_update_moments(Soap *soap) {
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

static WIDE_LOOPS void move_weights(double *weights, const float *update, int count, double kept,
                                    double step) {
    for (int i = 0; i < count; i++)
        weights[i] = kept * weights[i] - step * update[i];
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
    move_weights(weights, soap->matrix, soap->count, 1 - rate * weight_decay, step);
    return true;
}

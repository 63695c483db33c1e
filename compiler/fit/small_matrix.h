/* Single-precision matrices, stored by rows, of the sizes at which BLAS and LAPACK spend more time on packing
 * and on calls than on arithmetic. No result may overlap an argument. */
#ifndef QAS_FIT_SMALL_MATRIX_H
#define QAS_FIT_SMALL_MATRIX_H

/* For a function whose loops gain from wider vectors than the build may assume. It changes no value. */
#ifdef __x86_64__
#define WIDE_LOOPS __attribute__((target_clones("avx2", "default")))
#else
#define WIDE_LOOPS
#endif

/* `left` is rows x depth, and `right` is depth x columns. */
void matrix_multiply(float *result, const float *left, const float *right, int rows, int depth, int columns);

/* `matrix` is rows x columns. */
void matrix_transpose(float *restrict result, const float *restrict matrix, int rows, int columns);

/* Replaces a square matrix by the Q of its QR factorisation, which is orthogonal even if the matrix is
 * singular. */
void matrix_orthonormalise(float *matrix, int size, float *work);
int matrix_orthonormalise_work_count(int size);

#endif

#include "fit/small_matrix.h"

#include <cblas.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

/* These loops stand in for a library's, and the sanitizers would make every fit several times slower. */
#ifdef __SANITIZE_ADDRESS__
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))
#else
#define UNCHECKED
#endif

#ifdef __x86_64__
#include <immintrin.h>

enum { LANES = 8, BLOCK_ROWS = 6, MOST_RUNS = 2, LONGEST_UNPACKED = 300 };

static inline __attribute__((always_inline, target("avx2,fma"))) UNCHECKED void
multiply_block(float *result, const float *left, const float *right, long depth, long columns, int runs) {
    __m256 sums[BLOCK_ROWS][MOST_RUNS] = {0};
#pragma GCC unroll 2
    for (long k = 0; k < depth; k++, right += columns) {
#pragma GCC unroll 6
        for (int i = 0; i < BLOCK_ROWS; i++) {
            __m256 factor = _mm256_set1_ps(left[i * depth + k]);
#pragma GCC unroll 2
            for (int j = 0; j < runs; j++)
                sums[i][j] = _mm256_fmadd_ps(factor, _mm256_loadu_ps(right + j * LANES), sums[i][j]);
        }
    }
#pragma GCC unroll 6
    for (int i = 0; i < BLOCK_ROWS; i++)
#pragma GCC unroll 2
        for (int j = 0; j < runs; j++)
            _mm256_storeu_ps(result + i * columns + j * LANES, sums[i][j]);
}

/* The last block each way overlaps the one before it, so that none is partial. */
static __attribute__((target("avx2,fma"))) UNCHECKED void
multiply_unpacked(float *result, const float *left, const float *right, long rows, long depth, long columns) {
    for (long done = 0; done < rows; done += BLOCK_ROWS) {
        long top = MIN(done, rows - BLOCK_ROWS), column = 0;
        float *out = result + top * columns;
        for (; column + MOST_RUNS * LANES <= columns; column += MOST_RUNS * LANES)
            multiply_block(out + column, left + top * depth, right + column, depth, columns, MOST_RUNS);
        for (; column < columns; column += LANES) {
            column = MIN(column, columns - LANES);
            multiply_block(out + column, left + top * depth, right + column, depth, columns, 1);
        }
    }
}

/* With AVX-512, OpenBLAS has kernels of its own that do not pack. */
static bool suits_unpacked(int rows, int depth, int columns) {
    return rows >= BLOCK_ROWS && columns >= LANES && MAX(depth, columns) <= LONGEST_UNPACKED &&
           __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           !__builtin_cpu_supports("avx512f");
}
#endif

void matrix_multiply(float *result, const float *left, const float *right, int rows, int depth, int columns) {
#ifdef __x86_64__
    if (suits_unpacked(rows, depth, columns)) {
        multiply_unpacked(result, left, right, rows, depth, columns);
        return;
    }
#endif
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, columns, depth, 1, left, depth, right,
                columns, 0, result, columns);
}

void matrix_transpose(float *restrict result, const float *restrict matrix, int rows, int columns) {
    cblas_somatcopy(CblasRowMajor, CblasTrans, rows, columns, 1, matrix, columns, result, rows);
}

/* Columns are reflected a strip at a time, whose sums stay in registers. */
enum { STRIP = 16 };

static int padded(int size) {
    return roundup(size, STRIP);
}

int matrix_orthonormalise_work_count(int size) {
    return size * (padded(size) + size);
}

/* Applies I - v v' to the rows and columns from `first` on, and to some columns before them. */
static WIDE_LOOPS UNCHECKED void reflect(float *restrict matrix, const float *restrict v, int first,
                                         int size) {
    for (long strip = first / STRIP * STRIP, width = padded(size); strip < size; strip += STRIP) {
        float sums[STRIP] = {0};
        for (long i = first; i < size; i++)
#pragma omp simd
            for (int j = 0; j < STRIP; j++)
                sums[j] += v[i] * matrix[i * width + strip + j];
        for (long i = first; i < size; i++)
#pragma omp simd
            for (int j = 0; j < STRIP; j++)
                matrix[i * width + strip + j] -= v[i] * sums[j];
    }
}

/* Householder's vector that clears the column below the diagonal: of length sqrt(2), or zero if the column
 * is.
 */
static void find_reflection(float *restrict v, const float *restrict matrix, int column, int size) {
    double square = 0;
    for (int i = column; i < size; i++) {
        v[i] = matrix[i * padded(size) + column];
        square += (double)v[i] * v[i];
    }
    double norm = copysign(sqrt(square), v[column]), lead = v[column] + norm,
           scale = square > 0 ? 1 / sqrt(norm * lead) : 0;
    for (int i = column + 1; i < size; i++)
        v[i] = (float)(scale * v[i]);
    v[column] = (float)(scale * lead);
}

void matrix_orthonormalise(float *matrix, int size, float *work) {
    int width = padded(size);
    size_t row_bytes = sizeof(float) * (size_t)size, wide_bytes = row_bytes * (size_t)width;
    float *wide = memset(work, 0, wide_bytes), *reflections = work + size * width;
    for (int i = 0; i < size; i++)
        memcpy(wide + i * width, matrix + i * size, row_bytes);
    for (int k = 0; k < size; k++) {
        find_reflection(reflections + k * size, wide, k, size);
        reflect(wide, reflections + k * size, k, size);
    }
    memset(wide, 0, wide_bytes);
    for (int k = size - 1; k >= 0; k--) {
        wide[k * width + k] = 1;
        reflect(wide, reflections + k * size, k, size);
    }
    for (int i = 0; i < size; i++)
        memcpy(matrix + i * size, wide + i * width, row_bytes);
}

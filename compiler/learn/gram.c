#include "learn/gram.h"

#include <cblas.h>
#include <math.h>

static double *squared_norms(Arena *arena, Points points) {
    double *norms = ARENA_ARRAY(arena, double, points.count);
    for (int i = 0; i < points.count; i++) {
        const double *point = points.values + (size_t)i * points.width;
        norms[i] = cblas_ddot((int)points.width, point, 1, point, 1);
    }
    return norms;
}

void squared_distances(Points first, Points second, double *squares) {
    Arena arena = {0};
    const double *down = squared_norms(&arena, first), *across = squared_norms(&arena, second);
    int width = (int)first.width;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, first.count, second.count, width, -2, first.values,
                width, second.values, width, 0, squares, second.count);
    for (int i = 0; i < first.count; i++) {
        double *row = squares + (size_t)i * (size_t)second.count;
        for (int j = 0; j < second.count; j++)
            row[j] = MAX(row[j] + down[i] + across[j], 0);
    }
    arena_free(&arena);
}

/* The floor, which the library's kernel has too, keeps subnormal numbers out of the products. */
void kernel_of_squares(double *squares, size_t count, bool is_matern) {
    const double least_exponent = -60;
    for (size_t i = 0; i < count; i++) {
        double gap = is_matern ? sqrt(3 * squares[i]) : squares[i] / 2;
        squares[i] = (is_matern ? 1 + gap : 1) * exp(MAX(-gap, least_exponent));
    }
}

#include "fit/small_matrix.h"
#include "support/random.h"
#include "support/testing.h"

/* On either side of each size of block. */
static const int sizes[] = {1, 5, 6, 7, 8, 9, 16, 17, 25, 33};

static float *normals(Arena *arena, Random *random, int count) {
    float *values = ARENA_ARRAY(arena, float, count);
    for (int i = 0; i < count; i++)
        values[i] = (float)random_normal(random);
    return values;
}

static double dot(const float *x, int x_stride, const float *y, int y_stride, int count) {
    double sum = 0;
    for (int k = 0; k < count; k++)
        sum += (double)x[k * x_stride] * y[k * y_stride];
    return sum;
}

static void products_are_right_and_stay_in_bounds(void **state) {
    Scratch *scratch = *state;
    Random random = random_from_seed(1);
    for (int n = 0, count = COUNT_OF(sizes); n < count * count; n++) {
        int rows = sizes[n / count], columns = sizes[n % count], depth = 1 + n % 7;
        const float *left = normals(&scratch->arena, &random, rows * depth),
                    *right = normals(&scratch->arena, &random, depth * columns);
        float *result = normals(&scratch->arena, &random, rows * columns + 2) + 1;
        float before = result[-1], after = result[rows * columns];
        matrix_multiply(result, left, right, rows, depth, columns);
        for (int i = 0; i < rows * columns; i++)
            assert_near(result[i], dot(left + i / columns * depth, 1, right + i % columns, columns, depth),
                        1e-5);
        assert_near(result[-1], before, 0);
        assert_near(result[rows * columns], after, 0);
    }
}

static void check_factorisation(Arena *arena, const float *matrix, int size, double scale) {
    float *q = arena_copy(arena, matrix, sizeof(float) * size * size);
    matrix_orthonormalise(q, size, ARENA_ARRAY(arena, float, matrix_orthonormalise_work_count(size)));
    for (int i = 0; i < size; i++) {
        for (int j = 0; j <= i; j++) {
            assert_near(dot(q + i, size, q + j, size, size), i == j, 1e-5);
            if (j < i)
                assert_near(dot(q + i, size, matrix + j, size, size), 0, 1e-5 * scale);
        }
    }
}

static void q_is_orthogonal_and_makes_any_matrix_triangular(void **state) {
    Scratch *scratch = *state;
    Random random = random_from_seed(2);
    static const float scales[] = {1, 1e-25F, 0};
    for (int n = 0; n < COUNT_OF(sizes) * COUNT_OF(scales); n++) {
        int size = sizes[n / COUNT_OF(scales)];
        float scale = scales[n % COUNT_OF(scales)], *matrix = normals(&scratch->arena, &random, size * size);
        for (int i = 0; i < size * size; i++)
            matrix[i] *= scale;
        check_factorisation(&scratch->arena, matrix, size, scale);
        for (int i = 0; i < size * size; i++) /* of rank one, with columns of zeros */
            matrix[i] = scale * (float)(i % size % 2);
        check_factorisation(&scratch->arena, matrix, size, scale);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(products_are_right_and_stay_in_bounds),
        TEST(q_is_orthogonal_and_makes_any_matrix_triangular),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

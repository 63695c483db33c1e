/* The positions that sort an array, by heapsort: no scratch, no recursion, and n log n at worst. */
#include "kernel.h"

#include <stdbool.h>

Primitive qas_primitive_order;

/* Ties go by position, so the order is stable. */
static bool comes_before(const double *x, double first, double second) {
    double a = x[(size_t)first], b = x[(size_t)second];
    return a < b || (a == b && first < second);
}

static void swap(double *order, size_t i, size_t j) {
    double kept = order[i];
    order[i] = order[j];
    order[j] = kept;
}

static void sift_down(const double *x, double *order, size_t parent, size_t count) {
    for (size_t child = 2 * parent + 1; child < count; parent = child, child = 2 * parent + 1) {
        child += child + 1 < count && comes_before(x, order[child], order[child + 1]);
        if (!comes_before(x, order[parent], order[child]))
            return;
        swap(order, parent, child);
    }
}

int32_t qas_primitive_order(size_t inputs, const double *x, size_t outputs, double *y, size_t scratch_bytes,
                            void *scratch, const PrimitiveTable *tables) {
    (void)tables;
    (void)scratch_bytes;
    (void)scratch;
    for (size_t i = 0; i < inputs; i++)
        if (outputs != inputs || __builtin_isnan(x[i]))
            return 1;
    for (size_t i = 0; i < inputs; i++)
        y[i] = (double)i;
    for (size_t i = inputs / 2; i-- > 0;)
        sift_down(x, y, i, inputs);
    for (size_t i = inputs; i-- > 1;) {
        swap(y, 0, i);
        sift_down(x, y, 0, i);
    }
    return 0;
}

/* The sum of a forest's leaves for one row. The input is the number of trees, and then the features; the
 * tables are the nodes and the leaves' values.
 *
 * A walk is a chain of loads, each of which waits for the last. So several trees are walked in step and
 * without a branch. */
#include "forest.h"
#include "kernel.h"

Primitive qas_primitive_forest;

enum { WALKS = 8 };

static size_t at_most(uint64_t value, size_t limit) {
    return value < limit ? (size_t)value : limit;
}

/* Its low bits, without a conversion that a damaged number could make undefined. */
static uint64_t code_of(const double *node) {
    union {
        double number;
        uint64_t bits;
    } shifted = {node[1] + 0x1p52};
    return shifted.bits % ((uint64_t)1 << 52);
}

int32_t qas_primitive_forest(size_t inputs, const double *x, size_t outputs, double *y, size_t scratch_bytes,
                             void *scratch, const PrimitiveTable *tables) {
    (void)scratch_bytes, (void)scratch;
    if (inputs < 2 || !outputs || !tables[0].size || !tables[1].size ||
        !(x[0] >= 1 && x[0] <= (double)tables[1].size))
        return 1;
    size_t trees = (size_t)x[0], nodes = tables[0].size / trees / 2,
           leaves = tables[1].size / trees / outputs;
    if (!nodes || !leaves)
        return 1;
    for (size_t first = 0; first < trees; first += WALKS) {
        const double *roots[WALKS];
        size_t places[WALKS] = {0};
        for (size_t walk = 0; walk < WALKS; walk++)
            roots[walk] = tables[0].values + at_most(first + walk, trees - 1) * 2 * nodes;
        for (size_t level = 0, moves = 1; level < leaves && moves; level++) {
            moves = 0;
#pragma GCC unroll 8
            for (size_t walk = 0; walk < WALKS; walk++) {
                const double *node = roots[walk] + 2 * places[walk];
                uint64_t code = code_of(node);
                double feature = x[1 + at_most(code % (1 << FOREST_FEATURE_BITS), inputs - 2)];
                size_t next =
                    at_most((uint16_t)(code >> FOREST_FEATURE_BITS) + (feature > node[0]), nodes - 1);
                moves |= next ^ places[walk];
                places[walk] = next;
            }
        }
        for (size_t walk = 0; walk < WALKS && first + walk < trees; walk++) {
            size_t leaf =
                at_most(code_of(roots[walk] + 2 * places[walk]) >> (FOREST_FEATURE_BITS + FOREST_CHILD_BITS),
                        leaves - 1);
            const double *values = tables[1].values + ((first + walk) * leaves + leaf) * outputs;
            for (size_t j = 0; j < outputs; j++)
                y[j] += values[j];
        }
    }
    return 0;
}

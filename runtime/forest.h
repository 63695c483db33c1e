/* A forest's nodes, as compiler/learn writes them and primitive_forest.c reads them. A tree is a row of
 * nodes, with the root first, and a node is two numbers: a threshold, and a code of three whole numbers. */
#ifndef QAS_RUNTIME_FOREST_H
#define QAS_RUNTIME_FOREST_H

#include <stdint.h>

/* From the lowest bits up: the feature that is tested; the first child, which the second follows; and the
 * place of a leaf's values. A leaf is its own first child, and has a threshold that nothing passes. */
enum { FOREST_FEATURE_BITS = 21, FOREST_CHILD_BITS = 16 };

static inline double forest_code(int64_t feature, int64_t child, int64_t leaf) {
    return (double)(((leaf << FOREST_CHILD_BITS | child) << FOREST_FEATURE_BITS) | feature);
}

#endif

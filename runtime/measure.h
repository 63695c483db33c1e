/* Drawing from a predicted measure, for `_sample` and `qas predict --samples` alike. */
#ifndef QAS_RUNTIME_MEASURE_H
#define QAS_RUNTIME_MEASURE_H

#include <stddef.h>

/* The atom at which the running sum of the weights passes `uniform`. It never has weight zero. */
static inline __attribute__((unused)) size_t measure_pick(const double *weights, size_t count,
                                                          double uniform) {
    size_t picked = 0;
    double passed = 0;
    for (size_t atom = 0; atom < count && passed <= uniform; atom++) {
        picked = weights[atom] > 0 ? atom : picked;
        passed += weights[atom];
    }
    return picked;
}

#endif

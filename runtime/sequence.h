/* How a kernel finds a path. All paths lie in one pool of numbers, each as its points, time first. In a row,
 * a path's field has a slot for each of its columns: the first holds a handle, and the others zero. */
#ifndef QAS_RUNTIME_SEQUENCE_H
#define QAS_RUNTIME_SEQUENCE_H

#include <stddef.h>
#include <stdint.h>

/* A start below the first and a length up to the second fit exactly in one double. */
#define SEQUENCE_START_LIMIT ((size_t)1 << 31)
#define SEQUENCE_MOST_POINTS (((size_t)1 << 22) - 1)

static inline __attribute__((unused)) double sequence_handle(size_t start, size_t length) {
    return (double)length * (double)SEQUENCE_START_LIMIT + (double)start;
}

typedef struct Pool {
    const double *values;
    int32_t size; /* at least 1 if any row has a path */
} Pool;

/* The columns that a kernel takes for its input rows. */
#define INPUT_COLUMNS(rows, pool) (void *)(rows), (void *)(pool).values, (void *)&(pool).size

#endif

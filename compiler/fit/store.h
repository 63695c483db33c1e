/* Every row of a training table, converted once. However many there are, they take little memory, since the
 * arena spills to disk. */
#ifndef QAS_FIT_STORE_H
#define QAS_FIT_STORE_H

#include "fit/dataset.h"
#include "support/pile.h"

typedef struct StoredRow {
    const char *file;
    long line;
    const char *key; /* its group or time, or NULL */
    double values[]; /* the source's and then the target's, as in a Dataset */
} StoredRow;

typedef struct Store {
    Arena arena;
    Pile rows;
    size_t widths[SIDE_COUNT];
    Pool pool;
    uint64_t hash; /* of all that fitting depends on */
} Store;

static inline __attribute__((unused)) StoredRow *store_row(const Store *store, size_t row) {
    return pile_at(&store->rows, row);
}

/* The values of those rows, side by side in `arena`. Their paths stay in the store's pool. */
Dataset store_gather(const Store *store, Arena *arena, const size_t *rows, int count);
/* Has the system start to read a block of the pile, in case it is no longer in its cache. */
void store_prefetch(const Store *store, size_t block);

#endif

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

struct Store {
    Arena arena;
    Pile rows;
    size_t widths[SIDE_COUNT];
    Pool pool;
    Arena pool_arena;
    const char *name; /* of the table */
    uint64_t hash;    /* of all that fitting depends on */
    Dataset aside;    /* rows that `sample_draw` took out, for calibration alone */
};

/* Each row is then known to lie in its spaces. Also gives the model its bindings, so traces made before this
 * are out of date. The ranks of `input` may divide the reading, and each gets every row. The store must be
 * freed whatever happens. */
bool store_load(Store *store, Model *model, RowOptions input);
void store_free(Store *store);
/* For store_load.c: fills the other ranks' empty stores, and their lists of labels, from the leader's. */
bool store_share(Store *store, Model *model, Strings files, Ranks ranks);

static inline __attribute__((unused)) StoredRow *store_row(const Store *store, size_t row) {
    return pile_at(&store->rows, row);
}

/* Where a field starts among a row's values. */
size_t store_position(const Store *store, SideKind kind, const Field *field);

/* The values of those rows, or if `rows` is NULL of the first so many, side by side in `arena`. Their paths
 * stay in the store's pool. */
Dataset store_gather(const Store *store, Arena *arena, const size_t *rows, int count);
/* The same with their paths, keys and places, in the model's arena, where they outlast the store. */
Dataset store_copy_out(const Store *store, Model *model, const size_t *rows, int count);
/* Whether so many may be copied out; if not, that is reported. */
bool store_fits_memory(const Store *store, size_t count, Diagnostics *diagnostics);
/* `rows` must rise. The last rows take their places. */
void store_remove(Store *store, const size_t *rows, int count);
/* Has the system start to read a block of the pile, in case it is no longer in its cache. */
void store_prefetch(const Store *store, size_t block);

#endif

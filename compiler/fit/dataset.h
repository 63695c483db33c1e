/* The training rows, in memory, each known to lie in its spaces. */
#ifndef QAS_FIT_DATASET_H
#define QAS_FIT_DATASET_H

#include "fit/split.h"
#include "model/rows.h"

typedef struct Store Store;

typedef struct Dataset {
    SplitRows rows;
    double *values[SIDE_COUNT]; /* as they are written, with labels as indices */
    Pool pool;
    uint64_t seed;      /* for the states that are drawn at random */
    const Store *store; /* every row, if these are only a sample; else NULL */
} Dataset;

/* The columns of a kernel that takes inputs and labels. */
#define DATASET_COLUMNS(dataset)                                                                             \
    INPUT_COLUMNS((dataset)->values[SIDE_SOURCE], (dataset)->pool), (dataset)->values[SIDE_TARGET]
enum { DATASET_COLUMN_COUNT = INPUT_COLUMN_COUNT + 1 };

/* store.c: a whole table of inputs alone, read as by `store_load`. */
bool dataset_load_inputs(Dataset *dataset, Model *model, RowOptions input);

#endif

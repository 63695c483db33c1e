/* The rows that training sees, a batch at a time, in a fresh order for each pass. The order depends only on
 * the random stream, so several threads or processes can each read a share of the same batch. */
#ifndef QAS_FIT_BATCHES_H
#define QAS_FIT_BATCHES_H

#include "fit/train.h"

enum { BATCH_ROWS = 256 };

typedef struct Batches {
    const Candidate *candidate;
    const Setup *setup;
    const Store *store; /* or NULL */
    Random random;
    int *order;          /* of the fold's rows, in this pass */
    size_t count, taken; /* in one pass; and so far, in all */
    int size;
    size_t rows[BATCH_ROWS]; /* of the batch in hand */
} Batches;

/* Over all the rows of `store`; or if that is NULL, over the fold's training rows, which the setup holds. */
Batches batches_new(Arena *arena, const Candidate *candidate, const Setup *setup, const Fold *fold,
                    const Store *store, Random random);
/* Chooses the next batch, and reads nothing. */
void batches_advance(Batches *batches);
/* The features and the labels of `count` of the batch's rows, from its place `first` on, go to the start of
 * the two buffers. Any number of threads may read at once. */
void batches_read(const Batches *batches, int first, int count, char *features, char *labels);

/* Copies those rows of an array, in that order. */
void rows_gather(void *to, const void *from, size_t row_bytes, const size_t *rows, int count);

/* `key` with the rows. It must be asked before the first batch. */
uint64_t batches_key(const Batches *batches, uint64_t key);
/* Adds what a checkpoint must hold. */
void batches_list_state(Batches *batches, Arena *arena, Stretches *state);

/* setup.c */
/* Copies some of its rows to the two buffers. */
void setup_copy_rows(const Setup *setup, const Trace *trace, const size_t *rows, int count, char *features,
                     char *labels);
/* Fills the two buffers with other rows as training sees them, on this thread. */
void setup_apply(const Setup *setup, const Candidate *candidate, const Dataset *rows, char *features,
                 char *labels);
/* The first row whose features are not all finite, or NULL. */
const StoredRow *setup_find_not_finite(const Setup *setup, const Candidate *candidate, const Store *store);

#endif

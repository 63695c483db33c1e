/* A compiled function run over a table, a block at a time and in order. With several ranks, each reads and
 * runs a share of the blocks, and they all come out at the leader. */
#ifndef QAS_MODEL_SCAN_H
#define QAS_MODEL_SCAN_H

#include "model/compiled.h"
#include "model/rows.h"

enum { MOST_SCAN_OUTPUTS = 3 };

typedef struct Shards Shards;

typedef struct Scan {
    RowReader *reader;        /* open; its options have the ranks */
    const Compiled *compiled; /* of the source, and of the target if that is read */
    Nodes outputs;
    /* If not NULL, a rank turns its blocks into text with this, so that the leader need not. */
    void (*format)(void *context, const RowBlock *block, FILE *stream);
    /* If not NULL, it takes the place of `compiled`, and gives each row's failure. */
    void (*judge)(void *context, const RowReader *reader, int32_t *failures);
    void *context;

    /* For the reader's block: either the text, or the outputs. */
    Bytes text;
    double *values[MOST_SCAN_OUTPUTS];
    Shards *shards;
} Scan;

/* Fills the reader's block, and reports its bad rows. False at the end, or if the reader `has_failed`. A rank
 * that does not lead does all its share in the first call, and gets no block. */
bool scan_next(Scan *scan);
void scan_close(Scan *scan);

/* For shards.c: the next block of any reader of the table. */
bool scan_read(const Scan *scan, RowReader *reader);

/* shards.c */
bool shards_next(Scan *scan);
void shards_free(Shards *shards);

#endif

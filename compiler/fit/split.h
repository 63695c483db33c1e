/* Dividing rows into folds for cross-validation. Each function makes up to `fold_count` folds (fewer if the
 * rows do not allow so many), none with an empty list, or else reports why it cannot. */
#ifndef QAS_FIT_SPLIT_H
#define QAS_FIT_SPLIT_H

#include "support/diagnostic.h"

#include <stdint.h>

/* Row numbers, each list in increasing order. */
typedef struct Fold {
    int *training, *held_out;
    int training_count, held_out_count;
} Fold;

typedef struct Split {
    Fold *folds;
    int count;
} Split;

typedef struct SplitRows {
    int count;
    const char *const *keys;  /* each row's group or time; not needed to shuffle */
    const char *column;       /* for messages: where the keys came from, */
    const char *file;         /* its file, or NULL, */
    const long *lines;        /* each row's line, or NULL, */
    const char *const *files; /* and each row's file, or NULL if that is `file` */
} SplitRows;

const char *split_row_file(const SplitRows *rows, long row);

/* Each row is held out once. `fold_count` must be at least 2, here and for groups. */
bool split_shuffled(Split *split, Arena *arena, const SplitRows *rows, int fold_count, uint64_t seed,
                    Diagnostics *diagnostics);

/* Each group is held out once and whole, in folds of nearly equal size. Keys are compared as labels are. */
bool split_by_group(Split *split, Arena *arena, const SplitRows *rows, int fold_count, uint64_t seed,
                    Diagnostics *diagnostics);

/* Folds hold out successive blocks of time, and train on the rows before the block, less the last `gap`.
 * Rows of equal time stay together. The first fold trains on at least half of the rows; where the gap or
 * equal times rule that out, the one fold holds out the last time. See data/timestamp.h for the keys. */
bool split_by_time(Split *split, Arena *arena, const SplitRows *rows, int fold_count, int gap,
                   Diagnostics *diagnostics);
/* Whether each key is a time, of the same kind as that of the table's first row. */
bool split_check_times(const SplitRows *rows, const char *first_key, Diagnostics *diagnostics);

#endif

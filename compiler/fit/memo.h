/* What training needs of a row but cannot change (`PART_HOISTED`). It is worked out when the row first comes,
 * and kept if there is room for all rows; the values are the same either way. */
#ifndef QAS_FIT_MEMO_H
#define QAS_FIT_MEMO_H

#include "fit/batches.h"

typedef struct Memo Memo;

/* NULL if the candidate has no such part. */
Memo *memo_new(Arena *arena, const Batches *batches);
/* Where the values for that place of the batch in hand go. */
void *memo_column(const Memo *memo, int first);
/* Puts them there for `count` rows; false unless all are known. Any number of threads may do this at once. */
bool memo_recall(const Memo *memo, int first, int count);
/* Keeps what has been put there, while no thread recalls. */
void memo_keep(Memo *memo, int first, int count);

#endif

/* A batch's gradient, as a sum over chunks of its rows.
 *
 * The model and the batch's size alone decide the chunks, and they are added in pairs, up a fixed tree. So
 * the sum has the same bits whichever threads and ranks work on it. */
#ifndef QAS_FIT_CHUNKS_H
#define QAS_FIT_CHUNKS_H

#include "fit/batches.h"
#include "support/ranks.h"

typedef struct Chunks Chunks;

/* Those of the ranks that take part: a power of two, so that each has a whole branch of the tree. */
Ranks chunks_crew(const Candidate *candidate, int rows, Ranks ranks);
/* The sum will be put in `totals`. */
Chunks *chunks_new(Arena *arena, const Batches *batches, Ranks crew, char *totals);

/* Reads the batch in hand, and gives the sum to the whole crew. Idle threads of the enclosing parallel region
 * help. */
void chunks_sum(const Chunks *chunks, const void *derived, double progress);

#endif

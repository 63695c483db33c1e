/* A table in which the rows that share an id are one input. They need not be adjacent, so it is read whole,
 * into arenas that spill to disk. */
#ifndef QAS_MODEL_PATHS_H
#define QAS_MODEL_PATHS_H

#include "model/rows.h"

/* Finds the ids and the times among the columns of the file in hand. */
bool paths_bind(RowReader *reader);
/* Reads every row, and gives the reader its pool. False if the reading must end. */
bool paths_read(RowReader *reader);
/* Puts the next input, in order of first appearance, at that row of the block. False at the end. */
bool paths_next(RowReader *reader, int row);

/* A pool of just the paths of those rows, whose handles are changed to point into it. */
Pool paths_copy(Arena *arena, const Side *source, double *rows, size_t count, Pool pool);

#endif

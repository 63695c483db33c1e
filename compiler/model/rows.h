/* A table read as a model's rows, a block at a time. */
#ifndef QAS_MODEL_ROWS_H
#define QAS_MODEL_ROWS_H

#include "data/table.h"
#include "model/model.h"
#include "support/ranks.h"

enum { BLOCK_ROWS = 1024 };

typedef struct RowOptions {
    const char *path;
    Strings files; /* if there are any, they are read in turn as one table, and `path` only names it */
    Arrays arrays; /* if there are any, `path` only names them in messages */
    Strings names; /* of the columns, for a file with no header */
    bool skips_bad_rows;
    bool reads_target;
    Strings extra; /* columns to hand over as text */
    Pool pool;     /* if it has values, each row is a whole input, with handles into it for its paths */
    Ranks ranks;   /* for scan.h */
    bool is_shard; /* a block's bad rows are only listed, in `unshown`, for another reader to count */
} RowOptions;

typedef struct RowBlock {
    int count;
    double *values[SIDE_COUNT]; /* contiguous rows */
    const char *files[BLOCK_ROWS];
    long lines[BLOCK_ROWS];
    bool is_bad[BLOCK_ROWS]; /* skipped, and already reported or counted */
    const char **extra;      /* for each row, a cell for each extra column */
} RowBlock;

typedef struct Paths Paths;
typedef struct Repairs Repairs;

typedef struct RowReader {
    Model *model;
    RowOptions options;
    const char *name; /* of the whole table, for messages */
    Table *table;     /* the file in hand */
    const char *file;
    int opened_count;
    int *time_positions, id_position; /* if there are paths to read; a field with no times has -1 */
    int side_count;
    int *positions[SIDE_COUNT], *extra_positions;
    /* While the model has no bindings, each open label reads as its position in one of these, by field. A
     * shard's last for one block. */
    StringSet *seen_labels[SIDE_COUNT];
    RowBlock block;
    Arena block_arena;
    Paths *paths; /* if the source has any; then an input is all the rows of one id */
    Arena paths_arena, pool_arena;
    Pool pool;
    Repairs *repairs; /* counted only along with the target, to keep prediction fast */
    long row_count, bad_count, unlabelled_count;
    /* Where a bad row is reported: at first the model's, and then, so that memory stays bounded, `unshown`.
     */
    Diagnostics *faults, unshown;
    Strings unexplained_places;
    bool has_failed;
} RowReader;

/* A model with no bindings yet gets its columns here. The reader must be closed whatever happens. */
bool rows_open(RowReader *reader, Model *model, RowOptions options);
/* Fills `block`. False at the end, or if `has_failed`. */
bool rows_next(RowReader *reader);
/* Reports the rows of the block that a kernel refused, and marks them as bad. False if that ends the reading.
 */
bool rows_report_failures(RowReader *reader, const int32_t *failures);
/* Says how many rows were skipped, and how many repaired. */
void rows_close(RowReader *reader);

/* Such as "line 8"; among several files, "line 8 of b.csv". */
const char *rows_describe_place(const RowReader *reader, Arena *arena, const char *file, long line);

/* For paths.c. The first moves to the next row, in this file or a later one. The second reads that row into a
 * row of the block. The third counts the error just reported, and makes it a warning if it may be skipped. */
TableStatus rows_step(RowReader *reader, TableRow *row);
bool rows_read_cells(RowReader *reader, int row, long line);
void rows_count_bad(RowReader *reader, bool can_skip);
bool rows_have_enough_errors(const RowReader *reader);

#endif

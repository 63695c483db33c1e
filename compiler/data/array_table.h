/* The layer under table.h for arrays. Axis 0 is the rows. An array with one element in a row is a column of
 * its name; a wider one is the columns NAME_0, NAME_1 and so on, by rows. */
#ifndef QAS_DATA_ARRAY_TABLE_H
#define QAS_DATA_ARRAY_TABLE_H

#include "data/array_file.h"
#include "data/table.h"

typedef struct ArrayColumn ArrayColumn;

typedef struct ArrayTable {
    Arena *arena;
    ArrayFile *file; /* or NULL, for arrays that were in memory already */
    Arrays arrays;
    Columns columns;
    ArrayColumn *places;
    const Array *first_used; /* it decides how many rows there are */
    size_t next_row;
} ArrayTable;

/* Set `arena`, `arrays` and any `file` first. */
bool array_table_start(ArrayTable *table, const char *name, const TableOptions *options,
                       Diagnostics *diagnostics);
bool array_table_use(ArrayTable *table, int column, Diagnostics *diagnostics);
/* Moves to the next row. False at the end. */
bool array_table_next(ArrayTable *table);

/* A cell of the current row. False if it is not stored as a number. */
bool array_table_number(const ArrayTable *table, int column, double *value);
const char *array_table_text(const ArrayTable *table, int column);

#endif

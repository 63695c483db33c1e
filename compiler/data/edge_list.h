/* What the parts of the reader of edge lists share. */
#ifndef QAS_DATA_EDGE_LIST_H
#define QAS_DATA_EDGE_LIST_H

#include "data/bundle.h"
#include "data/number.h"

typedef struct EdgeRow {
    Strings cells; /* up to the last that is not empty */
    long line;
} EdgeRow;

typedef VECTOR(EdgeRow) EdgeRows;

enum { NO_COLUMN = -1, MOST_TITLES = 8 };

typedef struct EdgeColumns {
    int header_rows; /* with any titles */
    int nodes[2];
    int length; /* or NO_COLUMN */
} EdgeColumns;

extern const char edge_length_help[];

/* The option that makes every edge count as 1, and the one that names the column of lengths. */
bool edges_ignore_lengths(const BundleFile *file);
bool edges_name_length(const BundleFile *file);
/* A decimal comma will do. */
NumberStatus edge_number(Arena *arena, const char *cell, double *number);

/* edge_columns.c: corrects `columns`, which start as those of a file with no header, or reports why it
 * cannot. There must be a row. */
bool edge_columns_find(const BundleFile *file, EdgeRows rows, EdgeColumns *columns);

/* edge_attributes.c: whether the third cell starts a dictionary, as NetworkX writes it. */
bool edge_has_attributes(const EdgeRow *row);
/* Replaces each row's dictionary, which `separator` has cut into cells, by the length that it holds. */
bool edge_attributes_read(const BundleFile *file, EdgeRows rows, char separator);

/* edge_lookalikes.c: false, having reported it, for a matrix or a first row of counts. */
bool edge_rows_are_edges(const BundleFile *file, EdgeRows rows);

#endif

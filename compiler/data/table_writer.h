/* Writes a table, a cell at a time, as CSV or as arrays. A failed write shows on the stream: see output.h. */
#ifndef QAS_DATA_TABLE_WRITER_H
#define QAS_DATA_TABLE_WRITER_H

#include "data/array_writer.h"

#include <stdio.h>

/* Set `stream` or `arrays`, and leave the rest zero. No other thread may use the stream meanwhile. */
typedef struct TableWriter {
    FILE *stream;
    ArrayWriter *arrays; /* which has its names already, so it takes no header */
    bool is_row_started, is_row_empty;
} TableWriter;

/* Quoted where need be. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
void table_write_text(TableWriter *writer, const char *text);
/* It reads back exactly. */
void table_write_number(TableWriter *writer, double value);
/* Such as the number of a row. */
void table_write_count(TableWriter *writer, long count);
void table_end_row(TableWriter *writer);
/* Whether more rows would be wasted. */
bool table_writer_has_failed(const TableWriter *writer);

#endif

/* Writes a comma-separated table, a cell at a time. A failed write shows on the stream: see output.h. */
#ifndef QAS_DATA_TABLE_WRITER_H
#define QAS_DATA_TABLE_WRITER_H

#include <stdbool.h>
#include <stdio.h>

/* Set `stream` and leave the rest zero. No other thread may use the stream meanwhile. */
typedef struct TableWriter {
    FILE *stream;
    bool is_row_started;
} TableWriter;

/* Quoted where need be. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
void table_write_text(TableWriter *writer, const char *text);
/* It reads back exactly. */
void table_write_number(TableWriter *writer, double value);
void table_end_row(TableWriter *writer);

#endif

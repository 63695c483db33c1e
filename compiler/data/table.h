/* Reads a text table a row at a time, in constant memory.
 *
 * The separator (comma, tab, semicolon or spaces) and the header are recognised from the first rows. Titles
 * above the header, lines that start with "# ", rows with nothing in them and separators at the end of a row
 * are passed over. A comment just above the rows may serve as the header. Cells come without quotes or
 * padding, and in a file of tabs or semicolons a number's decimal comma comes as a point. */
#ifndef QAS_DATA_TABLE_H
#define QAS_DATA_TABLE_H

#include "data/columns.h"

typedef struct Table Table;

typedef struct TableOptions {
    Strings names; /* the columns of a file that has no header; otherwise none */
    Strings
        wanted; /* names or globs that the caller will read, which tell the header from a title; or none */
} TableOptions;

typedef struct TableRow {
    const char *const *cells; /* one for each column; they last until the next row is read */
    long line;                /* on which the row starts */
} TableRow;

typedef enum TableStatus {
    TABLE_ROW,
    TABLE_END,
    TABLE_BAD_ROW, /* reported; the caller may stop, or skip it by reading on */
    TABLE_FAILED,  /* reported; nothing more can be read */
} TableStatus;

/* NULL, having reported why, if there is no table at `path`. "-" is standard input. `options` may be NULL.
 * `diagnostics` must outlive the table: a later failure to read the file itself is reported there. */
Table *table_open(const char *path, const TableOptions *options, Diagnostics *diagnostics);
/* Harmless on NULL. */
void table_close(Table *table);

/* The column names, and the file's name for messages. They last as long as the table. */
const Columns *table_columns(const Table *table);

/* The next row. A caller that skips bad rows can pass diagnostics of its own, here and below, and clear them.
 */
TableStatus table_next(Table *table, TableRow *row, Diagnostics *diagnostics);

/* A cell of the current row as a finite number. Unlike `number_parse`, this refuses "1.234" where the file
 * leaves open whether it means a thousand and more. */
bool table_number(const Table *table, int column, double *value, Diagnostics *diagnostics);
/* A cell of the current row as a label: UTF-8 and not empty. NULL, having reported why, if it is not. */
const char *table_label(const Table *table, int column, Diagnostics *diagnostics);

#endif

/* Reads a table a row at a time: text, in constant memory; an .npy or .npz; or arrays in memory.
 *
 * In text, the separator (comma, tab, semicolon or spaces) and the header are recognised from the first rows.
 * Titles above the header, lines that start with "# ", rows with nothing in them and separators at the end of
 * a row are passed over. A comment just above the rows may serve as the header. Cells come without quotes or
 * padding, and in a file of tabs or semicolons a number's decimal comma comes as a point.
 *
 * array_table.h says how arrays make columns. */
#ifndef QAS_DATA_TABLE_H
#define QAS_DATA_TABLE_H

#include "data/columns.h"

typedef struct Table Table;

typedef struct TableOptions {
    Strings names;  /* the columns of a file that has no header; otherwise none */
    Strings wanted; /* names or globs that will be read, which tell the header from a title; or none */
    const char *lone_array; /* what the array of an .npy is assigned to if there are no `names`; or NULL */
    bool keeps_empty_rows;  /* as rows of blanks, if they have the right number of cells */
    Arrays arrays;          /* to be read in place of a file; they must outlive the table */
} TableOptions;

typedef struct TableRow {
    long line; /* on which the row starts; in arrays, its `row_as_line` */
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

/* Says, before the first row, which columns will be read; it may be called several times. Other arrays are
 * then not unpacked, and may be of any length or type. Without it, all are read. */
bool table_use(Table *table, const int *columns, int count);

/* The next row. A caller that skips bad rows can pass diagnostics of its own, here and below, and clear them.
 */
TableStatus table_next(Table *table, TableRow *row, Diagnostics *diagnostics);

/* A cell of the current row. It lasts until the next row is read. */
const char *table_text(const Table *table, int column);
/* Whether a cell is empty or a stored NaN; or, unless it is a label, a word such as NA or NaN. */
bool table_is_blank(const Table *table, int column, bool is_label);
/* Reports a cell, with the words that follow its text. */
Diagnostic *table_report_cell(const Table *table, int column, const char *reason, Diagnostics *diagnostics);
/* A cell of the current row as a finite number. Unlike `number_parse`, this refuses "1.234" where the file
 * leaves open whether it means a thousand and more. */
bool table_number(const Table *table, int column, double *value, Diagnostics *diagnostics);
/* A cell of the current row as a label: UTF-8 and not empty. NULL, having reported why, if it is not. */
const char *table_label(const Table *table, int column, Diagnostics *diagnostics);

#endif

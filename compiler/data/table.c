#include "data/table.h"

#include "data/array_table.h"
#include "data/decimal_mark.h"
#include "data/input.h"
#include "data/number.h"
#include "data/table_layout.h"
#include "data/text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

struct Table {
    Arena arena;
    Diagnostics *diagnostics;
    ArrayTable arrays; /* if there is no `reader` */
    Contents contents;
    RecordReader *reader;
    TableLayout layout;
    Columns columns;
    Record record;
    bool has_failed;

    /* The marks seen where they can only be decimal; NULL where the separator rules out decimal commas. */
    DecimalMarks *column_marks;
    DecimalMarks file_marks;
    bool *is_ambiguous; /* for each cell of the current row */
};

static RecordStatus table_next_record(Table *table) {
    RecordStatus status = RECORD_READ;
    do
        status = records_next(table->reader, &table->record);
    while (status != RECORD_END && status != RECORD_FAILED &&
           (table->record.is_comment || table->record.line <= table->layout.header_line ||
            (status == RECORD_READ && !table->record.filled_count &&
             !table_layout_accepts(&table->layout, &table->record))));
    return status;
}

/* Whether the mark of a number such as "1,234" or "1.234" is known to be decimal. */
static bool table_is_decimal_mark(const Table *table, int column, DecimalMarks mark) {
    DecimalMarks seen = table->column_marks[column] ? table->column_marks[column] : table->file_marks;
    /* Semicolons are the sign of a locale in which a point separates thousands. */
    return seen ? seen == mark : mark == MARKS_POINT && table->layout.separator != ';';
}

/* Learns from the current row's decimal marks, and turns those that are commas into points. */
static void table_settle_marks(Table *table) {
    for (int column = 0; column < table->columns.names.count; column++) {
        char *cell = table->record.cells[column];
        MarkedNumber number = decimal_mark_find(cell);
        if (!number.may_be_thousands) {
            table->column_marks[column] |= number.mark;
            table->file_marks |= number.mark;
        }
        table->is_ambiguous[column] =
            number.may_be_thousands && !table_is_decimal_mark(table, column, number.mark);
        if (number.mark == MARKS_COMMA && !table->is_ambiguous[column])
            *strchr(cell, ',') = '.';
    }
}

/* Looks ahead, so that the first rows are read in the light of later ones. */
static bool table_sample_marks(Table *table) {
    table->column_marks = ARENA_ARRAY(&table->arena, DecimalMarks, table->columns.names.count);
    table->is_ambiguous = ARENA_ARRAY(&table->arena, bool, table->columns.names.count);
    records_restart(table->reader, table->layout.separator);
    RecordStatus status = RECORD_READ;
    while (status != RECORD_END && status != RECORD_FAILED && records_offset(table->reader) < SAMPLE_BYTES) {
        status = table_next_record(table);
        if (status == RECORD_READ && table_layout_accepts(&table->layout, &table->record))
            table_settle_marks(table);
    }
    return status != RECORD_FAILED;
}

static bool table_start_text(Table *table, const Input *input, const char *file,
                             const TableOptions *options) {
    Diagnostics *diagnostics = table->diagnostics;
    TableLayout *layout = &table->layout;
    table->reader = records_from_input(input, diagnostics);
    if (!table->reader ||
        !table_layout_find(layout, &table->arena, table->reader, file, options, diagnostics))
        return false;
    table->columns = columns_create(&table->arena, layout->names, file, layout->header_line);
    if ((layout->separator == ';' || layout->separator == '\t') && !table_sample_marks(table))
        return false;
    records_restart(table->reader, layout->separator);
    records_stream(table->reader);
    if (options->keeps_empty_rows)
        records_keep_empty(table->reader);
    return true;
}

static bool table_open_arrays(Table *table, const Input *input, const char *file) {
    if (input_contents(input, &table->contents, table->diagnostics))
        table->arrays.file = array_file_open(&table->arena, table->contents.bytes, table->contents.size, file,
                                             table->diagnostics);
    input_close(input->stream);
    if (table->arrays.file)
        table->arrays.arrays = array_file_arrays(table->arrays.file);
    return table->arrays.file;
}

static bool table_start(Table *table, const char *path, const TableOptions *options) {
    const char *file = arena_string(&table->arena, input_name(path));
    table->arrays = (ArrayTable){.arena = &table->arena, .arrays = options->arrays};
    if (!options->arrays.count) {
        Input input;
        if (!input_peek(&input, path, table->diagnostics))
            return false;
        if (!array_file_recognises(input.start, input.start_size))
            return table_start_text(table, &input, file, options);
        if (!table_open_arrays(table, &input, file))
            return false;
    }
    bool is_started = array_table_start(&table->arrays, file, options, table->diagnostics);
    table->columns = table->arrays.columns;
    return is_started;
}

Table *table_open(const char *path, const TableOptions *options, Diagnostics *diagnostics) {
    Arena arena = {0};
    Table *table = ARENA_NEW(&arena, Table);
    table->arena = arena;
    table->diagnostics = diagnostics;
    if (table_start(table, path, options ? options : &(TableOptions){0}))
        return table;
    table_close(table);
    return NULL;
}

void table_close(Table *table) {
    if (!table)
        return;
    records_close(table->reader);
    array_file_close(table->arrays.file);
    contents_free(&table->contents);
    Arena arena = table->arena;
    arena_free(&arena);
}

const Columns *table_columns(const Table *table) {
    return &table->columns;
}

bool table_use(Table *table, const int *columns, int count) {
    for (int i = 0; i < count && !table->reader && !table->has_failed; i++)
        table->has_failed = !array_table_use(&table->arrays, columns[i], table->diagnostics);
    return !table->has_failed;
}

static TableStatus table_next_of_arrays(Table *table, TableRow *row) {
    for (int column = 0, unused = table->arrays.first_used ? 0 : table->columns.names.count; column < unused;
         column++)
        if (!table_use(table, &column, 1))
            return TABLE_FAILED;
    row->line = table->record.line = row_as_line(table->arrays.next_row);
    return array_table_next(&table->arrays) ? TABLE_ROW : TABLE_END;
}

static void table_report_cell_count(const Table *table, Diagnostics *diagnostics) {
    int found = table->record.count, wanted = table->columns.names.count;
    Diagnostic *error = diagnostic_file_error(diagnostics, table->columns.file, table->record.line,
                                              "this row has %d cell%s, but the table has %d column%s", found,
                                              found == 1 ? "" : "s", wanted, wanted == 1 ? "" : "s");
    if (found > wanted && table->layout.separator == ',')
        error->help = "write numbers with a decimal point, and put quotes round text that holds a comma";
}

TableStatus table_next(Table *table, TableRow *row, Diagnostics *diagnostics) {
    static const char quoting_help[] = "put quotes round the whole cell, and double each quote inside it";
    const char *file = table->columns.file;
    if (table->has_failed)
        return TABLE_FAILED;
    if (!table->reader)
        return table_next_of_arrays(table, row);
    RecordStatus status = table_next_record(table);
    *row = (TableRow){.line = table->record.line};
    switch (status) {
    case RECORD_READ: break;
    case RECORD_END: return TABLE_END;
    case RECORD_FAILED: return TABLE_FAILED;
    case RECORD_STRAY_QUOTE:
        diagnostic_file_error(diagnostics, file, row->line, "this row has a quote out of place")->help =
            quoting_help;
        return TABLE_BAD_ROW;
    case RECORD_UNCLOSED_QUOTE:
        diagnostic_file_error(table->diagnostics, file, row->line,
                              "a quote opened in this row is never properly closed")
            ->help = quoting_help;
        table->has_failed = true;
        return TABLE_FAILED;
    }
    if (!table_layout_accepts(&table->layout, &table->record)) {
        table_report_cell_count(table, diagnostics);
        return TABLE_BAD_ROW;
    }
    if (table->column_marks)
        table_settle_marks(table);
    return TABLE_ROW;
}

const char *table_text(const Table *table, int column) {
    return table->reader ? table->record.cells[column] : array_table_text(&table->arrays, column);
}

bool table_is_blank(const Table *table, int column, bool is_label) {
    static const char *const words[] = {"NA", "NaN", "-NaN", "N/A", "#N/A", "<NA>", "NaT", "null", "None"};
    double value = 0;
    if (!table->reader && array_table_number(&table->arrays, column, &value))
        return isnan(value);
    const char *cell = table_text(table, column);
    for (int i = 0; i < COUNT_OF(words) && !is_label; i++)
        if (strcasecmp(cell, words[i]) == 0)
            return true;
    return !*cell;
}

Diagnostic *table_report_cell(const Table *table, int column, const char *reason, Diagnostics *diagnostics) {
    const char *cell = table_text(table, column), *name = table->columns.names.items[column];
    if (!*cell)
        return diagnostic_file_error(diagnostics, table->columns.file, table->record.line,
                                     "column `%s` is empty", name);
    return diagnostic_file_error(diagnostics, table->columns.file, table->record.line,
                                 "`%s` in column `%s` %s", text_excerpt(&diagnostics->arena, cell), name,
                                 reason);
}

bool table_number(const Table *table, int column, double *value, Diagnostics *diagnostics) {
    static const char plain_help[] = "write numbers with a decimal point and no thousands separators";
    if (table->is_ambiguous && table->is_ambiguous[column]) {
        table_report_cell(table, column, "could have either a decimal mark or a thousands separator",
                          diagnostics)
            ->help = "save the file with commas between cells, decimal points, and no thousands separators";
        return false;
    }
    if (!table->reader && array_table_number(&table->arrays, column, value) && isfinite(*value))
        return true;
    const char *cell = table_text(table, column);
    NumberStatus status = number_parse(cell, value);
    if (status == NUMBER_OK)
        return true;
    Diagnostic *error = table_report_cell(table, column, number_status_reason(status), diagnostics);
    if (strpbrk(cell, "0123456789") && !cell[strspn(cell, "0123456789+-.,' ")] && strpbrk(cell, ",' "))
        error->help = plain_help;
    else if (status == NUMBER_MALFORMED)
        error->help =
            strpbrk(cell, "0123456789")
                ? "write a bare number, such as -1234.5 or 6e-3, with no unit or brackets"
                : "if the column holds names, its space is `Labels`; remove any rows of units or totals";
    return false;
}

const char *table_label(const Table *table, int column, Diagnostics *diagnostics) {
    const char *cell = table_text(table, column);
    bool is_blank = table_is_blank(table, column, true);
    if (!is_blank && text_is_utf8(cell))
        return cell;
    table_report_cell(table, column,
                      is_blank ? "is not a label" : "is not UTF-8 text; save the file as CSV UTF-8",
                      diagnostics);
    return NULL;
}

/* Edge lists: two nodes on each line, and perhaps a length. The file's option names the column of lengths. */
#include "data/edge_list.h"

#include "data/decimal_mark.h"
#include "data/labels.h"
#include "data/records.h"
#include "data/text.h"

#include <math.h>
#include <string.h>

const char edge_length_help[] =
    "name the column of lengths, as in `length = \"km\"`, or count each edge as 1 with `length = 1`";

bool edges_ignore_lengths(const BundleFile *file) {
    return strcmp(file->option, "(none)") == 0;
}

bool edges_name_length(const BundleFile *file) {
    return *file->option && !edges_ignore_lengths(file);
}

NumberStatus edge_number(Arena *arena, const char *cell, double *number) {
    char *text = arena_string(arena, cell), *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    return number_parse(text, number);
}

static RecordStatus next_uncommented(RecordReader *reader, Record *record) {
    RecordStatus status = records_next(reader, record);
    while (status == RECORD_READ && (record->is_comment || record->cells[0][0] == '%'))
        status = records_next(reader, record);
    return status;
}

/* The first that splits the first row outside a dictionary. A comma comes after those with which it may be a
 * decimal mark. */
static char find_separator(RecordReader *reader) {
    for (const char *separator = "\t;,"; *separator; separator++) {
        Record record;
        records_restart(reader, *separator);
        RecordStatus status = next_uncommented(reader, &record);
        for (int titles = 0;
             titles < MOST_TITLES && status == RECORD_READ && record.filled_count < 2 && record.count > 1;
             titles++)
            status = next_uncommented(reader, &record);
        if (status == RECORD_READ && record.filled_count >= 2 && !strstr(record.cells[0], "{'"))
            return *separator;
    }
    return ' ';
}

static bool read_rows(const BundleFile *file, RecordReader *reader, EdgeRows *rows, char *separator) {
    int errors = file->diagnostics->error_count;
    *separator = find_separator(reader);
    if (file->diagnostics->error_count > errors)
        return false;
    records_restart(reader, *separator);
    records_stream(reader);
    Record record;
    RecordStatus status = next_uncommented(reader, &record);
    for (; status == RECORD_READ; status = next_uncommented(reader, &record)) {
        EdgeRow row = {
            {ARENA_ARRAY(file->scratch, const char *, record.filled_count), record.filled_count, 0},
            record.line};
        for (int i = 0; i < row.cells.count; i++)
            row.cells.items[i] = arena_string(file->scratch, record.cells[i]);
        VECTOR_PUSH(file->scratch, rows, row);
    }
    if (status == RECORD_STRAY_QUOTE || status == RECORD_UNCLOSED_QUOTE)
        diagnostic_file_error(file->diagnostics, file->path, record.line,
                              "a quote is out of place or not closed");
    return status == RECORD_END;
}

static const char *cell_of(const EdgeRow *row, int column) {
    return column != NO_COLUMN && column < row->cells.count ? row->cells.items[column] : "";
}

/* Two for each row. NULL, having reported it, if one is missing. */
static const char **list_ends(const BundleFile *file, EdgeRows rows, const EdgeColumns *columns) {
    const char **ends = ARENA_ARRAY(file->scratch, const char *, 2 * rows.count);
    for (int i = 0; i < 2 * rows.count; i++) {
        ends[i] = cell_of(&rows.items[i / 2], columns->nodes[i % 2]);
        if (!*ends[i] || !text_is_utf8(ends[i])) {
            diagnostic_file_error(file->diagnostics, file->path, rows.items[i / 2].line,
                                  "an edge needs the names of two nodes, in UTF-8");
            return NULL;
        }
    }
    return ends;
}

/* An array of reals is saved with its whole numbers as `1.0` or `1.000000000000000000e+00`. */
static void respell_whole_numbers(Arena *arena, const char **ends, int count) {
    const double exact_limit = 0x1p53;
    double *values = ARENA_ARRAY(arena, double, count);
    for (int i = 0; i < count; i++)
        if (number_parse(ends[i], &values[i]) != NUMBER_OK || values[i] != floor(values[i]) ||
            fabs(values[i]) >= exact_limit)
            return;
    for (int i = 0; i < count; i++)
        if (strchr(ends[i], '.'))
            ends[i] = arena_format(arena, "%.0f", values[i]);
}

/* Labels that are equal as numbers are one label, but the nodes `1.1` and `1.10` may well be two. */
static bool check_spellings(const BundleFile *file, EdgeRows rows, const char **ends, const Labels *nodes) {
    const char **spellings = ARENA_ARRAY(file->scratch, const char *, nodes->names.strings.count);
    for (int i = 0; i < 2 * rows.count; i++) {
        const char **known = &spellings[labels_find(nodes, ends[i])];
        if (*known && strcmp(*known, ends[i]) != 0) {
            diagnostic_file_error(file->diagnostics, file->path, rows.items[i / 2].line,
                                  "`%s` and `%s` would be read as one node",
                                  text_excerpt(file->scratch, *known), text_excerpt(file->scratch, ends[i]))
                ->help = "spell them alike if they are one, or else rename one";
            return false;
        }
        *known = ends[i];
    }
    return true;
}

static bool read_length(const BundleFile *file, const EdgeRow *row, const EdgeColumns *columns,
                        double *length) {
    const char *cell = cell_of(row, columns->length);
    NumberStatus status = edge_number(file->scratch, cell, length);
    if (status == NUMBER_EMPTY)
        diagnostic_file_error(file->diagnostics, file->path, row->line,
                              "this edge has no length, though others have");
    else if (status != NUMBER_OK)
        diagnostic_file_error(file->diagnostics, file->path, row->line, "the length `%s` %s",
                              text_excerpt(file->scratch, cell), number_status_reason(status))
            ->help = edge_length_help;
    else if (*length <= 0)
        diagnostic_file_error(file->diagnostics, file->path, row->line,
                              "the edge from `%s` to `%s` has the length %g, which is not positive",
                              text_excerpt(file->scratch, cell_of(row, columns->nodes[0])),
                              text_excerpt(file->scratch, cell_of(row, columns->nodes[1])), *length)
            ->code = "not-a-metric";
    return status == NUMBER_OK && *length > 0;
}

/* `1,250` is 1.25 only if some other length shows that the comma is the decimal mark, and where one does,
 * `1.250` may be 1250. */
static bool check_decimal_marks(const BundleFile *file, EdgeRows rows, int column) {
    bool is_shown[MARKS_BOTH] = {false};
    for (int i = 0; i < rows.count; i++) {
        MarkedNumber number = decimal_mark_find(cell_of(&rows.items[i], column));
        is_shown[number.mark] |= !number.may_be_thousands;
    }
    bool is_comma = is_shown[MARKS_COMMA];
    for (int i = 0; i < rows.count; i++) {
        const char *cell = cell_of(&rows.items[i], column);
        MarkedNumber number = decimal_mark_find(cell);
        if (!number.may_be_thousands ||
            (number.mark == MARKS_COMMA ? is_comma && !is_shown[MARKS_POINT] : !is_comma))
            continue;
        diagnostic_file_error(file->diagnostics, file->path, rows.items[i].line,
                              "the length `%s` may have a decimal mark or a thousands separator", cell)
            ->help = "write lengths with a decimal point, and no thousands separators";
        return false;
    }
    return true;
}

static bool store_edges(const BundleFile *file, EdgeRows rows, const EdgeColumns *columns) {
    const char **ends = list_ends(file, rows, columns);
    if (!ends || !check_decimal_marks(file, rows, columns->length))
        return false;
    respell_whole_numbers(file->scratch, ends, 2 * rows.count);
    Labels nodes = labels_from_data(file->arena, ends, 2 * rows.count);
    if (!check_spellings(file, rows, ends, &nodes))
        return false;
    file->bundle->names = nodes.names.strings;
    bool has_lengths = edges_name_length(file);
    for (int i = 0; i < 2 * rows.count; i += 2)
        has_lengths |= *cell_of(&rows.items[i / 2], columns->length) && strcmp(ends[i], ends[i + 1]) != 0;
    double *edge = bundle_add(file->bundle, file->arena, "edges", rows.count, 3);
    for (const EdgeRow *row = rows.items; row < rows.items + rows.count; row++, edge += 3, ends += 2) {
        edge[0] = labels_find(&nodes, ends[0]);
        edge[1] = labels_find(&nodes, ends[1]);
        edge[2] = 1;
        if (has_lengths && edge[0] != edge[1] && !read_length(file, row, columns, &edge[2]))
            return false;
    }
    return true;
}

bool edge_list_read(const BundleFile *file) {
    RecordReader *reader = records_open(file->path, file->diagnostics);
    if (!reader)
        return false;
    EdgeRows rows = {0};
    char separator = 0;
    bool is_read = read_rows(file, reader, &rows, &separator);
    records_close(reader);
    EdgeColumns columns = {0, {0, 1}, edges_ignore_lengths(file) ? NO_COLUMN : 2};
    if (is_read && rows.count)
        is_read = edge_has_attributes(rows.items)
                      ? edge_attributes_read(file, rows, separator)
                      : edge_rows_are_edges(file, rows) && edge_columns_find(file, rows, &columns);
    if (!is_read)
        return false;
    if (rows.count == columns.header_rows) {
        diagnostic_file_error(file->diagnostics, file->path, 0, "the file has no edges");
        return false;
    }
    return store_edges(
        file, (EdgeRows){rows.items + columns.header_rows, rows.count - columns.header_rows, 0}, &columns);
}

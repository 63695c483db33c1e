/* Edge lists: two nodes on each line, and perhaps a length. The file's option names the column of lengths. */
#include "data/bundle.h"
#include "data/labels.h"
#include "data/number.h"
#include "data/records.h"
#include "data/text.h"

#include <string.h>
#include <strings.h>

typedef struct Row {
    Strings cells;
    long line;
} Row;

typedef VECTOR(Row) Rows;

static const char length_help[] = "name the column of lengths, as in `length = \"km\"`";

static RecordStatus next_uncommented(RecordReader *reader, Record *record) {
    RecordStatus status = records_next(reader, record);
    while (status == RECORD_READ && (record->is_comment || record->cells[0][0] == '%'))
        status = records_next(reader, record);
    return status;
}

/* The first that splits the first row. A comma comes after those with which it may be a decimal mark. */
static char find_separator(RecordReader *reader) {
    for (const char *separator = "\t;,"; *separator; separator++) {
        Record record;
        records_restart(reader, *separator);
        if (next_uncommented(reader, &record) == RECORD_READ && record.filled_count >= 2)
            return *separator;
    }
    return ' ';
}

static bool is_usual_pair(const char *first, const char *second) {
    static const char *const usual[][2] = {{"source", "target"}, {"from", "to"},     {"src", "dst"},
                                           {"u", "v"},           {"node1", "node2"}, {"node_1", "node_2"},
                                           {"start", "end"},     {"parent", "child"}};
    for (int i = 0; i < COUNT_OF(usual); i++)
        if (strcasecmp(first, usual[i][0]) == 0 && strcasecmp(second, usual[i][1]) == 0)
            return true;
    return false;
}

static bool check_nodes_lead(const BundleFile *file, const Record *first) {
    for (int i = 1; i + 1 < first->filled_count; i++)
        if (is_usual_pair(first->cells[i], first->cells[i + 1]) &&
            !is_usual_pair(first->cells[0], first->cells[1])) {
            diagnostic_file_error(file->diagnostics, file->path, first->line,
                                  "the nodes, `%s` and `%s`, must be the first two columns", first->cells[i],
                                  first->cells[i + 1]);
            return false;
        }
    return true;
}

static bool read_rows(const BundleFile *file, RecordReader *reader, Rows *rows) {
    int errors = file->diagnostics->error_count;
    char separator = find_separator(reader);
    if (file->diagnostics->error_count > errors)
        return false;
    records_restart(reader, separator);
    records_stream(reader);
    Record record;
    RecordStatus status = next_uncommented(reader, &record);
    for (; status == RECORD_READ; status = next_uncommented(reader, &record)) {
        if (!rows->count && !check_nodes_lead(file, &record))
            return false;
        if (record.filled_count < 2 || !*record.cells[0] || !*record.cells[1] ||
            !text_is_utf8(record.cells[0]) || !text_is_utf8(record.cells[1])) {
            diagnostic_file_error(file->diagnostics, file->path, record.line,
                                  "an edge needs the names of two nodes, in UTF-8");
            return false;
        }
        Row row = {{ARENA_ARRAY(file->scratch, const char *, record.filled_count), record.filled_count, 0},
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

static NumberStatus parse_length(Arena *arena, const char *cell, double *length) {
    char *text = arena_string(arena, cell), *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    return number_parse(text, length);
}

static bool is_word(Arena *arena, const char *cell) {
    double unused = 0;
    return parse_length(arena, cell, &unused) == NUMBER_MALFORMED;
}

/* Nodes may be words too, so a row of two words is a header only if no edge has either, and the words are
 * the usual ones or all the nodes are numbers. */
static bool has_header(Arena *arena, Rows rows) {
    Strings first = rows.items[0].cells;
    if (first.count > 2)
        return is_word(arena, first.items[2]);
    bool are_numbers = rows.count > 1;
    for (int i = 2; i < 2 * rows.count; i++) {
        const char *name = rows.items[i / 2].cells.items[i % 2];
        if (strings_find(first, name) >= 0)
            return false;
        are_numbers = are_numbers && !is_word(arena, name);
    }
    return is_usual_pair(first.items[0], first.items[1]) ||
           (are_numbers && is_word(arena, first.items[0]) && is_word(arena, first.items[1]));
}

static int find_column(const BundleFile *file, const Row *header) {
    for (int i = 2; i < header->cells.count; i++)
        if (strcasecmp(header->cells.items[i], file->option) == 0)
            return i;
    Diagnostic *error = diagnostic_file_error(file->diagnostics, file->path, header->line,
                                              "there is no column `%s` after the two nodes", file->option);
    diagnostic_help(file->diagnostics, error, "the first row has %s",
                    strings_list(file->scratch, header->cells, "and"));
    return -1;
}

static bool read_length(const BundleFile *file, const Row *row, int column, double *length) {
    const char *cell = column < row->cells.count ? row->cells.items[column] : "";
    NumberStatus status = parse_length(file->scratch, cell, length);
    if (status == NUMBER_EMPTY)
        diagnostic_file_error(file->diagnostics, file->path, row->line,
                              "this edge has no length, though others have");
    else if (status != NUMBER_OK)
        diagnostic_file_error(file->diagnostics, file->path, row->line, "the length `%s` %s",
                              text_excerpt(file->scratch, cell), number_status_reason(status))
            ->help = length_help;
    else if (*length <= 0)
        diagnostic_file_error(file->diagnostics, file->path, row->line,
                              "the edge from `%s` to `%s` has the length %g, which is not positive",
                              text_excerpt(file->scratch, row->cells.items[0]),
                              text_excerpt(file->scratch, row->cells.items[1]), *length)
            ->code = "not-a-metric";
    return status == NUMBER_OK && *length > 0;
}

/* Labels that are equal as numbers are one label, but the nodes `1.1` and `1.10` may well be two. */
static bool check_spellings(const BundleFile *file, Rows rows, const Labels *nodes) {
    const char **spellings = ARENA_ARRAY(file->scratch, const char *, nodes->names.strings.count);
    for (int i = 0; i < 2 * rows.count; i++) {
        const char *name = rows.items[i / 2].cells.items[i % 2];
        const char **known = &spellings[labels_find(nodes, name)];
        if (*known && strcmp(*known, name) != 0) {
            diagnostic_file_error(file->diagnostics, file->path, rows.items[i / 2].line,
                                  "`%s` and `%s` would be read as one node",
                                  text_excerpt(file->scratch, *known), text_excerpt(file->scratch, name))
                ->help = "spell them alike if they are one, or else rename one";
            return false;
        }
        *known = name;
    }
    return true;
}

static bool store_edges(const BundleFile *file, Rows rows, int length_column) {
    const char **ends = ARENA_ARRAY(file->scratch, const char *, 2 * rows.count);
    bool has_lengths = *file->option;
    for (int i = 0; i < 2 * rows.count; i++) {
        ends[i] = rows.items[i / 2].cells.items[i % 2];
        has_lengths |= rows.items[i / 2].cells.count > length_column;
    }
    Labels nodes = labels_from_data(file->arena, ends, 2 * rows.count);
    if (!check_spellings(file, rows, &nodes))
        return false;
    file->bundle->names = nodes.names.strings;
    double *edge = bundle_add(file->bundle, file->arena, "edges", rows.count, 3);
    for (const Row *row = rows.items; row < rows.items + rows.count; row++, edge += 3) {
        edge[0] = labels_find(&nodes, row->cells.items[0]);
        edge[1] = labels_find(&nodes, row->cells.items[1]);
        edge[2] = 1;
        if (has_lengths && edge[0] != edge[1] && !read_length(file, row, length_column, &edge[2]))
            return false;
    }
    return true;
}

bool edge_list_read(const BundleFile *file) {
    RecordReader *reader = records_open(file->path, file->diagnostics);
    if (!reader)
        return false;
    Rows rows = {0};
    bool is_read = read_rows(file, reader, &rows);
    records_close(reader);
    if (!is_read)
        return false;
    int skipped = rows.count && (*file->option || has_header(file->scratch, rows));
    if (rows.count == skipped) {
        diagnostic_file_error(file->diagnostics, file->path, 0, "the file has no edges");
        return false;
    }
    if (skipped && !*file->option && rows.items[0].cells.count > 3) {
        diagnostic_file_error(file->diagnostics, file->path, rows.items[0].line,
                              "more than one column could be the length")
            ->help = length_help;
        return false;
    }
    int length_column = *file->option ? find_column(file, rows.items) : 2;
    return length_column >= 0 &&
           store_edges(file, (Rows){rows.items + skipped, rows.count - skipped, 0}, length_column);
}

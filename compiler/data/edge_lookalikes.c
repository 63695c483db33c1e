/* Other ways of writing a graph down, which would pass for an edge list of some other graph. */
#include "data/edge_list.h"
#include "data/string_set.h"

static bool is_number(Arena *arena, const char *cell, double wanted) {
    double number = 0;
    return edge_number(arena, cell, &number) == NUMBER_OK && number == wanted;
}

/* Whether the last rows are a square with zeros on its diagonal, after a column of names if `margin` is 1. */
static bool is_matrix(Arena *arena, EdgeRows rows, int margin) {
    int size = rows.items[rows.count - 1].cells.count - margin, headers = rows.count - size;
    bool is_square = size >= 3 && (headers == 0 || headers == 1);
    for (int i = 0; is_square && i < size; i++) {
        Strings cells = rows.items[headers + i].cells;
        is_square = cells.count == margin + size && is_number(arena, cells.items[margin + i], 0);
    }
    return is_square;
}

static bool starts_with_counts(Arena *arena, EdgeRows rows) {
    Strings first = rows.items[0].cells;
    if (first.count != 2 || !is_number(arena, first.items[1], rows.count - 1) || rows.count == 1)
        return false;
    StringSet nodes = {0};
    for (int i = 1; i < rows.count; i++)
        for (int end = 0; end < MIN(2, rows.items[i].cells.count); end++)
            string_set_add(&nodes, arena, rows.items[i].cells.items[end]);
    return is_number(arena, first.items[0], nodes.strings.count);
}

bool edge_rows_are_edges(const BundleFile *file, EdgeRows rows) {
    long line = rows.items[0].line;
    if (is_matrix(file->scratch, rows, 0) || is_matrix(file->scratch, rows, 1))
        diagnostic_file_error(file->diagnostics, file->path, line, "this is a matrix, not a list of edges")
            ->help = "write a row for each edge, with its two nodes and perhaps a length";
    else if (starts_with_counts(file->scratch, rows))
        diagnostic_file_error(file->diagnostics, file->path, line,
                              "this row may be an edge, or the numbers of the nodes and edges that follow")
            ->help = "if it counts them, start it with `# `; if it is an edge, put a header that names "
                     "`source` and `target` above it";
    else
        return true;
    return false;
}

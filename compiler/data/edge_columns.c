/* Whether an edge list has a header, and which of its columns hold the nodes and the lengths. */
#include "data/edge_list.h"
#include "data/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool is_word(Arena *arena, const char *cell) {
    double unused = 0;
    return edge_number(arena, cell, &unused) == NUMBER_MALFORMED;
}

/* In lower case, without spaces or punctuation. */
static const char *plain_name(Arena *arena, const char *name) {
    char *plain = arena_string(arena, name), *end = plain;
    for (; *name; name++)
        if (!strchr(" _-.:#", *name))
            *end++ = (char)tolower((unsigned char)*name);
    *end = '\0';
    return plain;
}

/* Whether the names are those two words, or differ just by them at one end, as `from_id` and `to_id` do. */
static bool differ_by(const char *first, const char *second, const char *one, const char *other) {
    size_t length = strlen(first), rest = length - strlen(one);
    if (length < strlen(one) || strlen(second) != rest + strlen(other) || (rest && strlen(one) == 1))
        return false;
    return (strncmp(first, one, length - rest) == 0 && strncmp(second, other, strlen(other)) == 0 &&
            strcmp(first + strlen(one), second + strlen(other)) == 0) ||
           (strncmp(first, second, rest) == 0 && strcmp(first + rest, one) == 0 &&
            strcmp(second + rest, other) == 0);
}

/* The columns that have a usual pair of names for an edge's ends; the earlier pairs are the surer. */
static bool find_usual_pair(Arena *arena, Strings header, int nodes[2]) {
    enum { MOST_SEARCHED = 256 };
    static const char *const usual[][2] = {
        {"source", "target"},      {"from", "to"},      {"src", "dst"},         {"node1", "node2"},
        {"nodea", "nodeb"},        {"u", "v"},          {"vertex1", "vertex2"}, {"source", "destination"},
        {"origin", "destination"}, {"parent", "child"}, {"start", "end"}};
    int count = MIN(header.count, MOST_SEARCHED);
    const char **names = ARENA_ARRAY(arena, const char *, count);
    for (int i = 0; i < count; i++)
        names[i] = plain_name(arena, header.items[i]);
    for (int pair = 0; pair < COUNT_OF(usual); pair++) {
        for (int i = 0; i < count * count; i++) {
            if (!differ_by(names[i / count], names[i % count], usual[pair][0], usual[pair][1]))
                continue;
            nodes[0] = i / count;
            nodes[1] = i % count;
            return true;
        }
    }
    return false;
}

/* pandas and R leave the column of row numbers unnamed, and pandas calls it so once it has read it back. */
static bool is_unnamed(const char *name) {
    return !*name || strncmp(name, "Unnamed: ", strlen("Unnamed: ")) == 0;
}

static bool is_one_of(const char *name, const char *const *names) {
    while (*names && strcasecmp(name, *names) != 0)
        names++;
    return *names;
}

/* Whether no later edge has either of the first row's nodes. */
static bool stands_apart(EdgeRows rows) {
    Strings first = {rows.items[0].cells.items, MIN(rows.items[0].cells.count, 2), 0};
    for (int i = 2; i < 2 * rows.count; i++)
        if (i % 2 < rows.items[i / 2].cells.count &&
            strings_find(first, rows.items[i / 2].cells.items[i % 2]) >= 0)
            return false;
    return true;
}

static bool are_later_nodes_numbers(Arena *arena, EdgeRows rows) {
    for (int i = 2; i < 2 * rows.count; i++)
        if (i % 2 < rows.items[i / 2].cells.count && is_word(arena, rows.items[i / 2].cells.items[i % 2]))
            return false;
    return rows.count > 1;
}

/* Nodes may be words too, so a row of words is a header only if something else shows it. */
static bool has_header(const BundleFile *file, EdgeRows rows) {
    Arena *arena = file->scratch;
    Strings first = rows.items[0].cells;
    if (edges_name_length(file) || (first.count > 2 && is_unnamed(first.items[0])))
        return true;
    if (first.count > 2 && !edges_ignore_lengths(file))
        return is_word(arena, first.items[2]);
    for (int i = 0; i < first.count; i++)
        if (!is_word(arena, first.items[i]))
            return false;
    int unused[2];
    return stands_apart(rows) &&
           (find_usual_pair(arena, first, unused) || are_later_nodes_numbers(arena, rows));
}

/* As an edge it would be a component of its own, but dropping it unasked could lose two real nodes. */
static bool check_first_edge(const BundleFile *file, EdgeRows rows) {
    Strings first = rows.items[0].cells;
    if (rows.count == 1 || first.count != 2 || rows.items[1].cells.count < 2 ||
        !is_word(file->scratch, first.items[0]) || !stands_apart(rows))
        return true;
    Diagnostic *error = diagnostic_file_error(
        file->diagnostics, file->path, rows.items[0].line,
        "`%s` and `%s` are in no other edge, so this row is either a header or a component of its own",
        text_excerpt(file->scratch, first.items[0]), text_excerpt(file->scratch, first.items[1]));
    error->code = "not-a-metric";
    error->help = "if it is a header, call the columns `source` and `target`, or start the line with `# `";
    return false;
}

/* R's `write.table` gives the row numbers no place in the header at all. */
static Strings aligned_header(Arena *arena, EdgeRows rows) {
    Strings header = rows.items[0].cells;
    for (int i = 1; i < rows.count; i++)
        if (rows.items[i].cells.count != header.count + 1 ||
            strcmp(rows.items[i].cells.items[0], arena_format(arena, "%d", i)) != 0)
            return header;
    Strings longer = {ARENA_ARRAY(arena, const char *, header.count + 1), header.count + 1, 0};
    for (int i = 0; i < longer.count; i++)
        longer.items[i] = i ? header.items[i - 1] : "";
    return longer;
}

static bool is_node_column(const EdgeColumns *columns, int column) {
    return column == columns->nodes[0] || column == columns->nodes[1];
}

static bool find_named_length(const BundleFile *file, Strings header, long line, EdgeColumns *columns) {
    for (columns->length = 0; columns->length < header.count; columns->length++)
        if (!is_node_column(columns, columns->length) &&
            strcasecmp(header.items[columns->length], file->option) == 0)
            return true;
    Diagnostic *error = diagnostic_file_error(file->diagnostics, file->path, line,
                                              "there is no column `%s` besides the two nodes", file->option);
    diagnostic_help(file->diagnostics, error, "the first row has %s",
                    strings_list(file->scratch, header, "and"));
    return false;
}

static bool has_fractions(EdgeRows rows, int column) {
    for (int i = 1; i < rows.count; i++)
        if (column < rows.items[i].cells.count && strpbrk(rows.items[i].cells.items[column], ".,"))
            return true;
    return false;
}

/* The one column that is left. Before the nodes it may well number the edges, so there its name or its
 * values must say. */
static bool find_only_length(const BundleFile *file, Strings header, EdgeRows rows, EdgeColumns *columns) {
    static const char *const counters[] = {"id", "index", "key", NULL}, *const lengths[] = {
                                                                            "weight", "length", "distance",
                                                                            "cost", NULL};
    for (int i = 0; i < header.count; i++) {
        if (is_node_column(columns, i) || is_unnamed(header.items[i]) || is_one_of(header.items[i], counters))
            continue;
        bool is_second = columns->length != NO_COLUMN;
        if (is_second || (i < MIN(columns->nodes[0], columns->nodes[1]) &&
                          !is_one_of(header.items[i], lengths) && !has_fractions(rows, i))) {
            diagnostic_file_error(file->diagnostics, file->path, rows.items[0].line, "%s",
                                  is_second ? "more than one column could be the length"
                                            : arena_format(file->scratch,
                                                           "the column `%s` may or may not be the length",
                                                           text_excerpt(file->scratch, header.items[i])))
                ->help = edge_length_help;
            return false;
        }
        columns->length = i;
    }
    return true;
}

bool edge_columns_find(const BundleFile *file, EdgeRows rows, EdgeColumns *columns) {
    int titles = 0;
    while (titles < MIN(MOST_TITLES, rows.count - 1) && rows.items[titles].cells.count < 2)
        titles++;
    EdgeRows all = rows;
    rows = (EdgeRows){all.items + titles, all.count - titles, 0};
    if (!has_header(file, rows))
        return check_first_edge(file, all);
    columns->header_rows = titles + 1;
    Strings header = aligned_header(file->scratch, rows);
    if (!find_usual_pair(file->scratch, header, columns->nodes))
        while (columns->nodes[1] + 1 < header.count && is_unnamed(header.items[columns->nodes[0]]))
            columns->nodes[0] = columns->nodes[1]++;
    if (edges_ignore_lengths(file) || (header.count == 2 && !edges_name_length(file)))
        return true;
    columns->length = NO_COLUMN;
    return edges_name_length(file) ? find_named_length(file, header, rows.items[0].line, columns)
                                   : find_only_length(file, header, rows, columns);
}

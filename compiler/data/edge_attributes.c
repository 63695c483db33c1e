/* The Python dictionaries that NetworkX writes after an edge's nodes, such as {'weight': 3, 'road': 'A1'}. */
#include "data/edge_list.h"
#include "data/text.h"

#include <string.h>

typedef struct Attribute {
    const char *name, *value;
} Attribute;

typedef VECTOR(Attribute) Attributes;

bool edge_has_attributes(const EdgeRow *row) {
    return row->cells.count > 2 && row->cells.items[2][0] == '{';
}

static char *joined_attributes(Arena *arena, const EdgeRow *row, char separator) {
    VECTOR(char) text = {0};
    for (int i = 2; i < row->cells.count; i++) {
        for (const char *at = row->cells.items[i]; *at; at++)
            VECTOR_PUSH(arena, &text, *at);
        VECTOR_PUSH(arena, &text, (char)(i + 1 < row->cells.count ? separator : '\0'));
    }
    return text.items;
}

/* The first of `marks` outside quotes and brackets, or the end of the text. */
static char *find_mark(char *at, const char *marks) {
    char quote = 0;
    for (int depth = 0; *at && (quote || depth || !strchr(marks, *at)); at++) {
        if (quote && *at == '\\' && at[1])
            at++;
        else if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = (char)(quote ? 0 : *at);
        else if (!quote)
            depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    }
    return at;
}

/* Without its quotes, or the `np.float64(...)` that NumPy puts round a number. */
static const char *bare_text(Arena *arena, const char *start, const char *end) {
    start += strspn(start, " '\"");
    if (strncmp(start, "np.", strlen("np.")) == 0 && start < end && memchr(start, '(', (size_t)(end - start)))
        start = strchr(start, '(') + 1;
    while (end > start && strchr(" '\")", end[-1]))
        end--;
    return arena_substring(arena, start, end > start ? (size_t)(end - start) : 0);
}

static bool parse_attributes(Arena *arena, char *text, Attributes *attributes) {
    char *at = text + 1 + strspn(text + 1, " ");
    while (*at != '}') {
        char *colon = find_mark(at, ":"), *end = *colon ? find_mark(colon + 1, ",}") : colon;
        if (!*end)
            return false;
        VECTOR_PUSH(arena, attributes,
                    (Attribute){bare_text(arena, at, colon), bare_text(arena, colon + 1, end)});
        at = end + (*end == ',');
    }
    return !at[1];
}

/* Some other number may be meant as the length, so none is taken for granted. */
static bool check_no_rival(const BundleFile *file, const EdgeRow *row, Attributes attributes) {
    for (int i = 0; i < attributes.count; i++) {
        double unused = 0;
        if (number_parse(attributes.items[i].value, &unused) != NUMBER_OK)
            continue;
        diagnostic_file_error(file->diagnostics, file->path, row->line,
                              "this edge has no `weight`, but `%s` could be its length",
                              text_excerpt(file->scratch, attributes.items[i].name))
            ->help = edge_length_help;
        return false;
    }
    return true;
}

bool edge_attributes_read(const BundleFile *file, EdgeRows rows, char separator) {
    const char *wanted = edges_name_length(file) ? file->option : "weight";
    for (EdgeRow *row = rows.items; row < rows.items + rows.count; row++) {
        if (!edge_has_attributes(row))
            continue;
        Attributes attributes = {0};
        if (!parse_attributes(file->scratch, joined_attributes(file->scratch, row, separator), &attributes)) {
            diagnostic_file_error(file->diagnostics, file->path, row->line,
                                  "the edge's attributes are not a dictionary such as `{'weight': 3}`");
            return false;
        }
        row->cells.count = 2;
        for (int i = 0; i < attributes.count && row->cells.count == 2; i++)
            if (strcmp(attributes.items[i].name, wanted) == 0)
                row->cells.items[row->cells.count++] = attributes.items[i].value;
        if (row->cells.count > 2 || edges_ignore_lengths(file))
            continue;
        if (edges_name_length(file)) {
            diagnostic_file_error(file->diagnostics, file->path, row->line, "this edge has no attribute `%s`",
                                  wanted);
            return false;
        }
        if (!check_no_rival(file, row, attributes))
            return false;
    }
    return true;
}

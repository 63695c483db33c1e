/* Trees in the Newick format. The parser keeps no stack, so a tree may be of any depth. */
#include "data/bundle.h"
#include "data/number.h"
#include "data/string_set.h"
#include "data/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* In the order in which they open, so each follows its parent. */
typedef struct Clade {
    int parent;
    bool has_children, has_length;
    const char *name;
    double length;
    long line;
} Clade;

typedef struct Parser {
    const BundleFile *file;
    const char *at;
    long line;
    VECTOR(Clade) clades;
} Parser;

static bool refuse(const Parser *parser, const char *message) {
    diagnostic_file_error(parser->file->diagnostics, parser->file->path, parser->line, "%s", message);
    return false;
}

static void advance(Parser *parser) {
    parser->line += *parser->at++ == '\n';
}

/* Stops at a comment that is never closed. */
static void skip_blanks(Parser *parser) {
    while (isspace((unsigned char)*parser->at) || *parser->at == '[') {
        const char *last = *parser->at == '[' ? strchr(parser->at, ']') : parser->at;
        if (!last)
            return;
        while (parser->at <= last)
            advance(parser);
    }
}

static bool accept(Parser *parser, char mark) {
    skip_blanks(parser);
    if (*parser->at != mark)
        return false;
    advance(parser);
    return true;
}

static const char *read_word(Parser *parser) {
    skip_blanks(parser);
    size_t length = strcspn(parser->at, "()[]:;, \t\r\n");
    parser->at += length;
    return arena_substring(parser->file->scratch, parser->at - length, length);
}

/* After the opening quote. Two quotes stand for one. NULL if it is never closed. */
static const char *read_quoted(Parser *parser) {
    VECTOR(char) name = {0};
    const char *at = parser->at;
    for (; *at && (at[0] != '\'' || at[1] == '\''); at += *at == '\'' ? 2 : 1)
        VECTOR_PUSH(parser->file->scratch, &name, *at);
    VECTOR_PUSH(parser->file->scratch, &name, '\0');
    while (*at && parser->at <= at)
        advance(parser);
    return *at ? name.items : NULL;
}

/* One number, or several between slashes. */
static bool is_support(const char *word) {
    double unused = 0;
    return !word[strspn(word, "0123456789./")] ||
           (strchr(word, '-') && number_parse(word, &unused) == NUMBER_OK);
}

static bool read_name_and_length(Parser *parser, Clade *clade) {
    bool is_quoted = accept(parser, '\'');
    clade->line = parser->line;
    clade->name = is_quoted ? read_quoted(parser) : read_word(parser);
    if (!clade->name || !text_is_utf8(clade->name))
        return refuse(parser, clade->name ? "a name is not UTF-8 text" : "a quoted name is not closed");
    if (clade->has_children && !is_quoted && is_support(clade->name))
        clade->name = "";
    clade->has_length = accept(parser, ':');
    if (!clade->has_length)
        return true;
    const char *word = read_word(parser);
    NumberStatus status = number_parse(word, &clade->length);
    return status == NUMBER_OK || refuse(parser, arena_format(parser->file->scratch, "the length `%s` %s",
                                                              text_excerpt(parser->file->scratch, word),
                                                              number_status_reason(status)));
}

/* Opens a clade and its first descendants, and returns the leaf that they end in. */
static int open_clades(Parser *parser, int parent) {
    for (;; parent = parser->clades.count - 1) {
        bool has_children = accept(parser, '(');
        VECTOR_PUSH(parser->file->scratch, &parser->clades,
                    (Clade){.parent = parent, .has_children = has_children, .length = 1});
        if (!has_children)
            return parser->clades.count - 1;
    }
}

static bool parse_tree(Parser *parser) {
    int clade = open_clades(parser, -1);
    while (read_name_and_length(parser, &parser->clades.items[clade])) {
        int parent = parser->clades.items[clade].parent;
        if (parent < 0)
            return (accept(parser, ';') || refuse(parser, "expected `;` at the end of the tree")) &&
                   (accept(parser, '\0') ||
                    refuse(parser, "there is more after the tree's `;`; a file holds one tree"));
        if (accept(parser, ','))
            clade = open_clades(parser, parent);
        else if (accept(parser, ')'))
            clade = parent;
        else
            return refuse(parser, *parser->at == '[' ? "a comment is not closed"
                                  : !*parser->at
                                      ? "the file ends before a `(` is closed"
                                      : arena_format(parser->file->scratch, "expected `,` or `)` before `%s`",
                                                     text_excerpt(parser->file->scratch, parser->at)));
    }
    return false;
}

static bool store_tree(Parser *parser) {
    const BundleFile *file = parser->file;
    StringSet names = {0};
    bool has_extent = false;
    int *numbers = ARENA_ARRAY(file->scratch, int, parser->clades.count);
    double *branches = bundle_add(file->bundle, file->arena, "branches", parser->clades.count, 2);
    for (int i = 0; i < parser->clades.count; i++) {
        const Clade *clade = &parser->clades.items[i];
        int number = names.strings.count;
        /* Programs that need binary trees write a wider fork as several, joined by branches of no length. */
        bool is_merged = i > 0 && clade->length == 0 && !*clade->name;
        numbers[i] = is_merged ? numbers[clade->parent] : number;
        if (is_merged)
            continue;
        const char *name = *clade->name ? clade->name : arena_format(file->scratch, "node%d", number);
        parser->line = clade->line;
        if (string_set_add(&names, file->arena, name) != number)
            return refuse(parser, arena_format(file->scratch, "two nodes are named `%s`",
                                               text_excerpt(file->scratch, name)));
        if (i > 0 && clade->has_length != parser->clades.items[1].has_length)
            return refuse(parser, "some branches have a length and others have none");
        if (i > 0 && clade->length < 0) {
            Diagnostic *error =
                diagnostic_file_error(file->diagnostics, file->path, clade->line,
                                      "the branch above `%s` has the length %g, which is negative",
                                      text_excerpt(file->scratch, name), clade->length);
            error->code = "not-a-metric";
            error->help = "neighbour joining can give such lengths; set them to 0";
            return false;
        }
        has_extent |= i > 0 && clade->length > 0;
        branches[2 * (size_t)number] = i > 0 ? numbers[clade->parent] : 0;
        branches[2 * (size_t)number + 1] = i > 0 ? clade->length : 0;
    }
    file->bundle->arrays.items[0].shape[0] = (size_t)names.strings.count;
    file->bundle->names = names.strings;
    return has_extent || refuse(parser, "the tree has no branches that have a length above 0");
}

bool newick_read(const BundleFile *file) {
    size_t size = 0;
    Parser parser = {.file = file, .at = bundle_file_text(file, &size), .line = 1};
    if (!parser.at)
        return false;
    if (!size || strlen(parser.at) != size)
        return refuse(&parser,
                      size ? "the file holds a zero byte; a Newick tree is UTF-8 text" : "the file is empty");
    if (strncasecmp(parser.at, "#NEXUS", strlen("#NEXUS")) == 0)
        return refuse(&parser, "this is a NEXUS file; save its tree as Newick");
    return parse_tree(&parser) && store_tree(&parser);
}

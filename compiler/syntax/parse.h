/* Text to tree. Both functions report every syntax error they can and return what they did parse. */
#ifndef QAS_SYNTAX_PARSE_H
#define QAS_SYNTAX_PARSE_H

#include "syntax/tree.h"

/* Finding names takes time that grows as the square of their number. */
enum { MAX_WORDS = 1 << 15 };

/* `word_count` is that of the files so far, and is added to. */
Declarations parse_file(Arena *arena, const Source *source, int *word_count, Diagnostics *diagnostics);
/* NULL after an error. */
Expr *parse_expression(Arena *arena, const Source *source, Diagnostics *diagnostics);

/* What the lexer and the parser share. */
typedef struct Parser {
    Arena *arena;
    Diagnostics *diagnostics;
    const Source *source;
    int first_token; /* chooses between a file and an expression; 0 once delivered */
    int offset, word_count;
    int previous_token;
    Span previous_span, current_span;
    bool starts_line;
    Declarations declarations;
    Expr *expression;
} Parser;

#endif

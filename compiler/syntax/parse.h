/* Text to tree. Both functions report every syntax error they can and return what they did parse. */
#ifndef QAS_SYNTAX_PARSE_H
#define QAS_SYNTAX_PARSE_H

#include "syntax/tree.h"

Declarations parse_file(Arena *arena, const Source *source, Diagnostics *diagnostics);
/* NULL after an error. */
Expr *parse_expression(Arena *arena, const Source *source, Diagnostics *diagnostics);

/* What the lexer and the parser share. */
typedef struct Parser {
    Arena *arena;
    Diagnostics *diagnostics;
    const Source *source;
    int first_token; /* chooses between a file and an expression; 0 once delivered */
    int offset;
    int previous_token;
    Span previous_span, current_span;
    bool starts_line;
    Declarations declarations;
    Expr *expression;
} Parser;

#endif

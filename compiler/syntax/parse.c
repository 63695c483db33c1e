#include "syntax/parse.h"

#include "parser.h"
/* The generated lexer's header needs the parser's types. */
#include "lexer.h"

static Parser parse(Arena *arena, const Source *source, Diagnostics *diagnostics, int first_token,
                    int word_count) {
    Parser parser = {.arena = arena,
                     .diagnostics = diagnostics,
                     .source = source,
                     .first_token = first_token,
                     .word_count = word_count};
    yyscan_t scanner = NULL;
    qas_yylex_init_extra(&parser, &scanner);
    qas_yy_scan_bytes(source->text, source->length, scanner);
    qas_yyparse(scanner, &parser);
    qas_yylex_destroy(scanner);
    return parser;
}

Declarations parse_file(Arena *arena, const Source *source, int *word_count, Diagnostics *diagnostics) {
    Parser parser = parse(arena, source, diagnostics, TOKEN_START_FILE, *word_count);
    *word_count = parser.word_count;
    return parser.declarations;
}

Expr *parse_expression(Arena *arena, const Source *source, Diagnostics *diagnostics) {
    int errors = diagnostics->error_count;
    Expr *expression = parse(arena, source, diagnostics, TOKEN_START_EXPRESSION, 0).expression;
    return diagnostics->error_count == errors ? expression : NULL;
}

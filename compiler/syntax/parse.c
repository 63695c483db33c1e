#include "syntax/parse.h"

#include "parser.h"
/* The generated lexer's header needs the parser's types. */
#include "lexer.h"

static Parser parse(Arena *arena, const Source *source, Diagnostics *diagnostics, int first_token) {
    Parser parser = {
        .arena = arena, .diagnostics = diagnostics, .source = source, .first_token = first_token};
    yyscan_t scanner = NULL;
    qas_yylex_init_extra(&parser, &scanner);
    qas_yy_scan_bytes(source->text, source->length, scanner);
    qas_yyparse(scanner, &parser);
    qas_yylex_destroy(scanner);
    return parser;
}

Declarations parse_file(Arena *arena, const Source *source, Diagnostics *diagnostics) {
    return parse(arena, source, diagnostics, TOKEN_START_FILE).declarations;
}

Expr *parse_expression(Arena *arena, const Source *source, Diagnostics *diagnostics) {
    int errors = diagnostics->error_count;
    Expr *expression = parse(arena, source, diagnostics, TOKEN_START_EXPRESSION).expression;
    return diagnostics->error_count == errors ? expression : NULL;
}

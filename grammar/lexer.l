%option reentrant bison-bridge bison-locations noyywrap nodefault noinput nounput never-interactive 8bit
%option prefix="qas_yy" extra-type="Parser *"

%top{
#include "parser.h"
#define YYSTYPE QAS_YYSTYPE
#define YYLTYPE QAS_YYLTYPE
}

%{
#include <math.h>

#define YY_DECL static int scan(YYSTYPE *yylval_param, YYLTYPE *yylloc_param, yyscan_t yyscanner)
#define YY_USER_ACTION                                                                                       \
    *yylloc = (Span){yyextra->source, yyextra->offset, yyextra->offset + yyleng};                            \
    yyextra->offset += yyleng;

static int word_token(Parser *parser, YYSTYPE *value, const char *word);
static int text_token(Parser *parser, YYSTYPE *value, Span span);
static int number_token(Parser *parser, YYSTYPE *value, Span span, const char *digits);
static int refuse(Parser *parser, Span span, const char *message, const char *help);
%}

/* Letters beyond ASCII, without the blocks of punctuation and symbols that word processors slip in. */
LETTER   [A-Za-z_]|[\xC3-\xDF][\x80-\xBF]|\xC2[\xAA\xB5\xBA]|[\xE0\xE1\xE3-\xED][\x80-\xBF]{2}
EXPONENT [eE][-+]?[0-9]+

%%

[ \t\f\v]+|\xC2\xA0|\xEF\xBB\xBF ;
[\r\n]                { yyextra->starts_line = true; }
"//"[^\r\n]*          ;

[0-9]+("."[0-9]+)?{EXPONENT}? |
"."[0-9]+{EXPONENT}?  { return number_token(yyextra, yylval, *yylloc, yytext); }
[0-9]+"."/[^.0-9]     { return number_token(yyextra, yylval, *yylloc, yytext); }
{LETTER}({LETTER}|[0-9])* {
    if (yyextra->source->is_library || yyextra->word_count++ < MAX_WORDS)
        return word_token(yyextra, yylval, yytext);
    diagnostic_error(yyextra->diagnostics, *yylloc, "a program may have at most %d names and keywords", MAX_WORDS)
        ->help = "read many columns of one kind as one field, with a glob after `from`";
    return TOKEN_YYEOF;
}
\"([^"\\\r\n\0]|\\[^\r\n\0])*\" { return text_token(yyextra, yylval, *yylloc); }

"->"  { return TOKEN_ARROW; }
"|>"  { return TOKEN_COMPOSE; }
"++"  { return TOKEN_JOIN; }
"<="  { return TOKEN_AT_MOST; }
">="  { return TOKEN_AT_LEAST; }
"=="  { return TOKEN_EQUAL; }
"!="  { return TOKEN_UNEQUAL; }
"..." { return TOKEN_ELLIPSIS; }
".."  { return TOKEN_RANGE; }
[-+*/%@^<>=|.,:;()\[\]{}] { return yytext[0]; }

\"[^"\r\n]* { return refuse(yyextra, *yylloc, "this text has no closing quote", NULL); }
'[^'\r\n]*'|\xE2\x80[\x98\x9C\x9E][^\xE2\r\n]*\xE2\x80[\x99\x9C\x9D] {
    return refuse(yyextra, *yylloc, "text goes in straight double quotes", "write it as \"text\"");
}
"#"[^\r\n]*|"/*"[^\r\n]* {
    refuse(yyextra, *yylloc, "this is not how a comment starts", "start each comment line with `//`");
}
\xE2\x86\x92|"=>" {
    refuse(yyextra, *yylloc, "the arrow is written `->`", NULL);
    return TOKEN_ARROW;
}
[\xC2-\xF4][\x80-\xBF]+|[ -~] { return refuse(yyextra, *yylloc, "this character has no meaning here", NULL); }
. {
    refuse(yyextra, *yylloc, "the file is not UTF-8 text", "save it as plain text, in UTF-8");
    return TOKEN_YYEOF;
}
<<EOF>> {
    *yylloc = (Span){yyextra->source, yyextra->current_span.end, yyextra->current_span.end};
    return TOKEN_YYEOF;
}

%%

static int refuse(Parser *parser, Span span, const char *message, const char *help) {
    diagnostic_error(parser->diagnostics, span, "%s", message)->help = help;
    return TOKEN_QAS_YYerror;
}

static int number_token(Parser *parser, YYSTYPE *value, Span span, const char *digits) {
    double number = strtod(digits, NULL);
    if (isinf(number))
        return refuse(parser, span, "this number is too large", "infinity is written `inf`");
    value->expr = expr_new(parser->arena, (Expr){EXPR_NUMBER, span, .number = {number, !strpbrk(digits, ".eE")}});
    return TOKEN_NUMBER;
}

static int text_token(Parser *parser, YYSTYPE *value, Span span) {
    char *text = arena_allocate(parser->arena, (size_t)(span.end - span.start)), *end = text;
    for (const char *at = span.source->text + span.start + 1; at < span.source->text + span.end - 1; at++) {
        if (*at == '\\' && (at[1] == '"' || at[1] == '\\'))
            at++;
        *end++ = *at;
    }
    value->text = text;
    return TOKEN_TEXT;
}

/* Almost no word is reserved, because columns are named by other people. */
static int word_token(Parser *parser, YYSTYPE *value, const char *word) {
    static const struct {
        const char *word;
        int token;
        bool declares;
        const char *base; /* what an object of this kind extends by default */
    } keywords[] = {
        {"and", TOKEN_AND, false, NULL},
        {"derivative", TOKEN_DERIVATIVE, false, NULL},
        {"else", TOKEN_ELSE, false, NULL},
        {"extends", TOKEN_EXTENDS, false, NULL},
        {"fn", TOKEN_FN, false, NULL},
        {"for", TOKEN_FOR, false, NULL},
        {"from", TOKEN_FROM, false, NULL},
        {"if", TOKEN_IF, false, NULL},
        {"in", TOKEN_IN, false, NULL},
        {"let", TOKEN_LET, false, NULL},
        {"not", TOKEN_NOT, false, NULL},
        {"or", TOKEN_OR, false, NULL},
        {"require", TOKEN_REQUIRE, false, NULL},
        {"then", TOKEN_THEN, false, NULL},
        {"until", TOKEN_UNTIL, false, NULL},
        {"var", TOKEN_VAR, false, NULL},
        {"import", TOKEN_IMPORT, true, NULL},
        {"const", TOKEN_CONST, true, NULL},
        {"space", TOKEN_SPACE, true, NULL},
        {"model", TOKEN_MODEL, true, NULL},
        {"stage", TOKEN_KIND, true, NULL},
        {"geometry", TOKEN_KIND, true, "Geometry"},
        {"feature", TOKEN_KIND, true, "Feature"},
        {"approximator", TOKEN_KIND, true, "Approximator"},
        {"mixer", TOKEN_KIND, true, "Mixer"},
    };
    value->text = arena_string(parser->arena, word);
    const char *rest = parser->source->text + parser->offset;
    char next = rest[strspn(rest, " \t")];
    int previous = parser->previous_token;
    if (next == ':' || previous == '.')
        return TOKEN_NAME;
    if (previous == TOKEN_ARROW && strcmp(word, "random") == 0)
        return TOKEN_RANDOM;
    bool may_declare = (parser->starts_line || previous == ';' || previous == '}' || previous == TOKEN_START_FILE) &&
                       !strchr("-+*/%@^<>=!|.,;()[]{}\r\n", next);
    for (int i = 0; i < COUNT_OF(keywords); i++) {
        if (strcmp(word, keywords[i].word) == 0 && (may_declare || !keywords[i].declares)) {
            value->text = keywords[i].base;
            return keywords[i].token;
        }
    }
    return TOKEN_NAME;
}

int qas_yylex(YYSTYPE *value, YYLTYPE *span, yyscan_t scanner) {
    Parser *parser = qas_yyget_extra(scanner);
    *span = (Span){parser->source, 0, 0};
    int token = parser->first_token ? parser->first_token : scan(value, span, scanner);
    parser->first_token = 0;
    parser->previous_token = token;
    parser->previous_span = parser->current_span;
    parser->current_span = *span;
    parser->starts_line = false;
    return token;
}

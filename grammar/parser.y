%require "3.6"
%define api.pure full
%define api.prefix {qas_yy}
%define api.token.prefix {TOKEN_}
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%locations
%expect 0
%param {void *scanner}
%parse-param {Parser *parser}

%code requires {
#include "syntax/parse.h"
}

%code provides {
int qas_yylex(QAS_YYSTYPE *value, QAS_YYLTYPE *span, void *scanner);
}

%code {
#include <string.h>

#define YYMAXDEPTH 1000
#define YYLLOC_DEFAULT(span, parts, count)                                                                   \
    ((span) = (Span){parser->source, (count) ? YYRHSLOC(parts, 1).start : YYRHSLOC(parts, 0).end,            \
                     YYRHSLOC(parts, count).end})

#define EXPR(...) expr_new(parser->arena, (Expr){__VA_ARGS__})
#define STATEMENT(...) statement_new(parser->arena, (Statement){__VA_ARGS__})
#define DECLARATION(...) declaration_new(parser->arena, (Declaration){__VA_ARGS__})
#define FUNCTION(...) function_new(parser->arena, (Function){__VA_ARGS__})
#define OPERATION(span, tag, left, right) EXPR(EXPR_OPERATION, span, .operation = {OPERATOR_##tag, left, right})
#define APPEND(result, list, ...) ((result) = (list), VECTOR_PUSH(parser->arena, &(result), __VA_ARGS__))
#define SINGLE(result, ...) APPEND(result, (__typeof__(result)){0}, __VA_ARGS__)

static void yyerror(const Span *span, void *scanner, Parser *parser, const char *message);
}

%union {
    const char *text;
    Span span;
    Expr *expr;
    Item item;
    Items items;
    Binder *binder;
    Binders binders;
    Parameter parameter;
    Parameters parameters;
    Generator generator;
    Generators generators;
    Function *function;
    Statement *statement;
    Statements statements;
    Declaration *declaration;
    Declarations declarations;
}

%token START_FILE START_EXPRESSION
%token <text> NAME "a name" TEXT "text in quotes" KIND "a definition"
%token <expr> NUMBER "a number"
%token IMPORT "`import`" CONST "`const`" SPACE "`space`" MODEL "`model`" RANDOM "`random`" FROM "`from`"
%token FN "`fn`" DERIVATIVE "`derivative`" EXTENDS "`extends`" LET "`let`" VAR "`var`" REQUIRE "`require`"
%token IF "`if`" THEN "`then`" ELSE "`else`" FOR "`for`" IN "`in`" UNTIL "`until`"
%token AND "`and`" OR "`or`" NOT "`not`" ARROW "`->`" COMPOSE "`|>`" JOIN "`++`" RANGE "`..`" ELLIPSIS "`...`"
%token AT_MOST "`<=`" AT_LEAST "`>=`" EQUAL "`==`" UNEQUAL "`!=`"

%type <text> field_name
%type <span> randomness
%type <expr> expr operand range type fallback parent comprehension
%type <item> argument element field setting
%type <items> arguments argument_list elements element_list fields settings indices choices
%type <binder> binder
%type <binders> binders
%type <parameter> parameter
%type <parameters> parameters parameter_list signature
%type <generator> generator
%type <generators> generators
%type <function> function
%type <statement> statement conditional
%type <statements> statements some_statements body
%type <declaration> declaration member
%type <declarations> members

%precedence ELSE
%left COMPOSE
%left OR
%left AND
%precedence NOT
%nonassoc '<' '>' AT_MOST AT_LEAST EQUAL UNEQUAL
%left JOIN
%left '+' '-'
%left '*' '/' '%' '@'
%precedence NEGATION
%right '^'

%%

start: START_FILE file
     | START_EXPRESSION expr { parser->expression = $2; }
     ;

file: %empty
    | file declaration { VECTOR_PUSH(parser->arena, &parser->declarations, $2); }
    | file ';'
    | file error declaration { VECTOR_PUSH(parser->arena, &parser->declarations, $3); }
    | file error YYEOF { YYACCEPT; }
    ;

declaration:
      IMPORT TEXT ';' { $$ = DECLARATION(DECLARATION_IMPORT, $2, @2, .value = NULL); }
    | CONST NAME '=' expr ';' { $$ = DECLARATION(DECLARATION_CONSTANT, $2, @2, .value = $4); }
    | SPACE NAME '=' expr ';' { $$ = DECLARATION(DECLARATION_SPACE, $2, @2, .value = $4); }
    | function { $$ = DECLARATION(DECLARATION_FUNCTION, $1->name, $1->span, .function = $1); }
    | KIND NAME signature parent '{' members '}'
      { Expr *parent = $4 || !$1 ? $4 : EXPR(EXPR_NAME, @1, .name = {.text = $1});
        $$ = DECLARATION(DECLARATION_OBJECT, $2, @2,
                         .object = {$3, parent, $6, binder_new(parser->arena, "self", @2)}); }
    | MODEL NAME ':' expr ARROW randomness expr ';'
      { $$ = DECLARATION(DECLARATION_MODEL, $2, @2, .model = {$4, $7, $6, {0}, @8}); }
    | MODEL NAME ':' expr ARROW randomness expr '{' settings '}'
      { $$ = DECLARATION(DECLARATION_MODEL, $2, @2, .model = {$4, $7, $6, $9, @8}); }
    ;

randomness: %empty { $$ = (Span){0}; } | RANDOM { $$ = @1; } ;
signature: %empty { $$ = (Parameters){0}; } | '(' parameters ')' { $$ = $2; } ;
parent: %empty { $$ = NULL; } | EXTENDS expr { $$ = $2; } ;

settings: %empty { $$ = (Items){0}; }
        | settings setting { APPEND($$, $1, $2); }
        | settings error ';' { yyerrok; }
        ;
setting: NAME '=' expr ';' { $$ = (Item){$1, @1, $3, NULL}; } ;

members: %empty { $$ = (Declarations){0}; }
       | members member { APPEND($$, $1, $2); }
       | members error ';'
       ;
member: NAME '=' expr ';' { $$ = DECLARATION(DECLARATION_CONSTANT, $1, @1, .value = $3); }
      | function { $$ = DECLARATION(DECLARATION_FUNCTION, $1->name, $1->span, .function = $1); }
      ;

function:
      FN NAME '(' parameters ')' ';' { $$ = FUNCTION($2, @2, .parameters = $4); }
    | FN NAME '(' parameters ')' '=' expr ';' { $$ = FUNCTION($2, @2, .parameters = $4, .body = $7); }
    | FN NAME '(' parameters ')' '=' expr DERIVATIVE '(' binder ',' binder ')' '=' expr ';'
      { $$ = FUNCTION($2, @2, $4, $7, $10, $12, $15); }
    ;

parameters: %empty { $$ = (Parameters){0}; } | parameter_list | parameter_list ',' ;
parameter_list: parameter { SINGLE($$, $1); } | parameter_list ',' parameter { APPEND($$, $1, $3); } ;
parameter: binder type fallback { $$ = (Parameter){$1, $2, $3, false}; }
         | binder type ELLIPSIS { $$ = (Parameter){$1, $2, NULL, true}; }
         ;
type: %empty { $$ = NULL; }
    | ':' operand { $$ = $2; }
    | ':' choices { $$ = EXPR(EXPR_CHOICES, @2, .items = $2); }
    ;
choices: NAME '|' NAME { SINGLE($$, (Item){.name = $1}); APPEND($$, $$, (Item){.name = $3}); }
       | choices '|' NAME { APPEND($$, $1, (Item){.name = $3}); }
       ;
fallback: %empty { $$ = NULL; } | '=' expr { $$ = $2; } ;

binder: NAME { $$ = binder_new(parser->arena, $1, @1); } ;
binders: binder ',' binder { SINGLE($$, $1); APPEND($$, $$, $3); } | binders ',' binder { APPEND($$, $1, $3); } ;

body: '{' statements '}' { $$ = $2; } ;
statements: %empty { $$ = (Statements){0}; } | some_statements ;
some_statements: statement { SINGLE($$, $1); } | some_statements statement { APPEND($$, $1, $2); } ;

statement:
      LET binder '=' expr ';'
      { $$ = STATEMENT(STATEMENT_LET, @$, .let = {.value = $4}); SINGLE($$->let.binders, $2); }
    | LET '(' binders ')' '=' expr ';' { $$ = STATEMENT(STATEMENT_LET, @$, .let = {$3, $6}); }
    | VAR binder '=' expr ';'
      { $2->is_variable = true;
        $$ = STATEMENT(STATEMENT_LET, @$, .let = {.value = $4}); SINGLE($$->let.binders, $2); }
    | operand '=' expr ';' { $$ = STATEMENT(STATEMENT_ASSIGN, @$, .assign = {$1, $3}); }
    | FOR binder IN range body
      { $$ = STATEMENT(STATEMENT_FOR, @1, .control = {.generator = {.binder = $2, .range = $4}, .body = $5}); }
    | FOR binder IN range UNTIL expr body
      { $$ = STATEMENT(STATEMENT_FOR, @1,
                       .control = {.generator = {.binder = $2, .range = $4}, .condition = $6, .body = $7}); }
    | conditional
    | REQUIRE expr ELSE expr ';' { $$ = STATEMENT(STATEMENT_REQUIRE, @$, .require = {$2, $4, NULL}); }
    ;

conditional:
      IF expr body { $$ = STATEMENT(STATEMENT_IF, @1, .control = {.condition = $2, .body = $3}); }
    | IF expr body ELSE body
      { $$ = STATEMENT(STATEMENT_IF, @1, .control = {.condition = $2, .body = $3, .otherwise = $5}); }
    | IF expr body ELSE conditional
      { $$ = STATEMENT(STATEMENT_IF, @1, .control = {.condition = $2, .body = $3});
        SINGLE($$->control.otherwise, $5); }
    ;

expr: operand
    | IF expr THEN expr ELSE expr { $$ = EXPR(EXPR_IF, @$, .branch = {$2, $4, $6}); }
    | FN '(' parameters ')' '=' expr %prec ELSE
      { $$ = EXPR(EXPR_LAMBDA, @$, .lambda = FUNCTION(NULL, @$, .parameters = $3, .body = $6)); }
    | expr COMPOSE expr { $$ = OPERATION(@$, COMPOSE, $1, $3); }
    | expr OR expr { $$ = OPERATION(@$, OR, $1, $3); }
    | expr AND expr { $$ = OPERATION(@$, AND, $1, $3); }
    | NOT expr { $$ = OPERATION(@$, NOT, $2, NULL); }
    | expr '<' expr { $$ = OPERATION(@$, LESS, $1, $3); }
    | expr '>' expr { $$ = OPERATION(@$, GREATER, $1, $3); }
    | expr AT_MOST expr { $$ = OPERATION(@$, AT_MOST, $1, $3); }
    | expr AT_LEAST expr { $$ = OPERATION(@$, AT_LEAST, $1, $3); }
    | expr EQUAL expr { $$ = OPERATION(@$, EQUAL, $1, $3); }
    | expr UNEQUAL expr { $$ = OPERATION(@$, UNEQUAL, $1, $3); }
    | expr JOIN expr { $$ = OPERATION(@$, JOIN, $1, $3); }
    | expr '+' expr { $$ = OPERATION(@$, ADD, $1, $3); }
    | expr '-' expr { $$ = OPERATION(@$, SUBTRACT, $1, $3); }
    | expr '*' expr { $$ = OPERATION(@$, MULTIPLY, $1, $3); }
    | expr '/' expr { $$ = OPERATION(@$, DIVIDE, $1, $3); }
    | expr '%' expr { $$ = OPERATION(@$, REMAINDER, $1, $3); }
    | expr '@' expr { $$ = OPERATION(@$, PRODUCT, $1, $3); }
    | '-' expr %prec NEGATION { $$ = OPERATION(@$, NEGATE, $2, NULL); }
    | expr '^' expr { $$ = OPERATION(@$, POWER, $1, $3); }
    ;

operand:
      NUMBER
    | TEXT { $$ = EXPR(EXPR_TEXT, @$, .text = $1); }
    | NAME { $$ = EXPR(EXPR_NAME, @$, .name = {.text = $1}); }
    | operand '.' NAME { $$ = EXPR(EXPR_MEMBER, @$, .member = {$1, $3}); }
    | operand '(' arguments ')' { $$ = EXPR(EXPR_CALL, @$, .apply = {$1, $3}); }
    | operand '(' comprehension ')'
      { $$ = EXPR(EXPR_CALL, @$, .apply = {.subject = $1}); SINGLE($$->apply.arguments, (Item){.value = $3}); }
    | operand '[' indices ']' { $$ = EXPR(EXPR_INDEX, @$, .apply = {$1, $3}); }
    | '(' expr ')' { $$ = $2; }
    | '(' element_list ',' element ')' { $$ = EXPR(EXPR_TUPLE, @$, .items = $2); APPEND($$->items, $2, $4); }
    | '[' elements ']' { $$ = EXPR(EXPR_LIST, @$, .items = $2); }
    | '[' comprehension ']' { $$ = $2; $$->span = @$; }
    | '{' '}' { $$ = EXPR(EXPR_RECORD, @$, .items = {0}); }
    | '{' fields '}' { $$ = EXPR(EXPR_RECORD, @$, .items = $2); }
    | '{' fields ',' '}' { $$ = EXPR(EXPR_RECORD, @$, .items = $2); }
    | '{' some_statements expr '}' { $$ = EXPR(EXPR_BLOCK, @$, .block = {$2, $3, NULL}); }
    ;

range: expr | expr RANGE expr { $$ = EXPR(EXPR_RANGE, @$, .operation = {.left = $1, .right = $3}); } ;
indices: range { SINGLE($$, (Item){.value = $1}); } | indices ',' range { APPEND($$, $1, (Item){.value = $3}); } ;

comprehension:
      generators ':' expr { $$ = EXPR(EXPR_COMPREHENSION, @$, .comprehension = {$1, $3}); }
    | binder ':' expr
      { $$ = EXPR(EXPR_COMPREHENSION, @$, .comprehension = {.body = $3});
        SINGLE($$->comprehension.generators, (Generator){.binder = $1}); }
    ;
generators: generator { SINGLE($$, $1); } | generators ',' generator { APPEND($$, $1, $3); } ;
generator: binder IN range { $$ = (Generator){.binder = $1, .range = $3}; } ;

arguments: %empty { $$ = (Items){0}; } | argument_list | argument_list ',' ;
argument_list: argument { SINGLE($$, $1); } | argument_list ',' argument { APPEND($$, $1, $3); } ;
argument: element | NAME '=' expr { $$ = (Item){$1, @1, $3, NULL}; } ;

elements: %empty { $$ = (Items){0}; } | element_list | element_list ',' ;
element_list: element { SINGLE($$, $1); } | element_list ',' element { APPEND($$, $1, $3); } ;
element: expr { $$ = (Item){.value = $1}; } ;

/* A comma ends a field or continues its `from`, so the two lists are parsed as one. */
fields: field { SINGLE($$, $1); }
      | fields ',' field { APPEND($$, $1, $3); }
      | fields ',' expr
        { Expr *columns = $1.items[$1.count - 1].columns;
          if (columns)
              APPEND(columns->items, columns->items, (Item){.value = $3});
          else
              diagnostic_error(parser->diagnostics, @3, "a field is written `name: Space`"); }
      ;
field: field_name ':' expr { $$ = (Item){$1, @1, $3, NULL}; }
     | field_name ':' expr FROM element
       { $$ = (Item){$1, @1, $3, EXPR(EXPR_LIST, @5, .items = {0})}; SINGLE($$.columns->items, $5); }
     ;
field_name: NAME | TEXT ;

%%

/* Bison calls this only when its stack is full. */
static void yyerror(const Span *span, void *scanner, Parser *parser, const char *message) {
    (void)scanner;
    (void)message;
    diagnostic_error(parser->diagnostics, *span, "this is nested too deeply");
}

static const char *symbol_phrase(Arena *arena, yysymbol_kind_t symbol) {
    const char *name = yysymbol_name(symbol);
    if (symbol == YYSYMBOL_YYEOF)
        return "the end";
    return name[0] == '\'' ? arena_format(arena, "`%c`", name[1]) : name;
}

/* What may come next, leaving out the many ways to continue an expression that is already whole. */
static const char *expectation(Arena *arena, const yysymbol_kind_t *expected, int count) {
    bool has_operator = false;
    int marks = 0;
    for (int i = 0; i < count; i++) {
        if (expected[i] == YYSYMBOL_NUMBER)
            return "an expression";
        if (expected[i] == YYSYMBOL_MODEL)
            return "a declaration, such as `space` or `model`";
        has_operator |= expected[i] == YYSYMBOL_JOIN;
        marks += strstr("':' '=' '.'", yysymbol_name(expected[i])) != NULL;
    }
    /* After `{ name`, an assignment could follow too, but a record is far likelier. */
    if (marks == 3 && !has_operator)
        return "`:` after the field's name";
    const char *list = NULL;
    for (int i = 0; i < count; i++) {
        const char *phrase = symbol_phrase(arena, expected[i]);
        if (!has_operator || strstr("`;` `,` `:` `)` `]` `{` `}` `->` `then` `else` the end", phrase))
            list = list ? arena_format(arena, "%s or %s", list, phrase) : phrase;
    }
    return list ? list : "something else";
}

static int yyreport_syntax_error(const yypcontext_t *context, void *scanner, Parser *parser) {
    (void)scanner;
    yysymbol_kind_t expected[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, expected, YYNTOKENS);
    const char *wanted = expectation(parser->arena, expected, count);
    Span span = *yypcontext_location(context), before = parser->previous_span;
    const char *text = span.source->text;
    const char *found = yypcontext_token(context) == YYSYMBOL_YYEOF
                            ? "the end"
                            : arena_format(parser->arena, "`%.*s`", span.end - span.start, text + span.start);
    /* A mark missing at the end of a line belongs on that line, not on the next. */
    if (wanted[0] == '`' && strcspn(text + before.end, "\r\n") < (size_t)(span.start - before.end))
        span = (Span){span.source, before.end, before.end};
    diagnostic_error(parser->diagnostics, span, "expected %s, found %s", wanted, found);
    return 0;
}

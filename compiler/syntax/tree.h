/* The syntax tree. The parser builds it in an arena; name resolution fills in the fields marked so. */
#ifndef QAS_SYNTAX_TREE_H
#define QAS_SYNTAX_TREE_H

#include "support/diagnostic.h"

typedef struct Expr Expr;
typedef struct Statement Statement;
typedef struct Declaration Declaration;

/* The place where a local name is introduced. Uses of the name point to it. */
typedef struct Binder {
    const char *name;
    Span span;
    bool is_variable;
} Binder;

/* A call's argument, a record's field, a model's setting, or an element of a list. */
typedef struct Item {
    const char *name; /* or NULL */
    Span name_span;
    Expr *value;
    Expr *columns; /* the list after a field's `from`, or NULL */
} Item;

typedef struct Parameter {
    Binder *binder;
    Expr *type;     /* or NULL */
    Expr *fallback; /* or NULL */
    bool is_variadic;
} Parameter;

/* `i in range`. Without a range, resolution finds an `array[i]` to take it from. */
typedef struct Generator {
    Binder *binder;
    Expr *range;
    Expr *indexed; /* resolved */
    int axis;      /* resolved */
} Generator;

typedef VECTOR(Item) Items;
typedef VECTOR(Parameter) Parameters;
typedef VECTOR(Generator) Generators;
typedef VECTOR(Binder *) Binders;
typedef VECTOR(Statement *) Statements;
typedef VECTOR(Declaration *) Declarations;

typedef struct Function {
    const char *name; /* NULL for a lambda */
    Span span;
    Parameters parameters;
    Expr *body;                 /* NULL for a primitive */
    Binder *result, *cotangent; /* the custom derivative, if `derivative` is not NULL */
    Expr *derivative;
} Function;

typedef enum Operator {
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_PRODUCT,
    OPERATOR_POWER,
    OPERATOR_LESS,
    OPERATOR_AT_MOST,
    OPERATOR_GREATER,
    OPERATOR_AT_LEAST,
    OPERATOR_EQUAL,
    OPERATOR_UNEQUAL,
    OPERATOR_AND,
    OPERATOR_OR,
    OPERATOR_NOT,
    OPERATOR_NEGATE,
    OPERATOR_JOIN,
    OPERATOR_COMPOSE,
} Operator;

typedef enum ExprKind {
    EXPR_NUMBER,
    EXPR_TEXT,
    EXPR_NAME,
    EXPR_MEMBER,
    EXPR_CALL,
    EXPR_INDEX,
    EXPR_RANGE,
    EXPR_OPERATION,
    EXPR_LIST,
    EXPR_TUPLE,
    EXPR_RECORD,
    EXPR_CHOICES, /* `a | b`, as a parameter's type */
    EXPR_COMPREHENSION,
    EXPR_IF,
    EXPR_BLOCK,
    EXPR_LAMBDA,
} ExprKind;

struct Expr {
    ExprKind kind;
    Span span;
    union {
        struct {
            double value;
            bool is_integer;
        } number;
        const char *text;
        struct {
            const char *text;
            Binder *local;       /* resolved: a local, */
            Declaration *global; /* or a global, or neither for a word that a parameter may accept */
            bool binds;          /* resolved: a size in a parameter's type that gets its value here */
        } name;
        struct {
            Expr *object;
            const char *name;
        } member;
        struct {
            Expr *subject;
            Items arguments;
        } apply; /* a call or an index */
        struct {
            Operator which;
            Expr *left, *right; /* `right` is NULL for a prefix operator */
        } operation;            /* also a range */
        Items items;
        struct {
            Generators generators;
            Expr *body;
        } comprehension;
        struct {
            Expr *condition, *then, *otherwise;
        } branch;
        struct {
            Statements statements;
            Expr *result;
            Binder *checks; /* resolved: a hidden variable that each `require` in the block assigns */
        } block;
        Function *lambda;
    };
};

typedef enum StatementKind {
    STATEMENT_LET,
    STATEMENT_ASSIGN,
    STATEMENT_FOR,
    STATEMENT_IF,
    STATEMENT_REQUIRE,
} StatementKind;

struct Statement {
    StatementKind kind;
    Span span;
    union {
        struct {
            Binders binders; /* several take a tuple apart */
            Expr *value;
        } let;
        struct {
            Expr *place, *value;
        } assign;
        struct {
            Generator generator; /* `for` only */
            Expr *condition;     /* of the `if`, or after `until`, or NULL */
            Statements body, otherwise;
            Binders assigned; /* resolved: the outer variables that it changes */
        } control;
        struct {
            Expr *condition, *failure;
            Binder *checks; /* resolved */
        } require;
    };
};

typedef enum DeclarationKind {
    DECLARATION_IMPORT,
    DECLARATION_CONSTANT,
    DECLARATION_SPACE,
    DECLARATION_FUNCTION,
    DECLARATION_OBJECT, /* a geometry, feature, approximator, mixer or stage */
    DECLARATION_MODEL,
} DeclarationKind;

struct Declaration {
    DeclarationKind kind;
    const char *name; /* an import's path */
    Span span;        /* of the name */
    union {
        Expr *value;
        Function *function;
        struct {
            Parameters parameters;
            Expr *parent; /* or NULL */
            Declarations members;
            Binder *self;
        } object;
        struct {
            Expr *source, *target;
            Span random; /* nowhere unless the arrow is `-> random` */
            Items settings;
            Span opening; /* the `{` before the settings, or else the `;` */
        } model;
    };
};

/* Each copies its argument into the arena. */
Expr *expr_new(Arena *arena, Expr expr);
Statement *statement_new(Arena *arena, Statement statement);
Declaration *declaration_new(Arena *arena, Declaration declaration);
Function *function_new(Arena *arena, Function function);
Binder *binder_new(Arena *arena, const char *name, Span span);

#endif

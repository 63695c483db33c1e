/* The values of the language, as the compiler sees them while it specialises a program. Whatever is known at
 * compile time is computed at once; the rest is a node of the IR. */
#ifndef QAS_LOWER_VALUE_H
#define QAS_LOWER_VALUE_H

#include "ir/ir.h"
#include "syntax/tree.h"

typedef struct Value Value;
typedef struct Object Object;
typedef struct Scope Scope;
typedef VECTOR(Value) Values;

typedef enum ValueKind {
    VALUE_NONE,   /* no value at all */
    VALUE_NUMBER, /* a known bool, integer or real */
    VALUE_NODE,   /* a number or an array that is computed at run time */
    VALUE_TEXT,
    VALUE_LIST, /* a list of numbers becomes an array wherever one is needed */
    VALUE_TUPLE,
    VALUE_RECORD,
    VALUE_FUNCTION,
    VALUE_OBJECT,
    VALUE_RAGGED, /* an array whose length differs between rows */
    VALUE_PICK,   /* one of a list of texts, chosen at run time */
} ValueKind;

struct Value {
    ValueKind kind;
    Span origin; /* where the user wrote it, if they did */
    union {
        struct {
            double value;
            Scalar scalar;
        } number;
        struct {
            Node *node;
            const IrFunction *home;
            bool is_weak;   /* a real with no precision of its own: it takes that of whatever it meets */
            Values *picked; /* VALUE_PICK: the texts that `node` counts along */
        } node;
        const char *text;
        struct {
            Values items;
            Items *fields;  /* a record's names, and its `from` lists */
            Scope *scope;   /* in which those were written */
            int64_t extent; /* see `evaluator_extent`; 0 until it is measured */
        } list;
        struct {
            const Function *definition;
            Scope *scope;
        } function;
        Object *object;
        struct {
            Node *pool, *start, *length;
            /* If the pool is flat: the numbers in a row, and how many the pool has. */
            int width;
            Node *pool_size;
        } ragged;
    };
};

/* Bindings are never changed: an assignment adds one that hides the last. */
struct Scope {
    const Binder *binder;
    Value value;
    Scope *outer;
    bool is_default; /* an argument that was left out */
};

typedef struct Member {
    const Declaration *declaration;
    Value value;
} Member;

/* An instance of a geometry, feature, approximator, mixer or stage. */
struct Object {
    const Declaration *declaration;
    Scope *scope; /* its arguments */
    Object *parent;
    const char *stage;    /* the name under which its parameters go */
    Region *region;       /* where it was made */
    VECTOR(Member) known; /* the members computed so far */
    int64_t extent;
};

Value value_number(double number, Scalar scalar);
Value value_int(int64_t number);
Value value_bool(bool truth);
Value value_text(const char *text);
Value value_list(Values items);
Value value_texts(Arena *arena, Strings texts);
/* `names` has a name for each item. */
Value value_record(Arena *arena, const char *const *names, Values items);
Values values_new(Arena *arena, int count);

/* A list of the given values that lives to the end of the enclosing block. */
#define VALUES(...) ((Values){(Value[]){__VA_ARGS__}, COUNT_OF(((Value[]){__VA_ARGS__})), 0})

/* A number, an array, or a list that could be one. */
bool value_is_numeric(Value value);
/* Whether it holds nothing that is computed at run time. Functions and objects count as known. */
bool value_is_known(Value value);
bool value_equal(Value a, Value b);
Type ragged_type(Value ragged);
/* VALUE_NONE if the record has no such field. */
Value record_field(Value record, const char *name);

Scope *scope_bind(Arena *arena, Scope *outer, const Binder *binder, Value value);
/* VALUE_NONE if it is not bound. */
Value scope_find(const Scope *scope, const Binder *binder);

/* As it would be written in a source file; an array shows its type. */
const char *value_format(Arena *arena, Value value);
/* The same, with the arguments that were left to their defaults. */
const char *value_format_fully(Arena *arena, Value value);
/* For messages: "the text "a"", "an array real[3]". */
const char *value_describe(Arena *arena, Value value);
/* In quotes, unless it is a word. */
const char *field_name_format(Arena *arena, const char *name);
const char *shape_format(Arena *arena, Type type);

#endif

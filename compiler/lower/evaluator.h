/* Specialisation: runs a program on what is known, checks its shapes as it goes, and leaves the rest as IR.
 *
 * An error is reported and then abandons the evaluation, back to the nearest `evaluator_try`. Everything
 * lives in arenas, so nothing leaks. */
#ifndef QAS_LOWER_EVALUATOR_H
#define QAS_LOWER_EVALUATOR_H

#include "check/program.h"
#include "ir/build.h"
#include "kernel.h"
#include "lower/value.h"

#include <setjmp.h>

enum { MAX_LIST_LENGTH = 1 << 16 };

/* An array that fitting finds: by gradient descent, or in one go by a named fitter. */
typedef struct TensorPlan {
    const char *name;
    Node *node;         /* an argument of the trace */
    const char *fitter; /* NULL if it is trained */
    Nodes inputs;       /* what the fitter sees of each row, or the one value that training starts from */
    Node *filter;       /* true for the rows that the fitter sees; NULL for all */
    double noise;       /* the spread of the random part of that start */
    Span span;
    double decay;              /* its share of the weight decay */
    const StoredTensor *given; /* its values, if they come from a file and not from the rows */
} TensorPlan;

/* Why a row can fail. A failure code holds its position in the list. */
typedef struct Reason {
    Status status;
    const char *message;
    const char *stage;
} Reason;

/* Something that the library says holds, to be tested on samples. */
typedef struct Claim {
    Node *holds;
    Strings witness_names;
    Nodes witnesses;
    Diagnostic error; /* if it does not */
} Claim;

typedef VECTOR(TensorPlan) TensorPlans;
typedef VECTOR(Reason) Reasons;
typedef struct Callee Callee;

typedef struct Frame {
    Span call;
    const struct Frame *caller;
} Frame;

/* What a nested evaluation may change, and an abandoned one must put back. */
typedef struct Context {
    Builder *builder;
    const Frame *frame;
    const char *stage; /* prefixes the names of tensors and reasons */
    Node *filter;      /* for the states that are declared here */
    int depth;
    jmp_buf *escape;
} Context;

typedef struct Evaluator {
    Arena *arena;
    Program *program;
    Diagnostics *diagnostics;
    Context context;
    Builder trace;             /* the outermost function */
    const Source *calculation; /* the expression given to `calc`, whose points are written in their layouts */
    bool is_single;            /* the model's working precision */
    int64_t steps, items_made, items_visited;
    VECTOR(Member) constants;
    VECTOR(Callee *) callees;
    TensorPlans tensors;
    Reasons reasons;
    Node *progress; /* the argument that tells how far training has come, if this is a model's trace */
    Node *pool, *pool_size; /* likewise, for the paths; see runtime/sequence.h */
    VECTOR(Claim) claims;
    Nodes draws;           /* the arguments that take random numbers */
    Nodes note_conditions; /* for `calc`, with their messages */
    Strings notes;
} Evaluator;

Evaluator *evaluator_new(Arena *arena, Program *program, const char *trace_name);
/* Runs `action`, and returns false if it was abandoned. An error that has no place in the user's files is
 * shown at `blame`. */
bool evaluator_try(Evaluator *ev, Span blame, void (*action)(Evaluator *, void *), void *argument);
/* The error is placed at the innermost call that the user wrote. */
Diagnostic *evaluator_error(Evaluator *ev, Span span, const char *format, ...) PRINTF_LIKE(3);
Span evaluator_place(const Evaluator *ev, Span span);
_Noreturn void evaluator_abandon(Evaluator *ev);
#define FAIL(ev, span, ...) (evaluator_error(ev, span, __VA_ARGS__), evaluator_abandon(ev))
/* Offers the nearest of `known`, or else lists them. */
_Noreturn void evaluator_fail_unknown(Evaluator *ev, Diagnostic *error, const char *name, Strings known);
/* Counts a step against the limits on time and nesting; `evaluator_leave` ends it. */
void evaluator_enter(Evaluator *ev, Span span);
void evaluator_leave(Evaluator *ev);
/* The size of a value written out in full, which bounds any walk over it. Parts can be shared, so that can
 * double with each step; past a limit it is an error. The value remembers it. */
int64_t evaluator_extent(Evaluator *ev, Value *value, Span span);
/* Counts a walk over the value against the limit on time. */
void evaluator_visit(Evaluator *ev, Value value, Span span);

/* expression.c */
Value evaluate(Evaluator *ev, Scope *scope, const Expr *expr);
Value evaluate_global(Evaluator *ev, const Declaration *declaration, Span use);
/* The compiler's hooks into the library go through this. */
const Declaration *library_find(Evaluator *ev, const char *name);

/* call.c */
typedef struct Argument {
    const char *name; /* or NULL */
    Span name_span;
    const Expr *expr; /* not yet evaluated, since a bare word may be a choice; or NULL */
    Value value;
} Argument;

typedef struct Arguments {
    Argument *items;
    int count;
    Scope *scope; /* of their expressions */
    Span span;    /* of the call */
} Arguments;

Arguments arguments_written(Evaluator *ev, Scope *scope, Items items, Span span);
Arguments arguments_given(Evaluator *ev, Values values, Span span);
/* Binds every parameter. `owner` and `noun` ("argument") are for messages. */
Scope *arguments_bind(Evaluator *ev, Arguments arguments, Parameters parameters, Scope *scope,
                      const char *owner, const char *noun);
Value call_value(Evaluator *ev, Value callee, Arguments arguments);
/* Calls a function, or makes an object. */
Value call_declaration(Evaluator *ev, const Declaration *declaration, Arguments arguments);
Value call_library(Evaluator *ev, const char *name, Values arguments, Span span);
/* The same from outside any evaluation. After an error, which is reported, the value is zeroed. */
Value ask_library(Evaluator *ev, const char *name, Values arguments, Span span);

/* parameter_type.c: checks an argument, converts it in place, and binds the sizes that its type names. */
Scope *parameter_accept(Evaluator *ev, const Parameter *parameter, Value *value, Scope *scope, Span span);

/* object.c */
Value object_new(Evaluator *ev, const Declaration *declaration, Arguments arguments, const char *noun);
bool object_extends(const Object *object, const char *library_name);
/* Of a record or an object. VALUE_NONE if there is no such member. */
Value member_find(Evaluator *ev, Value owner, const char *name);
/* The object, or the one that it extends, that has the member; its arguments count as members too. */
const Object *member_owner(Value owner, const char *name);
bool member_exists(Value owner, const char *name);
Value member_get(Evaluator *ev, Value owner, const char *name, Span span);
Value member_call(Evaluator *ev, Value owner, const char *name, Values arguments, Span span);
/* A geometry, or a record of spaces as their product. */
Value value_as_space(Evaluator *ev, Value value, Span span);

/* callee.c: a function with a custom derivative stays a call in the IR. `scope` holds its arguments. */
Value call_with_derivative(Evaluator *ev, Value function, Scope *scope, Span span);

/* primitive.c */
Value call_primitive(Evaluator *ev, const Function *function, Scope *scope, Span span);

/* convert.c */
/* Arithmetic happens in the highest class among its operands. */
typedef enum Class { CLASS_BOOL, CLASS_INT, CLASS_WEAK, CLASS_SINGLE, CLASS_DOUBLE } Class;

Class value_class(Evaluator *ev, Value value, Span span);
Node *value_to_node(Evaluator *ev, Value value, Class class, Span span);
Value value_of_node(Evaluator *ev, Node *node, Class class);
/* The shape of a numeric value. */
Type value_shape(Evaluator *ev, Value value, Span span);
Node *value_to_condition(Evaluator *ev, Value value, Span span);
Node *value_to_position(Evaluator *ev, Value value, Span span);
/* These want a value that is known at compile time. `what` names it in the message. */
int value_to_int(Evaluator *ev, Value value, int least, const char *what, Span span);
double value_to_number(Evaluator *ev, Value value, const char *what, Span span);
const char *value_to_text(Evaluator *ev, Value value, const char *what, Span span);
Values value_to_items(Evaluator *ev, Value value, const char *what, Span span);
Type value_to_type(Evaluator *ev, Value sizes, Span span);
/* `count` of that type, refused if it is too large. */
Type checked_stack(Evaluator *ev, Type type, int64_t count, Span span);

/* The numeric parts of tuples and records, in order, and the same structure with other parts. */
void value_leaves(Evaluator *ev, Value value, Values *leaves);
Value value_with_leaves(Evaluator *ev, Value value, const Value **next_leaf);
/* Whether two values differ only in the numbers they hold. */
bool value_same_form(Evaluator *ev, Value a, Value b, Span span);

/* operator.c */
Value operate(Evaluator *ev, Operator which, Value left, Value right, Span span);
/* An elementwise op of the IR, with promotion, broadcasting and folding. */
Value operate_elementwise(Evaluator *ev, Op op, Values operands, Span span);
Value operate_product(Evaluator *ev, Value left, Value right, Span span);
/* Joins arrays along their first axis; a scalar counts as one element. */
Value operate_concatenate(Evaluator *ev, Values parts, Span span);

/* index.c */
Value value_length(Evaluator *ev, Value value, Span span);
Value value_row(Evaluator *ev, Value array, Value position, Span span);
Value value_rows(Evaluator *ev, Value array, Value start, int length, Span span);
Value evaluate_index(Evaluator *ev, Scope *scope, const Expr *expr);
Scope *execute_assignment(Evaluator *ev, Scope *scope, const Statement *statement);

/* control.c */
Value evaluate_block(Evaluator *ev, Scope *scope, const Expr *expr);
Value evaluate_if(Evaluator *ev, Scope *scope, const Expr *expr);
Scope *execute(Evaluator *ev, Scope *scope, Statements statements);
/* Runs `branch` once for each case, each in a region of its own, and merges what they return. */
Value evaluate_switch(Evaluator *ev, Node *selector, int count, Value (*branch)(Evaluator *, int, void *),
                      void *argument, Span span);
/* The values of some variables as one tuple, and the reverse. */
Value variables_read(Evaluator *ev, const Scope *scope, Binders variables);
Scope *variables_write(Evaluator *ev, Scope *scope, Binders variables, Value tuple);
/* A check that follows the check `earlier`. `failure` is a record with a status and a message. */
Node *require_new(Evaluator *ev, Node *holds, Value failure, Node *earlier, Span span);

/* iterate.c */
Value evaluate_comprehension(Evaluator *ev, Scope *scope, const Expr *expr);
Scope *execute_for(Evaluator *ev, Scope *scope, const Statement *statement);

#endif

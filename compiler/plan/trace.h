/* One plan of a model, specialised into one graph. Every function that fitting and prediction compile is cut
 * from that graph, so they cannot drift apart. */
#ifndef QAS_PLAN_TRACE_H
#define QAS_PLAN_TRACE_H

#include "plan/signature.h"
#include "sequence.h"

typedef struct Trace {
    Evaluator *evaluator;
    Signature signature;
    int plan;
    bool is_single;
    Node *x, *y; /* a row as it is written */

    /* What the library's `pipeline` gives. */
    Node *source, *target, *features, *label, *loss, *criterion, *point, *prediction;
    Node *errors;         /* the distance from the label, then each field's, then the scores */
    Node *trivial_errors; /* the distances alone, for a constant prediction */
    Strings score_names;
    Node *shares;          /* each label's probability, field by field; or NULL */
    Node *weights, *atoms; /* the predicted measure, with its atoms as they are written; or NULL */

    TensorPlans tensors; /* those that are given, those that a fitter sets, then the trained ones */
    Nodes tensor_nodes;
    int given_count, state_count; /* the states include the given ones */
} Trace;

/* The nodes that stand for INPUT_COLUMNS. */
#define INPUT_NODES(trace) (trace)->x, (trace)->evaluator->pool, (trace)->evaluator->pool_size
enum { INPUT_COLUMN_COUNT = 3 };

/* NULL after an error. */
Trace *trace_new(Arena *arena, Program *program, const Declaration *model, const Binding bindings[SIDE_COUNT],
                 int plan, bool is_single);

/* A function of `inputs` and the first `tensor_count` tensors. NULL, having reported it, if that is not
 * enough. */
IrFunction *trace_extract(const Trace *trace, const char *name, Nodes inputs, int tensor_count,
                          Nodes outputs);

/* Calls the library's `hook(X, Y, plans)`. VALUE_NONE after an error. */
Value trace_ask(const Trace *trace, const char *hook, Value plans);
Value trace_plan(const Trace *trace);

/* Why a row failed, from a kernel's failure code. */
const char *failure_message(Arena *arena, const Evaluator *ev, int32_t failure);

#endif

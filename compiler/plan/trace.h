/* One plan of a model, specialised into one graph. Every function that fitting and prediction compile is cut
 * from that graph, so they cannot drift apart. */
#ifndef QAS_PLAN_TRACE_H
#define QAS_PLAN_TRACE_H

#include "plan/signature.h"

/* The values that the library's `pipeline` names. */
#define TRACE_VALUES(X)                                                                                      \
    X(source) X(target) X(features) X(label) X(loss) X(errors) X(trivial_errors) X(distances) X(prediction)

typedef struct Trace {
    Evaluator *evaluator;
    Signature signature;
    int plan;
    bool is_single;
    Node *x, *y, *other; /* a row as it is written */
#define X(name) Node *name;
    TRACE_VALUES(X)
#undef X
    TensorPlans tensors; /* those that a fitter sets, then the trained ones */
    Nodes tensor_nodes;
    int state_count;
} Trace;

/* NULL after an error. */
Trace *trace_new(Arena *arena, Program *program, const Declaration *model, const Binding bindings[SIDE_COUNT],
                 int plan, bool is_single);

/* A function of `inputs` and the first `tensor_count` tensors. NULL, having reported it, if that is not
 * enough. */
IrFunction *trace_extract(const Trace *trace, const char *name, Nodes inputs, int tensor_count,
                          Nodes outputs);

/* Why a row failed, from a kernel's failure code. */
const char *failure_message(Arena *arena, const Evaluator *ev, int32_t failure);

#endif

/* A recipe of a model, specialised into one graph. Every function that fitting and prediction compile is cut
 * from that graph, so they cannot drift apart. */
#ifndef QAS_PLAN_TRACE_H
#define QAS_PLAN_TRACE_H

#include "plan/recipe.h"
#include "plan/signature.h"
#include "sequence.h"

typedef struct Trace {
    Evaluator *evaluator;
    Signature signature;
    Recipe recipe;
    Value plans; /* the recipe's, with their shares and knobs */
    bool is_single;
    Node *x, *y; /* a row as it is written */

    /* What the library's `pipeline` gives. */
    Value outputs; /* all of it, for functions that are traced later */
    Node *source, *target, *label, *loss, *criterion, *prediction;
    Node *features;      /* where the trained part starts; for a learner, its estimate comes first */
    Node *seen_features; /* the same, with zeros for that estimate */
    Node *opinion;       /* what an average takes from this model */
    struct {
        const char *method; /* NULL unless the recipe is one learner */
        Value knobs;
        Node *inputs, *aims, *piece;
        int piece_count;
        VECTOR(int) subjects; /* the widths of the runs of aims that are taught apart; a blank one is NaN */
    } lesson;
    Node *errors;         /* the distance from the label, then each field's, then the scores */
    Node *trivial_errors; /* the distances alone, for a constant prediction */
    Strings score_names;
    Node *shares;          /* each label's probability, field by field; or NULL */
    Node *weights, *atoms; /* the predicted measure, with its atoms as they are written; or NULL */

    TensorPlans
        tensors; /* those that are given, those that a fitter sets, the trained ones, then learners' tables */
    Nodes tensor_nodes;
    int given_count, state_count, trained_end; /* the states include the given ones */
} Trace;

/* The nodes that stand for INPUT_COLUMNS. */
#define INPUT_NODES(trace) (trace)->x, (trace)->evaluator->pool, (trace)->evaluator->pool_size
enum { INPUT_COLUMN_COUNT = 3 };

/* NULL after an error. */
Trace *trace_new(Arena *arena, Program *program, const Declaration *model, const Binding bindings[SIDE_COUNT],
                 Recipe recipe, bool is_single);

/* A function of `inputs` and the first `tensor_count` tensors. NULL, having reported it, if that is not
 * enough. */
IrFunction *trace_extract(const Trace *trace, const char *name, Nodes inputs, int tensor_count,
                          Nodes outputs);

/* Calls the library's `hook(X, Y, plans)`. VALUE_NONE after an error. */
Value trace_ask(const Trace *trace, const char *hook, Value plans);
/* The first of the recipe. */
Value trace_plan(const Trace *trace);
/* As `plans`, for another recipe of the same model. VALUE_NONE after an error. */
Value trace_recipe(const Trace *trace, Recipe recipe);
/* The arithmetic in one prediction, or infinity after an error. */
double trace_flops(const Trace *trace);
/* Which member of an average a tensor belongs to, and its name in that member's own trace. */
const char *tensor_name_in_member(Arena *arena, const char *name, int *member);

/* Why a row failed, from a kernel's failure code. */
const char *failure_message(Arena *arena, const Evaluator *ev, int32_t failure);

#endif

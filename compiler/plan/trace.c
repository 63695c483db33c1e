#include "plan/trace.h"

#include "ir/passes.h"
#include "plan/grid.h"

#include <string.h>

static Value row_argument(Evaluator *ev, const Side *side, Node **node) {
    *node = builder_argument(&ev->trace, type_vector(SCALAR_F64, side->width), ROLE_ROW);
    return value_of_node(ev, *node, CLASS_DOUBLE);
}

/* NULL for an empty list. */
static Node *optional_node(Evaluator *ev, Value outputs, const char *name, Span span) {
    Value value = member_get(ev, outputs, name, span);
    if (value.kind == VALUE_LIST && !value.list.items.count)
        return NULL;
    return value_to_node(ev, value, CLASS_DOUBLE, span);
}

static Node *named_node(Evaluator *ev, Value outputs, const char *name, Span span) {
    Value value = member_get(ev, outputs, name, span);
    return value_to_node(ev, value,
                         value_class(ev, value, span) == CLASS_SINGLE ? CLASS_SINGLE : CLASS_DOUBLE, span);
}

static bool has_type(const Node *node, Type type) {
    return node && type_equal(node->type, type);
}

/* A user's space, or the library in a fitted file, could give anything. */
static bool shapes_fit(const Trace *trace) {
    const Side *target = &trace->signature.sides[SIDE_TARGET];
    int labels = 0, atoms = trace->weights && trace->weights->type.rank ? trace->weights->type.sizes[0] : 0;
    for (int i = 0; i < target->count; i++)
        labels += field_choices(&target->fields[i]).count;
    return has_type(trace->prediction, trace->y->type) && has_type(trace->loss, type_scalar(SCALAR_F64)) &&
           has_type(trace->criterion, trace->loss->type) && has_type(trace->point, trace->label->type) &&
           has_type(trace->trivial_errors, type_vector(SCALAR_F64, 1 + target->count)) &&
           has_type(trace->errors, type_vector(SCALAR_F64, 1 + target->count + trace->score_names.count)) &&
           (!trace->shares || has_type(trace->shares, type_vector(SCALAR_F64, labels))) &&
           (!trace->weights || (has_type(trace->weights, type_vector(SCALAR_F64, atoms)) &&
                                has_type(trace->atoms, type_stacked(trace->y->type, atoms))));
}

static void run_pipeline(Evaluator *ev, void *argument) {
    Trace *trace = argument;
    const Side *source = &trace->signature.sides[SIDE_SOURCE], *target = &trace->signature.sides[SIDE_TARGET];
    Span span = trace->signature.declaration->span;
    Value plan = value_row(ev, value_list(trace->signature.plans), value_int(trace->plan), span);
    Value x = row_argument(ev, source, &trace->x), y = row_argument(ev, target, &trace->y);
    ev->is_single = trace->is_single;
    ev->pool = builder_argument(&ev->trace, type_vector(SCALAR_F64, SIZE_RAGGED), ROLE_POOL);
    ev->pool_size = builder_argument(&ev->trace, type_scalar(SCALAR_INT), ROLE_POOL);
    ev->progress = builder_argument(&ev->trace, type_scalar(SCALAR_F64), ROLE_ROW);
    Value written_y = y;
    x = row_on_fitted_grids(ev, source, x, span);
    y = row_on_fitted_grids(ev, target, y, span);
    Value outputs = call_library(ev, "pipeline", VALUES(source->space, target->space, plan, x, y), span);
    outputs = outputs_on_moved_grids(ev, target, written_y, outputs, span);
    trace->source = named_node(ev, outputs, "source", span);
    trace->target = named_node(ev, outputs, "target", span);
    trace->features = named_node(ev, outputs, "features", span);
    trace->label = named_node(ev, outputs, "label", span);
    trace->loss = named_node(ev, outputs, "loss", span);
    trace->criterion = named_node(ev, outputs, "criterion", span);
    trace->point = named_node(ev, outputs, "point", span);
    trace->prediction = named_node(ev, outputs, "prediction", span);
    trace->errors = named_node(ev, outputs, "errors", span);
    trace->trivial_errors = named_node(ev, outputs, "trivial_errors", span);
    trace->shares = optional_node(ev, outputs, "shares", span);
    trace->weights = optional_node(ev, outputs, "weights", span);
    trace->atoms = optional_node(ev, outputs, "atoms", span);
    Values names = value_to_items(ev, member_get(ev, outputs, "score_names", span), "the scores", span);
    for (int i = 0; i < names.count; i++)
        VECTOR_PUSH(ev->arena, &trace->score_names,
                    value_to_text(ev, names.items[i], "a score's name", span));
    if (!shapes_fit(trace))
        FAIL(ev, span, "in the target, `write` must give `width` numbers and `distance` must give one");
}

static void order_tensors(Arena *arena, Trace *trace) {
    TensorPlans found = trace->evaluator->tensors;
    enum { GIVEN, FITTED, TRAINED };
    for (int kind = GIVEN; kind <= TRAINED; kind++) {
        trace->given_count = trace->state_count;
        trace->state_count = trace->tensors.count;
        for (int i = 0; i < found.count; i++) {
            if (kind == (found.items[i].given ? GIVEN : found.items[i].fitter ? FITTED : TRAINED)) {
                VECTOR_PUSH(arena, &trace->tensors, found.items[i]);
                VECTOR_PUSH(arena, &trace->tensor_nodes, found.items[i].node);
            }
        }
    }
}

Trace *trace_new(Arena *arena, Program *program, const Declaration *model, const Binding bindings[SIDE_COUNT],
                 int plan, bool is_single) {
    Trace *trace = ARENA_NEW(arena, Trace);
    *trace = (Trace){
        .evaluator = evaluator_new(arena, program, model->name), .plan = plan, .is_single = is_single};
    if (!signature_evaluate(&trace->signature, trace->evaluator, model, bindings) ||
        !evaluator_try(trace->evaluator, model->span, run_pipeline, trace))
        return NULL;
    order_tensors(arena, trace);
    return trace;
}

IrFunction *trace_extract(const Trace *trace, const char *name, Nodes inputs, int tensor_count,
                          Nodes outputs) {
    Evaluator *ev = trace->evaluator;
    IrFunction *function = ir_extract(ev->arena, name, ev->trace.function, inputs,
                                      (Nodes){trace->tensor_nodes.items, tensor_count, 0}, outputs);
    if (!function)
        diagnostic_error(ev->diagnostics, trace->signature.declaration->span,
                         "this model's `%s` depends on something that is not known by then", name)
            ->help =
            "features and `state` cannot use a `param`, and a `param` cannot start from a single row";
    return function;
}

typedef struct Question {
    const Trace *trace;
    const char *hook;
    Value plans, answer;
} Question;

static void ask(Evaluator *ev, void *argument) {
    Question *question = argument;
    const Signature *signature = &question->trace->signature;
    question->answer = call_library(
        ev, question->hook,
        VALUES(signature->sides[SIDE_SOURCE].space, signature->sides[SIDE_TARGET].space, question->plans),
        signature->declaration->span);
}

Value trace_ask(const Trace *trace, const char *hook, Value plans) {
    Question question = {trace, hook, plans, {0}};
    evaluator_try(trace->evaluator, trace->signature.declaration->span, ask, &question);
    return question.answer;
}

Value trace_plan(const Trace *trace) {
    return trace->signature.plans.items[trace->plan];
}

const char *failure_message(Arena *arena, const Evaluator *ev, int32_t failure) {
    const Reason *reason = &ev->reasons.items[failure / FAILURE_REASON_STEP];
    const char *stage = reason->stage ? strchr(reason->stage, '.') : NULL;
    return stage ? arena_format(arena, "in the field `%.*s`, %s", (int)strcspn(stage + 1, "."), stage + 1,
                                reason->message)
                 : reason->message;
}

#include "plan/trace.h"

#include "ir/passes.h"

#include <string.h>

static Value row_argument(Evaluator *ev, const Side *side, Node **node) {
    *node = builder_argument(&ev->trace, type_vector(SCALAR_F64, side->width), ROLE_ROW);
    return value_of_node(ev, *node, CLASS_DOUBLE);
}

static Node *named_node(Evaluator *ev, Value outputs, const char *name, Span span) {
    Value value = member_get(ev, outputs, name, span);
    return value_to_node(ev, value,
                         value_class(ev, value, span) == CLASS_SINGLE ? CLASS_SINGLE : CLASS_DOUBLE, span);
}

static void run_pipeline(Evaluator *ev, void *argument) {
    Trace *trace = argument;
    const Side *source = &trace->signature.sides[SIDE_SOURCE], *target = &trace->signature.sides[SIDE_TARGET];
    Span span = trace->signature.declaration->span;
    Value plan = value_row(ev, value_list(trace->signature.plans), value_int(trace->plan), span);
    Value x = row_argument(ev, source, &trace->x), y = row_argument(ev, target, &trace->y),
          other = row_argument(ev, target, &trace->other);
    Value outputs = call_library(
        ev, "pipeline", VALUES(source->space, target->space, plan, value_bool(trace->is_single), x, y, other),
        span);
#define X(name) trace->name = named_node(ev, outputs, #name, span);
    TRACE_VALUES(X)
#undef X
    Type errors = type_vector(SCALAR_F64, 1 + target->count);
    if (!type_equal(trace->prediction->type, trace->y->type) ||
        !type_equal(trace->loss->type, type_scalar(SCALAR_F64)) || !type_equal(trace->errors->type, errors) ||
        !type_equal(trace->trivial_errors->type, errors) || !type_equal(trace->distances->type, errors))
        FAIL(ev, span, "in the target, `write` must give `width` numbers and `distance` must give one");
}

static void order_tensors(Arena *arena, Trace *trace) {
    TensorPlans found = trace->evaluator->tensors;
    for (int is_trained = 0; is_trained < 2; is_trained++) {
        trace->state_count = trace->tensors.count;
        for (int i = 0; i < found.count; i++) {
            if ((found.items[i].fitter == NULL) == is_trained) {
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

const char *failure_message(Arena *arena, const Evaluator *ev, int32_t failure) {
    const Reason *reason = &ev->reasons.items[failure / FAILURE_REASON_STEP];
    const char *stage = reason->stage ? strchr(reason->stage, '.') : NULL;
    return stage ? arena_format(arena, "in the field `%.*s`, %s", (int)strcspn(stage + 1, "."), stage + 1,
                                reason->message)
                 : reason->message;
}

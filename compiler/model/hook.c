#include "model/hook.h"

typedef struct HookCall {
    const char *hook;
    Values spaces;
    Span span;
    Node *first, *second, *result;
} HookCall;

static void call_hook(Evaluator *ev, void *argument) {
    HookCall *call = argument;
    Values arguments = {0};
    for (int i = 0; i < call->spaces.count; i++)
        VECTOR_PUSH(ev->arena, &arguments, call->spaces.items[i]);
    VECTOR_PUSH(ev->arena, &arguments, value_of_node(ev, call->first, CLASS_DOUBLE));
    VECTOR_PUSH(ev->arena, &arguments, value_of_node(ev, call->second, CLASS_DOUBLE));
    call->result =
        value_to_node(ev, call_library(ev, call->hook, arguments, call->span), CLASS_DOUBLE, call->span);
}

/* It joins the model's trace, where the spaces and the arrays that they have read already are. */
IrFunction *model_hook_function(Model *model, const char *hook, Values spaces, Type first, Type second) {
    const Trace *trace = model->trace;
    HookCall call = {.hook = hook, .spaces = spaces, .span = model->declaration->span};
    call.first = builder_argument(&trace->evaluator->trace, first, ROLE_ROW);
    call.second = builder_argument(&trace->evaluator->trace, second, ROLE_ROW);
    if (!evaluator_try(trace->evaluator, call.span, call_hook, &call))
        return NULL;
    return trace_extract(trace, hook, NODES(call.first, call.second), trace->tensors.count,
                         NODES(call.result));
}

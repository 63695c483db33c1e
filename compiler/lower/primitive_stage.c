/* Primitives that take functions, or that reach beyond one row: to fitting, and to the runtime. */
#include "ir/passes.h"
#include "lower/primitive.h"
#include "sequence.h"
#include "support/embedded.h"

#include <string.h>

static const char *staged_name(const PrimitiveCall *call, Value name) {
    const char *stage = call->ev->context.stage, *text = value_to_text(call->ev, name, "`name`", call->span);
    return stage ? arena_format(call->ev->arena, "%s.%s", stage, text) : text;
}

static Value within(const PrimitiveCall *call) {
    enum { NAME, ACTION, AT };
    Evaluator *ev = call->ev;
    const Context outer = ev->context;
    const Frame frame = {call->arguments[AT].origin, outer.frame};
    ev->context.stage = staged_name(call, call->arguments[NAME]);
    ev->context.frame = &frame;
    Value result = call_value(ev, call->arguments[ACTION], (Arguments){.span = call->span});
    ev->context = outer;
    return result;
}

static Value only_rows(const PrimitiveCall *call) {
    Evaluator *ev = call->ev;
    Node *outer = ev->context.filter;
    ev->context.filter = value_to_condition(ev, call->arguments[0], call->span);
    Value result = call_value(ev, call->arguments[1], (Arguments){.span = call->span});
    ev->context.filter = outer;
    return result;
}

static bool is_name_taken(const Evaluator *ev, const char *name) {
    for (int i = 0; i < ev->tensors.count; i++)
        if (strcmp(ev->tensors.items[i].name, name) == 0)
            return true;
    return false;
}

static Value tensor_add(const PrimitiveCall *call, TensorPlan tensor, Type type) {
    enum { MAX_TENSORS = 2000 };
    Evaluator *ev = call->ev;
    if (call->builder != &ev->trace)
        FAIL(ev, call->span, "a function with a derivative cannot declare what is fitted");
    for (const Region *region = call->builder->region; region->parent; region = region->parent) {
        if (!region->is_conditional) {
            evaluator_error(ev, call->span,
                            "this declares something fitted inside a loop, whose trips would all share it")
                ->help = "declare it before the loop, or loop over a list such as `upto(count)`";
            evaluator_abandon(ev);
        }
    }
    if (ev->tensors.count == MAX_TENSORS)
        FAIL(ev, call->span, "a model can have at most %d fitted arrays", MAX_TENSORS);
    for (int i = 0; i < tensor.inputs.count; i++)
        if (tensor.inputs.items[i]->region != ev->trace.function->body)
            FAIL(ev, call->span,
                 "what is fitted cannot start from a value computed inside a loop or a branch");
    tensor.span = call->builder->span;
    const char *name = tensor.name = staged_name(call, call->arguments[0]);
    for (int repeat = 2; is_name_taken(ev, tensor.name); repeat++)
        tensor.name = arena_format(ev->arena, "%s_%d", name, repeat);
    tensor.node = builder_argument(call->builder, type_with_scalar(type, SCALAR_F64),
                                   tensor.fitter ? ROLE_FIXED : ROLE_TRAINED);
    VECTOR_PUSH(ev->arena, &ev->tensors, tensor);
    return value_of_node(ev, tensor.node, CLASS_DOUBLE);
}

static Value param(const PrimitiveCall *call) {
    enum { START = 1, NOISE, DECAY };
    Evaluator *ev = call->ev;
    Node *start = value_to_node(ev, call->arguments[START], CLASS_DOUBLE, call->span);
    double fill = 0;
    if (node_is_constant(start, &fill) && call->builder == &ev->trace &&
        start->region != ev->trace.function->body) {
        /* A constant start may be written anywhere, so it is made again outside the branch. */
        Region *inner = builder_leave(call->builder, ev->trace.function->body);
        start = ir_filled(call->builder, start->type, fill);
        builder_return(call->builder, inner);
    }
    TensorPlan tensor = {.inputs = nodes_new(ev->arena, &start, 1),
                         .noise = value_to_number(ev, call->arguments[NOISE], "`noise`", call->span),
                         .decay = value_to_number(ev, call->arguments[DECAY], "`decay`", call->span)};
    return tensor_add(call, tensor, start->type);
}

static Value state(const PrimitiveCall *call) {
    enum { FITTER = 1, SHAPE, INPUTS };
    Evaluator *ev = call->ev;
    TensorPlan tensor = {.fitter = value_to_text(ev, call->arguments[FITTER], "`fitter`", call->span)};
    Values inputs = value_to_items(ev, call->arguments[INPUTS], "`inputs`", call->span);
    tensor.filter = ev->context.filter;
    if (tensor.filter && tensor.filter->region != ev->trace.function->body)
        FAIL(ev, call->span, "the rows of a state cannot be chosen inside a loop or a branch");
    for (int i = 0; i < inputs.count; i++)
        VECTOR_PUSH(ev->arena, &tensor.inputs, value_to_node(ev, inputs.items[i], CLASS_DOUBLE, call->span));
    return tensor_add(call, tensor, value_to_type(ev, call->arguments[SHAPE], call->span));
}

/* The function is traced into a region that nothing owns, and differentiation copies from there. */
static Value pullback(const PrimitiveCall *call) {
    enum { FUNCTION, POINT, COTANGENT };
    Evaluator *ev = call->ev;
    Span span = call->span;
    Class class = value_class(ev, call->arguments[POINT], span);
    class = MAX(class, CLASS_WEAK);
    Node *point = value_to_node(ev, call->arguments[POINT], class, span);
    Region *region = ir_open_branch(call->builder);
    Value input = value_of_node(ev, ir_add_parameter(call->builder, region, point->type), class);
    Value output = call_value(ev, call->arguments[FUNCTION], arguments_given(ev, VALUES(input), span));
    Class output_class = value_class(ev, output, span);
    output_class = MAX(output_class, CLASS_WEAK);
    Node *result = value_to_node(ev, output, output_class, span);
    ir_close(call->builder, NODES(result));

    Node *cotangent = value_to_node(ev, call->arguments[COTANGENT], output_class, span);
    if (!type_same_shape(cotangent->type, result->type))
        FAIL(ev, span, "the cotangent must be `%s`, like the function's result, not `%s`",
             shape_format(ev->arena, result->type), shape_format(ev->arena, cotangent->type));
    Nodes gradients = ir_pullback(call->builder, region, NODES(point), NODES(cotangent), ev->diagnostics);
    if (!gradients.count)
        evaluator_abandon(ev);
    return value_of_node(ev, gradients.items[0], class);
}

static Value for_descent(const PrimitiveCall *call) {
    call->builder->function->is_for_descent = true;
    return call->arguments[0];
}

static Value switch_case(Evaluator *ev, int number, void *argument) {
    const PrimitiveCall *call = argument;
    return call_value(ev, call->arguments[2], arguments_given(ev, VALUES(value_int(number)), call->span));
}

static Value switch_on(const PrimitiveCall *call) {
    int count = value_to_int(call->ev, call->arguments[1], 1, "`count`", call->span);
    return evaluate_switch(call->ev, value_to_position(call->ev, call->arguments[0], call->span), count,
                           switch_case, (void *)call, call->span);
}

static Value call_extern(const PrimitiveCall *call) {
    enum { NAME, INPUT, SHAPE, FAILURE, SCRATCH, TABLES };
    Evaluator *ev = call->ev;
    Span span = call->span;
    const char *name = value_to_text(ev, call->arguments[NAME], "`name`", span);
    if (!embedded_find(arena_format(ev->arena, "runtime/x86_64/primitive_%s.bc", name)))
        FAIL(ev, span, "the runtime has no function `%s`", name);
    Values tables = value_to_items(ev, call->arguments[TABLES], "`tables`", span);
    Nodes operands = nodes_new(ev->arena, NULL, 1 + tables.count);
    for (int i = 0; i < operands.count; i++)
        operands.items[i] =
            value_to_node(ev, i ? tables.items[i - 1] : call->arguments[INPUT], CLASS_DOUBLE, span);
    int scratch = value_to_int(ev, call->arguments[SCRATCH], 0, "`scratch_bytes`", span);
    Nodes results =
        ir_extern(call->builder, name, scratch, operands, value_to_type(ev, call->arguments[SHAPE], span));
    Node *succeeded = ir_binary(call->builder, OP_EQUAL, results.items[1], ir_int(call->builder, 0));
    Node *check = require_new(ev, succeeded, call->arguments[FAILURE],
                              ir_constant(call->builder, SCALAR_BOOL, 1), span);
    return value_of_node(ev, ir_after(call->builder, results.items[0], check), CLASS_DOUBLE);
}

static Value training_progress(const PrimitiveCall *call) {
    if (!call->ev->progress || call->builder != &call->ev->trace)
        FAIL(call->ev, call->span, "only a model's loss can know how far training has come");
    return value_of_node(call->ev, call->ev->progress, CLASS_DOUBLE);
}

static Value sequence(const PrimitiveCall *call) {
    Evaluator *ev = call->ev;
    Builder *b = call->builder;
    if (!ev->pool || b != &ev->trace || value_shape(ev, call->arguments[0], call->span).rank)
        FAIL(ev, call->span, "this is not the handle of a path in a model's source");
    Node *handle = value_to_node(ev, call->arguments[0], CLASS_DOUBLE, call->span),
         *limit = ir_constant(b, SCALAR_F64, (double)SEQUENCE_START_LIMIT);
    Node *points = ir_unary(b, OP_FLOOR, ir_binary(b, OP_DIVIDE, handle, limit));
    Node *start =
        ir_cast(b, ir_binary(b, OP_SUBTRACT, handle, ir_binary(b, OP_MULTIPLY, points, limit)), SCALAR_INT);
    Node *length = ir_binary(b, OP_MIN, ir_binary(b, OP_MAX, ir_cast(b, points, SCALAR_INT), ir_int(b, 0)),
                             ir_int(b, SEQUENCE_MOST_POINTS));
    return (Value){VALUE_RAGGED,
                   .ragged = {ev->pool, start, length,
                              value_to_int(ev, call->arguments[1], 1, "`width`", call->span), ev->pool_size}};
}

static Value discarding(const PrimitiveCall *call) {
    int tensors = call->ev->tensors.count;
    Value result = call_value(call->ev, call->arguments[0], (Arguments){.span = call->span});
    TensorPlans *declared = &call->ev->tensors;
    for (int i = tensors; i < declared->count; i++)
        if (declared->items[i].given) /* a space may have kept it */
            declared->items[tensors++] = declared->items[i];
    declared->count = tensors;
    return result;
}

const PrimitiveEntry stage_primitives[] = {
    {"within", within, 3, 0},
    {"only_rows", only_rows, 2, 0},
    {"param", param, 4, 0},
    {"state", state, 4, 0},
    {"pullback", pullback, 3, 0},
    {"for_descent", for_descent, 1, 0},
    {"switch", switch_on, 3, 0},
    {"runtime_call", call_extern, 6, 0},
    {"discarding", discarding, 1, 0},
    {"sequence", sequence, 2, 0},
    {"training_progress", training_progress, 0, 0},
    {0},
};

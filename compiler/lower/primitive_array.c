/* Primitives on numbers and arrays. */
#include "lower/primitive.h"

static Class class_at_least(const PrimitiveCall *call, Value value, Class least) {
    Class class = value_class(call->ev, value, call->span);
    if (class < least)
        return least;
    return class;
}

static Value elementwise(const PrimitiveCall *call) {
    return operate_elementwise(call->ev, (Op)call->variant,
                               (Values){(Value *)call->arguments, call->count, 0}, call->span);
}

/* A reduction, or a view that keeps the shape. */
static Value unary(const PrimitiveCall *call) {
    Class class = class_at_least(call, call->arguments[0], CLASS_INT);
    Node *x = value_to_node(call->ev, call->arguments[0], class, call->span);
    return value_of_node(call->ev, ir_unary(call->builder, (Op)call->variant, x), class);
}

static Value sum(const PrimitiveCall *call) {
    Value x = call->arguments[0];
    if (x.kind == VALUE_LIST) {
        Value result = value_int(0);
        for (int i = 0; i < x.list.items.count; i++)
            result =
                i ? operate(call->ev, OPERATOR_ADD, result, x.list.items.items[i], call->span)
                  : operate(call->ev, OPERATOR_MULTIPLY, x.list.items.items[0], value_int(1), call->span);
        return result;
    }
    Type type = value_shape(call->ev, x, call->span);
    if (type.rank <= 1)
        return unary(call);
    Node *ones = ir_filled(call->builder, type_vector(SCALAR_F64, type.sizes[0]), 1);
    return operate_product(call->ev, value_of_node(call->ev, ones, CLASS_WEAK), x, call->span);
}

static Value converted(const PrimitiveCall *call, Class class) {
    Node *x = value_to_node(call->ev, call->arguments[0], class_at_least(call, call->arguments[0], class),
                            call->span);
    Scalar scalar = class == CLASS_INT ? SCALAR_INT : class == CLASS_SINGLE ? SCALAR_F32 : SCALAR_F64;
    return value_of_node(call->ev, ir_cast(call->builder, x, scalar), class);
}

static Value convert(const PrimitiveCall *call) {
    return converted(call, (Class)call->variant);
}

static Value like(const PrimitiveCall *call) {
    return converted(call, class_at_least(call, call->arguments[1], CLASS_WEAK));
}

static Value in_working_precision(const PrimitiveCall *call) {
    return converted(call, call->ev->is_single ? CLASS_SINGLE : CLASS_DOUBLE);
}

static Value is_single(const PrimitiveCall *call) {
    return value_bool(value_class(call->ev, call->arguments[0], call->span) == CLASS_SINGLE);
}

static Value shape(const PrimitiveCall *call) {
    Type type = value_shape(call->ev, call->arguments[0], call->span);
    Values sizes = values_new(call->ev->arena, type.rank);
    for (int axis = 0; axis < type.rank; axis++)
        sizes.items[axis] = value_int(type.sizes[axis]);
    return value_list(sizes);
}

static Value length(const PrimitiveCall *call) {
    return value_length(call->ev, call->arguments[0], call->span);
}

static Value reshape(const PrimitiveCall *call) {
    Evaluator *ev = call->ev;
    Class class = value_class(ev, call->arguments[0], call->span);
    Node *x = value_to_node(ev, call->arguments[0], class, call->span);
    Type type = type_with_scalar(value_to_type(ev, call->arguments[1], call->span), x->type.scalar);
    bool repeats = call->variant == OP_BROADCAST;
    if (repeats ? !type_is_suffix(x->type, type) : type_elements(x->type) != type_elements(type))
        FAIL(ev, call->span, "cannot %s `%s` to `%s`", repeats ? "broadcast" : "reshape",
             shape_format(ev->arena, x->type), shape_format(ev->arena, type));
    return value_of_node(
        ev, repeats ? ir_broadcast(call->builder, x, type) : ir_reshape(call->builder, x, type), class);
}

static Value transpose(const PrimitiveCall *call) {
    Class class = value_class(call->ev, call->arguments[0], call->span);
    Node *x = value_to_node(call->ev, call->arguments[0], class, call->span);
    if (x->type.rank < 2)
        FAIL(call->ev, call->span, "cannot transpose `%s`, which is not a matrix",
             shape_format(call->ev->arena, x->type));
    return value_of_node(call->ev, ir_transpose(call->builder, x), class);
}

static Value slice(const PrimitiveCall *call) {
    int count = value_to_int(call->ev, call->arguments[2], 0, "`count`", call->span);
    return value_rows(call->ev, call->arguments[0], call->arguments[1], count, call->span);
}

static Value concat(const PrimitiveCall *call) {
    return operate_concatenate(call->ev, value_to_items(call->ev, call->arguments[0], "`parts`", call->span),
                               call->span);
}

const PrimitiveEntry array_primitives[] = {
    {"abs", elementwise, 1, OP_ABS},
    {"sqrt", elementwise, 1, OP_SQRT},
    {"floor", elementwise, 1, OP_FLOOR},
    {"round", elementwise, 1, OP_ROUND},
    {"pow2", elementwise, 1, OP_POW2},
    {"exponent", elementwise, 1, OP_EXPONENT},
    {"min", elementwise, 2, OP_MIN},
    {"max", elementwise, 2, OP_MAX},
    {"select", elementwise, 3, OP_SELECT},
    {"sum", sum, 1, OP_SUM},
    {"total", unary, 1, OP_SUM},
    {"least", unary, 1, OP_LEAST},
    {"largest", unary, 1, OP_LARGEST},
    {"detach", unary, 1, OP_DETACH},
    {"checkpoint", unary, 1, OP_CHECKPOINT},
    {"int", convert, 1, CLASS_INT},
    {"single", convert, 1, CLASS_SINGLE},
    {"double", convert, 1, CLASS_DOUBLE},
    {"like", like, 2, 0},
    {"is_single", is_single, 1, 0},
    {"in_working_precision", in_working_precision, 1, 0},
    {"shape", shape, 1, 0},
    {"len", length, 1, 0},
    {"reshape", reshape, 2, OP_RESHAPE},
    {"broadcast", reshape, 2, OP_BROADCAST},
    {"transpose", transpose, 1, 0},
    {"slice", slice, 3, 0},
    {"concat", concat, 1, 0},
    {0},
};

/* The typing rule of each simple operation, as the function that builds it. */
#include "ir/build.h"

static Node *build(Builder *builder, Op op, Type type, Nodes operands) {
    return ir_build(builder, op, type, operands, (Attributes){0});
}

Node *ir_constant(Builder *builder, Scalar scalar, double value) {
    Attributes attributes = {.constant = scalar == SCALAR_F32 ? (float)value : value};
    if (!scalar_is_real(scalar))
        attributes.constant += 0.0; /* an integer has only one zero */
    return ir_build(builder, OP_CONSTANT, type_scalar(scalar), (Nodes){0}, attributes);
}

Node *ir_int(Builder *builder, int64_t value) {
    return ir_constant(builder, SCALAR_INT, (double)value);
}

Node *ir_filled(Builder *builder, Type type, double value) {
    return ir_broadcast(builder, ir_constant(builder, type.scalar, value), type);
}

Node *ir_table(Builder *builder, Type type, const double *elements) {
    return ir_build(builder, OP_TABLE, type, (Nodes){0}, (Attributes){.table = elements});
}

Node *ir_unary(Builder *builder, Op op, Node *x) {
    return build(builder, op, op_infos[op].flags & OPF_REDUCES ? type_scalar(x->type.scalar) : x->type,
                 NODES(x));
}

static Type wider(Type a, Type b) {
    return a.rank >= b.rank ? a : b;
}

Node *ir_binary(Builder *builder, Op op, Node *x, Node *y) {
    Type type = wider(x->type, y->type);
    x = ir_broadcast(builder, x, type);
    y = ir_broadcast(builder, y, type);
    return build(builder, op, op_infos[op].flags & OPF_COMPARES ? type_with_scalar(type, SCALAR_BOOL) : type,
                 NODES(x, y));
}

Node *ir_select(Builder *builder, Node *condition, Node *then, Node *otherwise) {
    Type type =
        type_with_scalar(wider(condition->type, wider(then->type, otherwise->type)), then->type.scalar);
    condition = ir_broadcast(builder, condition, type);
    then = ir_broadcast(builder, then, type);
    otherwise = ir_broadcast(builder, otherwise, type);
    return build(builder, OP_SELECT, type, NODES(condition, then, otherwise));
}

Node *ir_cast(Builder *builder, Node *x, Scalar scalar) {
    return build(builder, OP_CAST, type_with_scalar(x->type, scalar), NODES(x));
}

Node *ir_clamp(Builder *builder, Node *x, int64_t low, int64_t high) {
    x = ir_binary(builder, OP_MAX, x, ir_int(builder, low));
    return ir_binary(builder, OP_MIN, x, ir_int(builder, high));
}

Node *ir_broadcast(Builder *builder, Node *x, Type shape) {
    return build(builder, OP_BROADCAST, type_with_scalar(shape, x->type.scalar), NODES(x));
}

Node *ir_reshape(Builder *builder, Node *x, Type shape) {
    return build(builder, OP_RESHAPE, type_with_scalar(shape, x->type.scalar), NODES(x));
}

Node *ir_transpose(Builder *builder, Node *x) {
    Type type = x->type;
    type.sizes[0] = x->type.sizes[1];
    type.sizes[1] = x->type.sizes[0];
    return build(builder, OP_TRANSPOSE, type, NODES(x));
}

Node *ir_index(Builder *builder, Node *array, Node *position) {
    return build(builder, OP_INDEX, type_row(array->type), NODES(array, position));
}

Node *ir_slice(Builder *builder, Node *array, Node *start, int length) {
    return build(builder, OP_INDEX, type_stacked(type_row(array->type), length), NODES(array, start));
}

Node *ir_update(Builder *builder, Node *array, Node *position, Node *part) {
    return build(builder, OP_UPDATE, array->type, NODES(array, position, part));
}

Node *ir_stack(Builder *builder, Nodes rows) {
    return build(builder, OP_STACK, type_stacked(rows.items[0]->type, rows.count), rows);
}

Node *ir_concatenate(Builder *builder, Nodes parts) {
    int rows = 0;
    for (int i = 0; i < parts.count; i++)
        rows += parts.items[i]->type.sizes[0];
    return build(builder, OP_CONCATENATE, type_stacked(type_row(parts.items[0]->type), rows), parts);
}

Node *ir_contract(Builder *builder, Node *left, Node *right) {
    Type type = type_matrix(left->type.scalar, left->type.sizes[0], right->type.sizes[1]);
    return build(builder, OP_CONTRACT, type, NODES(left, right));
}

Node *ir_after(Builder *builder, Node *value, Node *requirement) {
    return build(builder, OP_AFTER, value->type, NODES(value, requirement));
}

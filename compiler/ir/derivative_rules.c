/* The derivative of each simple operation. */
#include "ir/derivative.h"

#include <assert.h>

static Node *value_of(const Sweep *sweep, Node *node) {
    return rewriter_get(&sweep->forward, node);
}

static Node *operand_value(const Sweep *sweep, const Node *node, int position) {
    return value_of(sweep, node->operands.items[position]);
}

/* Sends the cotangent to one of two operands. Selection keeps a NaN out of the other. */
static void route(Sweep *sweep, const Node *node, Node *to_second, int first, int second) {
    Node *g = sweep->cotangents[node->id], *zero = sweep_zero(sweep, node->type);
    sweep_add(sweep, node->operands.items[second], ir_select(sweep->builder, to_second, g, zero));
    sweep_add(sweep, node->operands.items[first], ir_select(sweep->builder, to_second, zero, g));
}

static void derive_elementwise(Sweep *sweep, Node *node) {
    Builder *b = sweep->builder;
    Node *const *operands = node->operands.items;
    Node *g = sweep->cotangents[node->id], *result = value_of(sweep, node);
    Node *x = operand_value(sweep, node, 0), *y = operand_value(sweep, node, node->operands.count - 1);
    switch (node->op) {
    case OP_NEGATE: sweep_add(sweep, operands[0], ir_unary(b, OP_NEGATE, g)); break;
    case OP_CAST: sweep_add(sweep, operands[0], ir_cast(b, g, x->type.scalar)); break;
    case OP_SQRT:
        sweep_add(sweep, operands[0], ir_binary(b, OP_DIVIDE, g, ir_binary(b, OP_ADD, result, result)));
        break;
    case OP_ABS: {
        Node *zero = sweep_zero(sweep, node->type),
             *positive = ir_select(b, ir_binary(b, OP_LESS, zero, x), g, zero);
        Node *is_negative = ir_binary(b, OP_LESS, x, zero);
        sweep_add(sweep, operands[0], ir_select(b, is_negative, ir_unary(b, OP_NEGATE, g), positive));
        break;
    }
    case OP_ADD:
    case OP_SUBTRACT:
        sweep_add(sweep, operands[0], g);
        sweep_add(sweep, operands[1], node->op == OP_ADD ? g : ir_unary(b, OP_NEGATE, g));
        break;
    case OP_MULTIPLY:
        sweep_add(sweep, operands[0], ir_binary(b, OP_MULTIPLY, g, y));
        sweep_add(sweep, operands[1], ir_binary(b, OP_MULTIPLY, g, x));
        break;
    case OP_DIVIDE: {
        Node *share = ir_binary(b, OP_DIVIDE, g, y);
        sweep_add(sweep, operands[0], share);
        sweep_add(sweep, operands[1], ir_unary(b, OP_NEGATE, ir_binary(b, OP_MULTIPLY, share, result)));
        break;
    }
    case OP_MIN: route(sweep, node, ir_binary(b, OP_LESS, y, x), 0, 1); break;
    case OP_MAX: route(sweep, node, ir_binary(b, OP_LESS, x, y), 0, 1); break;
    default: assert(node->op == OP_SELECT); route(sweep, node, x, 2, 1);
    }
}

static void derive_broadcast(Sweep *sweep, Node *node) {
    Builder *b = sweep->builder;
    Node *g = sweep->cotangents[node->id], *x = node->operands.items[0];
    int width = (int)type_elements(x->type), copies = (int)(type_elements(node->type) / width);
    if (width == 1) {
        g = ir_unary(b, OP_SUM, g);
    } else {
        Node *ones = ir_filled(b, type_matrix(g->type.scalar, 1, copies), 1);
        g = ir_contract(b, ones, ir_reshape(b, g, type_matrix(g->type.scalar, copies, width)));
    }
    sweep_add(sweep, x, ir_reshape(b, g, x->type));
}

static void derive_view(Sweep *sweep, Node *node) {
    Node *g = sweep->cotangents[node->id], *x = node->operands.items[0];
    sweep_add(sweep, x,
              node->op == OP_TRANSPOSE ? ir_transpose(sweep->builder, g)
                                       : ir_reshape(sweep->builder, g, x->type));
}

static Node *part_of(Builder *builder, Node *array, Node *position, Type part) {
    return ir_build(builder, OP_INDEX, part, NODES(array, position), (Attributes){0});
}

/* Adds to one part of the array's cotangent, so that the cost is that of the part. */
static void derive_index(Sweep *sweep, Node *node) {
    Builder *b = sweep->builder;
    const Node *array = node->operands.items[0];
    Node *whole = sweep_cotangent(sweep, array), *position = operand_value(sweep, node, 1);
    Node *part = ir_binary(b, OP_ADD, part_of(b, whole, position, node->type), sweep->cotangents[node->id]);
    sweep->cotangents[array->id] = ir_update(b, whole, position, part);
}

static void derive_update(Sweep *sweep, Node *node) {
    Node *g = sweep->cotangents[node->id], *position = operand_value(sweep, node, 1),
         *part = node->operands.items[2];
    sweep_add(sweep, part, part_of(sweep->builder, g, position, part->type));
    sweep_add(sweep, node->operands.items[0],
              ir_update(sweep->builder, g, position, sweep_zero(sweep, part->type)));
}

static void derive_join(Sweep *sweep, Node *node) {
    for (int i = 0, start = 0; i < node->operands.count; i++) {
        const Node *part = node->operands.items[i];
        sweep_add(
            sweep, part,
            part_of(sweep->builder, sweep->cotangents[node->id], ir_int(sweep->builder, start), part->type));
        start += node->op == OP_STACK ? 1 : part->type.sizes[0];
    }
}

static void derive_reduction(Sweep *sweep, Node *node) {
    Builder *b = sweep->builder;
    Node *g = sweep->cotangents[node->id], *x = operand_value(sweep, node, 0);
    if (node->op != OP_SUM) {
        /* Ties share the cotangent. */
        Node *is_extreme = ir_binary(b, OP_EQUAL, x, value_of(sweep, node));
        Node *ties = ir_unary(b, OP_SUM, ir_cast(b, is_extreme, x->type.scalar));
        Node *share = ir_binary(b, OP_DIVIDE, g, ties);
        g = ir_select(b, is_extreme, share, sweep_zero(sweep, x->type));
    }
    sweep_add(sweep, node->operands.items[0], ir_broadcast(b, g, x->type));
}

/* A weight's gradient goes straight to its total, and is never formed for a single row. */
static void add_product(Sweep *sweep, const Node *factor, Node *left, Node *right) {
    int total = sweep->totals[factor->id];
    if (total)
        ir_build(sweep->builder, OP_ACCUMULATE_CONTRACT, type_scalar(SCALAR_BOOL), NODES(left, right),
                 (Attributes){.number = total - 1});
    else
        sweep_add(sweep, factor, ir_contract(sweep->builder, left, right));
}

static void derive_contract(Sweep *sweep, Node *node) {
    Node *g = sweep->cotangents[node->id];
    add_product(sweep, node->operands.items[1], ir_transpose(sweep->builder, operand_value(sweep, node, 0)),
                g);
    add_product(sweep, node->operands.items[0], g,
                ir_transpose(sweep->builder, operand_value(sweep, node, 1)));
}

DerivativeRule *derivative_rule(Op op) {
    switch (op) {
    case OP_NEGATE:
    case OP_ABS:
    case OP_SQRT:
    case OP_CAST:
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_MIN:
    case OP_MAX:
    case OP_SELECT: return derive_elementwise;
    case OP_BROADCAST: return derive_broadcast;
    case OP_RESHAPE:
    case OP_TRANSPOSE:
    case OP_CHECKPOINT:
    case OP_AFTER: return derive_view;
    case OP_INDEX: return derive_index;
    case OP_UPDATE: return derive_update;
    case OP_STACK:
    case OP_CONCATENATE: return derive_join;
    case OP_SUM:
    case OP_LEAST:
    case OP_LARGEST: return derive_reduction;
    case OP_CONTRACT: return derive_contract;
    case OP_MAP: return derive_map;
    case OP_LOOP: return derive_loop;
    case OP_SWITCH: return derive_switch;
    case OP_CALL: return derive_call;
    case OP_EXTERN: return derive_extern;
    default: return NULL;
    }
}

#include "ir/fold.h"

#include <float.h>
#include <math.h>

static double fold_real(Op op, Scalar scalar, const double *x) {
    int bias = scalar == SCALAR_F32 ? FLT_MAX_EXP - 1 : DBL_MAX_EXP - 1;
    switch (op) {
    case OP_NEGATE: return -x[0];
    case OP_ABS: return fabs(x[0]);
    case OP_SQRT: return sqrt(x[0]);
    case OP_FLOOR: return floor(x[0]);
    case OP_ROUND: return rint(x[0]);
    case OP_POW2: return exp2(x[0]);
    case OP_EXPONENT: return fmax(fmin(logb(x[0]), bias + 1), -bias);
    case OP_NOT: return x[0] == 0;
    case OP_CAST: return scalar == SCALAR_INT ? trunc(fmin(fmax(x[0], INT32_MIN), INT32_MAX)) : x[0];
    case OP_ADD: return x[0] + x[1];
    case OP_SUBTRACT: return x[0] - x[1];
    case OP_MULTIPLY: return scalar == SCALAR_INT ? (int32_t)((int64_t)x[0] * (int64_t)x[1]) : x[0] * x[1];
    case OP_DIVIDE: return x[0] / x[1];
    case OP_MIN: return x[1] < x[0] ? x[1] : x[0];
    case OP_MAX: return x[1] > x[0] ? x[1] : x[0];
    case OP_LESS: return x[0] < x[1];
    case OP_AT_MOST: return x[0] <= x[1];
    case OP_EQUAL: return x[0] == x[1];
    case OP_AND: return x[0] != 0 && x[1] != 0;
    case OP_OR: return x[0] != 0 || x[1] != 0;
    default: return x[0] != 0 ? x[1] : x[2];
    }
}

double fold_numbers(Op op, Scalar scalar, const double *operands) {
    double value = fold_real(op, scalar, operands);
    if (scalar == SCALAR_INT)
        return (int32_t)(int64_t)value;
    return scalar == SCALAR_F32 ? (float)value : value;
}

void fold_bounds(Node *node) {
    node->low = node->type.scalar == SCALAR_BOOL ? 0 : INT32_MIN;
    node->high = node->type.scalar == SCALAR_BOOL ? 1 : INT32_MAX;
    if (node->type.scalar != SCALAR_INT && (node->type.scalar != SCALAR_BOOL || node->op != OP_CONSTANT))
        return;
    const Node *a = node->operands.count > 0 ? node->operands.items[node->op == OP_SELECT] : node;
    const Node *b = node->operands.count > 1 ? node->operands.items[node->operands.count - 1] : node;
    int64_t low = INT32_MIN, high = INT32_MAX;
    if (node->op == OP_CONSTANT) {
        low = high = (int64_t)node->attributes.constant;
    } else if (node_has(node, OPF_VIEW) || node->op == OP_CAST) {
        low = a->low, high = a->high;
    } else if (node->op == OP_ADD) {
        low = a->low + b->low, high = a->high + b->high;
    } else if (node->op == OP_SUBTRACT) {
        low = a->low - b->high, high = a->high - b->low;
    } else if (node->op == OP_MULTIPLY && a->low >= 0 && b->low >= 0) {
        low = a->low * b->low, high = a->high * b->high;
    } else if (node->op == OP_MIN) {
        low = MIN(a->low, b->low), high = MIN(a->high, b->high);
    } else if (node->op == OP_MAX) {
        low = MAX(a->low, b->low), high = MAX(a->high, b->high);
    } else if (node->op == OP_SELECT) {
        low = MIN(a->low, b->low), high = MAX(a->high, b->high);
    }
    if (low >= INT32_MIN && high <= INT32_MAX)
        node->low = low, node->high = high;
}

static bool is_number(const Node *node, double number) {
    double value = 0;
    return node_is_constant(node, &value) && value == number &&
           (!scalar_is_real(node->type.scalar) || !signbit(value) == !signbit(number));
}

static bool is_splat(const Node *node) {
    return node->op == OP_BROADCAST && node->operands.items[0]->type.rank == 0;
}

static Node *fold_cast(Builder *builder, const Node *node) {
    Node *x = node->operands.items[0];
    Scalar scalar = node->type.scalar;
    double unused = 0;
    if (x->type.scalar == scalar)
        return x;
    /* Widening to double is exact, so it changes nothing that follows. */
    if (x->op == OP_CAST && x->type.scalar == SCALAR_F64)
        return ir_cast(builder, x->operands.items[0], scalar);
    if (x->op == OP_SELECT && node_is_constant(x->operands.items[1], &unused) &&
        node_is_constant(x->operands.items[2], &unused)) {
        Node *then = ir_cast(builder, x->operands.items[1], scalar);
        return ir_select(builder, x->operands.items[0], then, ir_cast(builder, x->operands.items[2], scalar));
    }
    return NULL;
}

static Node *fold_identity(Builder *builder, const Node *node) {
    Node *const *x = node->operands.items;
    bool is_int = node->type.scalar == SCALAR_INT;
    switch (node->op) {
    case OP_CAST: return fold_cast(builder, node);
    case OP_NEGATE:
    case OP_NOT: return x[0]->op == node->op ? x[0]->operands.items[0] : NULL;
    case OP_ADD: return is_number(x[0], -0.0) ? x[1] : is_number(x[1], -0.0) ? x[0] : NULL;
    case OP_SUBTRACT: return is_number(x[1], 0) ? x[0] : NULL;
    case OP_MULTIPLY: return is_number(x[0], 1) ? x[1] : is_number(x[1], 1) ? x[0] : NULL;
    case OP_DIVIDE: return is_number(x[1], 1) ? x[0] : NULL;
    case OP_MIN: return is_int && x[0]->high <= x[1]->low ? x[0] : NULL;
    case OP_MAX: return is_int && x[0]->low >= x[1]->high ? x[0] : NULL;
    case OP_AND: return is_number(x[0], 1) ? x[1] : is_number(x[1], 1) ? x[0] : NULL;
    case OP_OR: return is_number(x[0], 0) ? x[1] : is_number(x[1], 0) ? x[0] : NULL;
    case OP_SELECT: return is_number(x[0], 1) || x[1] == x[2] ? x[1] : is_number(x[0], 0) ? x[2] : NULL;
    default: return NULL;
    }
}

static bool is_known(const Node *node) {
    double unused = 0;
    return node->op == OP_TABLE || node_is_constant(node, &unused);
}

static double known_element(const Node *node, int64_t position) {
    double value = 0;
    return node_is_constant(node, &value) ? value : node->attributes.table[position];
}

enum { LARGEST_FOLDED_TABLE = 1024 };

static Node *fold_elementwise(Builder *builder, const Node *node) {
    Node *scalars[3] = {0};
    bool all_known = true, all_splats = true;
    for (int i = 0; i < node->operands.count; i++) {
        all_known &= is_known(node->operands.items[i]);
        all_splats &= is_splat(node->operands.items[i]);
        scalars[i] = all_splats ? node->operands.items[i]->operands.items[0] : NULL;
    }
    Node *simpler = fold_identity(builder, node);
    if (simpler)
        return simpler;
    if (all_splats) {
        Nodes operands = {scalars, node->operands.count, 0};
        Node *scalar =
            ir_build(builder, node->op, type_scalar(node->type.scalar), operands, node->attributes);
        return ir_broadcast(builder, scalar, node->type);
    }
    int64_t count = type_elements(node->type);
    if (!all_known || count > LARGEST_FOLDED_TABLE)
        return NULL;
    double *table = ARENA_ARRAY(builder->arena, double, count);
    for (int64_t at = 0; at < count; at++) {
        double operands[3] = {0};
        for (int i = 0; i < node->operands.count; i++)
            operands[i] = known_element(node->operands.items[i], at);
        table[at] = fold_numbers(node->op, node->type.scalar, operands);
    }
    return ir_table(builder, node->type, table);
}

/* The rows [start, start + length) of an array that was put together from parts. */
static Node *fold_part(Builder *builder, const Node *node, int start, int length) {
    Node *array = node->operands.items[0], *const *parts = array->operands.items;
    bool is_row = node->type.rank < array->type.rank;
    if (array->op == OP_TABLE)
        return ir_table(builder, node->type,
                        array->attributes.table + start * type_elements(type_row(array->type)));
    if (array->op == OP_STACK)
        return is_row ? parts[start] : ir_stack(builder, (Nodes){array->operands.items + start, length, 0});
    for (int i = 0, first = 0; array->op == OP_CONCATENATE && first <= start;
         first += parts[i++]->type.sizes[0])
        if (start + length <= first + parts[i]->type.sizes[0])
            return ir_build(builder, OP_INDEX, node->type, NODES(parts[i], ir_int(builder, start - first)),
                            node->attributes);
    return NULL;
}

static Node *fold_index(Builder *builder, const Node *node) {
    Node *array = node->operands.items[0], *position = node->operands.items[1];
    bool is_row = node->type.rank < array->type.rank;
    double start = 0, written = 0;
    if (!is_row && node->type.sizes[0] == array->type.sizes[0])
        return array;
    if (array->op == OP_BROADCAST)
        return ir_broadcast(builder, array->operands.items[0], node->type);
    if (is_row && array->op == OP_UPDATE && array->operands.items[2]->type.rank == node->type.rank) {
        if (array->operands.items[1] == position)
            return array->operands.items[2];
        /* Reading past an update keeps the old array alive, which only a small one can afford. */
        if (node_is_constant(position, &start) && node_is_constant(array->operands.items[1], &written) &&
            array->type.sizes[0] <= SMALL_ARRAY)
            return ir_index(builder, array->operands.items[0], position);
    }
    return node_is_constant(position, &start)
               ? fold_part(builder, node, (int)start, is_row ? 1 : node->type.sizes[0])
               : NULL;
}

/* A few rows written at known places are just a list of rows. */
static Node *fold_update(Builder *builder, const Node *node) {
    Node *array = node->operands.items[0], *part = node->operands.items[2];
    double position = 0;
    if (type_same_shape(part->type, node->type))
        return part;
    if (part->type.rank == node->type.rank || node->type.sizes[0] > SMALL_ARRAY ||
        type_elements(part->type) > SMALL_ARRAY || !node_is_constant(node->operands.items[1], &position))
        return NULL;
    Node *rows[SMALL_ARRAY];
    for (int i = 0; i < node->type.sizes[0]; i++)
        rows[i] = i == (int)position ? part : ir_index(builder, array, ir_int(builder, i));
    return ir_stack(builder, (Nodes){rows, node->type.sizes[0], 0});
}

static Node *fold_join(Builder *builder, const Node *node) {
    if (node->operands.count == 1)
        return ir_reshape(builder, node->operands.items[0], node->type);
    for (int i = 0; i < node->operands.count; i++)
        if (!is_known(node->operands.items[i]) ||
            type_elements(node->operands.items[i]->type) > LARGEST_FOLDED_TABLE)
            return NULL;
    double *table = ARENA_ARRAY(builder->arena, double, type_elements(node->type)), *next = table;
    for (int i = 0; i < node->operands.count; i++)
        for (int64_t at = 0; at < type_elements(node->operands.items[i]->type); at++)
            *next++ = known_element(node->operands.items[i], at);
    return ir_table(builder, node->type, table);
}

static Node *fold_view(Builder *builder, const Node *node) {
    Node *x = node->operands.items[0];
    if (node->op != OP_TRANSPOSE && type_same_shape(x->type, node->type))
        return x;
    if (is_splat(x) || (node->op == OP_BROADCAST && x->op == OP_BROADCAST))
        return ir_broadcast(builder, x->operands.items[0], node->type);
    if (node->op == OP_RESHAPE && x->type.rank == 0)
        return ir_broadcast(builder, x, node->type);
    if (node->op == OP_TRANSPOSE && x->op == OP_TRANSPOSE)
        return x->operands.items[0];
    if (node->op == OP_TRANSPOSE && x->type.sizes[0] != 1 && x->type.sizes[1] != 1)
        return NULL;
    if (node->op == OP_BROADCAST)
        return NULL;
    if (x->op == OP_TABLE)
        return ir_table(builder, node->type, x->attributes.table);
    if (x->op == OP_RESHAPE)
        return ir_reshape(builder, x->operands.items[0], node->type);
    return NULL;
}

static Node *fold_table(Builder *builder, const Node *node) {
    const double *table = node->attributes.table;
    for (int64_t at = 1; at < type_elements(node->type); at++)
        if (table[at] != table[0] || !signbit(table[at]) != !signbit(table[0]))
            return NULL;
    return ir_filled(builder, node->type, table[0]);
}

Node *fold_node(Builder *builder, const Node *node) {
    Node *const *x = node->operands.items;
    if (node_has(node, OPF_ELEMENTWISE))
        return fold_elementwise(builder, node);
    if (node_has(node, OPF_REDUCES))
        return type_elements(x[0]->type) == 1 ? ir_reshape(builder, x[0], node->type) : NULL;
    switch (node->op) {
    case OP_TABLE: return fold_table(builder, node);
    case OP_BROADCAST:
    case OP_RESHAPE:
    case OP_TRANSPOSE: return fold_view(builder, node);
    case OP_INDEX: return fold_index(builder, node);
    case OP_UPDATE: return fold_update(builder, node);
    case OP_STACK:
    case OP_CONCATENATE: return fold_join(builder, node);
    case OP_AFTER: return x[1]->op == OP_CONSTANT ? x[0] : NULL;
    case OP_REQUIRE: return is_number(x[0], 1) ? x[1] : NULL;
    default: return NULL;
    }
}

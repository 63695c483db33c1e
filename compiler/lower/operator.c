/* Operators. */
#include "ir/fold.h"
#include "lower/evaluator.h"

#include <math.h>

static Class least_class(Op op) {
    switch (op) {
    case OP_NOT:
    case OP_AND:
    case OP_OR:
    case OP_EQUAL:
    case OP_SELECT: return CLASS_BOOL;
    case OP_SQRT:
    case OP_FLOOR:
    case OP_ROUND:
    case OP_POW2:
    case OP_EXPONENT:
    case OP_DIVIDE: return CLASS_WEAK;
    default: return CLASS_INT;
    }
}

static Class common_class(Evaluator *ev, Class class, const Value *values, int count, Span span) {
    for (int i = 0; i < count; i++) {
        Class other = value_class(ev, values[i], span);
        class = MAX(class, other);
    }
    return class;
}

Value operate_elementwise(Evaluator *ev, Op op, Values operands, Span span) {
    int first = op == OP_SELECT;
    bool is_logic = op == OP_NOT || op == OP_AND || op == OP_OR;
    Class class =
        is_logic ? CLASS_BOOL
                 : common_class(ev, least_class(op), operands.items + first, operands.count - first, span);
    Class result = op_infos[op].flags & OPF_COMPARES ? CLASS_BOOL : class;

    double numbers[3] = {0};
    bool is_known = !is_logic && op != OP_SELECT;
    for (int i = 0; i < operands.count; i++) {
        is_known &= operands.items[i].kind == VALUE_NUMBER;
        numbers[i] = is_known ? operands.items[i].number.value : 0;
    }
    /* In double, so that a product of sizes grows into a real number and does not wrap. */
    if (is_known)
        return value_number(fold_numbers(op, SCALAR_F64, numbers), result == CLASS_BOOL  ? SCALAR_BOOL
                                                                   : result == CLASS_INT ? SCALAR_INT
                                                                                         : SCALAR_F64);

    Node *x[3] = {0};
    for (int i = 0; i < operands.count; i++) {
        x[i] = value_to_node(ev, operands.items[i], i < first ? CLASS_BOOL : class, span);
        for (int j = 0; j < i; j++)
            if (!type_is_suffix(x[i]->type, x[j]->type) && !type_is_suffix(x[j]->type, x[i]->type))
                FAIL(ev, span, "the shapes `%s` and `%s` do not match", shape_format(ev->arena, x[j]->type),
                     shape_format(ev->arena, x[i]->type));
    }
    Builder *builder = ev->context.builder;
    return value_of_node(ev,
                         operands.count == 1   ? ir_unary(builder, op, x[0])
                         : operands.count == 2 ? ir_binary(builder, op, x[0], x[1])
                                               : ir_select(builder, x[0], x[1], x[2]),
                         result);
}

/* Sums over the last axis of the left and the first of the right. */
Value operate_product(Evaluator *ev, Value left, Value right, Span span) {
    Builder *builder = ev->context.builder;
    Class class = common_class(ev, CLASS_WEAK, (Value[]){left, right}, 2, span);
    Node *x = value_to_node(ev, left, class, span), *y = value_to_node(ev, right, class, span);
    if (!x->type.rank || !y->type.rank || x->type.sizes[x->type.rank - 1] != y->type.sizes[0])
        FAIL(ev, span,
             "cannot multiply `%s` by `%s`: the last size of the first must be the first size of the second",
             shape_format(ev->arena, x->type), shape_format(ev->arena, y->type));
    Type result = type_row(y->type);
    for (int axis = x->type.rank - 2; axis >= 0; axis--)
        result = checked_stack(ev, result, x->type.sizes[axis], span);
    if (result.rank == 0)
        return value_of_node(ev, ir_unary(builder, OP_SUM, ir_binary(builder, OP_MULTIPLY, x, y)), class);
    int depth = y->type.sizes[0];
    x = ir_reshape(builder, x, type_matrix(result.scalar, (int)type_elements(x->type) / depth, depth));
    y = ir_reshape(builder, y, type_matrix(result.scalar, depth, (int)type_elements(y->type) / depth));
    return value_of_node(ev, ir_reshape(builder, ir_contract(builder, x, y), result), class);
}

Value operate_concatenate(Evaluator *ev, Values parts, Span span) {
    Values kept = {0};
    for (int i = 0; i < parts.count; i++)
        if (parts.items[i].kind != VALUE_LIST || parts.items[i].list.items.count)
            VECTOR_PUSH(ev->arena, &kept, parts.items[i]);
    if (!kept.count)
        return value_list(kept);
    Class class = common_class(ev, CLASS_BOOL, kept.items, kept.count, span);
    Nodes nodes = nodes_new(ev->arena, NULL, kept.count);
    int64_t rows = 0;
    for (int i = 0; i < kept.count; i++) {
        Node *part = value_to_node(ev, kept.items[i], class, span);
        nodes.items[i] = part = part->type.rank ? part : ir_stack(ev->context.builder, NODES(part));
        if (!type_same_shape(type_row(part->type), type_row(nodes.items[0]->type)))
            FAIL(ev, span, "cannot join `%s` and `%s`", shape_format(ev->arena, nodes.items[0]->type),
                 shape_format(ev->arena, part->type));
        checked_stack(ev, type_row(part->type), rows += part->type.sizes[0], span);
    }
    return value_of_node(ev, ir_concatenate(ev->context.builder, nodes), class);
}

static Value operate_join(Evaluator *ev, Value left, Value right, Span span) {
    if (left.kind == VALUE_OBJECT || left.kind == VALUE_FUNCTION)
        return call_library(ev, "joined", VALUES(left, right), span);
    if (left.kind != VALUE_LIST || right.kind != VALUE_LIST)
        return operate_concatenate(ev, VALUES(left, right), span);
    if (left.list.items.count + right.list.items.count > MAX_LIST_LENGTH)
        FAIL(ev, span, "a list can have at most %d items", MAX_LIST_LENGTH);
    Values items = {0};
    for (int i = 0; i < left.list.items.count; i++)
        VECTOR_PUSH(ev->arena, &items, left.list.items.items[i]);
    for (int i = 0; i < right.list.items.count; i++)
        VECTOR_PUSH(ev->arena, &items, right.list.items.items[i]);
    return value_list(items);
}

static Value operate_power(Evaluator *ev, Value base, Value exponent, Span span) {
    enum { LARGEST_UNROLLED = 64 };
    double power = exponent.kind == VALUE_NUMBER ? exponent.number.value : NAN;
    if (base.kind == VALUE_NUMBER && exponent.kind == VALUE_NUMBER) {
        bool is_integer =
            base.number.scalar == SCALAR_INT && exponent.number.scalar == SCALAR_INT && power >= 0;
        return value_number(pow(base.number.value, power), is_integer ? SCALAR_INT : SCALAR_F64);
    }
    if (power != floor(power) || fabs(power) > LARGEST_UNROLLED || power == 0)
        return call_library(ev, "pow", VALUES(base, exponent), span);
    if (power < 0)
        return operate_elementwise(
            ev, OP_DIVIDE, VALUES(value_int(1), operate_power(ev, base, value_int((int)-power), span)), span);
    if (power == 1)
        return base;
    Value root = operate_power(ev, base, value_int((int)power / 2), span);
    Value square = operate_elementwise(ev, OP_MULTIPLY, VALUES(root, root), span);
    return (int)power % 2 ? operate_elementwise(ev, OP_MULTIPLY, VALUES(square, base), span) : square;
}

/* With the sign of the divisor. */
static Value operate_remainder(Evaluator *ev, Value left, Value right, Span span) {
    Value quotient = operate_elementwise(
        ev, OP_FLOOR, VALUES(operate_elementwise(ev, OP_DIVIDE, VALUES(left, right), span)), span);
    if (common_class(ev, CLASS_INT, (Value[]){left, right}, 2, span) == CLASS_INT)
        quotient = call_library(ev, "int", VALUES(quotient), span);
    return operate_elementwise(
        ev, OP_SUBTRACT, VALUES(left, operate_elementwise(ev, OP_MULTIPLY, VALUES(quotient, right), span)),
        span);
}

/* Numbers are compared element by element, and anything else as a whole. */
static Value operate_equal(Evaluator *ev, Value left, Value right, Span span) {
    if (value_is_numeric(left) && value_is_numeric(right))
        return operate_elementwise(ev, OP_EQUAL, VALUES(left, right), span);
    return call_library(ev, "same", VALUES(left, right), span);
}

Value operate(Evaluator *ev, Operator which, Value left, Value right, Span span) {
    switch (which) {
    case OPERATOR_ADD: return operate_elementwise(ev, OP_ADD, VALUES(left, right), span);
    case OPERATOR_SUBTRACT: return operate_elementwise(ev, OP_SUBTRACT, VALUES(left, right), span);
    case OPERATOR_MULTIPLY: return operate_elementwise(ev, OP_MULTIPLY, VALUES(left, right), span);
    case OPERATOR_DIVIDE: return operate_elementwise(ev, OP_DIVIDE, VALUES(left, right), span);
    case OPERATOR_LESS: return operate_elementwise(ev, OP_LESS, VALUES(left, right), span);
    case OPERATOR_AT_MOST: return operate_elementwise(ev, OP_AT_MOST, VALUES(left, right), span);
    case OPERATOR_GREATER: return operate_elementwise(ev, OP_LESS, VALUES(right, left), span);
    case OPERATOR_AT_LEAST: return operate_elementwise(ev, OP_AT_MOST, VALUES(right, left), span);
    case OPERATOR_AND: return operate_elementwise(ev, OP_AND, VALUES(left, right), span);
    case OPERATOR_OR: return operate_elementwise(ev, OP_OR, VALUES(left, right), span);
    case OPERATOR_NOT: return operate_elementwise(ev, OP_NOT, VALUES(left), span);
    case OPERATOR_NEGATE: return operate_elementwise(ev, OP_NEGATE, VALUES(left), span);
    case OPERATOR_EQUAL: return operate_equal(ev, left, right, span);
    case OPERATOR_UNEQUAL:
        return operate_elementwise(ev, OP_NOT, VALUES(operate_equal(ev, left, right, span)), span);
    case OPERATOR_REMAINDER: return operate_remainder(ev, left, right, span);
    case OPERATOR_PRODUCT: return operate_product(ev, left, right, span);
    case OPERATOR_POWER: return operate_power(ev, left, right, span);
    case OPERATOR_JOIN: return operate_join(ev, left, right, span);
    case OPERATOR_COMPOSE: break;
    }
    return call_library(ev, "composed", VALUES(left, right), span);
}

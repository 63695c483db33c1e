/* Reading and writing parts of arrays and lists. A known position must be inside; any other is clamped. */
#include "lower/evaluator.h"

static bool is_sequence(Value value) {
    return value.kind == VALUE_LIST || value.kind == VALUE_TUPLE || value.kind == VALUE_RECORD;
}

Value value_length(Evaluator *ev, Value value, Span span) {
    if (is_sequence(value))
        return value_int(value.list.items.count);
    if (value.kind == VALUE_RAGGED)
        return value_of_node(ev, value.ragged.length, CLASS_INT);
    if (value.kind != VALUE_NODE || value.node.node->type.rank == 0)
        FAIL(ev, span, "expected an array or a list, found %s", value_describe(ev->arena, value));
    return value_int(value.node.node->type.sizes[0]);
}

static Node *checked_start(Evaluator *ev, Value array, Value start, int length, Span span) {
    Node *position = value_to_position(ev, start, span);
    Value size = value_length(ev, array, span);
    int64_t first = position->op == OP_CONSTANT ? position->low : 0;
    if (size.kind == VALUE_NUMBER && (first < 0 || (double)(first + length) > size.number.value))
        FAIL(ev, span, "position %lld is outside %s, whose positions are 0 to %.0f",
             (long long)(first < 0 ? first : first + length - 1), value_describe(ev->arena, array),
             size.number.value - 1);
    return position;
}

/* The row is kept inside the pool, since the language itself says where a run starts. */
static Node *flat_row(Builder *builder, Value array, Node *position) {
    int width = array.ragged.width;
    Node *first = ir_binary(builder, OP_ADD, array.ragged.start,
                            ir_binary(builder, OP_MULTIPLY, position, ir_int(builder, width)));
    Node *last = ir_binary(builder, OP_SUBTRACT, array.ragged.pool_size, ir_int(builder, width));
    first = ir_binary(builder, OP_MIN, ir_binary(builder, OP_MAX, first, ir_int(builder, 0)), last);
    return ir_slice(builder, array.ragged.pool, first, width);
}

static Value ragged_row(Evaluator *ev, Value array, Node *position, Span span) {
    Builder *builder = ev->context.builder;
    if (array.ragged.pool->region != builder->function->body)
        FAIL(ev, span, "a function with a derivative cannot read a ragged array");
    Node *last = ir_binary(builder, OP_SUBTRACT, array.ragged.length, ir_int(builder, 1));
    position = ir_binary(builder, OP_MAX, ir_binary(builder, OP_MIN, position, last), ir_int(builder, 0));
    if (array.ragged.width)
        return value_of_node(ev, flat_row(builder, array, position), CLASS_DOUBLE);
    /* An empty run may start just beyond the pool, and its lane still reads while its neighbours do. */
    Node *is_empty = ir_binary(builder, OP_LESS, last, ir_int(builder, 0));
    Node *start = ir_select(builder, is_empty, ir_int(builder, 0), array.ragged.start);
    Node *row = ir_index(builder, array.ragged.pool, ir_binary(builder, OP_ADD, start, position));
    row = ir_select(builder, is_empty, ir_constant(builder, row->type.scalar, 0), row);
    return value_of_node(ev, row, row->type.scalar == SCALAR_F32 ? CLASS_SINGLE : CLASS_DOUBLE);
}

Value value_row(Evaluator *ev, Value array, Value position, Span span) {
    Node *start = checked_start(ev, array, position, 1, span);
    if (array.kind == VALUE_RAGGED)
        return ragged_row(ev, array, start, span);
    if (is_sequence(array) && start->op == OP_CONSTANT)
        return array.list.items.items[start->low];
    if (array.kind == VALUE_LIST && array.list.items.items[0].kind == VALUE_TEXT) {
        Values *texts = arena_copy(ev->arena, &array.list.items, sizeof(Values));
        return (Value){VALUE_PICK, .node = {start, ev->context.builder->function, false, texts}};
    }
    Class class = value_class(ev, array, span);
    return value_of_node(ev, ir_index(ev->context.builder, value_to_node(ev, array, class, span), start),
                         class);
}

Value value_rows(Evaluator *ev, Value array, Value start, int length, Span span) {
    Node *position = checked_start(ev, array, start, length, span);
    if (length == 0)
        return value_list((Values){0});
    if (array.kind == VALUE_LIST && position->op == OP_CONSTANT)
        return value_list((Values){array.list.items.items + position->low, length, length});
    Class class = value_class(ev, array, span);
    return value_of_node(
        ev, ir_slice(ev->context.builder, value_to_node(ev, array, class, span), position, length), class);
}

/* One subscript: a position, or `length` rows from it. */
typedef struct Subscript {
    Value start;
    int length;
    bool is_range;
    Span span;
} Subscript;

typedef VECTOR(Subscript) Subscripts;

static void evaluate_subscripts(Evaluator *ev, Scope *scope, const Expr *index, Subscripts *subscripts) {
    for (int i = 0; i < index->apply.arguments.count; i++) {
        const Expr *expr = index->apply.arguments.items[i].value;
        Subscript subscript = {.is_range = expr->kind == EXPR_RANGE, .length = 1, .span = expr->span};
        subscript.start = evaluate(ev, scope, subscript.is_range ? expr->operation.left : expr);
        if (subscript.is_range) {
            int first = value_to_int(ev, subscript.start, 0, "the start of a range", expr->span);
            subscript.length = value_to_int(ev, evaluate(ev, scope, expr->operation.right), first,
                                            "the end of this range", expr->span) -
                               first;
        }
        VECTOR_PUSH(ev->arena, subscripts, subscript);
    }
}

static Value part_of(Evaluator *ev, Value array, const Subscript *subscript) {
    return subscript->is_range ? value_rows(ev, array, subscript->start, subscript->length, subscript->span)
                               : value_row(ev, array, subscript->start, subscript->span);
}

Value evaluate_index(Evaluator *ev, Scope *scope, const Expr *expr) {
    Value value = evaluate(ev, scope, expr->apply.subject);
    Subscripts subscripts = {0};
    evaluate_subscripts(ev, scope, expr, &subscripts);
    for (int i = 0; i < subscripts.count; i++) {
        const Subscript *subscript = &subscripts.items[i];
        value = part_of(ev, value, subscript);
        if (!subscript->is_range || i + 1 == subscripts.count)
            continue;
        if (i + 2 < subscripts.count)
            FAIL(ev, expr->span, "a range must be one of the last two subscripts");
        value = part_of(ev, call_library(ev, "transpose", VALUES(value), expr->span), subscript + 1);
        return subscript[1].is_range ? call_library(ev, "transpose", VALUES(value), expr->span) : value;
    }
    return value;
}

static Value with_part(Evaluator *ev, Value array, const Subscript *subscripts, int count, Value value,
                       Span span) {
    if (count == 0)
        return value;
    if (subscripts->is_range && count > 1)
        FAIL(ev, subscripts->span, "in an assignment, only the last subscript can be a range");
    Value old = part_of(ev, array, subscripts),
          part = with_part(ev, old, subscripts + 1, count - 1, value, span);
    if (subscripts->length == 0)
        return array;
    Class class = value_class(ev, array, span), part_class = value_class(ev, part, span);
    class = MAX(class, part_class);
    Type type = value_shape(ev, old, span);
    Node *whole = value_to_node(ev, array, class, span), *rows = value_to_node(ev, part, class, span);
    if (!type_is_suffix(rows->type, type))
        FAIL(ev, span, "cannot put `%s` in the place of `%s`", shape_format(ev->arena, rows->type),
             shape_format(ev->arena, type));
    Builder *builder = ev->context.builder;
    rows = ir_broadcast(builder, rows, type);
    return value_of_node(ev, ir_update(builder, whole, value_to_position(ev, subscripts->start, span), rows),
                         class);
}

/* The variable at the root of a place, and the subscripts that lead from it. */
static const Binder *evaluate_place(Evaluator *ev, Scope *scope, const Expr *place, Subscripts *subscripts) {
    if (place->kind == EXPR_NAME)
        return place->name.local;
    const Binder *variable = evaluate_place(ev, scope, place->apply.subject, subscripts);
    evaluate_subscripts(ev, scope, place, subscripts);
    return variable;
}

Scope *execute_assignment(Evaluator *ev, Scope *scope, const Statement *statement) {
    Subscripts subscripts = {0};
    Value value = evaluate(ev, scope, statement->assign.value);
    const Binder *variable = evaluate_place(ev, scope, statement->assign.place, &subscripts);
    value = with_part(ev, scope_find(scope, variable), subscripts.items, subscripts.count, value,
                      statement->span);
    return scope_bind(ev->arena, scope, variable, value);
}

/* Between the language's values and the IR's nodes. */
#include "lower/evaluator.h"

#include <math.h>
#include <string.h>

static Scalar class_scalar(Class class) {
    static const Scalar scalars[] = {SCALAR_BOOL, SCALAR_INT, SCALAR_F64, SCALAR_F32, SCALAR_F64};
    return scalars[class];
}

Class value_class(Evaluator *ev, Value value, Span span) {
    static const Class classes[] = {CLASS_BOOL, CLASS_INT, CLASS_SINGLE, CLASS_DOUBLE};
    if (value.kind == VALUE_NUMBER)
        return MIN(classes[value.number.scalar], CLASS_WEAK);
    if (value.kind == VALUE_NODE)
        return value.node.is_weak ? CLASS_WEAK : classes[value.node.node->type.scalar];
    if (value.kind != VALUE_LIST || !value.list.items.count)
        FAIL(ev, span, "expected a number or an array, found %s", value_describe(ev->arena, value));
    Class class = CLASS_BOOL;
    for (int i = 0; i < value.list.items.count; i++) {
        Class item = value_class(ev, value.list.items.items[i], span);
        class = MAX(class, item);
    }
    return class;
}

Type checked_stack(Evaluator *ev, Type type, int64_t count, Span span) {
    if (type.rank == MAX_RANK)
        FAIL(ev, span, "an array can have at most %d axes", MAX_RANK);
    if (count * type_elements(type) > MAX_ELEMENTS)
        FAIL(ev, span, "this array would have %lld elements; the limit is %d",
             (long long)(count * type_elements(type)), MAX_ELEMENTS);
    return type_stacked(type, (int)count);
}

Type value_shape(Evaluator *ev, Value value, Span span) {
    Scalar scalar = class_scalar(value_class(ev, value, span));
    if (value.kind != VALUE_LIST)
        return value.kind == VALUE_NODE ? value.node.node->type : type_scalar(scalar);
    Values items = value.list.items;
    Type row = value_shape(ev, items.items[0], span);
    for (int i = 1; i < items.count; i++) {
        Type other = value_shape(ev, items.items[i], span);
        if (!type_same_shape(row, other))
            FAIL(ev, span, "the rows of an array must have one shape, but these are `%s` and `%s`",
                 shape_format(ev->arena, row), shape_format(ev->arena, other));
    }
    return type_with_scalar(checked_stack(ev, row, items.count, span), scalar);
}

Node *value_to_node(Evaluator *ev, Value value, Class class, Span span) {
    Builder *builder = ev->context.builder;
    Type type = value_shape(ev, value, span);
    if (class < CLASS_WEAK && value_class(ev, value, span) > class)
        FAIL(ev, span, "expected %s, found %s", class == CLASS_BOOL ? "true or false" : "an integer",
             value_describe(ev->arena, value));
    if (value.kind == VALUE_NUMBER)
        return ir_constant(builder, class_scalar(class), value.number.value);
    if (value.kind == VALUE_NODE) {
        if (value.node.home != builder->function)
            FAIL(ev, span,
                 "a function with a derivative can use only its own parameters, not other values computed at "
                 "run time");
        if (!value.node.node->region->is_open)
            FAIL(ev, span, "this value was computed inside a loop or a branch that has ended");
        return ir_cast(builder, value.node.node, class_scalar(class));
    }
    Nodes rows = nodes_new(ev->arena, NULL, type.sizes[0]);
    for (int i = 0; i < rows.count; i++)
        rows.items[i] = value_to_node(ev, value.list.items.items[i], class, span);
    return ir_stack(builder, rows);
}

Value value_of_node(Evaluator *ev, Node *node, Class class) {
    if (node->op == OP_CONSTANT && class <= CLASS_WEAK)
        return value_number(node->attributes.constant, node->type.scalar);
    return (Value){VALUE_NODE, .node = {node, ev->context.builder->function, class == CLASS_WEAK, NULL}};
}

static Node *value_to_scalar(Evaluator *ev, Value value, Class class, const char *what, Span span) {
    if (!value_is_numeric(value) || value_class(ev, value, span) > class ||
        value_shape(ev, value, span).rank > 0)
        FAIL(ev, span, "expected %s, found %s", what, value_describe(ev->arena, value));
    return value_to_node(ev, value, class, span);
}

Node *value_to_condition(Evaluator *ev, Value value, Span span) {
    return value_to_scalar(ev, value, CLASS_BOOL, "true or false", span);
}

Node *value_to_position(Evaluator *ev, Value value, Span span) {
    if (value.kind == VALUE_NUMBER && value.number.value == floor(value.number.value))
        value = value_number(value.number.value, SCALAR_INT);
    return value_to_scalar(ev, value, CLASS_INT, "an integer", span);
}

static _Noreturn void fail_expected(Evaluator *ev, Value value, const char *what, const char *wanted,
                                    Span span) {
    FAIL(ev, span, "%s must be %s%s, not %s", what, wanted,
         value_is_known(value) ? "" : " known at compile time", value_describe(ev->arena, value));
}

int value_to_int(Evaluator *ev, Value value, int least, const char *what, Span span) {
    if (value.kind != VALUE_NUMBER || value.number.scalar == SCALAR_BOOL ||
        value.number.value != floor(value.number.value))
        fail_expected(ev, value, what, "a whole number", span);
    if (value.number.value < least || value.number.value > MAX_ELEMENTS)
        fail_expected(ev, value, what,
                      value.number.value < least ? arena_format(ev->arena, "at least %d", least)
                                                 : arena_format(ev->arena, "at most %d", MAX_ELEMENTS),
                      span);
    return (int)value.number.value;
}

double value_to_number(Evaluator *ev, Value value, const char *what, Span span) {
    if (value.kind != VALUE_NUMBER || isnan(value.number.value))
        fail_expected(ev, value, what, "a number", span);
    return value.number.value;
}

const char *value_to_text(Evaluator *ev, Value value, const char *what, Span span) {
    if (value.kind != VALUE_TEXT)
        fail_expected(ev, value, what, "text in quotes", span);
    return value.text;
}

Values value_to_items(Evaluator *ev, Value value, const char *what, Span span) {
    if (value.kind != VALUE_LIST && value.kind != VALUE_TUPLE && value.kind != VALUE_RECORD)
        fail_expected(ev, value, what, "a list", span);
    return value.list.items;
}

Type value_to_type(Evaluator *ev, Value sizes, Span span) {
    Values items =
        sizes.kind == VALUE_NUMBER ? (Values){&sizes, 1, 0} : value_to_items(ev, sizes, "a shape", span);
    Type type = type_scalar(SCALAR_F64);
    for (int axis = items.count - 1; axis >= 0; axis--)
        type = checked_stack(ev, type, value_to_int(ev, items.items[axis], 1, "a size", span), span);
    return type;
}

static bool has_parts(Value value) {
    return value.kind == VALUE_TUPLE || value.kind == VALUE_RECORD;
}

void value_leaves(Evaluator *ev, Value value, Values *leaves) {
    if (value_is_numeric(value))
        VECTOR_PUSH(ev->arena, leaves, value);
    for (int i = 0; has_parts(value) && i < value.list.items.count; i++)
        value_leaves(ev, value.list.items.items[i], leaves);
}

Value value_with_leaves(Evaluator *ev, Value value, const Value **next_leaf) {
    if (value_is_numeric(value))
        return *(*next_leaf)++;
    if (!has_parts(value))
        return value;
    Values items = values_new(ev->arena, value.list.items.count);
    for (int i = 0; i < items.count; i++)
        items.items[i] = value_with_leaves(ev, value.list.items.items[i], next_leaf);
    value.list.items = items;
    return value;
}

bool value_same_form(Evaluator *ev, Value a, Value b, Span span) {
    if (value_is_numeric(a) && value_is_numeric(b))
        return type_same_shape(value_shape(ev, a, span), value_shape(ev, b, span));
    if (!has_parts(a) || a.kind != b.kind || a.list.items.count != b.list.items.count)
        return value_equal(a, b);
    for (int i = 0; i < a.list.items.count; i++)
        if (!value_same_form(ev, a.list.items.items[i], b.list.items.items[i], span) ||
            (a.kind == VALUE_RECORD &&
             strcmp(a.list.fields->items[i].name, b.list.fields->items[i].name) != 0))
            return false;
    return true;
}

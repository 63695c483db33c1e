#include "lower/value.h"

#include <math.h>
#include <string.h>

Value value_number(double number, Scalar scalar) {
    bool is_too_large = scalar == SCALAR_INT && fabs(number) > INT32_MAX;
    return (Value){VALUE_NUMBER, .number = {number, is_too_large ? SCALAR_F64 : scalar}};
}

Value value_int(int64_t number) {
    return value_number((double)number, SCALAR_INT);
}

Value value_bool(bool truth) {
    return value_number(truth, SCALAR_BOOL);
}

Value value_text(const char *text) {
    return (Value){VALUE_TEXT, .text = text};
}

Value value_list(Values items) {
    return (Value){VALUE_LIST, .list = {.items = items}};
}

Values values_new(Arena *arena, int count) {
    return (Values){ARENA_ARRAY(arena, Value, count), count, count};
}

Value value_texts(Arena *arena, Strings texts) {
    Values items = values_new(arena, texts.count);
    for (int i = 0; i < texts.count; i++)
        items.items[i] = value_text(texts.items[i]);
    return value_list(items);
}

Value value_record(Arena *arena, const char *const *names, Values items) {
    Items *fields = ARENA_NEW(arena, Items);
    Values kept = values_new(arena, items.count);
    for (int i = 0; i < items.count; i++) {
        VECTOR_PUSH(arena, fields, (Item){.name = names[i]});
        kept.items[i] = items.items[i];
    }
    return (Value){VALUE_RECORD, .list = {.items = kept, .fields = fields}};
}

static bool has_items(Value value) {
    return value.kind == VALUE_LIST || value.kind == VALUE_TUPLE || value.kind == VALUE_RECORD;
}

bool value_is_numeric(Value value) {
    if (value.kind != VALUE_LIST)
        return value.kind == VALUE_NUMBER || value.kind == VALUE_NODE;
    for (int i = 0; i < value.list.items.count; i++)
        if (!value_is_numeric(value.list.items.items[i]))
            return false;
    return value.list.items.count > 0;
}

bool value_is_known(Value value) {
    for (int i = 0; has_items(value) && i < value.list.items.count; i++)
        if (!value_is_known(value.list.items.items[i]))
            return false;
    return value.kind != VALUE_NODE && value.kind != VALUE_RAGGED && value.kind != VALUE_PICK;
}

static bool items_equal(Value a, Value b) {
    for (int i = 0; i < a.list.items.count && a.list.items.count == b.list.items.count; i++)
        if (!value_equal(a.list.items.items[i], b.list.items.items[i]) ||
            (a.kind == VALUE_RECORD &&
             strcmp(a.list.fields->items[i].name, b.list.fields->items[i].name) != 0))
            return false;
    return a.list.items.count == b.list.items.count;
}

static bool objects_equal(const Object *a, const Object *b) {
    if (a->declaration != b->declaration)
        return false;
    for (const Scope *x = a->scope, *y = b->scope; x && y; x = x->outer, y = y->outer)
        if (!value_equal(x->value, y->value))
            return false;
    return true;
}

bool value_equal(Value a, Value b) {
    if (a.kind != b.kind)
        return false;
    switch (a.kind) {
    case VALUE_NONE: return true;
    case VALUE_NUMBER: return a.number.value == b.number.value;
    case VALUE_NODE:
    case VALUE_PICK: return a.node.node == b.node.node;
    case VALUE_TEXT: return strcmp(a.text, b.text) == 0;
    case VALUE_LIST:
    case VALUE_TUPLE:
    case VALUE_RECORD: return items_equal(a, b);
    case VALUE_FUNCTION:
        return a.function.definition == b.function.definition && a.function.scope == b.function.scope;
    case VALUE_OBJECT: return objects_equal(a.object, b.object);
    case VALUE_RAGGED: break;
    }
    return a.ragged.pool == b.ragged.pool && a.ragged.start == b.ragged.start;
}

Type ragged_type(Value ragged) {
    Type pool = ragged.ragged.pool->type;
    return ragged.ragged.width ? type_matrix(pool.scalar, SIZE_RAGGED, ragged.ragged.width) : pool;
}

Value record_field(Value record, const char *name) {
    for (int i = 0; record.kind == VALUE_RECORD && i < record.list.items.count; i++)
        if (strcmp(record.list.fields->items[i].name, name) == 0)
            return record.list.items.items[i];
    return (Value){0};
}

Scope *scope_bind(Arena *arena, Scope *outer, const Binder *binder, Value value) {
    return arena_copy(arena, &(Scope){binder, value, outer, false}, sizeof(Scope));
}

Value scope_find(const Scope *scope, const Binder *binder) {
    while (scope && scope->binder != binder)
        scope = scope->outer;
    return scope ? scope->value : (Value){0};
}

/* Primitives that work while compiling: on text, lists, records and objects. */
#include "lower/primitive.h"

#include <fnmatch.h>

static const char *text_at(const PrimitiveCall *call, int position) {
    return value_to_text(call->ev, call->arguments[position], "this argument", call->span);
}

static Value text(const PrimitiveCall *call) {
    enum { LONGEST_TEXT = 1 << 16 };
    Values parts = value_to_items(call->ev, call->arguments[0], "`parts`", call->span);
    const char *joined = "";
    for (int i = 0; i < parts.count; i++) {
        const char *part = parts.items[i].kind == VALUE_TEXT ? parts.items[i].text
                                                             : value_format(call->ev->arena, parts.items[i]);
        joined = arena_format(call->ev->arena, "%.*s%.*s", LONGEST_TEXT, joined, LONGEST_TEXT, part);
    }
    return value_text(joined);
}

static Value same(const PrimitiveCall *call) {
    Value a = call->arguments[0], b = call->arguments[1];
    if (!value_is_known(a) || !value_is_known(b))
        FAIL(call->ev, call->span, "cannot compare %s with %s", value_describe(call->ev->arena, a),
             value_describe(call->ev->arena, b));
    return value_bool(value_equal(a, b));
}

static Value matches(const PrimitiveCall *call) {
    return value_bool(fnmatch(text_at(call, 1), text_at(call, 0), FNM_CASEFOLD) == 0);
}

static Value upto(const PrimitiveCall *call) {
    int count = value_to_int(call->ev, call->arguments[0], 0, "`count`", call->span);
    if (count > MAX_LIST_LENGTH)
        FAIL(call->ev, call->span, "a list can have at most %d items", MAX_LIST_LENGTH);
    Values items = values_new(call->ev->arena, count);
    for (int i = 0; i < count; i++)
        items.items[i] = value_int(i);
    return value_list(items);
}

static Value kind_of(const PrimitiveCall *call) {
    static const char *const kinds[] = {
        [VALUE_NONE] = "",         [VALUE_NUMBER] = "number",     [VALUE_NODE] = "array",
        [VALUE_TEXT] = "text",     [VALUE_LIST] = "list",         [VALUE_TUPLE] = "tuple",
        [VALUE_RECORD] = "record", [VALUE_FUNCTION] = "function", [VALUE_OBJECT] = "object",
        [VALUE_RAGGED] = "array",  [VALUE_PICK] = "pick",
    };
    return value_text(kinds[call->arguments[0].kind]);
}

static Value is_a(const PrimitiveCall *call) {
    return value_bool(call->arguments[0].kind == VALUE_OBJECT &&
                      object_extends(call->arguments[0].object, text_at(call, 1)));
}

static Value has(const PrimitiveCall *call) {
    return value_bool(member_exists(call->arguments[0], text_at(call, 1)));
}

static Value member(const PrimitiveCall *call) {
    return member_get(call->ev, call->arguments[0], text_at(call, 1), call->span);
}

static Value names(const PrimitiveCall *call) {
    Value record = call->arguments[0];
    if (record.kind != VALUE_RECORD)
        FAIL(call->ev, call->span, "expected a record, found %s", value_describe(call->ev->arena, record));
    Values items = values_new(call->ev->arena, record.list.items.count);
    for (int i = 0; i < items.count; i++)
        items.items[i] = (Value){VALUE_TEXT, record.list.fields->items[i].name_span,
                                 .text = record.list.fields->items[i].name};
    return value_list(items);
}

static Value record(const PrimitiveCall *call) {
    Evaluator *ev = call->ev;
    Values keys = value_to_items(ev, call->arguments[0], "`names`", call->span),
           items = value_to_items(ev, call->arguments[1], "`values`", call->span);
    if (keys.count != items.count)
        FAIL(ev, call->span, "there are %d names for %d values", keys.count, items.count);
    const char **fields = ARENA_ARRAY(ev->arena, const char *, keys.count);
    for (int i = 0; i < keys.count; i++)
        fields[i] = value_to_text(ev, keys.items[i], "a name", call->span);
    return value_record(ev->arena, fields, items);
}

static Value declared_by(const PrimitiveCall *call) {
    const Object *owner = member_owner(call->arguments[0], text_at(call, 1));
    return value_text(owner ? owner->declaration->name : "");
}

static bool has_users_part(Value value) {
    for (int i = 0; (value.kind == VALUE_LIST || value.kind == VALUE_RECORD) && i < value.list.items.count;
         i++)
        if (has_users_part(value.list.items.items[i]))
            return true;
    if (value.kind != VALUE_OBJECT)
        return false;
    /* What it extends comes from its arguments or from its own file. */
    for (const Scope *argument = value.object->scope; argument; argument = argument->outer)
        if (has_users_part(argument->value))
            return true;
    return !value.object->declaration->span.source->is_library;
}

static Value is_users(const PrimitiveCall *call) {
    return value_bool(has_users_part(call->arguments[0]));
}

const PrimitiveEntry compile_time_primitives[] = {
    {"text", text, 1, 0},
    {"matches", matches, 2, 0},
    {"upto", upto, 1, 0},
    {"kind_of", kind_of, 1, 0},
    {"is_a", is_a, 2, 0},
    {"has", has, 2, 0},
    {"member", member, 2, 0},
    {"names", names, 1, 0},
    {"record", record, 2, 0},
    {"declared_by", declared_by, 2, 0},
    {"is_users", is_users, 1, 0},
    {"same", same, 2, 0},
    {0},
};

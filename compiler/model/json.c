#include "model/json.h"

#include "data/number.h"

#include <math.h>

json_t *json_from_strings(Strings strings) {
    json_t *array = json_array();
    for (int i = 0; i < strings.count; i++)
        json_array_append_new(array, json_string(strings.items[i]));
    return array;
}

Strings json_to_strings(Arena *arena, const json_t *array) {
    Strings strings = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            VECTOR_PUSH(arena, &strings, arena_string(arena, json_string_value(json_array_get(array, i))));
    return strings;
}

json_t *json_from_number(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

const char *json_to_text(Arena *arena, json_t *value, size_t flags) {
    size_t length = json_dumpb(value, NULL, 0, flags | JSON_ENCODE_ANY);
    char *text = arena_allocate(arena, length + 1);
    json_dumpb(value, text, length, flags | JSON_ENCODE_ANY);
    json_decref(value);
    return text;
}

json_t *json_from_value(Arena *arena, Value value) {
    if (value.kind != VALUE_LIST && value.kind != VALUE_TUPLE && value.kind != VALUE_RECORD)
        return json_string(value.kind == VALUE_TEXT ? value.text : value_format(arena, value));
    json_t *all = value.kind == VALUE_RECORD ? json_object() : json_array();
    for (int i = 0; i < value.list.items.count; i++) {
        json_t *item = json_from_value(arena, value.list.items.items[i]);
        if (value.kind == VALUE_RECORD)
            json_object_set_new(all, value.list.fields->items[i].name, item);
        else
            json_array_append_new(all, item);
    }
    return all;
}

/* JSON has no infinity, but a number too large to hold reads back as one. */
void json_print_number(double number, Scalar scalar, FILE *stream) {
    char text[NUMBER_TEXT_BYTES];
    number_format(number, text);
    if (scalar == SCALAR_BOOL)
        fputs(number != 0 ? "true" : "false", stream);
    else
        fputs(isfinite(number) ? text : isnan(number) ? "null" : number > 0 ? "1e999" : "-1e999", stream);
}

void json_print_array(const double *values, Type type, FILE *stream) {
    if (type.rank == 0) {
        json_print_number(*values, type.scalar, stream);
        return;
    }
    for (int i = 0; i < type.sizes[0]; i++) {
        fputs(i ? ", " : "[", stream);
        json_print_array(values + i * type_elements(type_row(type)), type_row(type), stream);
    }
    fputc(']', stream);
}

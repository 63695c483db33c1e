#include "model/json.h"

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

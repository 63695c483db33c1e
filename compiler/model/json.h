/* Between Jansson's values and ours. */
#ifndef QAS_MODEL_JSON_H
#define QAS_MODEL_JSON_H

#include "lower/value.h"

#include <jansson.h>

json_t *json_from_strings(Strings strings);
/* What is not a string is left out. */
Strings json_to_strings(Arena *arena, const json_t *array);
/* JSON has no NaN or infinity, so those become null. */
json_t *json_from_number(double number);
/* Lists and records of text; anything else in them becomes text too. */
json_t *json_from_value(Arena *arena, Value value);
/* Takes over the reference to `value`. */
const char *json_to_text(Arena *arena, json_t *value, size_t flags);

/* So that they read back exactly. */
void json_print_number(double number, Scalar scalar, FILE *stream);
void json_print_array(const double *values, Type type, FILE *stream);

#endif

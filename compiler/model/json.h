/* Between Jansson's values and ours. */
#ifndef QAS_MODEL_JSON_H
#define QAS_MODEL_JSON_H

#include "support/arena.h"

#include <jansson.h>

json_t *json_from_strings(Strings strings);
/* What is not a string is left out. */
Strings json_to_strings(Arena *arena, const json_t *array);
/* JSON has no NaN or infinity, so those become null. */
json_t *json_from_number(double number);
/* Takes over the reference to `value`. */
const char *json_to_text(Arena *arena, json_t *value, size_t flags);

#endif

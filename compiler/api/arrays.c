#include "api/arrays.h"

#include "model/binding.h"

#include <string.h>

static Array array_from_caller(Arena *arena, const QasArray *given, const char *split_column) {
    Array array = {.name = given->name,
                   .type = given->type,
                   .data = given->data,
                   .is_assigned = given->role != QAS_BY_NAME};
    const char *side = side_names[given->role == QAS_SOURCE ? SIDE_SOURCE : SIDE_TARGET];
    if (given->role == QAS_GROUPS || given->role == QAS_TIMES)
        array.name = split_column ? split_column : "split";
    else if (array.is_assigned)
        array.name = given->name ? arena_format(arena, "%s.%s", side, given->name) : side;
    if (given->rank < 1 || given->rank > ARRAY_MAX_RANK)
        return array; /* which is refused if it is read, as having no rows */
    size_t bytes = 0;
    array.rank = given->rank;
    memcpy(array.shape, given->shape, sizeof(size_t) * (size_t)array.rank);
    if (given->strides)
        memcpy(array.strides, given->strides, sizeof(ptrdiff_t) * (size_t)array.rank);
    else if (!array_set_strides(&array, element_from_type(array.type).bytes, true, &bytes))
        array.rank = 0;
    return array;
}

Arrays arrays_from_caller(Arena *arena, QasArrays given, const char *split_column) {
    Arrays arrays = {0};
    for (int i = 0; i < given.count; i++)
        VECTOR_PUSH(arena, &arrays, array_from_caller(arena, &given.items[i], split_column));
    return arrays;
}

QasArrays arrays_for_caller(Arena *arena, Arrays arrays) {
    QasArray *items = ARENA_ARRAY(arena, QasArray, arrays.count);
    for (int i = 0; i < arrays.count; i++) {
        const Array *array = &arrays.items[i];
        items[i] = (QasArray){array->name,    array->type, array->rank,        array->shape,
                              array->strides, array->data, .role = QAS_BY_NAME};
    }
    return (QasArrays){items, arrays.count};
}

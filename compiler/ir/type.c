#include "ir/type.h"

#include <assert.h>
#include <string.h>

Type type_scalar(Scalar scalar) {
    return (Type){.scalar = scalar};
}

Type type_vector(Scalar scalar, int size) {
    return (Type){scalar, 1, {size}};
}

Type type_matrix(Scalar scalar, int rows, int columns) {
    return (Type){scalar, 2, {rows, columns}};
}

Type type_with_scalar(Type type, Scalar scalar) {
    type.scalar = scalar;
    return type;
}

Type type_stacked(Type type, int count) {
    assert(type.rank < MAX_RANK);
    Type stacked = {type.scalar, type.rank + 1, {count}};
    memcpy(stacked.sizes + 1, type.sizes, sizeof(int) * (size_t)type.rank);
    return stacked;
}

Type type_row(Type type) {
    assert(type.rank > 0);
    Type row = {.scalar = type.scalar, .rank = type.rank - 1};
    memcpy(row.sizes, type.sizes + 1, sizeof(int) * (size_t)row.rank);
    return row;
}

int64_t type_elements(Type type) {
    int64_t elements = 1;
    for (int axis = 0; axis < type.rank; axis++)
        elements = MIN(elements * type.sizes[axis], (int64_t)MAX_ELEMENTS + 1);
    return elements;
}

size_t type_bytes(Type type) {
    return (size_t)type_elements(type) * (size_t)scalar_bytes(type.scalar);
}

bool type_is_suffix(Type part, Type whole) {
    return part.rank <= whole.rank &&
           memcmp(part.sizes, whole.sizes + whole.rank - part.rank, sizeof(int) * (size_t)part.rank) == 0;
}

bool type_same_shape(Type a, Type b) {
    return a.rank == b.rank && type_is_suffix(a, b);
}

bool type_equal(Type a, Type b) {
    return a.scalar == b.scalar && type_same_shape(a, b);
}

bool scalar_is_real(Scalar scalar) {
    return scalar == SCALAR_F32 || scalar == SCALAR_F64;
}

int scalar_bytes(Scalar scalar) {
    return scalar == SCALAR_F64 ? 8 : 4;
}

const char *type_format(Arena *arena, Type type, const char *scalar_name) {
    static const char *const names[] = {"bool", "i32", "f32", "f64"};
    const char *text = scalar_name ? scalar_name : names[type.scalar];
    for (int axis = 0; axis < type.rank; axis++) {
        const char *size =
            type.sizes[axis] == SIZE_RAGGED ? "ragged" : arena_format(arena, "%d", type.sizes[axis]);
        text =
            arena_format(arena, "%s%s%s%s", text, axis ? ", " : "[", size, axis == type.rank - 1 ? "]" : "");
    }
    return text;
}

/* The types of IR values: dense arrays of one kind of scalar, with sizes known at compile time. */
#ifndef QAS_IR_TYPE_H
#define QAS_IR_TYPE_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum Scalar { SCALAR_BOOL, SCALAR_INT, SCALAR_F32, SCALAR_F64 } Scalar;

enum {
    MAX_RANK = 8,
    MAX_ELEMENTS = 1 << 27,
    SIZE_RAGGED = -1, /* the first size of a pool, in which each row has a run of its own */
    SMALL_ARRAY = 10, /* arrays up to this many elements are unrolled and kept in registers */
};

typedef struct Type {
    Scalar scalar;
    int rank;
    int sizes[MAX_RANK];
} Type;

Type type_scalar(Scalar scalar);
Type type_vector(Scalar scalar, int size);
Type type_matrix(Scalar scalar, int rows, int columns);
Type type_with_scalar(Type type, Scalar scalar);
/* `count` arrays of the given type, and back. */
Type type_stacked(Type type, int count);
Type type_row(Type type);

/* Saturates above MAX_ELEMENTS. */
int64_t type_elements(Type type);
size_t type_bytes(Type type);
bool type_same_shape(Type a, Type b);
bool type_equal(Type a, Type b);
/* Whether `part` has the shape of the last axes of `whole`, and so broadcasts to it. */
bool type_is_suffix(Type part, Type whole);

bool scalar_is_real(Scalar scalar);
/* In memory a bool takes four bytes, as a lane mask does. */
int scalar_bytes(Scalar scalar);

/* Such as "f32[3, 3]", or "real[3, 3]" if `scalar_name` is "real". */
const char *type_format(Arena *arena, Type type, const char *scalar_name);

#endif

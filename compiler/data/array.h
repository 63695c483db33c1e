/* A view of an array in memory, described as NumPy describes one. It owns nothing. */
#ifndef QAS_DATA_ARRAY_H
#define QAS_DATA_ARRAY_H

#include "support/arena.h"

#include <stdbool.h>

enum { ARRAY_MAX_RANK = 8 };

typedef struct Array {
    const char *name; /* NULL for the one array of an .npy */
    const char *type; /* of an element: "<f8", "|u1", "<U12", "<M8[ns]" */
    int rank;
    size_t shape[ARRAY_MAX_RANK];
    ptrdiff_t strides[ARRAY_MAX_RANK]; /* in bytes */
    const char *data;                  /* at any alignment */
    bool is_assigned;                  /* to a side or a field, as "source" or "target.FIELD" */
} Array;

typedef VECTOR(Array) Arrays;

/* Lays out elements of that size without gaps, by rows or else as Fortran does, and gives the size of the
 * whole. False if that overflows. */
bool array_set_strides(Array *array, size_t element_bytes, bool is_by_rows, size_t *bytes);
/* As NumPy prints a shape: "(100, 3)", "(100,)". */
const char *array_shape_text(Arena *arena, const Array *array);

typedef enum ElementKind {
    ELEMENT_UNKNOWN,
    ELEMENT_FLOAT,
    ELEMENT_SIGNED,
    ELEMENT_UNSIGNED,
    ELEMENT_BOOLEAN,
    ELEMENT_BYTES,
    ELEMENT_UNICODE,
    ELEMENT_DATE,
    ELEMENT_DURATION,
    ELEMENT_OBJECT,
} ElementKind;

typedef struct Element {
    ElementKind kind;
    size_t bytes; /* 0 if the type does not say */
    bool is_big_endian;
    int unit; /* of a date or a duration */
} Element;

Element element_from_type(const char *type);
/* False for the kinds that are not numbers. */
bool element_number(const Element *element, const char *at, double *value);
/* Enough for `element_text`. */
size_t element_text_bytes(const Element *element);
/* The element as a table would have it: a whole number exactly, a date in ISO 8601, a duration in seconds.
 * A missing date is empty. */
void element_text(const Element *element, const char *at, char *text);

#endif

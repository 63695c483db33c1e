/* NumPy's file of one array: a header in Python's notation, and then the elements. */
#ifndef QAS_DATA_NPY_H
#define QAS_DATA_NPY_H

#include "data/array.h"

#include <stdio.h>

#define NPY_SIGNATURE "\x93NUMPY"

enum { NPY_PREFIX_BYTES = 12, NPY_MOST_HEADER_BYTES = 1 << 20 };

/* Where the elements start, from a file's first NPY_PREFIX_BYTES or fewer; at most NPY_MOST_HEADER_BYTES. */
size_t npy_header_bytes(const char *start, size_t size);

/* An array of a file, before its elements are in memory. */
typedef struct NpyPart {
    Array array;
    size_t offset; /* of its first element in the file */
} NpyPart;

typedef VECTOR(NpyPart) NpyParts;

/* Adds the array of a file of `size` bytes, with no name; or each field of a structured array, by its name.
 * `start` holds the file, or its first `npy_header_bytes`. Returns what is wrong, or NULL. An array of a
 * type that cannot be read is added all the same, since nothing may need it. */
const char *npy_parse(NpyParts *parts, Arena *arena, const char *start, size_t size);
/* The array must lie by rows, without gaps. A failed write shows on the stream. */
void npy_write(const Array *array, FILE *stream);
/* What comes before the elements. */
void npy_write_header(const Array *array, FILE *stream);

#endif

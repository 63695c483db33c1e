/* The arrays of an .npy or an .npz. Those of an .npz are unpacked only when they are asked for. */
#ifndef QAS_DATA_ARRAY_FILE_H
#define QAS_DATA_ARRAY_FILE_H

#include "data/array.h"
#include "support/diagnostic.h"

typedef struct ArrayFile ArrayFile;

/* Whether a file that starts so is for `array_file_open`, which also explains workbooks and other archives.
 */
bool array_file_recognises(const char *start, size_t size);
/* The bytes, the name and the arena must outlive the file. NULL, having reported why, if it has no arrays. */
ArrayFile *array_file_open(Arena *arena, const char *bytes, size_t size, const char *name,
                           Diagnostics *diagnostics);
/* Harmless on NULL. */
void array_file_close(ArrayFile *file);

/* Each has no `data` until it is loaded. */
Arrays array_file_arrays(const ArrayFile *file);
bool array_file_load(ArrayFile *file, int array, Diagnostics *diagnostics);

/* Whether the name ends in .npz or .npy. */
bool array_file_is_named(const char *name);
/* In the format that the name says: an .npy holds the arrays side by side. They must lie by rows, without
 * gaps. A failed write shows on the stream. */
bool array_file_write(Arrays arrays, const char *name, FILE *stream, Diagnostics *diagnostics);

#endif

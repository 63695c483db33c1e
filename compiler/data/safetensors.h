/* Named arrays of doubles, and text, in the safetensors format. The metadata key "checksum" is taken: it
 * holds the XXH3 hash of the whole file, computed with its own digits as zeros. */
#ifndef QAS_DATA_SAFETENSORS_H
#define QAS_DATA_SAFETENSORS_H

#include "support/diagnostic.h"

enum { STORED_TENSOR_MAX_RANK = 8 };

typedef struct StoredTensor {
    const char *name;
    int rank;
    size_t shape[STORED_TENSOR_MAX_RANK];
    const double *values; /* by rows */
} StoredTensor;

typedef struct StoredText {
    const char *key, *value;
} StoredText;

/* Zeroed means empty. Both lists keep their order through a file. */
typedef struct Safetensors {
    VECTOR(StoredTensor) tensors;
    VECTOR(StoredText) metadata;
} Safetensors;

/* The same contents give the same bytes. False, having written nothing, if a name is repeated or any text is
 * not UTF-8. A failed write shows on the stream: see output.h. */
bool safetensors_write(const Safetensors *contents, FILE *stream, Diagnostics *diagnostics);
/* Reads a file that `safetensors_write` wrote, into `arena`. "-" is standard input. */
bool safetensors_read(Safetensors *contents, Arena *arena, const char *path, Diagnostics *diagnostics);

/* NULL if there is none of that name. */
const StoredTensor *safetensors_tensor(const Safetensors *contents, const char *name);
const char *safetensors_text(const Safetensors *contents, const char *key);

size_t stored_tensor_count(const StoredTensor *tensor);

#endif

/* Named arrays that are known while compiling: the contents of a file, or what was derived from them. */
#ifndef QAS_DATA_BUNDLE_H
#define QAS_DATA_BUNDLE_H

#include "data/safetensors.h"

typedef struct Bundle {
    const char *key; /* what it was made from */
    Strings names;   /* of the things that the arrays number, if they have any */
    VECTOR(StoredTensor) arrays;
} Bundle;

typedef VECTOR(Bundle *) Bundles;

/* Adds an array of zeros and returns it. With no columns it is a vector. */
double *bundle_add(Bundle *bundle, Arena *arena, const char *name, int rows, int columns);
void bundle_add_number(Bundle *bundle, Arena *arena, const char *name, double number);
/* What a fitted file calls an array of the bundle with that number. */
const char *bundle_tensor_name(Arena *arena, int bundle, const char *array);

/* A file that is being read into a bundle. */
typedef struct BundleFile {
    Bundle *bundle;
    Arena *arena;   /* the bundle's */
    Arena *scratch; /* freed once the file is read */
    Diagnostics *diagnostics;
    const char *path;
    const char *option; /* the format's own, or "" */
} BundleFile;

/* The whole file after any byte order mark, and then a NUL. NULL, having reported why, if it cannot be read.
 */
char *bundle_file_text(const BundleFile *file, size_t *size);

/* Each format reports what is wrong, and returns whether all was well. stdlib/primitives.qas lists their
 * arrays. */
bool edge_list_read(const BundleFile *file);
bool newick_read(const BundleFile *file);
bool mesh_read(const BundleFile *file);

#endif

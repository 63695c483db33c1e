/* Files that travel inside the compiler: the standard library's sources, the parts of the report's page, and
 * the runtime as bitcode. */
#ifndef QAS_SUPPORT_EMBEDDED_H
#define QAS_SUPPORT_EMBEDDED_H

#include <stddef.h>

typedef struct EmbeddedFile {
    const char *name;  /* such as "stdlib/sphere.qas" or "runtime/library.bc" */
    const char *bytes; /* aligned to 16 bytes, and followed by a NUL that `size` does not count */
    size_t size;
} EmbeddedFile;

/* The text files in order of name, then the runtime. The build generates both definitions. */
extern const EmbeddedFile embedded_files[];
extern const int embedded_file_count;

/* The file of that name, or NULL. */
const EmbeddedFile *embedded_find(const char *name);

#endif

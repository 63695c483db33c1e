/* A generated library, from its kernels and its data to a file. */
#ifndef QAS_CODEGEN_LINK_H
#define QAS_CODEGEN_LINK_H

#include "codegen/codegen.h"

/* One of the constants that runtime/library.h declares: a `size_t`, or else an array. */
typedef struct LibraryConstant {
    const char *name;
    size_t size;
    Bytes bytes;
} LibraryConstant;

typedef enum LibraryForm { FORM_SHARED, FORM_STATIC, FORM_OBJECT, FORM_ASSEMBLY, FORM_LLVM } LibraryForm;

typedef struct LibrarySource {
    const char *name;
    LibraryForm form;
    Variants variants;
    bool has_paths;
    Strings exports; /* the runtime's functions, without their prefixes */
    VECTOR(LibraryConstant) constants;
    /* What the runtime keeps before a kernel's scratch: in any call, and in `_replay`. */
    size_t runtime_bytes, replay_bytes;
    /* An entry with no function is left out. Entries may share a kernel or a block. */
    KernelSource kernels[ENTRY_COUNT][CPU_COUNT];
    Bytes fixed[ENTRY_COUNT][CPU_COUNT];
} LibrarySource;

/* What is known only once the kernels are compiled. */
typedef struct LibraryNeeds {
    size_t work_bytes;
    size_t check_bytes; /* of the stack, for `_check` to replay on; 0 if that would take too much */
} LibraryNeeds;

bool library_link(const LibrarySource *source, const char *path, LibraryNeeds *needs,
                  Diagnostics *diagnostics);

#endif

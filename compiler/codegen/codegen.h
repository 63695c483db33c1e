/* IR to machine code: for this process, or as a library. The functions must be optimised (ir_optimise). */
#ifndef QAS_CODEGEN_CODEGEN_H
#define QAS_CODEGEN_CODEGEN_H

#include "ir/ir.h"
#include "library.h"

typedef enum Schedule {
    SCHEDULE_SCALAR, /* no vectors: quick to compile, and the reference for the other two */
    SCHEDULE_ROW,    /* lanes within one row */
    SCHEDULE_BATCH,  /* a row in each lane */
} Schedule;

typedef struct Machine {
    const char *name; /* for users */
    const char *llvm_cpu;
    int vector_bytes, registers;
    bool rounds; /* has an instruction for floor and round */
} Machine;

extern const Machine machines[CPU_COUNT];

typedef struct KernelSource {
    const IrFunction *function;
    Schedule schedule;
    const Machine *machine;
} KernelSource;

/* Arrays packed into one block (a kernel's `fixed` or `out`) follow each other, each padded to this. */
enum { BLOCK_ALIGNMENT = 64 };
size_t block_bytes(Type type);
size_t block_size(Nodes arrays);

typedef struct Kernel {
    KernelCode *run;
    size_t work_bytes; /* at any alignment */
    void *jit;
} Kernel;

/* The kernel does not refer to its source afterwards. Threads may compile side by side. */
Kernel kernel_compile(KernelSource source);
/* Harmless on a zeroed kernel. */
void kernel_free(Kernel *kernel);

typedef struct Bytes {
    const void *data;
    size_t size;
} Bytes;

typedef struct LibrarySource {
    const char *name;
    const char *description;
    size_t output_size, atom_count, label_count; /* see runtime/library.h */
    Bytes labels;
    const FieldLayout *fields;
    size_t field_count, path_bytes;
    /* An entry with no function is left out. Entries may share a kernel or a block. */
    KernelSource kernels[CPU_COUNT][ENTRY_COUNT];
    Bytes fixed[CPU_COUNT][ENTRY_COUNT];
} LibrarySource;

/* Compiles and links a shared object at `path`, and gives the scratch that it needs. */
bool library_link(const LibrarySource *source, const char *path, size_t *work_bytes,
                  Diagnostics *diagnostics);

#endif

/* IR to machine code: for this process, or as a library. The functions must be optimised (ir_optimise). */
#ifndef QAS_CODEGEN_CODEGEN_H
#define QAS_CODEGEN_CODEGEN_H

#include "codegen/machine.h"
#include "ir/ir.h"
#include "library.h"

typedef enum Schedule {
    SCHEDULE_SCALAR, /* no vectors: quick to compile, and the reference for the other two */
    SCHEDULE_ROW,    /* lanes within one row */
    SCHEDULE_BATCH,  /* a row in each lane */
} Schedule;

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

/* The two halves of `kernel_compile`. The object may be loaded by another process, and need not outlive that.
 */
typedef struct KernelObject {
    Bytes code;
    size_t work_bytes;
} KernelObject;

KernelObject kernel_object_new(Arena *arena, KernelSource source);
Kernel kernel_load(KernelObject object);

#endif

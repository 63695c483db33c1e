/* The systems and processors that code is generated for. */
#ifndef QAS_CODEGEN_MACHINE_H
#define QAS_CODEGEN_MACHINE_H

#include "cpu.h"
#include "support/arena.h"

#include <stdbool.h>

typedef struct System {
    const char *triple;
    const char *architecture; /* whose bitcode of the runtime it takes */
    bool is_freestanding;     /* no loader and no libc */
} System;

typedef struct Machine {
    const char *name; /* for users */
    const System *system;
    const char *llvm_cpu, *llvm_features;
    Cpu level; /* its place among those that one library chooses between */
    int vector_bytes, registers;
    bool rounds;  /* has an instruction for floor and round */
    bool batches; /* gives batches a schedule of their own */
} Machine;

/* Those of the system that qas runs on, by Cpu, as far as `cpu_detect` can go. */
extern const Machine *const machines;

/* What one library holds, by Cpu. NULL where it has nothing. */
typedef struct Variants {
    const Machine *by_level[CPU_COUNT];
    const Machine *oldest; /* runs the code that chooses */
} Variants;

/* NULL for `triple` is this system, and for `cpu` the system's default. Returns what is wrong, or NULL. */
const char *variants_choose(Variants *variants, const char *triple, const char *cpu, Arena *arena);

#endif

/* Functions of a fitted model, ready to run in this process. */
#ifndef QAS_MODEL_COMPILED_H
#define QAS_MODEL_COMPILED_H

#include "codegen/codegen.h"
#include "ir/passes.h"
#include "model/model.h"

/* A function of the rows alone, with all that depends only on the fitted arrays worked out. */
typedef struct Specialised {
    IrFunction *rows;
    Bytes fixed;
} Specialised;

/* How `_predict_batch` runs on a processor; `qas predict` does the same. */
Schedule batch_schedule(Cpu cpu);
/* `function` is optimised, and takes all the trace's tensors. `rows` is NULL after an error. */
Specialised model_specialise(Model *model, const IrFunction *function, Schedule schedule);

typedef struct Compiled {
    Kernel kernel;
    const void *fixed;
    void *work;
} Compiled;

/* The part of the fitted model that leads from `inputs` to `outputs`, which are values of its trace. */
bool model_compile(Model *model, Compiled *compiled, const char *name, Nodes inputs, Nodes outputs,
                   Schedule schedule);
/* The same for a function that has been cut from the trace already; false if it is NULL. */
bool model_compile_function(Model *model, Compiled *compiled, const IrFunction *function, Schedule schedule);
/* See KernelCode. */
int32_t compiled_run(const Compiled *compiled, size_t rows, void *const *columns, int32_t *failures);
void compiled_free(Compiled *compiled);

/* Zeroed, and aligned as kernels like their blocks. */
void *block_allocate(Arena *arena, size_t bytes);

#endif

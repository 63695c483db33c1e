/* The arrays that a program read from files or derived from them: in a kernel's block, and in the fitted
 * file. */
#ifndef QAS_MODEL_BUNDLES_H
#define QAS_MODEL_BUNDLES_H

#include "model/compiled.h"

/* A block for the first `count` tensors, in which those that are given have their values and the rest are
 * zero. */
void *block_with_given(Arena *arena, TensorPlans tensors, int count);

void bundles_store(const Program *program, Safetensors *file);
/* False if the file lacks an array that it lists. */
bool bundles_restore(Program *program, const Safetensors *file);

/* As `model_compile`, for a part that needs nothing fitted, only those arrays. */
bool model_compile_unfitted(Model *model, Compiled *compiled, const char *name, Nodes inputs, Nodes outputs);

#endif

/* `qas build`, which library.c defines. */
#ifndef QAS_MODEL_BUILD_H
#define QAS_MODEL_BUILD_H

#include "model/model.h"

/* As QasBuildOptions. */
typedef struct BuildOptions {
    const char *folder, *name, *target, *cpu, *emit;
    bool is_static;
} BuildOptions;

/* What is wrong with the choice of target and form, or NULL. */
const char *library_objection(Arena *arena, BuildOptions options);
/* The options alone, so that a fit is not wasted on a build that must fail. */
bool library_can_build(Model *model, BuildOptions options);
bool library_build(Model *model, BuildOptions options);

#endif

#include "ir/passes.h"

#include <stdlib.h>

static const struct {
    const char *name;
    IrFunction *(*run)(Arena *, const IrFunction *);
} pipeline[] = {
    {"prune", pass_prune},        /* differentiation leaves dead work, which should not be inlined */
    {"inline", pass_inline},      /* so that unrolling sees true sizes */
    {"defer", pass_defer_checks}, /* so that a check and what follows it share their work */
    {"unroll", pass_unroll},      /* known indices turn small arrays into scalars */
    {"prune", pass_prune},        /* so that flattening sees true sizes */
    {"flatten", pass_flatten},    /* last, because unrolling decides many conditions */
    {"prune", pass_prune},
};

IrFunction *pass_finished(Arena *arena, const char *pass, IrFunction *function) {
    const char *fault = ir_verify(arena, function);
    if (fault || getenv("QAS_DUMP_IR")) {
        fprintf(stderr, "// after %s\n", pass);
        ir_print(function, stderr);
    }
    if (fault) {
        fprintf(stderr, "internal error after the pass `%s`: %s\n", pass, fault);
        abort();
    }
    return function;
}

IrFunction *ir_optimise(Arena *arena, const IrFunction *function) {
    IrFunction *result = NULL;
    for (int i = 0; i < COUNT_OF(pipeline); i++)
        function = result = pass_finished(arena, pipeline[i].name, pipeline[i].run(arena, function));
    return result;
}

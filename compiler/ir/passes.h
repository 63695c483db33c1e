/* The passes. Each returns a new function in the arena and leaves its input as it was. */
#ifndef QAS_IR_PASSES_H
#define QAS_IR_PASSES_H

#include "ir/build.h"

/* Removes what neither an output nor a total depends on, down to single carries and results. */
IrFunction *pass_prune(Arena *arena, const IrFunction *function);
/* Drops every `require`. Calls must have been inlined. */
IrFunction *pass_unchecked(Arena *arena, const IrFunction *function);
/* Replaces every call by the callee's body. Custom derivatives are lost. */
IrFunction *pass_inline(Arena *arena, const IrFunction *function);
/* Lets an output keep the checks of a pruned function alive, in place of the values that were checked. */
IrFunction *pass_defer_checks(Arena *arena, const IrFunction *function);
/* Unrolls short maps and loops, within a budget. */
IrFunction *pass_unroll(Arena *arena, const IrFunction *function);
/* Turns cheap switches into selections. Not before differentiation, which a switch keeps out of the
 * branch that is not taken. */
IrFunction *pass_flatten(Arena *arena, const IrFunction *function);

/* The part of `trace` that computes `outputs`. Its arguments are `inputs`, which may be any values,
 * as rows; and then `shared`, which are arguments of the trace. NULL if the outputs need any other. */
IrFunction *ir_extract(Arena *arena, const char *name, const IrFunction *trace, Nodes inputs, Nodes shared,
                       Nodes outputs);
/* By id: whether the outputs depend on a node. */
const bool *ir_needed_by(Arena *arena, const IrFunction *function, Nodes outputs);

/* How the matrices that are known before the rows arrive should lie in memory. */
typedef enum Packing {
    PACKING_NONE,
    PACKING_BY_OUTPUT, /* for a row in each lane: the weights of one output are adjacent */
    PACKING_BY_INPUT,  /* for lanes across outputs */
} Packing;

/* A function split by what its values depend on. */
typedef struct Batched {
    IrFunction *prepare; /* the fixed and trained arguments -> derived values; run once */
    IrFunction *rows;    /* the row and pool arguments, then the derived values -> the outputs */
} Batched;

Batched pass_batch(Arena *arena, const IrFunction *function, Packing packing);

/* The differentiating passes report a missing rule and return NULL. */

/* Keeps the first output, and totals over rows its gradient in each trained argument, in order. */
IrFunction *pass_gradient(Arena *arena, const IrFunction *function, Diagnostics *diagnostics);
/* (The arguments, then a cotangent for each output that `seeded` marks) -> the trained arguments' cotangents.
 */
IrFunction *pass_pullback(Arena *arena, const IrFunction *function, const bool *seeded,
                          Diagnostics *diagnostics);
/* The same within one function: `region` is closed, has no owner, and may use the builder's open values.
 * Returns a cotangent for each parameter, or an empty list. */
Nodes ir_pullback(Builder *builder, const Region *region, Nodes arguments, Nodes cotangents,
                  Diagnostics *diagnostics);

/* (The arguments, then a position) -> the one output, and that many `rows` of its true derivative in the
 * first argument, from that position on. Both are vectors. */
IrFunction *pass_jacobian(Arena *arena, const IrFunction *function, int rows, Diagnostics *diagnostics);

/* The arithmetic operations in one call, with nominal figures for what depends on the row; see cost.c. */
double ir_flops(const IrFunction *function);

/* Whether an op that is not marked as having no gradient has a rule. */
bool op_has_derivative(Op op);

/* Verifies what a pass returned, and prints it if QAS_DUMP_IR is set. A fault is ours, and ends the process.
 */
IrFunction *pass_finished(Arena *arena, const char *pass, IrFunction *function);
/* Everything between differentiation and scheduling. */
IrFunction *ir_optimise(Arena *arena, const IrFunction *function);

#endif

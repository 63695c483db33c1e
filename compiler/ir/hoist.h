/* Moves the costly work that a row needs, but that training cannot change, into a function of its own: the
 * directions from a label to fixed atoms, say. It can then be done once for a row, and not at every pass. */
#ifndef QAS_IR_HOIST_H
#define QAS_IR_HOIST_H

#include "ir/ir.h"

/* By id: whether a node of the body depends on an argument that is marked. */
const bool *ir_reached_from(Arena *arena, const IrFunction *function, const bool *arguments);

typedef struct Hoisted {
    const IrFunction *steady; /* the same arguments -> a vector; NULL if too little work would be saved */
    const IrFunction *rest;   /* the same arguments, then any such vector -> the output */
} Hoisted;

/* Of a function of rows that has one output; `changes` is by argument. */
Hoisted pass_hoist(Arena *arena, const IrFunction *function, const bool *changes);

#endif

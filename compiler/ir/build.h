/* Building IR. Each node is simplified, shared with an equal one in scope, and placed outside any loop that
 * it does not depend on; it never leaves the branch of a switch. Operands must have fitting types. */
#ifndef QAS_IR_BUILD_H
#define QAS_IR_BUILD_H

#include "ir/ir.h"

typedef struct Builder {
    Arena *arena;
    IrFunction *function;
    Region *region; /* the innermost open region */
    Span span;      /* given to new nodes */
    Node **shared;  /* a hash table */
    int shared_count, shared_capacity;
    int stamp;
} Builder;

Builder builder_begin(Arena *arena, const char *name);
Node *builder_argument(Builder *builder, Type type, Role role);
IrFunction *builder_finish(Builder *builder, Nodes outputs);

/* Builds in an enclosing region for a while. The first returns what the second needs. */
Region *builder_leave(Builder *builder, Region *outer);
void builder_return(Builder *builder, Region *inner);

/* Any operation without regions or results. The functions below fill in the type. */
Node *ir_build(Builder *builder, Op op, Type type, Nodes operands, Attributes attributes);

Node *ir_constant(Builder *builder, Scalar scalar, double value);
Node *ir_int(Builder *builder, int64_t value);
Node *ir_filled(Builder *builder, Type type, double value);
/* The elements, by rows, must outlive the function. */
Node *ir_table(Builder *builder, Type type, const double *elements);

/* An elementwise operation, a reduction, or a view that keeps the shape. */
Node *ir_unary(Builder *builder, Op op, Node *x);
/* These two broadcast operands of lower rank. */
Node *ir_binary(Builder *builder, Op op, Node *x, Node *y);
Node *ir_select(Builder *builder, Node *condition, Node *then, Node *otherwise);
Node *ir_cast(Builder *builder, Node *x, Scalar scalar);
/* Of an integer. It costs nothing where the bounds are proved already. */
Node *ir_clamp(Builder *builder, Node *x, int64_t low, int64_t high);

/* `shape` gives only the sizes. */
Node *ir_broadcast(Builder *builder, Node *x, Type shape);
Node *ir_reshape(Builder *builder, Node *x, Type shape);
Node *ir_transpose(Builder *builder, Node *x);
Node *ir_index(Builder *builder, Node *array, Node *position);
Node *ir_slice(Builder *builder, Node *array, Node *start, int length);
Node *ir_update(Builder *builder, Node *array, Node *position, Node *part);
Node *ir_stack(Builder *builder, Nodes rows);
Node *ir_concatenate(Builder *builder, Nodes parts);
Node *ir_contract(Builder *builder, Node *left, Node *right);
Node *ir_after(Builder *builder, Node *value, Node *requirement);

/* A region is opened, filled and closed, and then given to the operation that owns it. */
Region *ir_open_map(Builder *builder, int count);
Region *ir_open_loop(Builder *builder, Node *start, Node *end, Nodes initial);
Region *ir_open_branch(Builder *builder);
Node *ir_add_parameter(Builder *builder, Region *region, Type type);
void ir_close(Builder *builder, Nodes yields);
/* For a region that has no owner yet. */
void ir_reopen(Builder *builder, Region *region);

Nodes ir_map(Builder *builder, int count, Region *body);
Nodes ir_loop(Builder *builder, Node *start, Node *end, Nodes initial, bool stops_early, Region *body);
/* An integer selector is clamped to the branches. */
Nodes ir_switch(Builder *builder, Node *selector, Regions branches);
/* Equal calls share one node, so their results are the same nodes. */
Nodes ir_call(Builder *builder, IrFunction *callee, Nodes arguments);
Nodes ir_extern(Builder *builder, const char *symbol, int scratch_bytes, Nodes operands, Type output);

/* A copy in the arena, with room for `count` nodes if `items` is NULL. */
Nodes nodes_new(Arena *arena, Node *const *items, int count);
int nodes_find(Nodes nodes, const Node *node);

#endif

/* Copying a function through a builder: the frame of every pass. */
#ifndef QAS_IR_REWRITE_H
#define QAS_IR_REWRITE_H

#include "ir/build.h"

typedef struct Rewriter Rewriter;

struct Rewriter {
    Builder *builder;
    Node **copies;    /* by the source's ids. A node with no copy stands for itself. */
    const bool *live; /* by id; if given, other nodes, results and carries are left out */
    /* May record its own copy of a node (of its results, for a compound one) and return true. */
    bool (*replace)(Rewriter *rewriter, Node *node);
    /* If given, finds the copy of each operand in place of `copies`. */
    Node *(*resolve)(const Rewriter *rewriter, Node *node);
    void *context;
};

Rewriter rewriter_new(Builder *builder, const IrFunction *source);
Node *rewriter_get(const Rewriter *rewriter, Node *node);
Nodes rewriter_get_all(const Rewriter *rewriter, Nodes nodes);
void rewriter_set_all(Rewriter *rewriter, Nodes nodes, Nodes copies);

/* Copies one node, with no regard to `replace`. */
void rewrite_node(Rewriter *rewriter, Node *node);
/* Copies the nodes of a region into the builder's open region. */
void rewrite_nodes(Rewriter *rewriter, const Region *region);
/* The same, for given arguments; returns the region's yields. */
Nodes rewrite_region(Rewriter *rewriter, const Region *region, Nodes arguments);
/* Gives the builder's function the arguments and totals of `source`. */
Nodes rewrite_signature(Builder *builder, const IrFunction *source);
/* A whole pass. */
IrFunction *rewrite_function(Arena *arena, const IrFunction *source, const bool *live,
                             bool (*replace)(Rewriter *, Node *), void *context);

#endif

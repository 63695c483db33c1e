/* The builder's local rewrites. They preserve NaN, infinity and signed zero. */
#ifndef QAS_IR_FOLD_H
#define QAS_IR_FOLD_H

#include "ir/build.h"

/* A simpler node equal to `node`, which is not yet in the function, or NULL. */
Node *fold_node(Builder *builder, const Node *node);
/* Sets the bounds of an integer node from those of its operands. */
void fold_bounds(Node *node);
/* An elementwise operation on known numbers, as a value of type `scalar`. */
double fold_numbers(Op op, Scalar scalar, const double *operands);

#endif

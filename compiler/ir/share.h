/* The builder's table of the nodes that it has made, so that nothing is computed twice. Maps, loops and
 * switches count too: a custom derivative, or a second use of a distance, repeats whole iterations. */
#ifndef QAS_IR_SHARE_H
#define QAS_IR_SHARE_H

#include "ir/build.h"

/* An equal node that is in scope, or NULL. */
Node *shared_find(const Builder *builder, const Node *node);
void shared_add(Builder *builder, Node *node);
uint64_t number_bits(double number);

#endif

/* Reverse-mode differentiation: what its files share.
 *
 * A region is copied forwards and then swept backwards. The inside of a compound operation is computed
 * again during its sweep, so nothing is stored but the carries of loops. */
#ifndef QAS_IR_DERIVATIVE_H
#define QAS_IR_DERIVATIVE_H

#include "ir/rewrite.h"

typedef struct Sweep {
    Rewriter forward;
    Builder *builder;
    Diagnostics *diagnostics;
    /* By the source's ids: */
    bool *is_active;   /* real, and depends on something being differentiated */
    Node **cotangents; /* NULL for zero */
    int *totals;       /* one more than the total that an argument's gradient goes to, or 0 */
    bool is_exact;     /* rules that are only for descent are passed over */
    bool has_failed;
} Sweep;

/* Minus zero, which an addition drops exactly. */
Node *sweep_zero(Sweep *sweep, Type type);
Node *sweep_cotangent(Sweep *sweep, const Node *node);
void sweep_add(Sweep *sweep, const Node *node, Node *cotangent);
/* Computes the region for `arguments`, and passes the cotangents of its yields (NULL for none) back to
 * its parameters and captures. */
void sweep_region(Sweep *sweep, const Region *region, Nodes arguments, Nodes cotangents);

/* The cotangents of a callee's parameters, from its body and not from its rule. */
Nodes sweep_callee(Sweep *caller, const IrFunction *callee, Nodes arguments, Nodes cotangents);

/* Each passes a node's cotangent, or its results', to its inputs. */
typedef void DerivativeRule(Sweep *sweep, Node *node);
/* NULL for an op with no rule. */
DerivativeRule *derivative_rule(Op op);
DerivativeRule derive_map, derive_loop, derive_switch, derive_call, derive_extern;

#endif

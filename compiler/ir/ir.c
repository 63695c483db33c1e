#include "ir/ir.h"

const OpInfo op_infos[] = {
#define OP(tag, spelling, operands, flags) {spelling, operands, flags},
#include "ir/ops.def"
#undef OP
};

const int op_count = COUNT_OF(op_infos);

bool node_has(const Node *node, unsigned flags) {
    return (node->flags & flags) != 0;
}

int node_input_count(const Node *node) {
    return node->operands.count + node->captures.count;
}

Node *node_input(const Node *node, int position) {
    return position < node->operands.count ? node->operands.items[position]
                                           : node->captures.items[position - node->operands.count];
}

bool node_is_constant(const Node *node, double *value) {
    if (node->op == OP_BROADCAST)
        node = node->operands.items[0];
    *value = node->attributes.constant;
    return node->op == OP_CONSTANT;
}

bool function_has_rows(const IrFunction *function) {
    for (int i = 0; i < function->roles.count; i++)
        if (function->roles.items[i] == ROLE_ROW)
            return true;
    return false;
}

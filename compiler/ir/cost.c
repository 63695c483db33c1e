/* Counting arithmetic. */
#include "ir/passes.h"

/* What is not known until a row arrives gets a nominal figure. */
enum {
    ITERATIONS = 12,
    PATH_POINTS = 100,
    LONGEST_FIXED_LOOP = 1 << 16,
    EXTERN_FLOPS_PER_NUMBER = 50,
    FLOPS_PER_PROBE = 3
};

static double region_flops(const Region *region);

static double loop_trips(const Node *loop) {
    double trips =
        (double)loop->operands.items[LOOP_END]->high - (double)loop->operands.items[LOOP_START]->low;
    if (loop->attributes.number)
        return MIN(trips, ITERATIONS);
    return trips > LONGEST_FIXED_LOOP ? PATH_POINTS : MAX(trips, 0);
}

/* A table of three axes is a stack of tables, and each of those is searched. One with an entry for each pair
 * of inputs holds the costs of a transport, of which up to a quarter are used. */
static double extern_flops(const Node *call) {
    int64_t inputs = type_elements(call->operands.items[0]->type);
    double flops = EXTERN_FLOPS_PER_NUMBER * (double)inputs;
    for (int i = 1; i < call->operands.count; i++) {
        Type table = call->operands.items[i]->type;
        if (table.rank == 2 && table.sizes[0] == inputs && table.sizes[1] == inputs)
            flops += EXTERN_FLOPS_PER_NUMBER * (double)type_elements(table) / 4;
        flops +=
            table.rank == 3 ? (double)table.sizes[0] * (ITERATIONS * FLOPS_PER_PROBE + table.sizes[2]) : 0;
    }
    return flops;
}

static double node_flops(const Node *node) {
    double costliest = 0;
    for (int r = 0; r < node->regions.count; r++) {
        double flops = region_flops(node->regions.items[r]);
        costliest = MAX(costliest, flops);
    }
    switch (node->op) {
    case OP_MAP: return node->attributes.number * costliest;
    case OP_LOOP: return loop_trips(node) * costliest;
    case OP_SWITCH: return costliest;
    case OP_CALL: return ir_flops(node->attributes.callee);
    case OP_EXTERN: return extern_flops(node);
    case OP_ACCUMULATE_CONTRACT:
        return 2 * (double)type_elements(node->operands.items[0]->type) *
               node->operands.items[1]->type.sizes[1];
    case OP_CONTRACT: return 2 * (double)type_elements(node->type) * node->operands.items[0]->type.sizes[1];
    default:
        return (double)(node_has(node, OPF_REDUCES)       ? type_elements(node->operands.items[0]->type)
                        : node_has(node, OPF_ELEMENTWISE) ? type_elements(node->type)
                                                          : 0);
    }
}

static double region_flops(const Region *region) {
    double flops = 0;
    for (int n = 0; n < region->nodes.count; n++)
        flops += node_flops(region->nodes.items[n]);
    return flops;
}

double ir_flops(const IrFunction *function) {
    return region_flops(function->body);
}

/* Which switches are worth bucketing. Under a mask a tile pays for nearly every case; bucketed, it pays for
 * one, and for moving its values through memory. Costs are in multiply-adds for one row. */
#include "codegen/emitter.h"

enum {
    COST_OF_MOVING_AN_ELEMENT = 20,
    COST_OF_MOVING_A_ROW = 600,
    LIKELY_TRIPS = 16,         /* of a loop that is long or has no bound */
    MOST_MOVED_ELEMENTS = 4096 /* which bounds the work area */
};

static double region_cost(const Region *region);

static double node_cost(const Node *node) {
    Node *const *x = node->operands.items;
    switch (node->op) {
    case OP_CONTRACT:
    case OP_ACCUMULATE_CONTRACT: return (double)type_elements(x[0]->type) * x[1]->type.sizes[1];
    case OP_MAP: return node->attributes.number * region_cost(node->regions.items[0]);
    case OP_LOOP:
        return (double)MIN(MAX(x[LOOP_END]->high - x[LOOP_START]->low, 0), LIKELY_TRIPS) *
               region_cost(node->regions.items[0]);
    case OP_SWITCH: {
        double cost = 0;
        for (int r = 0; r < node->regions.count; r++)
            cost += region_cost(node->regions.items[r]);
        return cost;
    }
    default: return node_has(node, OPF_ELEMENTWISE | OPF_REDUCES) ? (double)type_elements(x[0]->type) : 0;
    }
}

static double region_cost(const Region *region) {
    double cost = 0;
    for (int i = 0; i < region->nodes.count; i++)
        cost += node_cost(region->nodes.items[i]);
    return cost;
}

static int64_t elements_kept(const Emitter *e, Nodes nodes, const Node *across, const bool *is_varying) {
    int64_t elements = 0;
    for (int i = 0; i < nodes.count; i++)
        if (is_varying[nodes.items[i]->id] && usage_is_live_at(e, nodes.items[i], across))
            elements += type_elements(nodes.items[i]->type);
    return elements;
}

static bool is_worth_bucketing(const Emitter *e, const Node *node, const bool *is_varying) {
    double dearest = 0;
    for (int r = 0; r < node->regions.count; r++) {
        double cost = region_cost(node->regions.items[r]);
        dearest = MAX(dearest, cost);
    }
    double saved = node_cost(node) - dearest - COST_OF_MOVING_A_ROW;
    if (saved <= 0)
        return false;
    int64_t moved = elements_kept(e, node->region->parameters, node, is_varying) +
                    elements_kept(e, node->region->nodes, node, is_varying);
    for (int i = 0; i < node->results.count; i++)
        moved += type_elements(node->results.items[i]->type);
    return moved <= MOST_MOVED_ELEMENTS && saved > (double)(COST_OF_MOVING_AN_ELEMENT * moved);
}

Buckets buckets_plan(const Emitter *e, const IrFunction *function) {
    /* Each case wastes half a tile on average, so a block has several tiles for each. */
    enum { TILES_FOR_A_CASE = 8, MOST_TILES = 64 };
    const Region *body = function->body;
    bool *is_varying = ARENA_ARRAY(e->arena, bool, function->node_count);
    for (int i = 0; i < body->parameters.count; i++)
        is_varying[body->parameters.items[i]->id] = function->roles.items[i] == ROLE_ROW;
    Buckets buckets = {0};
    for (int n = 0; n < body->nodes.count && e->lanes > 1; n++) {
        Node *node = body->nodes.items[n];
        for (int i = 0; i < node_input_count(node); i++)
            is_varying[node->id] |= is_varying[node_input(node, i)->id];
        if (node->op == OP_SWITCH && is_varying[node->operands.items[0]->id] &&
            is_worth_bucketing(e, node, is_varying)) {
            VECTOR_PUSH(e->arena, &buckets.switches, node);
            int tiles = MIN(TILES_FOR_A_CASE * node->regions.count, MOST_TILES);
            buckets.block_rows = MAX(buckets.block_rows, tiles * e->lanes);
        }
    }
    return buckets;
}

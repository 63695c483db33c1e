/* The two passes that trade control flow for straight-line code, and their measure of code size. */
#include "ir/passes.h"
#include "ir/rewrite.h"

enum { UNROLL_BUDGET = 1200, FLATTEN_BUDGET = 24, LOOP_OVERHEAD = 8 };

static int64_t trip_bound(const Node *node) {
    return node->op == OP_MAP ? node->attributes.number
                              : node->operands.items[LOOP_END]->high - node->operands.items[LOOP_START]->low;
}

static bool is_worth_unrolling(const Node *node, int64_t trips, int64_t body_size) {
    bool stops_early = node->op == OP_LOOP && node->attributes.number;
    return !stops_early && (trips <= 1 || (trips <= SMALL_ARRAY && trips * body_size <= UNROLL_BUDGET));
}

/* Roughly the instructions that a region becomes once its inner loops have been dealt with. */
static int64_t region_size(const Region *region) {
    int64_t size = 0;
    for (int i = 0; i < region->nodes.count; i++) {
        const Node *node = region->nodes.items[i];
        if (node->op == OP_MAP || node->op == OP_LOOP) {
            int64_t body = region_size(node->regions.items[0]), trips = MAX(trip_bound(node), 0);
            size += is_worth_unrolling(node, trips, body) ? trips * body : body + LOOP_OVERHEAD;
        } else if (node->op == OP_SWITCH) {
            for (int r = 0; r < node->regions.count; r++)
                size += region_size(node->regions.items[r]);
        } else if (node->op == OP_CALL) {
            size += region_size(node->attributes.callee->body);
        } else if (node->op == OP_CONTRACT || node->op == OP_EXTERN) {
            size += FLATTEN_BUDGET + UNROLL_BUDGET / SMALL_ARRAY;
        } else if (node_has(node, OPF_ELEMENTWISE | OPF_REDUCES)) {
            size += MIN(type_elements(node->operands.items[0]->type), SMALL_ARRAY);
        } else {
            size += node->op == OP_UPDATE;
        }
    }
    return size;
}

static Nodes unroll_map(Rewriter *rewriter, const Node *map) {
    Builder *builder = rewriter->builder;
    Nodes yields[SMALL_ARRAY], results = nodes_new(builder->arena, NULL, map->results.count);
    int count = map->attributes.number;
    for (int i = 0; i < count; i++)
        yields[i] = rewrite_region(rewriter, map->regions.items[0], NODES(ir_int(builder, i)));
    for (int r = 0; r < results.count; r++) {
        Node *rows[SMALL_ARRAY];
        for (int i = 0; i < count; i++)
            rows[i] = yields[i].items[r];
        results.items[r] = ir_stack(builder, (Nodes){rows, count, 0});
    }
    return results;
}

static Nodes unroll_loop(Rewriter *rewriter, const Node *loop, int64_t start, int64_t end) {
    Nodes operands = rewriter_get_all(rewriter, loop->operands);
    Nodes arguments = {operands.items + LOOP_FIRST_CARRY - 1, loop->results.count + 1, 0};
    for (int64_t i = start; i < end; i++) {
        arguments.items[0] = ir_int(rewriter->builder, i);
        Nodes next = rewrite_region(rewriter, loop->regions.items[0], arguments);
        for (int c = 0; c < next.count; c++)
            arguments.items[c + 1] = next.items[c];
    }
    return (Nodes){arguments.items + 1, loop->results.count, 0};
}

static bool unroll(Rewriter *rewriter, Node *node) {
    double start = 0, end = node->attributes.number;
    bool is_counted = node->op == OP_MAP ||
                      (node->op == OP_LOOP &&
                       node_is_constant(rewriter_get(rewriter, node->operands.items[LOOP_START]), &start) &&
                       node_is_constant(rewriter_get(rewriter, node->operands.items[LOOP_END]), &end));
    if (!is_counted || !is_worth_unrolling(node, (int64_t)(end - start), region_size(node->regions.items[0])))
        return false;
    rewriter_set_all(rewriter, node->results,
                     node->op == OP_MAP ? unroll_map(rewriter, node)
                                        : unroll_loop(rewriter, node, (int64_t)start, (int64_t)end));
    return true;
}

IrFunction *pass_unroll(Arena *arena, const IrFunction *function) {
    return rewrite_function(arena, function, NULL, unroll, NULL);
}

static bool flatten(Rewriter *rewriter, Node *node) {
    if (node->op != OP_SWITCH || node_has(node, OPF_PINNED))
        return false;
    for (int r = 0; r < node->regions.count; r++) {
        const Region *branch = node->regions.items[r];
        for (int i = 0; i < branch->nodes.count; i++)
            if (branch->nodes.items[i]->op == OP_LOOP ||
                type_elements(branch->nodes.items[i]->type) > SMALL_ARRAY)
                return false;
        if (region_size(branch) > FLATTEN_BUDGET)
            return false;
    }
    Builder *builder = rewriter->builder;
    Node *selector = rewriter_get(rewriter, node->operands.items[0]);
    Nodes results = rewrite_region(rewriter, node->regions.items[0], (Nodes){0});
    for (int r = 1; r < node->regions.count; r++) {
        Node *is_taken = selector->type.scalar == SCALAR_BOOL
                             ? selector
                             : ir_binary(builder, OP_EQUAL, selector, ir_int(builder, r));
        Nodes yields = rewrite_region(rewriter, node->regions.items[r], (Nodes){0});
        for (int i = 0; i < results.count; i++)
            results.items[i] = ir_select(builder, is_taken, yields.items[i], results.items[i]);
    }
    rewriter_set_all(rewriter, node->results, results);
    return true;
}

IrFunction *pass_flatten(Arena *arena, const IrFunction *function) {
    return rewrite_function(arena, function, NULL, flatten, NULL);
}

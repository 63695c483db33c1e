#include "ir/rewrite.h"

Rewriter rewriter_new(Builder *builder, const IrFunction *source) {
    return (Rewriter){.builder = builder, .copies = ARENA_ARRAY(builder->arena, Node *, source->node_count)};
}

Node *rewriter_get(const Rewriter *rewriter, Node *node) {
    if (rewriter->resolve)
        return rewriter->resolve(rewriter, node);
    return rewriter->copies[node->id] ? rewriter->copies[node->id] : node;
}

Nodes rewriter_get_all(const Rewriter *rewriter, Nodes nodes) {
    Nodes copies = nodes_new(rewriter->builder->arena, NULL, nodes.count);
    for (int i = 0; i < nodes.count; i++)
        copies.items[i] = rewriter_get(rewriter, nodes.items[i]);
    return copies;
}

void rewriter_set_all(Rewriter *rewriter, Nodes nodes, Nodes copies) {
    for (int i = 0; i < nodes.count; i++)
        rewriter->copies[nodes.items[i]->id] = copies.items[i];
}

static bool is_live(const Rewriter *rewriter, const Node *node) {
    return !rewriter->live || rewriter->live[node->id];
}

/* Of `nodes`, from position `first` on, those that stand for a live result of the compound. */
static Nodes live_part(const Rewriter *rewriter, const Node *compound, Nodes nodes, int first) {
    Nodes kept = {0};
    for (int i = 0; i < compound->results.count; i++)
        if (is_live(rewriter, compound->results.items[i]))
            VECTOR_PUSH(rewriter->builder->arena, &kept, nodes.items[first + i]);
    return kept;
}

void rewrite_nodes(Rewriter *rewriter, const Region *region) {
    for (int i = 0; i < region->nodes.count; i++) {
        Node *node = region->nodes.items[i];
        if (node->op == OP_RESULT || !is_live(rewriter, node))
            continue;
        if (node->span.source)
            rewriter->builder->span = node->span;
        if (!rewriter->replace || !rewriter->replace(rewriter, node))
            rewrite_node(rewriter, node);
    }
}

static void rewrite_and_close(Rewriter *rewriter, const Node *compound, const Region *region) {
    rewrite_nodes(rewriter, region);
    ir_close(rewriter->builder, rewriter_get_all(rewriter, live_part(rewriter, compound, region->yields, 0)));
    rewriter->builder->span = compound->span;
}

static Nodes rewrite_map(Rewriter *rewriter, const Node *map) {
    const Region *source = map->regions.items[0];
    Region *body = ir_open_map(rewriter->builder, map->attributes.number);
    rewriter_set_all(rewriter, source->parameters, body->parameters);
    rewrite_and_close(rewriter, map, source);
    return ir_map(rewriter->builder, map->attributes.number, body);
}

static Nodes rewrite_loop(Rewriter *rewriter, const Node *loop) {
    const Region *source = loop->regions.items[0];
    Node *start = rewriter_get(rewriter, loop->operands.items[LOOP_START]);
    Node *end = rewriter_get(rewriter, loop->operands.items[LOOP_END]);
    Nodes initial = rewriter_get_all(rewriter, live_part(rewriter, loop, loop->operands, LOOP_FIRST_CARRY));
    Region *body = ir_open_loop(rewriter->builder, start, end, initial);
    rewriter->copies[source->parameters.items[0]->id] = body->parameters.items[0];
    rewriter_set_all(rewriter, live_part(rewriter, loop, source->parameters, 1),
                     (Nodes){body->parameters.items + 1, initial.count, 0});
    rewrite_and_close(rewriter, loop, source);
    return ir_loop(rewriter->builder, start, end, initial, loop->attributes.number, body);
}

static Nodes rewrite_switch(Rewriter *rewriter, const Node *node) {
    Node *selector = rewriter_get(rewriter, node->operands.items[0]);
    if (selector->op == OP_CONSTANT) {
        const Region *taken = node->regions.items[(int)selector->attributes.constant];
        rewrite_nodes(rewriter, taken);
        return rewriter_get_all(rewriter, live_part(rewriter, node, taken->yields, 0));
    }
    Regions branches = {0};
    for (int r = 0; r < node->regions.count; r++) {
        VECTOR_PUSH(rewriter->builder->arena, &branches, ir_open_branch(rewriter->builder));
        rewrite_and_close(rewriter, node, node->regions.items[r]);
    }
    return ir_switch(rewriter->builder, selector, branches);
}

void rewrite_node(Rewriter *rewriter, Node *node) {
    Builder *builder = rewriter->builder;
    const Attributes *attributes = &node->attributes;
    if (node->regions.count) {
        Nodes results = node->op == OP_MAP    ? rewrite_map(rewriter, node)
                        : node->op == OP_LOOP ? rewrite_loop(rewriter, node)
                                              : rewrite_switch(rewriter, node);
        rewriter_set_all(rewriter, live_part(rewriter, node, node->results, 0), results);
        return;
    }
    Nodes operands = rewriter_get_all(rewriter, node->operands);
    if (node->op == OP_CALL)
        rewriter_set_all(rewriter, node->results, ir_call(builder, attributes->callee, operands));
    else if (node->op == OP_EXTERN)
        rewriter_set_all(rewriter, node->results,
                         ir_extern(builder, attributes->symbol, attributes->number, operands,
                                   node->results.items[0]->type));
    else
        rewriter->copies[node->id] = ir_build(builder, node->op, node->type, operands, *attributes);
}

Nodes rewrite_region(Rewriter *rewriter, const Region *region, Nodes arguments) {
    rewriter_set_all(rewriter, region->parameters, arguments);
    rewrite_nodes(rewriter, region);
    return rewriter_get_all(rewriter, region->yields);
}

Nodes rewrite_signature(Builder *builder, const IrFunction *source) {
    for (int i = 0; i < source->roles.count; i++)
        builder_argument(builder, source->body->parameters.items[i]->type, source->roles.items[i]);
    builder->function->totals = source->totals;
    return builder->function->body->parameters;
}

IrFunction *rewrite_function(Arena *arena, const IrFunction *source, const bool *live,
                             bool (*replace)(Rewriter *, Node *), void *context) {
    Builder builder = builder_begin(arena, source->name);
    Rewriter rewriter = rewriter_new(&builder, source);
    rewriter.live = live;
    rewriter.replace = replace;
    rewriter.context = context;
    return builder_finish(&builder,
                          rewrite_region(&rewriter, source->body, rewrite_signature(&builder, source)));
}

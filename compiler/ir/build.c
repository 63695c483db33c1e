#include "ir/build.h"

#include "ir/fold.h"
#include "ir/share.h"

#include <assert.h>

Nodes nodes_new(Arena *arena, Node *const *items, int count) {
    Nodes nodes = {ARENA_ARRAY(arena, Node *, count), count, count};
    for (int i = 0; items && i < count; i++)
        nodes.items[i] = items[i];
    return nodes;
}

int nodes_find(Nodes nodes, const Node *node) {
    for (int i = 0; i < nodes.count; i++)
        if (nodes.items[i] == node)
            return i;
    return -1;
}

/* Placing */

static Node *node_new(Builder *builder, Node prototype, Region *region) {
    Node *node = arena_copy(builder->arena, &prototype, sizeof prototype);
    node->id = builder->function->node_count++;
    node->operands = nodes_new(builder->arena, prototype.operands.items, prototype.operands.count);
    node->flags |= op_infos[node->op].flags;
    node->region = region;
    node->span = builder->span;
    fold_bounds(node);
    return node;
}

static Node *node_place(Builder *builder, Node prototype) {
    Region *region = builder->region;
    if (prototype.op == OP_CONSTANT || prototype.op == OP_TABLE) {
        region = builder->function->body;
    } else if (!((prototype.flags | op_infos[prototype.op].flags) & OPF_PINNED)) {
        int depth = 0;
        for (int i = 0; i < node_input_count(&prototype); i++)
            depth = MAX(depth, node_input(&prototype, i)->region->depth);
        while (region->depth > depth && !region->is_conditional)
            region = region->parent;
    }
    Node *node = node_new(builder, prototype, region);
    VECTOR_PUSH(builder->arena, &region->nodes, node);
    return node;
}

static Node *node_share(Builder *builder, Node prototype) {
    if (node_has(&prototype, OPF_WRITES))
        return node_place(builder, prototype);
    Node *node = shared_find(builder, &prototype);
    if (!node) {
        node = node_place(builder, prototype);
        shared_add(builder, node);
    }
    return node;
}

Node *ir_build(Builder *builder, Op op, Type type, Nodes operands, Attributes attributes) {
    Node prototype = {
        .op = op, .type = type, .operands = operands, .attributes = attributes, .flags = op_infos[op].flags};
    if ((op == OP_INDEX || op == OP_UPDATE) && operands.items[0]->type.sizes[0] != SIZE_RAGGED) {
        Type array = operands.items[0]->type, part = op == OP_INDEX ? type : operands.items[2]->type;
        prototype.operands = nodes_new(builder->arena, operands.items, operands.count);
        prototype.operands.items[1] = ir_clamp(
            builder, operands.items[1], 0, array.sizes[0] - (part.rank == array.rank ? part.sizes[0] : 1));
    }
    Node *folded = node_has(&prototype, OPF_WRITES) ? NULL : fold_node(builder, &prototype);
    return folded ? folded : node_share(builder, prototype);
}

/* Functions and regions */

static Region *region_open(Builder *builder) {
    Region *region = ARENA_NEW(builder->arena, Region), *parent = builder->region;
    *region = (Region){.parent = parent, .depth = parent ? parent->depth + 1 : 0, .is_open = true};
    return builder->region = region;
}

Builder builder_begin(Arena *arena, const char *name) {
    enum { FIRST_CAPACITY = 64 };
    Builder builder = {.arena = arena,
                       .function = ARENA_NEW(arena, IrFunction),
                       .shared = ARENA_ARRAY(arena, Node *, FIRST_CAPACITY),
                       .shared_capacity = FIRST_CAPACITY};
    builder.function->name = name;
    builder.function->body = region_open(&builder);
    return builder;
}

Node *ir_add_parameter(Builder *builder, Region *region, Type type) {
    Node prototype = {.op = OP_PARAMETER, .type = type, .attributes.number = region->parameters.count};
    return VECTOR_PUSH(builder->arena, &region->parameters, node_new(builder, prototype, region));
}

Node *builder_argument(Builder *builder, Type type, Role role) {
    VECTOR_PUSH(builder->arena, &builder->function->roles, role);
    return ir_add_parameter(builder, builder->function->body, type);
}

void ir_close(Builder *builder, Nodes yields) {
    builder->region->yields = nodes_new(builder->arena, yields.items, yields.count);
    builder->region->is_open = false;
    builder->region = builder->region->parent;
}

void ir_reopen(Builder *builder, Region *region) {
    assert(region->parent == builder->region && !region->owner);
    region->is_open = true;
    builder->region = region;
}

Region *builder_leave(Builder *builder, Region *outer) {
    Region *inner = builder->region;
    for (; builder->region != outer; builder->region = builder->region->parent)
        builder->region->is_open = false;
    return inner;
}

void builder_return(Builder *builder, Region *inner) {
    for (Region *region = inner; region != builder->region; region = region->parent)
        region->is_open = true;
    builder->region = inner;
}

IrFunction *builder_finish(Builder *builder, Nodes outputs) {
    assert(builder->region == builder->function->body);
    ir_close(builder, outputs);
    return builder->function;
}

static Region *region_open_counted(Builder *builder, int64_t first, int64_t end) {
    Region *region = region_open(builder);
    Node *index = ir_add_parameter(builder, region, type_scalar(SCALAR_INT));
    index->low = first;
    index->high = MAX(first, end - 1);
    return region;
}

Region *ir_open_map(Builder *builder, int count) {
    return region_open_counted(builder, 0, count);
}

Region *ir_open_loop(Builder *builder, Node *start, Node *end, Nodes initial) {
    Region *region = region_open_counted(builder, start->low, end->high);
    for (int i = 0; i < initial.count; i++)
        ir_add_parameter(builder, region, initial.items[i]->type);
    return region;
}

Region *ir_open_branch(Builder *builder) {
    region_open(builder)->is_conditional = true;
    return builder->region;
}

/* Compound operations */

static void note_use(Builder *builder, Node *compound, Node *used) {
    if (used->region->is_open && used->stamp != builder->stamp) {
        used->stamp = builder->stamp;
        VECTOR_PUSH(builder->arena, &compound->captures, used);
    }
}

static unsigned region_effects(const Region *region) {
    unsigned flags = 0;
    for (int i = 0; i < region->nodes.count; i++)
        flags |= region->nodes.items[i]->flags;
    return flags & (OPF_PINNED | OPF_WRITES);
}

static Node *compound_place(Builder *builder, Node prototype, Regions regions) {
    builder->stamp++;
    for (int r = 0; r < regions.count; r++) {
        const Region *region = VECTOR_PUSH(builder->arena, &prototype.regions, regions.items[r]);
        prototype.flags |= region_effects(region);
        for (int n = 0; n < region->nodes.count; n++)
            for (int i = 0; i < node_input_count(region->nodes.items[n]); i++)
                note_use(builder, &prototype, node_input(region->nodes.items[n], i));
        for (int i = 0; i < region->yields.count; i++)
            note_use(builder, &prototype, region->yields.items[i]);
    }
    Node *node = node_share(builder, prototype);
    for (int r = 0; r < regions.count; r++)
        regions.items[r]->owner = node;
    return node;
}

/* They are asked for in order. A compound that is shared has them already. */
static Node *result_at(Builder *builder, Node *compound, int position, Type type) {
    if (position < compound->results.count)
        return compound->results.items[position];
    Node prototype = {
        .op = OP_RESULT, .type = type, .operands = NODES(compound), .attributes.number = position};
    Node *result = node_new(builder, prototype, compound->region);
    VECTOR_PUSH(builder->arena, &compound->region->nodes, result);
    return VECTOR_PUSH(builder->arena, &compound->results, result);
}

Nodes ir_map(Builder *builder, int count, Region *body) {
    Node *map =
        compound_place(builder, (Node){.op = OP_MAP, .attributes.number = count}, (Regions){&body, 1, 0});
    Nodes results = nodes_new(builder->arena, NULL, body->yields.count);
    for (int i = 0; i < results.count; i++)
        results.items[i] = result_at(builder, map, i, type_stacked(body->yields.items[i]->type, count));
    for (int i = 0; i < results.count; i++)
        if (body->yields.items[i]->region != body)
            results.items[i] = ir_broadcast(builder, body->yields.items[i], results.items[i]->type);
    return results;
}

Nodes ir_loop(Builder *builder, Node *start, Node *end, Nodes initial, bool stops_early, Region *body) {
    Node prototype = {.op = OP_LOOP, .operands = NODES(start, end), .attributes.number = stops_early};
    prototype.operands = nodes_new(builder->arena, prototype.operands.items, LOOP_FIRST_CARRY);
    for (int i = 0; i < initial.count; i++)
        VECTOR_PUSH(builder->arena, &prototype.operands, initial.items[i]);
    Node *loop = compound_place(builder, prototype, (Regions){&body, 1, 0});
    Nodes results = nodes_new(builder->arena, NULL, initial.count);
    for (int i = 0; i < initial.count; i++) {
        Node *result = result_at(builder, loop, i, initial.items[i]->type);
        bool is_unchanged = body->yields.items[i] == body->parameters.items[i + 1] ||
                            body->yields.items[i] == initial.items[i];
        results.items[i] = is_unchanged ? initial.items[i] : result;
    }
    return results;
}

Nodes ir_switch(Builder *builder, Node *selector, Regions branches) {
    if (selector->type.scalar == SCALAR_INT)
        selector = ir_clamp(builder, selector, 0, branches.count - 1);
    Node *node = compound_place(builder, (Node){.op = OP_SWITCH, .operands = NODES(selector)}, branches);
    Nodes first = branches.items[0]->yields, results = nodes_new(builder->arena, NULL, first.count);
    for (int i = 0; i < first.count; i++)
        results.items[i] = result_at(builder, node, i, first.items[i]->type);
    for (int i = 0; i < first.count; i++) {
        bool is_common = true, is_same_constant = true;
        double value = 0, other = 0;
        for (int b = 0; b < branches.count; b++) {
            Node *yield = branches.items[b]->yields.items[i];
            is_common &= yield == first.items[i] && yield->region->is_open;
            is_same_constant &= node_is_constant(first.items[i], &value) && node_is_constant(yield, &other) &&
                                number_bits(value) == number_bits(other);
        }
        if (is_common || is_same_constant)
            results.items[i] = is_common ? first.items[i] : ir_filled(builder, first.items[i]->type, value);
    }
    return results;
}

Nodes ir_call(Builder *builder, IrFunction *callee, Nodes arguments) {
    Node prototype = {.op = OP_CALL,
                      .operands = arguments,
                      .attributes.callee = callee,
                      .flags = region_effects(callee->body)};
    Node *call = node_share(builder, prototype);
    for (int i = 0; i < callee->body->yields.count; i++)
        result_at(builder, call, i, callee->body->yields.items[i]->type);
    return call->results;
}

Nodes ir_extern(Builder *builder, const char *symbol, int scratch_bytes, Nodes operands, Type output) {
    Node prototype = {
        .op = OP_EXTERN, .operands = operands, .attributes = {.symbol = symbol, .number = scratch_bytes}};
    Node *call = node_share(builder, prototype);
    if (call->results.count && !type_equal(call->results.items[0]->type, output))
        call = node_place(builder, prototype);
    result_at(builder, call, 0, output);
    result_at(builder, call, 1, type_scalar(SCALAR_INT));
    return call->results;
}

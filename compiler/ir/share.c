#include "ir/share.h"

#include <string.h>
#include <xxhash.h>

uint64_t number_bits(double number) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static uint64_t nodes_hash(Nodes nodes, uint64_t seed) {
    return XXH3_64bits_withSeed((const void *)nodes.items, sizeof(Node *) * (size_t)nodes.count, seed);
}

static uint64_t node_hash(const Node *node) {
    uint64_t key[] = {node->op, number_bits(node->attributes.constant), (uint64_t)node->attributes.number,
                      node->type.scalar, (uint64_t)type_elements(node->type)};
    uint64_t hash = XXH3_64bits(key, sizeof key);
    if (node->op == OP_TABLE)
        return XXH3_64bits_withSeed(node->attributes.table, sizeof(double) * key[4], hash);
    return nodes_hash(node->captures, nodes_hash(node->operands, hash));
}

static bool node_equal(const Node *a, const Node *b);

/* The builder's own stamps are positive. */
static int twin_stamp(const Node *node) {
    return -1 - node->id;
}

static bool are_twins(Nodes a, Nodes b) {
    for (int i = 0; i < a.count && i < b.count; i++)
        if (a.items[i] != b.items[i] && b.items[i]->stamp != twin_stamp(a.items[i]))
            return false;
    return a.count == b.count;
}

/* Marks each of `b` as the twin of its equal in `a`, for the nodes that use it. */
static bool pair_off(Nodes a, Nodes b) {
    for (int i = 0; i < a.count && a.count == b.count; i++) {
        if (!node_equal(a.items[i], b.items[i]))
            return false;
        b.items[i]->stamp = twin_stamp(a.items[i]);
    }
    return a.count == b.count;
}

static bool node_equal(const Node *a, const Node *b) {
    const Attributes *x = &a->attributes, *y = &b->attributes;
    if (a->op != b->op || !type_equal(a->type, b->type) || !are_twins(a->operands, b->operands) ||
        a->regions.count != b->regions.count || number_bits(x->constant) != number_bits(y->constant) ||
        x->number != y->number || x->callee != y->callee || x->symbol != y->symbol)
        return false;
    for (int r = 0; r < a->regions.count; r++) {
        const Region *first = a->regions.items[r], *second = b->regions.items[r];
        if (!pair_off(first->parameters, second->parameters) || !pair_off(first->nodes, second->nodes) ||
            !are_twins(first->yields, second->yields))
            return false;
    }
    return a->op != OP_TABLE ||
           memcmp(x->table, y->table, sizeof(double) * (size_t)type_elements(a->type)) == 0;
}

static Node **shared_slot(const Builder *builder, const Node *node) {
    uint64_t mask = (uint64_t)builder->shared_capacity - 1, at = node_hash(node) & mask;
    while (builder->shared[at] && !node_equal(builder->shared[at], node))
        at = (at + 1) & mask;
    return &builder->shared[at];
}

Node *shared_find(const Builder *builder, const Node *node) {
    Node *found = *shared_slot(builder, node);
    return found && found->region->is_open ? found : NULL;
}

void shared_add(Builder *builder, Node *node) {
    if (2 * ++builder->shared_count > builder->shared_capacity) {
        Node **old = builder->shared;
        builder->shared_capacity *= 2;
        builder->shared = ARENA_ARRAY(builder->arena, Node *, builder->shared_capacity);
        for (int i = 0; i < builder->shared_capacity / 2; i++)
            if (old[i])
                *shared_slot(builder, old[i]) = old[i];
    }
    *shared_slot(builder, node) = node;
}

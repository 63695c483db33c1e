/* Which elementwise operations share a loop, and when each array's memory is free again. */
#include "codegen/emitter.h"

#include <limits.h>

static bool is_fusable(const Node *node) {
    return node_has(node, OPF_ELEMENTWISE) && node->type.rank > 0;
}

/* An operation joins its users' loop only if they all share one, so that nothing is computed twice. */
static void note_use(Emitter *e, Node *node, Node *loop_root, int position, int depth) {
    enum { DEEPEST_FUSION = 200 }; /* emitting a fused loop recurses this far */
    Usage *usage = &e->usages[node->id];
    bool joins =
        loop_root && is_fusable(node) && (!usage->uses || usage->root == loop_root) && depth < DEEPEST_FUSION;
    usage->root = joins ? loop_root : node;
    usage->depth = joins ? MAX(usage->depth, depth + 1) : 0;
    usage->last_use = MAX(usage->last_use, position);
    usage->uses++;
}

static void schedule_release(Emitter *e, const Region *region, Node *node) {
    Usage *usage = &e->usages[node->id];
    if (usage->last_use == INT_MAX || usage->root != node || region->nodes.count == 0)
        return;
    Usage *last_user = &e->usages[region->nodes.items[usage->last_use]->id];
    usage->next_dying = last_user->first_dying;
    last_user->first_dying = node;
}

void usage_plan(Emitter *e, const Region *region) {
    for (int i = 0; i < region->parameters.count; i++)
        e->usages[region->parameters.items[i]->id] = (Usage){.root = region->parameters.items[i]};
    for (int i = 0; i < region->nodes.count; i++)
        e->usages[region->nodes.items[i]->id] =
            (Usage){.root = region->nodes.items[i], .position = i, .last_use = i};
    for (int i = 0; i < region->yields.count; i++)
        if (region->yields.items[i]->region == region)
            note_use(e, region->yields.items[i], NULL, INT_MAX, 0);

    for (int n = region->nodes.count - 1; n >= 0; n--) {
        Node *node = region->nodes.items[n], *root = e->usages[node->id].root;
        Node *loop_root = is_fusable(node) || node_has(node, OPF_REDUCES) ? root : NULL;
        for (int i = 0; i < node_input_count(node); i++) {
            Node *input = node_input(node, i);
            if (input->region != region)
                continue;
            note_use(e, input, loop_root, e->usages[root->id].position, e->usages[node->id].depth);
            e->usages[input->id].is_updated |=
                (node->op == OP_UPDATE && i == 0) || (node->op == OP_LOOP && i < node->operands.count);
        }
        schedule_release(e, region, node);
    }
    for (int i = 0; i < region->parameters.count; i++)
        schedule_release(e, region, region->parameters.items[i]);
}

bool usage_can_take(const Emitter *e, const Node *user, const Node *node, int lanes) {
    Array array = e->values[node->id];
    return node->region == user->region && e->usages[node->id].last_use == e->usages[user->id].position &&
           array.buffer && array.buffer->holders == 1 && array.lanes == lanes && array_is_contiguous(array);
}

bool usage_is_live_at(const Emitter *e, const Node *node, const Node *user) {
    const Usage *usage = &e->usages[node->id];
    int position = e->usages[user->id].position;
    return usage->root == node && (node->op == OP_PARAMETER || usage->position < position) &&
           usage->last_use >= position;
}

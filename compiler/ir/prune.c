/* Liveness, and the passes that copy only what is live. */
#include "ir/passes.h"
#include "ir/rewrite.h"

typedef struct Liveness {
    Arena *arena;
    bool *live; /* by id */
    Nodes pending;
} Liveness;

static void mark(Liveness *liveness, Node *node) {
    if (!liveness->live[node->id]) {
        liveness->live[node->id] = true;
        VECTOR_PUSH(liveness->arena, &liveness->pending, node);
    }
}

static void mark_writes(Liveness *liveness, const Region *region) {
    for (int i = 0; i < region->nodes.count; i++)
        if (node_has(region->nodes.items[i], OPF_WRITES))
            mark(liveness, region->nodes.items[i]);
}

static void mark_inputs(Liveness *liveness, Node *node) {
    int position = node->attributes.number;
    if (node->op == OP_PARAMETER) {
        Node *owner = node->region->owner;
        if (owner && position > 0)
            mark(liveness, owner->results.items[position - 1]);
        return;
    }
    for (int i = 0; i < (node->op == OP_LOOP ? LOOP_FIRST_CARRY : node->operands.count); i++)
        mark(liveness, node->operands.items[i]);
    for (int r = 0; r < node->regions.count; r++)
        mark_writes(liveness, node->regions.items[r]);
    if (node->op == OP_LOOP && node->attributes.number)
        mark(liveness, node->results.items[0]);
    if (node->op == OP_RESULT) {
        const Node *owner = node->operands.items[0];
        for (int r = 0; r < owner->regions.count; r++)
            mark(liveness, owner->regions.items[r]->yields.items[position]);
        if (owner->op == OP_LOOP)
            mark(liveness, owner->operands.items[LOOP_FIRST_CARRY + position]);
    }
}

/* Marks what `outputs` need, without looking behind `inputs`. */
static bool *find_live(Arena *arena, const IrFunction *function, Nodes inputs, Nodes outputs) {
    Liveness liveness = {.arena = arena, .live = ARENA_ARRAY(arena, bool, function->node_count)};
    for (int i = 0; i < inputs.count; i++)
        liveness.live[inputs.items[i]->id] = true;
    for (int i = 0; i < outputs.count; i++)
        mark(&liveness, outputs.items[i]);
    mark_writes(&liveness, function->body);
    while (liveness.pending.count)
        mark_inputs(&liveness, liveness.pending.items[--liveness.pending.count]);
    for (int i = 0; i < inputs.count; i++)
        liveness.live[inputs.items[i]->id] = false;
    return liveness.live;
}

IrFunction *pass_prune(Arena *arena, const IrFunction *function) {
    return rewrite_function(arena, function, find_live(arena, function, (Nodes){0}, function->body->yields),
                            NULL, NULL);
}

const bool *ir_needed_by(Arena *arena, const IrFunction *function, Nodes outputs) {
    return find_live(arena, function, (Nodes){0}, outputs);
}

/* Replaces each node of the op that the context points to by its first operand. */
static bool bypass(Rewriter *rewriter, Node *node) {
    bool is_bypassed = node->op == *(const Op *)rewriter->context;
    if (is_bypassed)
        rewriter->copies[node->id] = rewriter_get(rewriter, node->operands.items[0]);
    return is_bypassed;
}

IrFunction *pass_unchecked(Arena *arena, const IrFunction *function) {
    return pass_prune(arena, rewrite_function(arena, function, NULL, bypass, &(Op){OP_AFTER}));
}

static bool defer_check(Rewriter *rewriter, Node *node) {
    if (node->op != OP_AFTER || node->region->depth > 0)
        return false;
    rewriter->copies[node->id] = rewriter_get(rewriter, node->operands.items[0]);
    VECTOR_PUSH(rewriter->builder->arena, (Nodes *)rewriter->context,
                rewriter_get(rewriter, node->operands.items[1]));
    return true;
}

IrFunction *pass_defer_checks(Arena *arena, const IrFunction *function) {
    Builder builder = builder_begin(arena, function->name);
    Nodes checks = {0};
    Rewriter rewriter = rewriter_new(&builder, function);
    rewriter.replace = function->body->yields.count ? defer_check : NULL;
    rewriter.context = &checks;
    Nodes outputs = rewrite_region(&rewriter, function->body, rewrite_signature(&builder, function));
    for (int i = 0; i < checks.count; i++)
        outputs.items[0] = ir_after(&builder, outputs.items[0], checks.items[i]);
    return builder_finish(&builder, outputs);
}

IrFunction *ir_extract(Arena *arena, const char *name, const IrFunction *trace, Nodes inputs, Nodes shared,
                       Nodes outputs) {
    Builder builder = builder_begin(arena, name);
    Rewriter rewriter = rewriter_new(&builder, trace);
    rewriter.live = find_live(arena, trace, inputs, outputs);
    rewriter.replace = bypass;
    rewriter.context = &(Op){OP_CHECKPOINT};
    for (int i = 0; i < inputs.count; i++) {
        const Node *input = inputs.items[i];
        Role role = input->op == OP_PARAMETER ? trace->roles.items[input->attributes.number] : ROLE_ROW;
        rewriter.copies[input->id] =
            builder_argument(&builder, input->type, role == ROLE_POOL ? ROLE_POOL : ROLE_ROW);
    }
    for (int i = 0; i < shared.count; i++) {
        const Node *argument = shared.items[i];
        rewriter.copies[argument->id] =
            builder_argument(&builder, argument->type, trace->roles.items[argument->attributes.number]);
    }
    for (int i = 0; i < trace->roles.count; i++) {
        int id = trace->body->parameters.items[i]->id;
        if (rewriter.live[id] && !rewriter.copies[id])
            return NULL;
    }
    rewrite_nodes(&rewriter, trace->body);
    return pass_finished(arena, "extract", builder_finish(&builder, rewriter_get_all(&rewriter, outputs)));
}

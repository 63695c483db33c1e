/* Tells the values that are the same for every row from those that vary, and moves the first kind into a
 * function of their own. What is left has an implicit row axis on everything that depends on a row.
 * Differentiating that gives each weight's gradient as one product over rows. */
#include "ir/passes.h"
#include "ir/rewrite.h"

typedef struct Batcher {
    Packing packing;
    Rewriter prepare;
    bool *is_uniform, *is_trained; /* by id */
    Nodes derived;                 /* the outputs of `prepare` */
    Nodes arguments;               /* the same values in the row function */
} Batcher;

/* Known numbers and repetitions cost less to make again than to load. */
static bool is_free(const Node *node) {
    return node->op == OP_CONSTANT || node->op == OP_TABLE || node->op == OP_BROADCAST;
}

static void copy_uniform(Batcher *batcher, const Region *region) {
    for (int n = 0; n < region->nodes.count; n++) {
        Node *node = region->nodes.items[n];
        bool is_uniform = !region->owner || !node_has(node, OPF_PINNED);
        for (int i = 0; i < node_input_count(node); i++) {
            is_uniform &= batcher->is_uniform[node_input(node, i)->id];
            batcher->is_trained[node->id] |= batcher->is_trained[node_input(node, i)->id];
        }
        batcher->is_uniform[node->id] = is_uniform;
        if (is_uniform && node->op != OP_RESULT)
            rewrite_node(&batcher->prepare, node);
        for (int r = 0; r < node->regions.count && !is_uniform; r++)
            copy_uniform(batcher, node->regions.items[r]);
    }
}

/* The row function's argument for `value`, a node of `prepare` that stands for `source`. */
static Node *derived_argument(Batcher *batcher, Builder *rows, const Node *source, Node *value) {
    int position = nodes_find(batcher->derived, value);
    if (position >= 0)
        return batcher->arguments.items[position];
    bool is_trained = batcher->is_trained[source->id] && scalar_is_real(value->type.scalar);
    VECTOR_PUSH(rows->arena, &batcher->derived, value);
    return VECTOR_PUSH(rows->arena, &batcher->arguments,
                       builder_argument(rows, value->type, is_trained ? ROLE_TRAINED : ROLE_FIXED));
}

static Node *import_uniform(const Rewriter *rewriter, Node *node) {
    Batcher *batcher = rewriter->context;
    if (!batcher->is_uniform[node->id])
        return rewriter->copies[node->id];
    if (is_free(node))
        return ir_build(rewriter->builder, node->op, node->type, rewriter_get_all(rewriter, node->operands),
                        node->attributes);
    Node *argument =
        derived_argument(batcher, rewriter->builder, node, rewriter_get(&batcher->prepare, node));
    /* An argument may hold any integer, and differentiation needs the bounds that were proved for a loop. */
    bool is_count = type_equal(node->type, type_scalar(SCALAR_INT));
    return is_count ? ir_clamp(rewriter->builder, argument, node->low, node->high) : argument;
}

/* Stores a matrix transposed, where that puts the axis that the kernel runs along last. */
static Node *import_factor(const Rewriter *rewriter, Node *factor, Packing transposed_for) {
    Batcher *batcher = rewriter->context;
    if (batcher->packing != transposed_for || !batcher->is_uniform[factor->id] || is_free(factor))
        return rewriter_get(rewriter, factor);
    Node *stored = ir_transpose(batcher->prepare.builder, rewriter_get(&batcher->prepare, factor));
    return ir_transpose(rewriter->builder, derived_argument(batcher, rewriter->builder, factor, stored));
}

static bool copy_varying(Rewriter *rewriter, Node *node) {
    const Batcher *batcher = rewriter->context;
    if (batcher->is_uniform[node->id])
        return true;
    if (node->op != OP_CONTRACT)
        return false;
    Node *left = import_factor(rewriter, node->operands.items[0], PACKING_BY_INPUT);
    Node *right = import_factor(rewriter, node->operands.items[1], PACKING_BY_OUTPUT);
    rewriter->copies[node->id] = ir_contract(rewriter->builder, left, right);
    return true;
}

Batched pass_batch(Arena *arena, const IrFunction *function, Packing packing) {
    Builder prepare = builder_begin(arena, arena_format(arena, "%s.prepare", function->name));
    Builder rows = builder_begin(arena, function->name);
    Batcher batcher = {.packing = packing,
                       .prepare = rewriter_new(&prepare, function),
                       .is_uniform = ARENA_ARRAY(arena, bool, function->node_count),
                       .is_trained = ARENA_ARRAY(arena, bool, function->node_count)};
    Rewriter rewriter = rewriter_new(&rows, function);
    rewriter.replace = copy_varying;
    rewriter.resolve = import_uniform;
    rewriter.context = &batcher;

    Nodes parameters = function->body->parameters;
    for (int i = 0; i < parameters.count; i++) {
        const Node *parameter = parameters.items[i];
        Role role = function->roles.items[i];
        batcher.is_trained[parameter->id] = role == ROLE_TRAINED;
        batcher.is_uniform[parameter->id] = role == ROLE_TRAINED || role == ROLE_FIXED;
        Rewriter *home = batcher.is_uniform[parameter->id] ? &batcher.prepare : &rewriter;
        home->copies[parameter->id] = builder_argument(home->builder, parameter->type, role);
    }
    copy_uniform(&batcher, function->body);
    rewrite_nodes(&rewriter, function->body);
    Nodes outputs = rewriter_get_all(&rewriter, function->body->yields);
    return (Batched){pass_finished(arena, "batch", builder_finish(&prepare, batcher.derived)),
                     pass_finished(arena, "batch", builder_finish(&rows, outputs))};
}

#include "ir/passes.h"
#include "ir/rewrite.h"

/* By the id of a call's first result in the new function: what the call expanded to. */
typedef VECTOR(Nodes) Expansions;

/* A call is first built as a call, which the builder shares with an equal one. So a derivative rule that
 * repeats a decomposition of the forward pass, loops and all, gets the same values for nothing. */
static bool expand_call(Rewriter *rewriter, Node *node) {
    if (node->op != OP_CALL)
        return false;
    Builder *builder = rewriter->builder;
    Expansions *expansions = rewriter->context;
    IrFunction *callee = node->attributes.callee;
    Nodes arguments = rewriter_get_all(rewriter, node->operands);
    int key = ir_call(builder, callee, arguments).items[0]->id;
    while (expansions->count <= key)
        VECTOR_PUSH(builder->arena, expansions, (Nodes){0});

    bool is_usable = expansions->items[key].count > 0;
    for (int i = 0; i < expansions->items[key].count; i++)
        is_usable &= expansions->items[key].items[i]->region->is_open;
    if (!is_usable) {
        Rewriter inner = rewriter_new(builder, callee);
        inner.replace = expand_call;
        inner.context = expansions;
        Nodes results = rewrite_region(&inner, callee->body, arguments);
        expansions->items[key] = results;
    }
    rewriter_set_all(rewriter, node->results, expansions->items[key]);
    return true;
}

IrFunction *pass_inline(Arena *arena, const IrFunction *function) {
    Expansions expansions = {0};
    return pass_prune(arena, rewrite_function(arena, function, NULL, expand_call, &expansions));
}

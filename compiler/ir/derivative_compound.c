/* The derivatives of maps, loops, switches and calls. */
#include "ir/derivative.h"

static void refuse(Sweep *sweep, const Node *node, const char *what) {
    diagnostic_error(sweep->diagnostics, node->span, "%s cannot be differentiated automatically", what)
        ->help =
        "give the function around it a `derivative(result, cotangent) = ...` rule, or `detach` its inputs";
    sweep->has_failed = true;
}

static Nodes active_captures(Sweep *sweep, const Node *node) {
    Nodes active = {0};
    for (int i = 0; i < node->captures.count; i++)
        if (sweep->is_active[node->captures.items[i]->id])
            VECTOR_PUSH(sweep->builder->arena, &active, node->captures.items[i]);
    return active;
}

static void append_cotangents(Sweep *sweep, Nodes *list, Nodes nodes) {
    for (int i = 0; i < nodes.count; i++)
        VECTOR_PUSH(sweep->builder->arena, list, sweep_cotangent(sweep, nodes.items[i]));
}

static void set_cotangents(Sweep *sweep, Nodes nodes, Node *const *cotangents) {
    for (int i = 0; i < nodes.count; i++)
        sweep->cotangents[nodes.items[i]->id] = cotangents ? cotangents[i] : NULL;
}

/* The captures' cotangents are carried through a loop, where reading one element adds to one element. */
void derive_map(Sweep *sweep, Node *node) {
    Builder *b = sweep->builder;
    Nodes captures = active_captures(sweep, node), initial = {0}, next = {0};
    append_cotangents(sweep, &initial, captures);
    Node *start = ir_int(b, 0), *end = ir_int(b, node->attributes.number);
    Region *body = ir_open_loop(b, start, end, initial);
    Node *index = body->parameters.items[0];
    set_cotangents(sweep, captures, body->parameters.items + 1);
    Nodes rows = nodes_new(b->arena, NULL, node->results.count);
    for (int i = 0; i < rows.count; i++)
        if (sweep->cotangents[node->results.items[i]->id])
            rows.items[i] = ir_index(b, sweep->cotangents[node->results.items[i]->id], index);
    sweep_region(sweep, node->regions.items[0], NODES(index), rows);
    append_cotangents(sweep, &next, captures);
    ir_close(b, next);
    set_cotangents(sweep, captures, ir_loop(b, start, end, initial, false, body).items);
}

/* Runs the loop again, and returns for each carry its value at the start of every trip. */
static Nodes record_carries(Sweep *sweep, const Node *loop, int trips) {
    Builder *b = sweep->builder;
    Nodes operands = rewriter_get_all(&sweep->forward, loop->operands);
    Node *start = operands.items[LOOP_START], *end = operands.items[LOOP_END];
    int count = loop->results.count;
    Nodes initial = nodes_new(b->arena, operands.items + LOOP_FIRST_CARRY, count);
    for (int i = 0; i < count; i++)
        VECTOR_PUSH(b->arena, &initial, ir_filled(b, type_stacked(initial.items[i]->type, trips), 0));
    Region *body = ir_open_loop(b, start, end, initial);
    Node *const *carries = body->parameters.items + 1;
    Node *trip = ir_binary(b, OP_SUBTRACT, body->parameters.items[0], start);
    Nodes tapes = nodes_new(b->arena, NULL, count);
    for (int i = 0; i < count; i++)
        tapes.items[i] = ir_update(b, carries[count + i], trip, carries[i]);
    Nodes next = rewrite_region(&sweep->forward, loop->regions.items[0], body->parameters);
    for (int i = 0; i < count; i++)
        VECTOR_PUSH(b->arena, &next, tapes.items[i]);
    ir_close(b, next);
    return (Nodes){ir_loop(b, start, end, initial, false, body).items + count, count, 0};
}

static bool can_record(const Node *loop, int64_t trips) {
    for (int i = 0; i < loop->results.count; i++) {
        Type carry = loop->results.items[i]->type;
        if (carry.rank == MAX_RANK || trips * type_elements(carry) > MAX_ELEMENTS)
            return false;
    }
    return true;
}

void derive_loop(Sweep *sweep, Node *node) {
    Builder *b = sweep->builder;
    const Region *source = node->regions.items[0];
    Node *start = rewriter_get(&sweep->forward, node->operands.items[LOOP_START]);
    Node *end = rewriter_get(&sweep->forward, node->operands.items[LOOP_END]);
    int64_t trips = MAX(end->high - start->low, 1);
    if (node->attributes.number || !can_record(node, trips)) {
        refuse(sweep, node,
               node->attributes.number ? "a loop with `until`" : "a loop that has no small bound");
        return;
    }
    Nodes tapes = record_carries(sweep, node, (int)trips);
    Nodes captures = active_captures(sweep, node), initial = {0}, next = {0};
    int count = node->results.count;
    append_cotangents(sweep, &initial, node->results);
    append_cotangents(sweep, &initial, captures);

    Region *body = ir_open_loop(b, start, end, initial);
    Node *counter = body->parameters.items[0];
    Node *trip = ir_binary(b, OP_SUBTRACT, ir_binary(b, OP_SUBTRACT, end, ir_int(b, 1)), counter);
    Nodes arguments = {0};
    /* Running backwards visits the same indices, and inner loops need their bounds. */
    VECTOR_PUSH(b->arena, &arguments,
                ir_clamp(b, ir_binary(b, OP_ADD, start, trip), counter->low, counter->high));
    for (int i = 0; i < count; i++)
        VECTOR_PUSH(b->arena, &arguments, ir_index(b, tapes.items[i], trip));
    set_cotangents(sweep, captures, body->parameters.items + 1 + count);
    sweep_region(sweep, source, arguments, (Nodes){body->parameters.items + 1, count, 0});
    append_cotangents(sweep, &next, (Nodes){source->parameters.items + 1, count, 0});
    append_cotangents(sweep, &next, captures);
    ir_close(b, next);

    Nodes results = ir_loop(b, start, end, initial, false, body);
    set_cotangents(sweep, captures, results.items + count);
    for (int i = 0; i < count; i++)
        sweep_add(sweep, node->operands.items[LOOP_FIRST_CARRY + i], results.items[i]);
}

/* Only the branch that was taken is swept, so a NaN in another does no harm. */
void derive_switch(Sweep *sweep, Node *node) {
    Builder *b = sweep->builder;
    Nodes captures = active_captures(sweep, node), before = {0}, cotangents = {0};
    append_cotangents(sweep, &before, captures);
    for (int i = 0; i < node->results.count; i++)
        VECTOR_PUSH(b->arena, &cotangents, sweep->cotangents[node->results.items[i]->id]);
    Regions branches = {0};
    for (int r = 0; r < node->regions.count; r++) {
        Nodes yields = {0};
        VECTOR_PUSH(b->arena, &branches, ir_open_branch(b));
        set_cotangents(sweep, captures, NULL);
        sweep_region(sweep, node->regions.items[r], (Nodes){0}, cotangents);
        append_cotangents(sweep, &yields, captures);
        ir_close(b, yields);
    }
    Nodes results = ir_switch(b, rewriter_get(&sweep->forward, node->operands.items[0]), branches);
    set_cotangents(sweep, captures, before.items);
    for (int i = 0; i < captures.count; i++)
        sweep_add(sweep, captures.items[i], results.items[i]);
}

void derive_call(Sweep *sweep, Node *node) {
    Builder *b = sweep->builder;
    const IrFunction *callee = node->attributes.callee;
    const IrFunction *rule = callee->derive(callee->derive_context);
    if (!rule) {
        sweep->has_failed = true;
        return;
    }
    Nodes arguments = rewriter_get_all(&sweep->forward, node->operands);
    for (int i = 0; i < node->results.count; i++)
        VECTOR_PUSH(b->arena, &arguments, rewriter_get(&sweep->forward, node->results.items[i]));
    append_cotangents(sweep, &arguments, node->results);
    Rewriter inliner = rewriter_new(b, rule);
    int count = node->results.count;
    Nodes cotangents = sweep->is_exact && rule->is_for_descent
                           ? sweep_callee(sweep, callee, (Nodes){arguments.items, node->operands.count, 0},
                                          (Nodes){arguments.items + arguments.count - count, count, 0})
                           : rewrite_region(&inliner, rule->body, arguments);
    for (int i = 0; i < node->operands.count; i++)
        sweep_add(sweep, node->operands.items[i], cotangents.items[i]);
}

void derive_extern(Sweep *sweep, Node *node) {
    refuse(sweep, node, "an `extern`");
}

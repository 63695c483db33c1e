#include "ir/derivative.h"

#include "ir/passes.h"

#include <assert.h>

Node *sweep_zero(Sweep *sweep, Type type) {
    return ir_filled(sweep->builder, type, -0.0);
}

Node *sweep_cotangent(Sweep *sweep, const Node *node) {
    return sweep->cotangents[node->id] ? sweep->cotangents[node->id] : sweep_zero(sweep, node->type);
}

void sweep_add(Sweep *sweep, const Node *node, Node *cotangent) {
    if (sweep->is_active[node->id])
        sweep->cotangents[node->id] =
            ir_binary(sweep->builder, OP_ADD, sweep_cotangent(sweep, node), cotangent);
}

static void mark_active(Sweep *sweep, const Region *region) {
    for (int n = 0; n < region->nodes.count; n++) {
        const Node *node = region->nodes.items[n];
        bool has_active_input = false;
        for (int i = 0; i < node_input_count(node); i++)
            has_active_input |= sweep->is_active[node_input(node, i)->id];
        sweep->is_active[node->id] = has_active_input && !node_has(node, OPF_NO_GRADIENT) &&
                                     (node_has(node, OPF_COMPOUND) || scalar_is_real(node->type.scalar));
        for (int r = 0; r < node->regions.count && has_active_input; r++) {
            Nodes parameters = node->regions.items[r]->parameters;
            for (int i = 0; i < parameters.count; i++)
                sweep->is_active[parameters.items[i]->id] = scalar_is_real(parameters.items[i]->type.scalar);
            mark_active(sweep, node->regions.items[r]);
        }
    }
}

static bool has_cotangent(const Sweep *sweep, const Node *node) {
    for (int i = 0; i < node->results.count; i++)
        if (sweep->cotangents[node->results.items[i]->id])
            return true;
    return node->op != OP_RESULT && sweep->cotangents[node->id];
}

static void sweep_back(Sweep *sweep, const Region *region) {
    for (int n = region->nodes.count - 1; n >= 0; n--) {
        Node *node = region->nodes.items[n];
        if (has_cotangent(sweep, node)) {
            sweep->builder->span = node->span;
            derivative_rule(node->op)(sweep, node);
        }
    }
}

void sweep_region(Sweep *sweep, const Region *region, Nodes arguments, Nodes cotangents) {
    rewrite_region(&sweep->forward, region, arguments);
    for (int i = 0; i < cotangents.count; i++)
        if (cotangents.items[i])
            sweep_add(sweep, region->yields.items[i], cotangents.items[i]);
    sweep_back(sweep, region);
}

bool op_has_derivative(Op op) {
    return op == OP_PARAMETER || op == OP_RESULT || derivative_rule(op);
}

static Sweep sweep_begin(Builder *builder, const IrFunction *source, Diagnostics *diagnostics) {
    return (Sweep){.forward = rewriter_new(builder, source),
                   .builder = builder,
                   .diagnostics = diagnostics,
                   .is_active = ARENA_ARRAY(builder->arena, bool, source->node_count),
                   .cotangents = ARENA_ARRAY(builder->arena, Node *, source->node_count),
                   .totals = ARENA_ARRAY(builder->arena, int, source->node_count)};
}

/* Marks the trained arguments, and what depends on them, as active. */
static Nodes activate_trained(Sweep *sweep, const IrFunction *function) {
    Nodes trained = {0};
    for (int i = 0; i < function->roles.count; i++)
        if (function->roles.items[i] == ROLE_TRAINED)
            sweep->is_active[VECTOR_PUSH(sweep->builder->arena, &trained, function->body->parameters.items[i])
                                 ->id] = true;
    mark_active(sweep, function->body);
    return trained;
}

static Nodes cotangents_of(Sweep *sweep, Nodes nodes) {
    Nodes cotangents = nodes_new(sweep->builder->arena, NULL, nodes.count);
    for (int i = 0; i < nodes.count; i++)
        cotangents.items[i] = sweep_cotangent(sweep, nodes.items[i]);
    return cotangents;
}

IrFunction *pass_gradient(Arena *arena, const IrFunction *function, Diagnostics *diagnostics) {
    assert(function->totals.count == 0);
    Builder builder = builder_begin(arena, arena_format(arena, "%s.gradient", function->name));
    Nodes arguments = rewrite_signature(&builder, function);
    Sweep sweep = sweep_begin(&builder, function, diagnostics);
    Nodes trained = activate_trained(&sweep, function);
    for (int i = 0; i < trained.count; i++) {
        VECTOR_PUSH(arena, &builder.function->totals, trained.items[i]->type);
        sweep.totals[trained.items[i]->id] = i + 1;
    }
    sweep_region(&sweep, function->body, arguments,
                 NODES(ir_filled(&builder, function->body->yields.items[0]->type, 1)));
    for (int i = 0; i < trained.count; i++) {
        Node *rest = sweep_cotangent(&sweep, trained.items[i]);
        if (rest != sweep_zero(&sweep, rest->type))
            ir_build(&builder, OP_ACCUMULATE, type_scalar(SCALAR_BOOL), NODES(rest),
                     (Attributes){.number = i});
    }
    if (sweep.has_failed)
        return NULL;
    return pass_finished(
        arena, "gradient",
        builder_finish(&builder, NODES(rewriter_get(&sweep.forward, function->body->yields.items[0]))));
}

IrFunction *pass_pullback(Arena *arena, const IrFunction *function, const bool *seeded,
                          Diagnostics *diagnostics) {
    Builder builder = builder_begin(arena, arena_format(arena, "%s.pullback", function->name));
    Nodes arguments = rewrite_signature(&builder, function), outputs = function->body->yields;
    Nodes seeds = nodes_new(arena, NULL, outputs.count);
    for (int i = 0; i < outputs.count; i++)
        if (seeded[i])
            seeds.items[i] = builder_argument(&builder, outputs.items[i]->type, ROLE_FIXED);
    Sweep sweep = sweep_begin(&builder, function, diagnostics);
    Nodes trained = activate_trained(&sweep, function);
    sweep_region(&sweep, function->body, arguments, seeds);
    if (sweep.has_failed)
        return NULL;
    return pass_finished(arena, "pullback", builder_finish(&builder, cotangents_of(&sweep, trained)));
}

static Nodes sweep_to_parameters(Sweep *sweep, const Region *region, Nodes arguments, Nodes cotangents) {
    for (int i = 0; i < region->parameters.count; i++)
        sweep->is_active[region->parameters.items[i]->id] = true;
    mark_active(sweep, region);
    sweep_region(sweep, region, arguments, cotangents);
    return cotangents_of(sweep, region->parameters);
}

Nodes ir_pullback(Builder *builder, const Region *region, Nodes arguments, Nodes cotangents,
                  Diagnostics *diagnostics) {
    Sweep sweep = sweep_begin(builder, builder->function, diagnostics);
    Nodes found = sweep_to_parameters(&sweep, region, arguments, cotangents);
    return sweep.has_failed ? (Nodes){0} : found;
}

Nodes sweep_callee(Sweep *caller, const IrFunction *callee, Nodes arguments, Nodes cotangents) {
    Sweep sweep = sweep_begin(caller->builder, callee, caller->diagnostics);
    sweep.is_exact = true;
    Nodes found = sweep_to_parameters(&sweep, callee->body, arguments, cotangents);
    caller->has_failed |= sweep.has_failed;
    return found;
}

IrFunction *pass_jacobian(Arena *arena, const IrFunction *function, int rows, Diagnostics *diagnostics) {
    Builder builder = builder_begin(arena, "jacobian");
    Nodes arguments = nodes_new(arena, rewrite_signature(&builder, function).items, function->roles.count);
    Node *first = builder_argument(&builder, type_scalar(SCALAR_INT), ROLE_ROW);
    Node *x = function->body->parameters.items[0];
    Sweep sweep = sweep_begin(&builder, function, diagnostics);
    sweep.is_exact = sweep.is_active[x->id] = true;
    mark_active(&sweep, function->body);
    Node *y = rewrite_region(&sweep.forward, function->body, arguments).items[0];

    Region *body = ir_open_map(&builder, rows);
    Node *row = ir_binary(&builder, OP_ADD, first, body->parameters.items[0]);
    Node *seed =
        ir_update(&builder, ir_filled(&builder, y->type, 0), row, ir_constant(&builder, y->type.scalar, 1));
    sweep_add(&sweep, function->body->yields.items[0], seed);
    sweep_back(&sweep, function->body);
    ir_close(&builder, NODES(sweep_cotangent(&sweep, x)));
    Node *block = ir_map(&builder, rows, body).items[0];
    return sweep.has_failed ? NULL
                            : pass_finished(arena, "jacobian", builder_finish(&builder, NODES(y, block)));
}

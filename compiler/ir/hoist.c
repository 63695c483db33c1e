#include "ir/hoist.h"

#include "ir/passes.h"
#include "ir/rewrite.h"
#include "kernel.h"

/* Reading a number back costs about this much, and another function must be worth compiling. */
enum { FLOPS_FOR_EACH_NUMBER = 8, FEWEST_FLOPS = 1000 };
static const double least_share = 0.05;

const bool *ir_reached_from(Arena *arena, const IrFunction *function, const bool *arguments) {
    const Region *body = function->body;
    bool *is_reached = ARENA_ARRAY(arena, bool, function->node_count);
    for (int i = 0; i < body->parameters.count; i++)
        is_reached[body->parameters.items[i]->id] = arguments[i];
    for (int n = 0; n < body->nodes.count; n++)
        for (int i = 0; i < node_input_count(body->nodes.items[n]); i++)
            is_reached[body->nodes.items[n]->id] |= is_reached[node_input(body->nodes.items[n], i)->id];
    return is_reached;
}

/* The values that do not change, and that the changing ones use. */
static Nodes frontier_of(Arena *arena, const Region *body, const bool *changes) {
    Nodes found = {0};
    for (int n = 0; n < body->nodes.count; n++) {
        const Node *user = body->nodes.items[n];
        for (int i = 0; changes[user->id] && i < node_input_count(user); i++) {
            Node *input = node_input(user, i);
            if (!changes[input->id] && input->operands.count && nodes_find(found, input) < 0)
                VECTOR_PUSH(arena, &found, input);
        }
    }
    return found;
}

/* A function of the same arguments, which gives 1 and then the values, end to end. */
static IrFunction *packing(Arena *arena, const IrFunction *function, Nodes values) {
    Builder builder = builder_begin(arena, "hoisted");
    Rewriter rewriter = rewriter_new(&builder, function);
    rewriter.live = ir_needed_by(arena, function, values);
    rewrite_region(&rewriter, function->body, rewrite_signature(&builder, function));
    Nodes parts = {0};
    VECTOR_PUSH(arena, &parts, ir_filled(&builder, type_vector(SCALAR_F64, 1), 1));
    for (int i = 0; i < values.count; i++) {
        Node *value = ir_cast(&builder, rewriter_get(&rewriter, values.items[i]), SCALAR_F64);
        VECTOR_PUSH(arena, &parts,
                    ir_reshape(&builder, value, type_vector(SCALAR_F64, (int)type_elements(value->type))));
    }
    return builder_finish(&builder, NODES(ir_concatenate(&builder, parts)));
}

static Node *unpacked(Builder *builder, Node *packed, int start, const Node *value) {
    Node *part = ir_slice(builder, packed, ir_int(builder, start), (int)type_elements(value->type));
    part = ir_reshape(builder, part, value->type);
    if (value->type.scalar == SCALAR_BOOL)
        return ir_binary(builder, OP_LESS, ir_constant(builder, SCALAR_F64, 0), part);
    part = ir_cast(builder, part, value->type.scalar);
    return value->type.scalar == SCALAR_INT ? ir_clamp(builder, part, value->low, value->high) : part;
}

static Node *prefer_unpacked(const Rewriter *rewriter, Node *node) {
    Node *const *replacements = rewriter->context;
    return replacements[node->id] ?: rewriter->copies[node->id];
}

/* A row that failed while it was packed has NaN in place of the 1, and must fail here too. */
static IrFunction *unpacking(Arena *arena, const IrFunction *function, Nodes values, Type packed_type) {
    Builder builder = builder_begin(arena, function->name);
    Nodes arguments = nodes_new(arena, rewrite_signature(&builder, function).items, function->roles.count);
    Node *packed = builder_argument(&builder, packed_type, ROLE_ROW);
    Node *is_sound = ir_binary(&builder, OP_EQUAL, ir_index(&builder, packed, ir_int(&builder, 0)),
                               ir_constant(&builder, SCALAR_F64, 1));
    Node *requirement =
        ir_build(&builder, OP_REQUIRE, is_sound->type, NODES(is_sound, ir_constant(&builder, SCALAR_BOOL, 1)),
                 (Attributes){.number = -STATUS_NOT_FINITE});
    Node **replacements = ARENA_ARRAY(arena, Node *, function->node_count);
    for (int i = 0, start = 1; i < values.count; start += (int)type_elements(values.items[i++]->type))
        replacements[values.items[i]->id] = unpacked(&builder, packed, start, values.items[i]);
    Rewriter rewriter = rewriter_new(&builder, function);
    rewriter.resolve = prefer_unpacked;
    rewriter.context = replacements;
    Node *output = rewrite_region(&rewriter, function->body, arguments).items[0];
    return pass_prune(arena, builder_finish(&builder, NODES(ir_after(&builder, output, requirement))));
}

static bool pays(double flops, Type kept) {
    return flops >= FLOPS_FOR_EACH_NUMBER * (double)type_elements(kept);
}

Hoisted pass_hoist(Arena *arena, const IrFunction *function, const bool *changes) {
    Nodes frontier = frontier_of(arena, function->body, ir_reached_from(arena, function, changes)),
          kept = {0};
    double least = MAX(FEWEST_FLOPS, least_share * ir_flops(function));
    if (ir_flops(packing(arena, function, frontier)) < least)
        return (Hoisted){.rest = function};
    for (int i = 0; i < frontier.count; i++) {
        Arena scratch = {0};
        if (pays(ir_flops(packing(&scratch, function, NODES(frontier.items[i]))), frontier.items[i]->type))
            VECTOR_PUSH(arena, &kept, frontier.items[i]);
        arena_free(&scratch);
    }
    IrFunction *steady = packing(arena, function, kept);
    Type packed = steady->body->yields.items[0]->type;
    IrFunction *rest = unpacking(arena, function, kept, packed);
    double saved = ir_flops(function) - ir_flops(rest);
    return saved >= least && pays(saved, packed)
               ? (Hoisted){pass_finished(arena, "hoist", steady), pass_finished(arena, "hoist", rest)}
               : (Hoisted){.rest = function};
}

/* Emitting a region node by node, and the operations that only move elements. */
#include "codegen/emitter.h"

#include <assert.h>

static Array operand(const Emitter *e, const Node *node, int position) {
    return e->values[node->operands.items[position]->id];
}

int emit_lanes(const Emitter *e, const Node *node) {
    int lanes = 1;
    for (int i = 0; i < node_input_count(node); i++)
        lanes = MAX(lanes, e->values[node_input(node, i)->id].lanes);
    return lanes;
}

static LLVMValueRef constant_new(const Emitter *e, LLVMValueRef contents) {
    LLVMValueRef table = LLVMAddGlobal(e->module, LLVMTypeOf(contents), "table");
    LLVMSetInitializer(table, contents);
    LLVMSetGlobalConstant(table, true);
    LLVMSetLinkage(table, LLVMPrivateLinkage);
    return table;
}

static Array emit_table(const Emitter *e, const Node *node) {
    Scalar stored = node->type.scalar == SCALAR_BOOL ? SCALAR_INT : node->type.scalar;
    int64_t count = type_elements(node->type);
    LLVMValueRef *elements = ARENA_ARRAY(e->arena, LLVMValueRef, count);
    for (int64_t i = 0; i < count; i++)
        elements[i] = value_constant(
            e, stored, stored == node->type.scalar ? node->attributes.table[i] : -node->attributes.table[i]);
    return array_at(node->type, 1,
                    constant_new(e, LLVMConstArray2(value_type(e, stored, 1), elements, (uint64_t)count)));
}

static Array emit_broadcast(const Emitter *e, const Node *node) {
    Array source = operand(e, node, 0), view = source;
    view.type = node->type;
    for (int axis = 0, added = node->type.rank - source.type.rank; axis < node->type.rank; axis++)
        view.strides[axis] = axis < added ? 0 : source.strides[axis - added];
    return array_hold(view);
}

/* Adding or dropping axes of size 1 needs no copy, whatever the strides. */
static bool keep_strides(Array source, Array *view) {
    int from = 0;
    for (int axis = 0; axis < view->type.rank; axis++) {
        if (view->type.sizes[axis] == 1)
            continue;
        while (from < source.type.rank && source.type.sizes[from] == 1)
            from++;
        if (from == source.type.rank || source.type.sizes[from] != view->type.sizes[axis])
            return false;
        view->strides[axis] = source.strides[from++];
    }
    return true;
}

static Array emit_reshape(Emitter *e, const Node *node) {
    Array source = operand(e, node, 0), view = source;
    view.type = node->type;
    if (source.splat || keep_strides(source, &view))
        return array_settle(e, array_hold(view));
    Array dense = array_is_contiguous(source) ? array_hold(source) : array_clone(e, source, source.lanes);
    view = array_at(node->type, dense.lanes, dense.pointer);
    view.buffer = dense.buffer;
    return view;
}

/* A run's position is negative, and the same in every lane, if a ragged array is too short for it. It then
 * reads zeros. */
static Array pool_or_zeros(const Emitter *e, Array pool, Array position, Type run) {
    LLVMTypeRef element = value_type(e, run.scalar, 1);
    LLVMValueRef first = array_lane(e, position, value_offset(e, 0)).splat,
                 back = value_unary(e, OP_NEGATE, SCALAR_INT, first);
    LLVMValueRef zeros =
        constant_new(e, LLVMConstNull(LLVMArrayType2(element, (uint64_t)type_elements(run))));
    pool.pointer =
        value_select(e, value_binary(e, OP_LESS, SCALAR_INT, first, value_constant(e, SCALAR_INT, 0)),
                     LLVMBuildGEP2(e->builder, element, zeros, &back, 1, ""), pool.pointer);
    return pool;
}

static Array emit_index(Emitter *e, const Node *node) {
    const Node *array = node->operands.items[0];
    Array whole = operand(e, node, 0), position = operand(e, node, 1);
    bool is_row = node->type.rank < array->type.rank;
    if (!is_row && array->type.sizes[0] == SIZE_RAGGED)
        whole = pool_or_zeros(e, whole, position, node->type);
    LLVMValueRef rows = is_row ? transposable_rows(e, whole, position.splat) : NULL;
    if (rows) {
        Array turned = array_new(e, node->type, e->lanes);
        transpose_to_lanes(e, turned, rows);
        return turned;
    }
    if (position.lanes > 1 && is_worth_transposing(whole, node->type))
        return transpose_picked(e, whole, position.splat, node->type);
    Array part = array_part(e, whole, position.splat, node->type);
    /* A view would stop an update from working in place, and copying the part is the smaller cost. */
    bool copies = !part.splat && node->type.rank > 0 &&
                  (position.lanes > 1 || (e->usages[array->id].is_updated && array->region == node->region));
    return copies ? array_clone(e, part, part.lanes) : array_settle(e, array_hold(part));
}

static Array emit_update(Emitter *e, const Node *node) {
    int lanes = emit_lanes(e, node);
    Array part = operand(e, node, 2);
    Array result = usage_can_take(e, node, node->operands.items[0], lanes)
                       ? array_hold(operand(e, node, 0))
                       : array_clone(e, operand(e, node, 0), lanes);
    array_copy(e, array_part(e, result, operand(e, node, 1).splat, part.type), part, NULL);
    return result;
}

static Array emit_join(Emitter *e, const Node *node) {
    Array result = array_new(e, node->type, emit_lanes(e, node));
    for (int i = 0, start = 0; i < node->operands.count; i++) {
        Array part = operand(e, node, i);
        array_copy(e, array_part(e, result, value_offset(e, start), part.type), part, NULL);
        start += node->op == OP_STACK ? 1 : part.type.sizes[0];
    }
    return result;
}

void emit_failure(Emitter *e, LLVMValueRef code) {
    LLVMValueRef earlier = array_get(e, e->failure);
    LLVMValueRef is_first = value_binary(e, OP_EQUAL, SCALAR_INT, earlier, value_constant(e, SCALAR_INT, 0));
    array_set(e, e->failure, value_select(e, value_masked(e, is_first), code, earlier));
}

static Array emit_require(Emitter *e, const Node *node) {
    LLVMValueRef code = value_constant(e, SCALAR_INT, node->attributes.number);
    emit_failure(e, value_select(e, operand(e, node, 0).splat, value_constant(e, SCALAR_INT, 0), code));
    return array_of_value(node->type, value_constant(e, SCALAR_BOOL, 1));
}

static void emit_node(Emitter *e, Node *node) {
    Array *value = &e->values[node->id];
    switch (node->op) {
    case OP_RESULT: break;
    case OP_CONSTANT:
        *value = array_of_value(node->type, value_constant(e, node->type.scalar, node->attributes.constant));
        break;
    case OP_TABLE: *value = emit_table(e, node); break;
    case OP_BROADCAST: *value = emit_broadcast(e, node); break;
    case OP_RESHAPE: *value = emit_reshape(e, node); break;
    case OP_TRANSPOSE: *value = array_hold(array_transposed(operand(e, node, 0))); break;
    case OP_INDEX: *value = emit_index(e, node); break;
    case OP_DETACH:
    case OP_CHECKPOINT:
    case OP_AFTER: *value = array_hold(operand(e, node, 0)); break;
    case OP_UPDATE: *value = emit_update(e, node); break;
    case OP_STACK:
    case OP_CONCATENATE: *value = emit_join(e, node); break;
    case OP_SUM:
    case OP_LEAST:
    case OP_LARGEST: emit_reduction(e, node); break;
    case OP_CONTRACT: emit_contract(e, node); break;
    case OP_MAP: emit_map(e, node); break;
    case OP_LOOP: emit_loop(e, node); break;
    case OP_SWITCH: emit_switch(e, node); break;
    case OP_EXTERN: emit_extern(e, node); break;
    case OP_REQUIRE: *value = emit_require(e, node); break;
    case OP_ACCUMULATE:
    case OP_ACCUMULATE_CONTRACT: emit_accumulate(e, node); break;
    default: assert(node_has(node, OPF_ELEMENTWISE)); emit_elementwise(e, node);
    }
}

void emit_nodes(Emitter *e, const Region *region, int start, int end) {
    for (int i = start; i < end; i++) {
        Node *node = region->nodes.items[i];
        if (e->usages[node->id].root == node)
            emit_node(e, node);
        for (Node *dying = e->usages[node->id].first_dying; dying; dying = e->usages[dying->id].next_dying)
            array_release(e, e->values[dying->id]);
    }
}

void emit_region(Emitter *e, const Region *region) {
    usage_plan(e, region);
    emit_nodes(e, region, 0, region->nodes.count);
    for (int i = 0; region->nodes.count == 0 && i < region->parameters.count; i++)
        if (!e->usages[region->parameters.items[i]->id].uses)
            array_release(e, e->values[region->parameters.items[i]->id]);
}

void emit_release_yields(Emitter *e, const Region *region) {
    for (int i = 0; i < region->yields.count; i++) {
        const Node *yield = region->yields.items[i];
        if (yield->region == region && e->usages[yield->id].uses) {
            e->usages[yield->id].uses = 0; /* it may be yielded twice */
            array_release(e, e->values[yield->id]);
        }
    }
}

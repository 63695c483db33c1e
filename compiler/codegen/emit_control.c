/* Maps, switches and calls into C. Where lanes disagree, all run and a mask decides whose results
 * and effects count, so that rows never affect each other. A costly switch may be bucketed instead. */
#include "codegen/emitter.h"
#include "codegen/object.h"

static Array *results_new(Emitter *e, const Node *node, int lanes) {
    Array *results = ARENA_ARRAY(e->arena, Array, node->results.count);
    for (int i = 0; i < node->results.count; i++)
        results[i] = array_new(e, node->results.items[i]->type, lanes);
    return results;
}

void results_publish(Emitter *e, const Node *node, const Array *results) {
    for (int i = 0; i < node->results.count; i++)
        e->values[node->results.items[i]->id] = array_settle(e, results[i]);
}

Array yield_of(const Emitter *e, const Region *region, int position) {
    return e->values[region->yields.items[position]->id];
}

void set_index(Emitter *e, const Region *body, LLVMValueRef index) {
    e->values[body->parameters.items[0]->id] = array_of_value(type_scalar(SCALAR_INT), index);
}

static LLVMValueRef narrow_index(const Emitter *e, LLVMValueRef index) {
    return LLVMBuildTrunc(e->builder, index, value_type(e, SCALAR_INT, 1), "");
}

/* Maps */

static void map_step(Emitter *e, const Region *body, const Array *results, LLVMValueRef index) {
    set_index(e, body, index);
    emit_region(e, body);
    for (int i = 0; i < body->yields.count; i++) {
        Array yield = yield_of(e, body, i);
        LLVMValueRef rows = yield.lanes > 1 && !yield.splat && array_is_contiguous(yield)
                                ? transposable_rows(e, results[i], index)
                                : NULL;
        if (rows)
            transpose_from_lanes(e, rows, yield);
        else
            array_copy(e, array_part(e, results[i], index, type_row(results[i].type)), yield, NULL);
    }
    emit_release_yields(e, body);
}

static int widest_axis(const Region *region) {
    int widest = 0;
    for (int n = 0; n < region->nodes.count; n++) {
        const Node *node = region->nodes.items[n];
        for (int axis = 0; axis < node->type.rank && !node_has(node, OPF_VIEW); axis++)
            widest = MAX(widest, node->type.sizes[axis]);
        for (int r = 0; r < node->regions.count; r++)
            widest = MAX(widest, widest_axis(node->regions.items[r]));
    }
    return widest;
}

/* Within one row, a map takes the lanes unless something inside it could fill them better. */
static int lanes_for_map(const Emitter *e, const Node *map) {
    enum { FEWEST_LANES = 4 };
    int count = map->attributes.number, native = e->machine->vector_bytes / scalar_bytes(SCALAR_F32);
    if (e->schedule != SCHEDULE_ROW || e->lanes > 1 || count < FEWEST_LANES || node_has(map, OPF_WRITES) ||
        widest_axis(map->regions.items[0]) > MAX(count, SMALL_ARRAY))
        return 1;
    int lanes = FEWEST_LANES;
    while (lanes < count && lanes < 2 * native)
        lanes *= 2;
    return lanes;
}

/* Spare lanes repeat the last element, so they need no mask. */
static void map_on_lanes(Emitter *e, const Node *map, const Array *results, int lanes) {
    int count = map->attributes.number;
    for (Loop loop = loop_over(e, (count + lanes - 1) / lanes, false); loop_next(&loop);) {
        Array row_failure = e->failure;
        e->lanes = lanes;
        e->failure = array_new(e, row_failure.type, lanes);
        array_set(e, e->failure, value_constant(e, SCALAR_INT, 0));
        LLVMValueRef first = narrow_index(e, index_affine(e, loop.index, lanes, value_offset(e, 0)));
        LLVMValueRef index = value_binary(e, OP_ADD, SCALAR_INT, first, value_lane_numbers(e, lanes));
        if (count % lanes)
            index = value_binary(e, OP_MIN, SCALAR_INT, index, value_constant(e, SCALAR_INT, count - 1));
        else
            e->lane_trips = index, e->first_trip = first;
        map_step(e, map->regions.items[0], results, index);
        e->lane_trips = NULL;

        Array lane_failures = array_settle(e, e->failure);
        e->lanes = 1;
        e->failure = row_failure;
        for (Loop lane = loop_over(e, node_has(map, OPF_PINNED) ? lanes : 0, false); loop_next(&lane);)
            emit_failure(e, array_lane(e, lane_failures, lane.index).splat);
    }
}

void emit_map(Emitter *e, const Node *node) {
    Array *results = results_new(e, node, emit_lanes(e, node));
    int lanes = lanes_for_map(e, node);
    if (lanes > 1)
        map_on_lanes(e, node, results, lanes);
    else
        for (Loop loop = loop_over(e, node->attributes.number, false); loop_next(&loop);)
            map_step(e, node->regions.items[0], results, narrow_index(e, loop.index));
    results_publish(e, node, results);
}

/* Switches */

static void fill_with_zeros(Emitter *e, Array array) {
    array_copy(e, array, array_of_value(array.type, value_constant(e, array.type.scalar, 0)), NULL);
}

void emit_switch(Emitter *e, const Node *node) {
    Array selector = e->values[node->operands.items[0]->id];
    Array *results = results_new(e, node, emit_lanes(e, node));
    bool lanes_disagree = selector.lanes > 1;
    for (int i = 0; i < node->results.count && lanes_disagree; i++)
        fill_with_zeros(e, results[i]);
    for (int r = 0; r < node->regions.count; r++) {
        const Region *branch = node->regions.items[r];
        LLVMValueRef outer_mask = e->mask;
        LLVMValueRef is_taken =
            value_binary(e, OP_EQUAL, SCALAR_INT, selector.splat, value_constant(e, selector.type.scalar, r));
        if (lanes_disagree)
            e->mask = is_taken = value_masked(e, is_taken);
        LLVMBasicBlockRef after = branch_begin(e, value_any(e, is_taken));
        emit_region(e, branch);
        for (int i = 0; i < node->results.count; i++)
            array_copy(e, results[i], yield_of(e, branch, i), lanes_disagree ? is_taken : NULL);
        emit_release_yields(e, branch);
        branch_end(e, after);
        e->mask = outer_mask;
    }
    results_publish(e, node, results);
}

/* Calls into C */

/* The `PrimitiveTable`s of runtime/kernel.h. Each takes the room of two doubles. */
static Array list_tables(Emitter *e, const Array *tables, int count) {
    Array list = array_new_in_work(e, type_vector(SCALAR_F64, 2 * (count + 1)), 1);
    for (int i = 0; i <= 2 * count; i++) {
        LLVMValueRef at = value_offset(e, i),
                     field = i % 2 ? tables[i / 2].pointer
                                   : value_offset(e, i < 2 * count ? type_elements(tables[i / 2].type) : 0);
        LLVMBuildStore(e->builder, field,
                       LLVMBuildGEP2(e->builder, value_type(e, SCALAR_F64, 1), list.pointer, &at, 1, ""));
    }
    return list;
}

static LLVMValueRef size_of(const Emitter *e, int64_t size) {
    return LLVMConstInt(module_size_type(e->module), (uint64_t)size, false);
}

static LLVMValueRef call_primitive(Emitter *e, const char *name, Array input, Array output, Array scratch,
                                   Array tables) {
    LLVMValueRef arguments[] = {size_of(e, type_elements(input.type)),
                                input.pointer,
                                size_of(e, type_elements(output.type)),
                                output.pointer,
                                size_of(e, (int64_t)type_bytes(scratch.type)),
                                scratch.pointer,
                                tables.pointer};
    LLVMTypeRef parameters[COUNT_OF(arguments)];
    for (int i = 0; i < COUNT_OF(arguments); i++)
        parameters[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(value_type(e, SCALAR_INT, 1), parameters, COUNT_OF(arguments), false);
    const char *symbol = arena_format(e->arena, PRIMITIVE_PREFIX "%s", name);
    LLVMValueRef callee = LLVMGetNamedFunction(e->module, symbol);
    return LLVMBuildCall2(e->builder, type, callee ? callee : LLVMAddFunction(e->module, symbol, type),
                          arguments, COUNT_OF(arguments), "");
}

static bool is_read_in_place(Array array) {
    return array.lanes == 1 && !array.splat && array.type.rank > 0 && array_is_contiguous(array);
}

void emit_extern(Emitter *e, const Node *node) {
    int lanes = emit_lanes(e, node), count = node->operands.count;
    Array *results = results_new(e, node, lanes), *passed = ARENA_ARRAY(e->arena, Array, count);
    for (int i = 0; i < count; i++) {
        Array operand = e->values[node->operands.items[i]->id];
        passed[i] = is_read_in_place(operand) ? array_hold(operand) : array_new_in_work(e, operand.type, 1);
    }
    Array tables = list_tables(e, passed + 1, count - 1), output = array_new_in_work(e, results[0].type, 1);
    Array scratch = array_new_in_work(
        e, type_vector(SCALAR_F64, node->attributes.number / scalar_bytes(SCALAR_F64) + 1), 1);
    fill_with_zeros(e, results[0]);
    fill_with_zeros(e, results[1]);
    LLVMValueRef always = value_constant(e, SCALAR_BOOL, 1);
    Array live = array_of_value(type_scalar(SCALAR_BOOL), lanes > 1 ? value_masked(e, always) : always);
    for (Loop lane = loop_over(e, lanes, false); loop_next(&lane);) {
        LLVMBasicBlockRef after = branch_begin(e, array_lane(e, live, lane.index).splat);
        for (int i = 0; i < count; i++) {
            Array operand = e->values[node->operands.items[i]->id];
            if (!is_read_in_place(operand))
                array_copy(e, passed[i], array_lane(e, operand, lane.index), NULL);
        }
        fill_with_zeros(e, output);
        array_set(e, array_lane(e, results[1], lane.index),
                  call_primitive(e, node->attributes.symbol, passed[0], output, scratch, tables));
        array_copy(e, array_lane(e, results[0], lane.index), output, NULL);
        branch_end(e, after);
    }
    array_release(e, scratch);
    array_release(e, output);
    array_release(e, tables);
    for (int i = 0; i < count; i++)
        array_release(e, passed[i]);
    results_publish(e, node, results);
}

/* Loops, whose lanes may finish at different trips. */
#include "codegen/emitter.h"

static Array *carries_begin(Emitter *e, const Node *loop) {
    int lanes = emit_lanes(e, loop);
    Array *carries = ARENA_ARRAY(e->arena, Array, loop->results.count);
    for (int i = 0; i < loop->results.count; i++) {
        const Node *initial = loop->operands.items[LOOP_FIRST_CARRY + i];
        int uses = 0;
        for (int input = 0; input < node_input_count(loop); input++)
            uses += node_input(loop, input) == initial;
        Array *value = &e->values[initial->id];
        if (uses == 1 && usage_can_take(e, loop, initial, lanes)) {
            carries[i] = *value;
            value->buffer = NULL;
        } else {
            carries[i] = array_clone(e, *value, lanes);
        }
    }
    return carries;
}

static bool is_in_place(Array carry, Array value) {
    return !value.splat && value.pointer == carry.pointer && array_is_contiguous(value);
}

/* The body gets a buffer record of its own for each carry. It may then write over the carry once it holds the
 * last reference, yet cannot free the memory. */
static void loop_step(Emitter *e, const Region *body, const Array *carries) {
    int count = body->yields.count;
    Buffer *loans = ARENA_ARRAY(e->arena, Buffer, count);
    for (int i = 0; i < count; i++) {
        Array loan = carries[i];
        loans[i].holders = 1;
        loan.buffer = &loans[i];
        e->values[body->parameters.items[i + 1]->id] = array_settle(e, loan);
    }
    emit_region(e, body);

    Array *next = ARENA_ARRAY(e->arena, Array, count);
    for (int i = 0; i < count; i++) {
        Array value = yield_of(e, body, i);
        bool is_borrowed = false;
        for (int other = 0; other < count; other++)
            is_borrowed |= value.buffer == &loans[other];
        next[i] = is_borrowed && !is_in_place(carries[i], value) ? array_clone(e, value, value.lanes)
                                                                 : array_hold(value);
    }
    for (int i = 0; i < count; i++) {
        if (!is_in_place(carries[i], next[i]))
            array_copy(e, carries[i], next[i], NULL);
        array_release(e, next[i]);
    }
    emit_release_yields(e, body);
}

/* A lane's results are set aside as it finishes. It then runs on unheeded, so that other trips pay nothing
 * for it. */
static LLVMValueRef retire_lanes(Emitter *e, const Node *loop, const Array *carries, const Array *results,
                                 Array live, LLVMValueRef goes_on) {
    LLVMValueRef was_live = array_get(e, live);
    goes_on = value_binary(e, OP_AND, SCALAR_BOOL, was_live, value_masked(e, goes_on));
    LLVMValueRef finishes =
        value_binary(e, OP_AND, SCALAR_BOOL, was_live, value_unary(e, OP_NOT, SCALAR_BOOL, goes_on));
    array_set(e, live, goes_on);
    LLVMBasicBlockRef after = branch_begin(e, value_any(e, finishes));
    for (int i = 0; i < loop->results.count; i++)
        array_copy(e, results[i], carries[i], finishes);
    branch_end(e, after);
    return goes_on;
}

void emit_loop(Emitter *e, const Node *node) {
    const Region *body = node->regions.items[0];
    Array *carries = carries_begin(e, node);
    LLVMValueRef start = e->values[node->operands.items[LOOP_START]->id].splat;
    LLVMValueRef end = e->values[node->operands.items[LOOP_END]->id].splat;
    Array counter = array_clone(e, array_of_value(type_scalar(SCALAR_INT), start), value_width(start));
    int lanes = emit_lanes(e, node);
    bool lanes_disagree = counter.lanes > 1 || value_width(end) > 1 || (node->attributes.number && lanes > 1);
    Array *results = lanes_disagree ? ARENA_ARRAY(e->arena, Array, node->results.count) : carries;
    for (int i = 0; i < node->results.count && lanes_disagree; i++)
        results[i] = array_new_in_work(e, carries[i].type, lanes);
    Array live =
        array_clone(e, array_of_value(type_scalar(SCALAR_BOOL), value_constant(e, SCALAR_BOOL, 1)), lanes);
    LLVMBasicBlockRef header = block_new(e, "while");
    branch_end(e, header);

    LLVMValueRef index = array_get(e, counter), outer_mask = e->mask;
    LLVMValueRef in_range = value_binary(e, OP_LESS, SCALAR_INT, index, end), goes_on = in_range;
    if (node->attributes.number)
        goes_on = value_binary(e, OP_AND, SCALAR_BOOL, goes_on,
                               value_unary(e, OP_NOT, SCALAR_BOOL, array_get(e, carries[0])));
    if (lanes_disagree)
        e->mask = goes_on = retire_lanes(e, node, carries, results, live, goes_on);
    LLVMBasicBlockRef after = branch_begin(e, value_any(e, goes_on));

    /* A finished lane's index stays within the bounds that were proved for it. */
    bool counts_alone = counter.lanes > 1;
    LLVMValueRef next = value_binary(e, OP_ADD, SCALAR_INT, index, value_constant(e, SCALAR_INT, 1));
    array_set(e, counter, counts_alone ? value_select(e, in_range, next, index) : next);
    set_index(e, body,
              counts_alone
                  ? value_select(e, in_range, index,
                                 value_constant(e, SCALAR_INT, (double)body->parameters.items[0]->low))
                  : index);
    loop_step(e, body, carries);
    e->mask = outer_mask;
    LLVMBuildBr(e->builder, header);
    LLVMPositionBuilderAtEnd(e->builder, after);
    for (int i = 0; i < node->results.count && lanes_disagree; i++)
        array_release(e, carries[i]);
    results_publish(e, node, results);
}

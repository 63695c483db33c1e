/* Running a costly switch on tiles whose rows all take one case.
 *
 * The function is cut at each such switch, and each stretch between cuts runs over a whole block of rows
 * before the next begins. A value that differs between rows crosses a cut in a column of the work area. Lanes
 * never affect each other, so a row's result does not depend on how its neighbours were sorted. */
#include "codegen/emitter.h"

static LLVMValueRef column_new(Emitter *e, Type type) {
    Type column = type_vector(type.scalar, (int)type_elements(type) * e->buckets.block_rows);
    return array_new_apart(e, column).pointer;
}

static void fetch(Emitter *e, const Node *node, Tile tile) {
    if (e->columns[node->id] && !e->values[node->id].lanes)
        e->values[node->id] = tile_read(e, node->type, e->columns[node->id], tile);
}

static void forget(Emitter *e, const Node *node) {
    array_release(e, e->values[node->id]);
    e->values[node->id] = (Array){0};
}

void stretch_emit(Emitter *e, const Region *region, int start, int end, Tile tile) {
    for (int n = 0; n < end; n++) {
        const Node *node = region->nodes.items[n];
        int position = e->usages[e->usages[node->id].root->id].position;
        for (int i = 0; i < node_input_count(node) && position >= start && position < end; i++)
            fetch(e, node_input(node, i), tile);
    }
    for (int i = 0; i < region->yields.count && end == region->nodes.count; i++)
        fetch(e, region->yields.items[i], tile);

    e->mask = e->lanes > 1 && e->totals ? tile_mask(e, tile) : NULL;
    Type code = type_scalar(SCALAR_INT);
    e->failure = array_clone(e,
                             e->failure_column ? tile_read(e, code, e->failure_column, tile)
                                               : array_of_value(code, value_constant(e, SCALAR_INT, 0)),
                             e->lanes);
    emit_nodes(e, region, start, end);
}

static void keep_across(Emitter *e, Nodes nodes, const Node *cut, Tile tile) {
    for (int i = 0; i < nodes.count; i++) {
        const Node *node = nodes.items[i];
        Array *value = &e->values[node->id];
        if (!usage_is_live_at(e, node, cut))
            continue;
        if (!e->columns[node->id] && (value->lanes > 1 || node == cut->operands.items[0])) {
            e->columns[node->id] = column_new(e, node->type);
            tile_write(e, *value, e->columns[node->id], tile);
        }
        if (e->columns[node->id])
            forget(e, node);
        else
            value->buffer = NULL; /* every tile shares it, so none may free it or write over it */
    }
}

void stretch_suspend(Emitter *e, const Node *cut, Tile tile) {
    keep_across(e, cut->region->parameters, cut, tile);
    keep_across(e, cut->region->nodes, cut, tile);
    if (!e->failure_column)
        e->failure_column = column_new(e, e->failure.type);
    tile_write(e, e->failure, e->failure_column, tile);
}

/* Lists the rows that take a case and returns their count. Every row is written, which saves a branch that
 * could not be predicted. */
static LLVMValueRef pick_rows(Emitter *e, const Node *selector, int taken, LLVMValueRef rows,
                              LLVMValueRef picks) {
    Type number = type_scalar(SCALAR_INT);
    Array count = array_clone(e, array_of_value(number, value_constant(e, SCALAR_INT, 0)), 1);
    for (Loop row = loop_over_value(e, rows); loop_next(&row);) {
        LLVMValueRef place = array_get(e, count);
        LLVMValueRef choice =
            array_get(e, column_row(e, selector->type, e->columns[selector->id], row.index));
        array_set(e, column_row(e, number, picks, place),
                  LLVMBuildTrunc(e->builder, row.index, LLVMTypeOf(place), ""));
        LLVMValueRef is_taken =
            value_binary(e, OP_EQUAL, SCALAR_INT, choice, value_constant(e, selector->type.scalar, taken));
        array_set(
            e, count,
            value_binary(e, OP_ADD, SCALAR_INT, place, value_cast(e, is_taken, SCALAR_BOOL, SCALAR_INT)));
    }
    return LLVMBuildZExt(e->builder, array_get(e, count), LLVMTypeOf(rows), "");
}

static void emit_case(Emitter *e, const Node *node, const Region *branch, Tile tile) {
    usage_plan(e, branch);
    stretch_emit(e, branch, 0, branch->nodes.count, tile);
    for (int i = 0; i < node->results.count; i++)
        tile_write(e, e->values[branch->yields.items[i]->id], e->columns[node->results.items[i]->id], tile);
    if (node_has(node, OPF_PINNED))
        tile_write(e, e->failure, e->failure_column, tile);
    emit_release_yields(e, branch);
    for (int i = 0; i < node->captures.count; i++)
        if (e->columns[node->captures.items[i]->id])
            forget(e, node->captures.items[i]);
}

void emit_bucketed(Emitter *e, const Node *node, LLVMValueRef rows) {
    for (int i = 0; i < node->results.count; i++)
        e->columns[node->results.items[i]->id] = column_new(e, node->results.items[i]->type);
    LLVMValueRef picks = column_new(e, type_scalar(SCALAR_INT));
    for (int r = 0; r < node->regions.count; r++) {
        LLVMValueRef count = pick_rows(e, node->operands.items[0], r, rows, picks);
        LLVMBasicBlockRef after = branch_begin(e, LLVMBuildIsNotNull(e->builder, count, ""));
        for (Loop tiles = tiles_over(e, count, e->lanes); loop_next(&tiles);) {
            Tile tile = tile_at(&tiles, count, e->lanes);
            tile.picks = picks;
            emit_case(e, node, node->regions.items[r], tile);
        }
        branch_end(e, after);
    }
}

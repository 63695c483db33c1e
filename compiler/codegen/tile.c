/* Moving rows between a column in memory and the lanes. */
#include "codegen/emitter.h"

Array column_row(const Emitter *e, Type type, LLVMValueRef column, LLVMValueRef row) {
    Type flat = type_vector(type.scalar, (int)type_elements(type));
    return array_at(type, 1, array_part(e, array_at(type_stacked(flat, 1), 1, column), row, flat).pointer);
}

Loop tiles_over(Emitter *e, LLVMValueRef rows, int size) {
    LLVMValueRef rounded_up = index_affine(e, rows, 1, value_offset(e, size - 1));
    return loop_over_value(e, LLVMBuildUDiv(e->builder, rounded_up, value_offset(e, size), ""));
}

Tile tile_at(const Loop *tiles, LLVMValueRef rows, int size) {
    const Emitter *e = tiles->emitter;
    Tile tile = {.first = index_affine(e, tiles->index, size, value_offset(e, 0)),
                 .count = value_offset(e, size)};
    if (size > 1)
        tile.count =
            value_binary(e, OP_MIN, SCALAR_INT, LLVMBuildSub(e->builder, rows, tile.first, ""), tile.count);
    return tile;
}

LLVMValueRef tile_mask(const Emitter *e, Tile tile) {
    return value_binary(e, OP_LESS, SCALAR_INT, value_lane_numbers(e, e->lanes),
                        LLVMBuildTrunc(e->builder, tile.count, value_type(e, SCALAR_INT, 1), ""));
}

static Array lane_row(const Emitter *e, Type type, LLVMValueRef column, Tile tile, LLVMValueRef lane) {
    LLVMValueRef row = index_affine(e, lane, 1, tile.first);
    if (tile.picks)
        row = array_get(e, column_row(e, type_scalar(SCALAR_INT), tile.picks, row));
    return column_row(e, type, column, row);
}

/* Whether the rows must pass through a buffer, because they are too few or not adjacent. */
static LLVMValueRef is_staged(const Emitter *e, Tile tile) {
    return tile.picks ? value_constant(e, SCALAR_BOOL, 1)
                      : value_binary(e, OP_LESS, SCALAR_INT, tile.count, value_offset(e, e->lanes));
}

/* A partial tile is padded with copies of its last row, and then runs the very same code as a full one. */
Array tile_read(Emitter *e, Type type, LLVMValueRef column, Tile tile) {
    Array first = column_row(e, type, column, tile.first);
    if (e->lanes == 1)
        return array_settle(e, first);
    Array result = array_new_in_work(e, type, e->lanes), stage = array_new_in_work(e, type, e->lanes);
    LLVMBasicBlockRef after = branch_begin(e, is_staged(e, tile));
    LLVMValueRef last = index_affine(e, tile.count, 1, value_offset(e, -1));
    for (Loop lane = loop_over(e, e->lanes, false); loop_next(&lane);) {
        Array row = lane_row(e, type, column, tile, value_binary(e, OP_MIN, SCALAR_INT, lane.index, last));
        array_copy(e, column_row(e, type, stage.pointer, lane.index), row, NULL);
    }
    branch_end(e, after);
    transpose_to_lanes(e, result, value_select(e, is_staged(e, tile), stage.pointer, first.pointer));
    array_release(e, stage);
    return array_settle(e, result);
}

void tile_write(Emitter *e, Array value, LLVMValueRef column, Tile tile) {
    Array first = column_row(e, value.type, column, tile.first);
    if (e->lanes == 1) {
        array_copy(e, first, value, NULL);
        return;
    }
    Array stage = array_new_in_work(e, value.type, e->lanes);
    transpose_from_lanes(e, value_select(e, is_staged(e, tile), stage.pointer, first.pointer), value);
    LLVMBasicBlockRef after = branch_begin(e, is_staged(e, tile));
    for (Loop lane = loop_over_value(e, tile.count); loop_next(&lane);) {
        Array row = lane_row(e, value.type, column, tile, lane.index);
        array_copy(e, row, column_row(e, value.type, stage.pointer, lane.index), NULL);
    }
    branch_end(e, after);
    array_release(e, stage);
}

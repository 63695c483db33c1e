/* Transposing through registers, in square blocks. */
#include "codegen/emitter.h"

enum { LARGEST_BLOCK = 8 };

/* Swaps ever smaller blocks across the diagonal; each exchange is one shuffle on x86. */
static void transpose_block(const Emitter *e, LLVMValueRef *rows, int size) {
    for (int half = size / 2; half > 0; half /= 2) {
        int upper[LARGEST_BLOCK], lower[LARGEST_BLOCK];
        for (int j = 0; j < size; j++) {
            upper[j] = j & half ? size + j - half : j;
            lower[j] = upper[j] + half;
        }
        for (int i = 0; i < size; i++) {
            if (i & half)
                continue;
            LLVMValueRef first = rows[i], second = rows[i + half];
            rows[i] = value_shuffle(e, first, second, upper, size);
            rows[i + half] = value_shuffle(e, first, second, lower, size);
        }
    }
}

static void store_transposed(const Emitter *e, Array target, LLVMValueRef *block, int size, LLVMValueRef top,
                             LLVMValueRef left) {
    transpose_block(e, block, size);
    for (int i = 0; i < size; i++)
        array_store(e, target, (Position){{index_affine(e, left, 1, value_offset(e, i)), top}, size, false},
                    block[i]);
}

/* The last block overlaps the one before it, so that none is partial. */
static LLVMValueRef block_start(const Emitter *e, const Loop *loop, int size, int total) {
    LLVMValueRef start = index_affine(e, loop->index, size, value_offset(e, 0));
    return total % size ? value_binary(e, OP_MIN, SCALAR_INT, start, value_offset(e, total - size)) : start;
}

static int block_size_for(const Emitter *e, Scalar scalar, int rows, int columns) {
    int size = MIN(LARGEST_BLOCK, e->machine->vector_bytes / scalar_bytes(scalar));
    while (size > MIN(rows, columns))
        size /= 2;
    return size;
}

static void transpose(Emitter *e, Scalar scalar, LLVMValueRef to, LLVMValueRef from, int rows, int columns) {
    Array source = array_at(type_matrix(scalar, rows, columns), 1, from);
    Array target = array_at(type_matrix(scalar, columns, rows), 1, to);
    if (rows == 1 || columns == 1) {
        array_copy(e, array_at(source.type, 1, to), source, NULL);
        return;
    }
    int size = block_size_for(e, scalar, rows, columns);
    for (Loop down = loop_over(e, (rows + size - 1) / size, false); loop_next(&down);) {
        LLVMValueRef top = block_start(e, &down, size, rows), block[LARGEST_BLOCK];
        for (Loop across = loop_over(e, (columns + size - 1) / size, false); loop_next(&across);) {
            LLVMValueRef left = block_start(e, &across, size, columns);
            for (int i = 0; i < size; i++)
                block[i] = array_load(
                    e, source, (Position){{index_affine(e, top, 1, value_offset(e, i)), left}, size, false});
            store_transposed(e, target, block, size, top, left);
        }
    }
}

void transpose_to_lanes(Emitter *e, Array to, LLVMValueRef rows) {
    transpose(e, to.type.scalar, to.pointer, rows, to.lanes, (int)type_elements(to.type));
}

Array transpose_picked(Emitter *e, Array from, LLVMValueRef positions, Type part) {
    int lanes = value_width(positions), columns = (int)type_elements(part),
        size = block_size_for(e, part.scalar, lanes, columns);
    Array picked = array_new(e, part, lanes),
          target = array_at(type_matrix(part.scalar, columns, lanes), 1, picked.pointer);
    bool is_unrolled = columns <= SMALL_ARRAY;
    for (Loop down = loop_over(e, lanes / size, is_unrolled); loop_next(&down);) {
        LLVMValueRef top = block_start(e, &down, size, lanes), block[LARGEST_BLOCK];
        Array rows[LARGEST_BLOCK];
        for (int i = 0; i < size; i++)
            rows[i] = array_part(e, from,
                                 LLVMBuildExtractElement(e->builder, positions,
                                                         index_affine(e, top, 1, value_offset(e, i)), ""),
                                 part);
        for (Loop across = loop_over(e, (columns + size - 1) / size, is_unrolled); loop_next(&across);) {
            LLVMValueRef left = block_start(e, &across, size, columns);
            for (int i = 0; i < size; i++)
                block[i] = array_load(e, rows[i], (Position){{left}, size, true});
            store_transposed(e, target, block, size, top, left);
        }
    }
    return picked;
}

void transpose_from_lanes(Emitter *e, LLVMValueRef rows, Array from) {
    bool is_ready = from.lanes == e->lanes && from.buffer && from.buffer->bytes && array_is_contiguous(from);
    Array dense = is_ready ? array_hold(from) : array_new_in_work(e, from.type, e->lanes);
    if (!is_ready)
        array_copy(e, dense, from, NULL);
    transpose(e, dense.type.scalar, rows, dense.pointer, (int)type_elements(dense.type), e->lanes);
    array_release(e, dense);
}

bool is_worth_transposing(Array from, Type part) {
    return from.lanes == 1 && !from.splat && array_is_contiguous(from) && scalar_is_real(part.scalar) &&
           type_elements(part) > 1;
}

LLVMValueRef transposable_rows(const Emitter *e, Array array, LLVMValueRef positions) {
    Type row = type_row(array.type);
    return positions == e->lane_trips && is_worth_transposing(array, row)
               ? array_part(e, array, e->first_trip, row).pointer
               : NULL;
}

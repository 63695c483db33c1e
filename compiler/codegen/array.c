/* Arrays in memory: placing them, viewing them, loading and storing. */
#include "codegen/emitter.h"

#include <assert.h>
#include <string.h>

size_t block_bytes(Type type) {
    return (type_bytes(type) + BLOCK_ALIGNMENT - 1) / BLOCK_ALIGNMENT * BLOCK_ALIGNMENT;
}

size_t block_size(Nodes arrays) {
    size_t bytes = 0;
    for (int i = 0; i < arrays.count; i++)
        bytes += block_bytes(arrays.items[i]->type);
    return bytes;
}

/* A bool is stored as a lane mask, because LLVM would pack a vector of them into bits. */
static LLVMTypeRef stored_type(const Emitter *e, Scalar scalar, int width) {
    return value_type(e, scalar == SCALAR_BOOL ? SCALAR_INT : scalar, width);
}

static LLVMValueRef advance(const Emitter *e, Scalar scalar, LLVMValueRef pointer, LLVMValueRef offset) {
    return LLVMIsNull(offset) && value_width(offset) == 1
               ? pointer
               : LLVMBuildInBoundsGEP2(e->builder, stored_type(e, scalar, 1), pointer, &offset, 1, "");
}

Array array_at(Type type, int lanes, LLVMValueRef pointer) {
    Array array = {.type = type, .lanes = lanes, .pointer = pointer};
    int64_t stride = lanes;
    for (int axis = type.rank - 1; axis >= 0; stride *= type.sizes[axis--])
        array.strides[axis] = stride;
    return array;
}

Array array_of_value(Type type, LLVMValueRef value) {
    return (Array){.type = type, .lanes = value_width(value), .splat = value};
}

/* The lowest gap from `lowest` up that fits, so that memory which is still in cache is used again. */
static Array array_place(Emitter *e, Type type, int lanes, size_t lowest) {
    Buffer *buffer = ARENA_NEW(e->arena, Buffer);
    size_t bytes = type_bytes(type) * (size_t)lanes;
    *buffer =
        (Buffer){lowest, (bytes + BLOCK_ALIGNMENT - 1) / BLOCK_ALIGNMENT * BLOCK_ALIGNMENT, .holders = 1};
    int place = 0;
    for (; place < e->buffers.count && buffer->offset + buffer->bytes > e->buffers.items[place]->offset;
         place++)
        buffer->offset = MAX(lowest, e->buffers.items[place]->offset + e->buffers.items[place]->bytes);
    VECTOR_PUSH(e->arena, &e->buffers, buffer);
    for (int i = e->buffers.count - 1; i > place; i--)
        e->buffers.items[i] = e->buffers.items[i - 1];
    e->buffers.items[place] = buffer;
    e->work_bytes = MAX(e->work_bytes, buffer->offset + buffer->bytes);

    LLVMValueRef offset = value_offset(e, (int64_t)buffer->offset / scalar_bytes(type.scalar));
    Array array = array_at(type, lanes, advance(e, type.scalar, e->work, offset));
    array.buffer = buffer;
    return array;
}

Array array_new_in_work(Emitter *e, Type type, int lanes) {
    return array_place(e, type, lanes, 0);
}

Array array_new_apart(Emitter *e, Type type) {
    return array_place(e, type, 1, e->work_bytes);
}

/* A small array is a stack slot, which LLVM turns into registers when every index is known. */
Array array_new(Emitter *e, Type type, int lanes) {
    if (type_elements(type) > SMALL_ARRAY)
        return array_new_in_work(e, type, lanes);
    LLVMBasicBlockRef current = LLVMGetInsertBlock(e->builder);
    LLVMPositionBuilderBefore(e->builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(e->function)));
    LLVMTypeRef slot = LLVMArrayType2(stored_type(e, type.scalar, lanes), (uint64_t)type_elements(type));
    Array array = array_at(type, lanes, LLVMBuildAlloca(e->builder, slot, ""));
    LLVMSetAlignment(array.pointer,
                     (unsigned)MIN(e->machine->vector_bytes, lanes * scalar_bytes(type.scalar)));
    LLVMPositionBuilderAtEnd(e->builder, current);
    array.buffer = arena_copy(e->arena, &(Buffer){.holders = 1}, sizeof(Buffer));
    return array;
}

Array array_hold(Array array) {
    if (array.buffer)
        array.buffer->holders++;
    return array;
}

void array_release(Emitter *e, Array array) {
    if (!array.buffer || --array.buffer->holders > 0 || !array.buffer->bytes)
        return;
    int kept = 0;
    for (int i = 0; i < e->buffers.count; i++)
        if (e->buffers.items[i] != array.buffer)
            e->buffers.items[kept++] = e->buffers.items[i];
    e->buffers.count = kept;
}

Array array_settle(Emitter *e, Array array) {
    if (array.type.rank > 0 || array.splat)
        return array;
    Array value = array_of_value(array.type, array_get(e, array));
    array_release(e, array);
    return value;
}

bool array_is_contiguous(Array array) {
    Array dense = array_at(array.type, array.lanes, NULL);
    for (int axis = 0; axis < array.type.rank && !array.splat; axis++)
        if (array.type.sizes[axis] != 1 && array.strides[axis] != dense.strides[axis])
            return false;
    return true;
}

Array array_part(const Emitter *e, Array array, LLVMValueRef position, Type part) {
    Array view = array;
    view.type = part;
    if (array.splat)
        return view;
    if (part.rank < array.type.rank)
        memmove(view.strides, array.strides + 1, sizeof(int64_t) * (size_t)part.rank);
    int lanes = value_width(position);
    LLVMValueRef stride = value_widen(e, value_offset(e, array.strides[0]), lanes);
    LLVMValueRef offset = LLVMBuildIntCast2(e->builder, position, LLVMTypeOf(stride), true, "");
    offset = LLVMBuildNSWMul(e->builder, offset, stride, "");
    if (lanes > 1 && array.lanes > 1)
        offset =
            LLVMBuildAdd(e->builder, offset,
                         LLVMBuildZExt(e->builder, value_lane_numbers(e, lanes), LLVMTypeOf(stride), ""), "");
    view.pointer = advance(e, array.type.scalar, array.pointer, offset);
    view.lanes = MAX(array.lanes, lanes);
    return view;
}

Array array_transposed(Array array) {
    Array view = array;
    for (int axis = 0; axis < 2; axis++) {
        view.type.sizes[axis] = array.type.sizes[1 - axis];
        view.strides[axis] = array.strides[1 - axis];
    }
    return view;
}

Array array_lane(const Emitter *e, Array array, LLVMValueRef lane) {
    if (array.lanes > 1 && array.splat)
        array.splat = LLVMBuildExtractElement(e->builder, array.splat, lane, "");
    else if (array.lanes > 1)
        array.pointer = advance(e, array.type.scalar, array.pointer, lane);
    array.lanes = 1;
    return array;
}

static LLVMValueRef address_of(const Emitter *e, Array array, Position at, int step) {
    bool is_gathered = value_width(array.pointer) > 1;
    assert(!is_gathered || !at.is_flat);
    int rank = at.is_flat ? 1 : array.type.rank;
    const int64_t *strides = at.is_flat ? (int64_t[]){array.lanes} : array.strides;
    LLVMValueRef offset = value_offset(e, rank ? step * strides[rank - 1] : 0);
    for (int axis = 0; axis < rank; axis++)
        offset = index_affine(e, at.index[axis], strides[axis], offset);
    return advance(e, array.type.scalar, array.pointer, offset);
}

static bool run_is_adjacent(Array array, Position at) {
    return at.run == 1 || at.is_flat || array.strides[array.type.rank - 1] == 1;
}

/* Loads, or stores `value` if that is not NULL. Only a scalar's alignment is assumed. */
static LLVMValueRef access_memory(const Emitter *e, Scalar scalar, LLVMValueRef address, int width,
                                  LLVMValueRef value) {
    LLVMTypeRef type = stored_type(e, scalar, width);
    if (value_width(address) == 1) {
        LLVMValueRef access = value ? LLVMBuildStore(e->builder, value, address)
                                    : LLVMBuildLoad2(e->builder, type, address, "");
        LLVMSetAlignment(access, (unsigned)scalar_bytes(scalar));
        return access;
    }
    LLVMTypeRef overloads[] = {type, LLVMTypeOf(address)};
    LLVMValueRef alignment = value_constant(e, SCALAR_INT, scalar_bytes(scalar)),
                 all = LLVMConstAllOnes(value_type(e, SCALAR_BOOL, width));
    if (value)
        return value_intrinsic(e, "llvm.masked.scatter", overloads, 2,
                               (LLVMValueRef[]){value, address, alignment, all}, 4);
    return value_intrinsic(e, "llvm.masked.gather", overloads, 2,
                           (LLVMValueRef[]){address, alignment, all, LLVMGetPoison(type)}, 4);
}

LLVMValueRef array_load(const Emitter *e, Array array, Position at) {
    if (array.splat)
        return array.splat;
    Scalar scalar = array.type.scalar;
    LLVMValueRef value = NULL;
    if (run_is_adjacent(array, at)) {
        value = access_memory(e, scalar, address_of(e, array, at, 0), array.lanes * at.run, NULL);
    } else {
        value = LLVMGetPoison(stored_type(e, scalar, at.run));
        for (int i = 0; i < at.run; i++)
            value = LLVMBuildInsertElement(e->builder, value,
                                           access_memory(e, scalar, address_of(e, array, at, i), 1, NULL),
                                           value_offset(e, i), "");
    }
    return scalar == SCALAR_BOOL
               ? value_binary(e, OP_LESS, SCALAR_INT, value, value_constant(e, SCALAR_INT, 0))
               : value;
}

void array_store(const Emitter *e, Array array, Position at, LLVMValueRef value) {
    Scalar scalar = array.type.scalar;
    int width = array.lanes * at.run;
    value = value_widen(e, value, width);
    if (scalar == SCALAR_BOOL)
        value = LLVMBuildSExt(e->builder, value, stored_type(e, scalar, width), "");
    if (run_is_adjacent(array, at)) {
        access_memory(e, scalar, address_of(e, array, at, 0), width, value);
        return;
    }
    for (int i = 0; i < at.run; i++)
        access_memory(e, scalar, address_of(e, array, at, i), 1,
                      LLVMBuildExtractElement(e->builder, value, value_offset(e, i), ""));
}

LLVMValueRef array_get(const Emitter *e, Array scalar) {
    return array_load(e, scalar, (Position){.run = 1});
}

void array_set(const Emitter *e, Array scalar, LLVMValueRef value) {
    array_store(e, scalar, (Position){.run = 1}, value);
}

static bool can_flatten(Array array) {
    return array.splat || (value_width(array.pointer) == 1 && array_is_contiguous(array));
}

void array_copy(Emitter *e, Array to, Array from, LLVMValueRef mask) {
    for (Cursor cursor = cursor_over(e, to.type, to.lanes, can_flatten(to) && can_flatten(from));
         cursor_next(&cursor);) {
        LLVMValueRef value = array_load(e, from, cursor.at);
        array_store(e, to, cursor.at,
                    mask ? value_select(e, mask, value, array_load(e, to, cursor.at)) : value);
    }
}

Array array_clone(Emitter *e, Array from, int lanes) {
    Array clone = array_new(e, from.type, lanes);
    array_copy(e, clone, from, NULL);
    return clone;
}

/* Loops and branches in the generated code. */
#include "codegen/emitter.h"

LLVMBasicBlockRef block_new(const Emitter *e, const char *name) {
    return LLVMAppendBasicBlockInContext(e->context, e->function, name);
}

LLVMBasicBlockRef branch_begin(const Emitter *e, LLVMValueRef condition) {
    LLVMBasicBlockRef then = block_new(e, "then"), after = block_new(e, "after");
    LLVMBuildCondBr(e->builder, condition, then, after);
    LLVMPositionBuilderAtEnd(e->builder, then);
    return after;
}

void branch_end(const Emitter *e, LLVMBasicBlockRef after) {
    LLVMBuildBr(e->builder, after);
    LLVMPositionBuilderAtEnd(e->builder, after);
}

LLVMValueRef index_affine(const Emitter *e, LLVMValueRef index, int64_t scale, LLVMValueRef addend) {
    LLVMValueRef scaled = scale == 1 ? index : LLVMBuildNSWMul(e->builder, index, value_offset(e, scale), "");
    return LLVMIsNull(addend) ? scaled : LLVMBuildNSWAdd(e->builder, scaled, addend, "");
}

Loop loop_over(Emitter *e, int64_t count, bool is_unrolled) {
    return (Loop){.emitter = e, .count = value_offset(e, count), .is_unrolled = is_unrolled || count <= 1};
}

Loop loop_over_value(Emitter *e, LLVMValueRef count) {
    return (Loop){.emitter = e, .count = count};
}

bool loop_next(Loop *loop) {
    Emitter *e = loop->emitter;
    if (loop->is_unrolled) {
        loop->index = value_offset(e, loop->emitted);
        return loop->emitted++ < LLVMConstIntGetSExtValue(loop->count);
    }
    LLVMBasicBlockRef current = LLVMGetInsertBlock(e->builder);
    if (!loop->emitted++) {
        LLVMValueRef zero = value_offset(e, 0);
        loop->body = block_new(e, "loop");
        branch_end(e, loop->body);
        loop->index = LLVMBuildPhi(e->builder, LLVMTypeOf(zero), "i");
        LLVMAddIncoming(loop->index, &zero, &current, 1);
        return true;
    }
    LLVMValueRef next = index_affine(e, loop->index, 1, value_offset(e, 1));
    LLVMBasicBlockRef after = block_new(e, "after");
    LLVMAddIncoming(loop->index, &next, &current, 1);
    LLVMBuildCondBr(e->builder, LLVMBuildICmp(e->builder, LLVMIntSLT, next, loop->count, ""), loop->body,
                    after);
    LLVMPositionBuilderAtEnd(e->builder, after);
    return false;
}

Cursor cursor_over(Emitter *e, Type shape, int lanes, bool is_flat) {
    /* A small array is otherwise worked on as scalars, which is best unless it fills a vector. */
    enum { SHORTEST_RUN = 4, SMALL_RUN = 8 };
    Cursor cursor = {.at = {.run = 1, .is_flat = is_flat}, .emitter = e, .shape = shape, .full_run = 1};
    if (is_flat)
        cursor.shape = type_vector(shape.scalar, (int)type_elements(shape));
    int native = e->machine->vector_bytes / scalar_bytes(SCALAR_F32),
        last = cursor.shape.rank ? cursor.shape.sizes[cursor.shape.rank - 1] : 1;
    bool has_runs = type_elements(shape) > SMALL_ARRAY ? last >= SHORTEST_RUN : last == SMALL_RUN;
    if (lanes == 1 && e->schedule != SCHEDULE_SCALAR && has_runs)
        cursor.full_run = type_elements(shape) > SMALL_ARRAY ? native : MIN(native, SMALL_RUN);
    return cursor;
}

static bool cursor_next_unrolled(Cursor *cursor) {
    int rest = cursor->visits++;
    for (int axis = cursor->shape.rank - 1; axis >= 0; axis--) {
        cursor->at.index[axis] = value_offset(cursor->emitter, rest % cursor->shape.sizes[axis]);
        rest /= cursor->shape.sizes[axis];
    }
    return rest == 0;
}

/* Inside loops over the outer axes, the last has a loop over its full runs, and then a shorter run. */
bool cursor_next(Cursor *cursor) {
    /* Scalar code runs once or twice, so short code matters more than registers. */
    int most_unrolled = cursor->emitter->schedule == SCHEDULE_SCALAR ? 3 : SMALL_ARRAY;
    if (type_elements(cursor->shape) <= most_unrolled && cursor->full_run == 1)
        return cursor_next_unrolled(cursor);
    Emitter *e = cursor->emitter;
    int last = cursor->shape.rank - 1, size = cursor->shape.sizes[last], remainder = size % cursor->full_run;
    if (!cursor->visits++) {
        for (int axis = 0; axis < last; axis++) {
            cursor->loops[axis] = loop_over(e, cursor->shape.sizes[axis], false);
            loop_next(&cursor->loops[axis]);
            cursor->at.index[axis] = cursor->loops[axis].index;
        }
        cursor->loops[last] = loop_over(e, size / cursor->full_run, false);
        cursor->at.run = cursor->full_run;
    }
    if (cursor->at.run == cursor->full_run) {
        if (loop_next(&cursor->loops[last])) {
            cursor->at.index[last] =
                index_affine(e, cursor->loops[last].index, cursor->full_run, value_offset(e, 0));
            return true;
        }
        cursor->at.index[last] = value_offset(e, size - remainder);
        cursor->at.run = remainder;
        if (remainder)
            return true;
    }
    for (int axis = last - 1; axis >= 0; axis--)
        loop_next(&cursor->loops[axis]);
    return false;
}

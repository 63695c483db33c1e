/* The frame of a kernel: its arguments, the loop over rows or tiles of rows, and failed rows. */
#include "codegen/emitter.h"

#include <math.h>
#include <string.h>

enum {
    KERNEL_ROWS,
    KERNEL_COLUMNS,
    KERNEL_FIXED,
    KERNEL_OUT,
    KERNEL_FAILURES,
    KERNEL_WORK,
    KERNEL_PARAMETER_COUNT
};

typedef struct Frame {
    Emitter *emitter;
    const IrFunction *function;
    LLVMValueRef *inputs, *outputs; /* where each row argument and each output starts */
    Array first_failure;
} Frame;

static LLVMValueRef advance_bytes(const Emitter *e, LLVMValueRef pointer, LLVMValueRef bytes) {
    return LLVMBuildGEP2(e->builder, LLVMInt8TypeInContext(e->context), pointer, &bytes, 1, "");
}

static void add_attribute(const Emitter *e, LLVMAttributeIndex place, const char *name) {
    LLVMAddAttributeAtIndex(
        e->function, place,
        LLVMCreateEnumAttribute(e->context, LLVMGetEnumAttributeKindForName(name, strlen(name)), 0));
}

static void function_begin(Emitter *e, const char *symbol) {
    LLVMTypeRef pointer = LLVMPointerTypeInContext(e->context, 0), size = LLVMInt64TypeInContext(e->context);
    LLVMTypeRef parameters[KERNEL_PARAMETER_COUNT] = {size, pointer, pointer, pointer, pointer, pointer};
    e->function = LLVMAddFunction(
        e->module, symbol,
        LLVMFunctionType(value_type(e, SCALAR_INT, 1), parameters, KERNEL_PARAMETER_COUNT, false));
    add_attribute(e, LLVMAttributeFunctionIndex, "nounwind");
    for (unsigned i = KERNEL_FIXED; i < KERNEL_PARAMETER_COUNT; i++)
        add_attribute(e, i + 1, "noalias");
    LLVMPositionBuilderAtEnd(e->builder, block_new(e, "entry"));

    LLVMValueRef work = LLVMGetParam(e->function, KERNEL_WORK);
    LLVMValueRef padding = LLVMBuildNeg(e->builder, LLVMBuildPtrToInt(e->builder, work, size, ""), "");
    e->work =
        advance_bytes(e, work, LLVMBuildAnd(e->builder, padding, value_offset(e, BLOCK_ALIGNMENT - 1), ""));
}

/* The next array of the block that a kernel parameter points to. */
static Array next_in_block(const Emitter *e, unsigned parameter, size_t *offset, Type type) {
    LLVMValueRef pointer =
        advance_bytes(e, LLVMGetParam(e->function, parameter), value_offset(e, (int64_t)*offset));
    *offset += block_bytes(type);
    return array_at(type, 1, pointer);
}

static LLVMValueRef next_column(const Emitter *e, int *column) {
    LLVMValueRef columns = LLVMGetParam(e->function, KERNEL_COLUMNS), position = value_offset(e, (*column)++);
    LLVMTypeRef pointer = LLVMTypeOf(columns);
    return LLVMBuildLoad2(e->builder, pointer, LLVMBuildGEP2(e->builder, pointer, columns, &position, 1, ""),
                          "");
}

static void locate_arguments(Frame *frame) {
    Emitter *e = frame->emitter;
    const IrFunction *function = frame->function;
    Nodes parameters = function->body->parameters, yields = function->body->yields;
    size_t fixed_offset = 0, out_offset = 0;
    int column = 0;
    frame->inputs = ARENA_ARRAY(e->arena, LLVMValueRef, parameters.count);
    for (int i = 0; i < parameters.count; i++) {
        bool is_column = function->roles.items[i] == ROLE_ROW || function->roles.items[i] == ROLE_POOL;
        frame->inputs[i] =
            is_column ? next_column(e, &column)
                      : next_in_block(e, KERNEL_FIXED, &fixed_offset, parameters.items[i]->type).pointer;
    }
    frame->outputs = ARENA_ARRAY(e->arena, LLVMValueRef, yields.count);
    for (int i = 0; i < yields.count; i++)
        frame->outputs[i] = function_has_rows(function)
                                ? next_column(e, &column)
                                : next_in_block(e, KERNEL_OUT, &out_offset, yields.items[i]->type).pointer;
    e->totals = ARENA_ARRAY(e->arena, Array, function->totals.count);
    for (int i = 0; i < function->totals.count; i++)
        e->totals[i] = next_in_block(e, KERNEL_OUT, &out_offset, function->totals.items[i]);
}

static Array row_of(const Emitter *e, Type type, LLVMValueRef column, LLVMValueRef row) {
    return array_at(
        type, 1,
        advance_bytes(e, column, index_affine(e, row, (int64_t)type_bytes(type), value_offset(e, 0))));
}

/* Rows are moved as flat lists, so that a scalar is like any other array. */
static Array flat_row(const Emitter *e, Type type, LLVMValueRef column, LLVMValueRef row) {
    return row_of(e, type_vector(type.scalar, (int)type_elements(type)), column, row);
}

static LLVMValueRef is_partial(const Emitter *e, LLVMValueRef count) {
    return value_binary(e, OP_LESS, SCALAR_INT, count, value_offset(e, e->lanes));
}

/* A partial tile is padded with copies of its last row, and then runs the very same code as a full one. */
static Array read_tile(Emitter *e, Type type, LLVMValueRef rows, LLVMValueRef count) {
    Array tile = array_new_in_work(e, type, e->lanes), padded = array_new_in_work(e, type, e->lanes);
    LLVMBasicBlockRef after = branch_begin(e, is_partial(e, count));
    for (Loop lane = loop_over(e, e->lanes, false); loop_next(&lane);) {
        LLVMValueRef source =
            value_binary(e, OP_MIN, SCALAR_INT, lane.index, index_affine(e, count, 1, value_offset(e, -1)));
        array_copy(e, flat_row(e, type, padded.pointer, lane.index), flat_row(e, type, rows, source), NULL);
    }
    branch_end(e, after);
    transpose_to_lanes(e, tile, value_select(e, is_partial(e, count), padded.pointer, rows));
    array_release(e, padded);
    return tile;
}

static void write_tile(Emitter *e, Array tile, LLVMValueRef rows, LLVMValueRef count) {
    Array padded = array_new_in_work(e, tile.type, e->lanes);
    transpose_from_lanes(e, value_select(e, is_partial(e, count), padded.pointer, rows), tile);
    LLVMBasicBlockRef after = branch_begin(e, is_partial(e, count));
    for (Loop lane = loop_over_value(e, count); loop_next(&lane);)
        array_copy(e, flat_row(e, tile.type, rows, lane.index),
                   flat_row(e, tile.type, padded.pointer, lane.index), NULL);
    branch_end(e, after);
    array_release(e, padded);
}

static void write_rows(Emitter *e, Array value, LLVMValueRef column, LLVMValueRef first, LLVMValueRef count) {
    Array rows = row_of(e, value.type, column, first);
    if (e->lanes > 1)
        write_tile(e, value, rows.pointer, count);
    else
        array_copy(e, rows, value, NULL);
}

static void report_failures(const Frame *frame, LLVMValueRef first, LLVMValueRef count) {
    Emitter *e = frame->emitter;
    Array codes = array_settle(e, array_hold(e->failure));
    LLVMValueRef zero = value_constant(e, SCALAR_INT, 0),
                 failures = LLVMGetParam(e->function, KERNEL_FAILURES);
    LLVMBasicBlockRef after = branch_begin(e, LLVMBuildIsNotNull(e->builder, failures, ""));
    write_rows(e, codes, failures, first, count);
    branch_end(e, after);

    after = branch_begin(e, value_any(e, value_binary(e, OP_LESS, SCALAR_INT, zero, codes.splat)));
    for (Loop lane = loop_over_value(e, count); loop_next(&lane);) {
        LLVMValueRef code = array_lane(e, codes, lane.index).splat,
                     earlier = array_get(e, frame->first_failure);
        array_set(e, frame->first_failure,
                  value_select(e, value_binary(e, OP_EQUAL, SCALAR_INT, earlier, zero), code, earlier));
        LLVMBasicBlockRef next = branch_begin(e, value_binary(e, OP_LESS, SCALAR_INT, zero, code));
        Nodes yields = frame->function->body->yields;
        for (int i = 0; i < yields.count; i++) {
            Array row =
                flat_row(e, yields.items[i]->type, frame->outputs[i], index_affine(e, lane.index, 1, first));
            LLVMValueRef nothing =
                value_constant(e, row.type.scalar, scalar_is_real(row.type.scalar) ? NAN : 0);
            array_copy(e, row, array_of_value(row.type, nothing), NULL);
        }
        branch_end(e, next);
    }
    branch_end(e, after);
}

/* The function for `count` rows from `first` on: one row, or up to a row for each lane. */
static void emit_rows(const Frame *frame, LLVMValueRef first, LLVMValueRef count) {
    Emitter *e = frame->emitter;
    const Region *body = frame->function->body;
    for (int i = 0; i < body->parameters.count; i++) {
        Type type = body->parameters.items[i]->type;
        bool is_row = frame->function->roles.items[i] == ROLE_ROW;
        Array value = is_row ? row_of(e, type, frame->inputs[i], first) : array_at(type, 1, frame->inputs[i]);
        if (is_row && e->lanes > 1)
            value = read_tile(e, type, value.pointer, count);
        e->values[body->parameters.items[i]->id] = array_settle(e, value);
    }
    if (e->lanes > 1 && frame->function->totals.count)
        e->mask = value_binary(e, OP_LESS, SCALAR_INT, value_lane_numbers(e, e->lanes),
                               LLVMBuildTrunc(e->builder, count, value_type(e, SCALAR_INT, 1), ""));
    e->failure = array_new(e, type_scalar(SCALAR_INT), e->lanes);
    array_set(e, e->failure, value_constant(e, SCALAR_INT, 0));
    emit_region(e, body);
    for (int i = 0; i < body->yields.count; i++)
        write_rows(e, e->values[body->yields.items[i]->id], frame->outputs[i], first, count);
    report_failures(frame, first, count);
}

/* Two registers of the narrowest real type: enough to hide latency, and the width of a product's block. */
static int tile_lanes(const Machine *machine, const IrFunction *function) {
    Scalar narrowest = SCALAR_F64;
    for (int i = 0; i < function->body->nodes.count; i++)
        if (function->body->nodes.items[i]->type.scalar == SCALAR_F32)
            narrowest = SCALAR_F32;
    return 2 * machine->vector_bytes / scalar_bytes(narrowest);
}

static void emit_all_rows(const Frame *frame) {
    Emitter *e = frame->emitter;
    LLVMValueRef rows = LLVMGetParam(e->function, KERNEL_ROWS), lanes = value_offset(e, e->lanes);
    LLVMBasicBlockRef after = branch_begin(e, LLVMBuildIsNotNull(e->builder, rows, ""));
    LLVMValueRef tiles =
        LLVMBuildUDiv(e->builder, index_affine(e, rows, 1, value_offset(e, e->lanes - 1)), lanes, "");
    for (Loop tile = loop_over_value(e, tiles); loop_next(&tile);) {
        LLVMValueRef first = index_affine(e, tile.index, e->lanes, value_offset(e, 0));
        emit_rows(frame, first,
                  e->lanes > 1
                      ? value_binary(e, OP_MIN, SCALAR_INT, LLVMBuildSub(e->builder, rows, first, ""), lanes)
                      : lanes);
    }
    branch_end(e, after);
}

size_t emit_kernel(LLVMModuleRef module, const char *symbol, KernelSource source) {
    Arena arena = {0};
    bool has_rows = function_has_rows(source.function);
    Emitter e = {.arena = &arena,
                 .context = LLVMGetModuleContext(module),
                 .module = module,
                 .builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module)),
                 .machine = source.machine,
                 .schedule = source.schedule,
                 .lanes = source.schedule == SCHEDULE_BATCH && has_rows
                              ? tile_lanes(source.machine, source.function)
                              : 1,
                 .values = ARENA_ARRAY(&arena, Array, source.function->node_count),
                 .usages = ARENA_ARRAY(&arena, Usage, source.function->node_count)};
    function_begin(&e, symbol);
    Frame frame = {.emitter = &e,
                   .function = source.function,
                   .first_failure = array_new(&e, type_scalar(SCALAR_INT), 1)};
    array_set(&e, frame.first_failure, value_constant(&e, SCALAR_INT, 0));
    locate_arguments(&frame);
    if (has_rows)
        emit_all_rows(&frame);
    else
        emit_rows(&frame, value_offset(&e, 0), value_offset(&e, 1));
    LLVMBuildRet(e.builder, array_get(&e, frame.first_failure));
    LLVMDisposeBuilder(e.builder);
    arena_free(&arena);
    return e.work_bytes + BLOCK_ALIGNMENT;
}

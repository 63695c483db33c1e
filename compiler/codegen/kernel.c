/* The frame of a kernel: its arguments, the loop over rows or tiles of rows, and failed rows. */
#include "codegen/emitter.h"
#include "codegen/object.h"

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
    LLVMTypeRef parameters[KERNEL_PARAMETER_COUNT] = {
        module_size_type(e->module), pointer, pointer, pointer, pointer, pointer};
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
    e->totals = function->totals.count ? ARENA_ARRAY(e->arena, Array, function->totals.count) : NULL;
    for (int i = 0; i < function->totals.count; i++)
        e->totals[i] = next_in_block(e, KERNEL_OUT, &out_offset, function->totals.items[i]);
}

static void report_failures(const Frame *frame, Tile tile) {
    Emitter *e = frame->emitter;
    Array codes = array_settle(e, array_hold(e->failure));
    LLVMValueRef zero = value_constant(e, SCALAR_INT, 0),
                 failures = LLVMGetParam(e->function, KERNEL_FAILURES);
    LLVMBasicBlockRef after = branch_begin(e, LLVMBuildIsNotNull(e->builder, failures, ""));
    tile_write(e, codes, failures, tile);
    branch_end(e, after);

    after = branch_begin(e, value_any(e, value_binary(e, OP_LESS, SCALAR_INT, zero, codes.splat)));
    for (Loop lane = loop_over_value(e, tile.count); loop_next(&lane);) {
        LLVMValueRef code = array_lane(e, codes, lane.index).splat,
                     earlier = array_get(e, frame->first_failure);
        array_set(e, frame->first_failure,
                  value_select(e, value_binary(e, OP_EQUAL, SCALAR_INT, earlier, zero), code, earlier));
        LLVMBasicBlockRef next = branch_begin(e, value_binary(e, OP_LESS, SCALAR_INT, zero, code));
        Nodes yields = frame->function->body->yields;
        for (int i = 0; i < yields.count; i++) {
            Array row = column_row(e, yields.items[i]->type, frame->outputs[i],
                                   index_affine(e, lane.index, 1, tile.first));
            LLVMValueRef nothing =
                value_constant(e, row.type.scalar, scalar_is_real(row.type.scalar) ? NAN : 0);
            array_copy(e, row, array_of_value(row.type, nothing), NULL);
        }
        branch_end(e, next);
    }
    branch_end(e, after);
}

static void write_outputs(const Frame *frame, Tile block, Tile tile) {
    Emitter *e = frame->emitter;
    Nodes yields = frame->function->body->yields;
    tile.first = index_affine(e, tile.first, 1, block.first);
    for (int i = 0; i < yields.count; i++)
        tile_write(e, e->values[yields.items[i]->id], frame->outputs[i], tile);
    report_failures(frame, tile);
}

static void bind_arguments(const Frame *frame, Tile block) {
    Emitter *e = frame->emitter;
    Nodes parameters = frame->function->body->parameters;
    for (int i = 0; i < parameters.count; i++) {
        const Node *parameter = parameters.items[i];
        if (frame->function->roles.items[i] == ROLE_ROW)
            e->columns[parameter->id] = column_row(e, parameter->type, frame->inputs[i], block.first).pointer;
        else
            e->values[parameter->id] = array_settle(e, array_at(parameter->type, 1, frame->inputs[i]));
    }
}

/* A loop over the block's tiles for each stretch of the function between bucketed switches. */
static void emit_block(const Frame *frame, Tile block) {
    Emitter *e = frame->emitter;
    const Region *body = frame->function->body;
    bind_arguments(frame, block);
    for (int i = 0, start = 0; i <= e->buckets.switches.count; i++) {
        const Node *cut = i < e->buckets.switches.count ? e->buckets.switches.items[i] : NULL;
        int end = cut ? e->usages[cut->id].position : body->nodes.count;
        for (Loop tiles = tiles_over(e, block.count, e->lanes); loop_next(&tiles);) {
            Tile tile = tile_at(&tiles, block.count, e->lanes);
            stretch_emit(e, body, start, end, tile);
            if (cut)
                stretch_suspend(e, cut, tile);
            else
                write_outputs(frame, block, tile);
        }
        if (cut)
            emit_bucketed(e, cut, block.count);
        start = end + 1;
    }
}

/* Two registers of the narrowest real type: enough to hide latency, and the width of a product's block. */
static int tile_lanes(const Machine *machine, const IrFunction *function) {
    Scalar narrowest = SCALAR_F64;
    for (int i = 0; i < function->body->nodes.count; i++)
        if (function->body->nodes.items[i]->type.scalar == SCALAR_F32)
            narrowest = SCALAR_F32;
    return 2 * machine->vector_bytes / scalar_bytes(narrowest);
}

static bool is_fitted_array(const IrFunction *function, const Node *node) {
    while (node_has(node, OPF_VIEW))
        node = node->operands.items[0];
    return node->op == OP_TABLE || (node->op == OP_PARAMETER && node->region == function->body &&
                                    function->roles.items[node->attributes.number] != ROLE_ROW);
}

/* A product of each row's own matrices reads its right factor again and again. One row's stays in the cache
 * long after a tile's has outgrown it, and by then it fills the lanes by itself. */
static bool outgrows_tile(const IrFunction *function, const Region *region, int lanes) {
    enum { CACHED_BYTES = 256 << 10 };
    for (int n = 0; n < region->nodes.count; n++) {
        const Node *node = region->nodes.items[n];
        if (node->op == OP_CONTRACT && MIN(node->type.sizes[0], node->type.sizes[1]) > SMALL_ARRAY &&
            type_bytes(node->operands.items[1]->type) * (size_t)lanes > CACHED_BYTES &&
            !is_fitted_array(function, node->operands.items[0]) &&
            !is_fitted_array(function, node->operands.items[1]))
            return true;
        for (int r = 0; r < node->regions.count; r++)
            if (outgrows_tile(function, node->regions.items[r], lanes))
                return true;
    }
    return false;
}

/* With nothing to bucket, all the rows are one block. */
static void emit_all_rows(const Frame *frame, LLVMValueRef rows) {
    Emitter *e = frame->emitter;
    usage_plan(e, frame->function->body);
    e->buckets = buckets_plan(e, frame->function);
    LLVMBasicBlockRef after = branch_begin(e, LLVMBuildIsNotNull(e->builder, rows, ""));
    if (e->buckets.switches.count)
        for (Loop blocks = tiles_over(e, rows, e->buckets.block_rows); loop_next(&blocks);)
            emit_block(frame, tile_at(&blocks, rows, e->buckets.block_rows));
    else
        emit_block(frame, (Tile){.first = value_offset(e, 0), .count = rows});
    branch_end(e, after);
}

size_t emit_kernel(LLVMModuleRef module, const char *symbol, KernelSource source) {
    Arena arena = {0};
    bool has_rows = function_has_rows(source.function);
    if (source.schedule == SCHEDULE_BATCH &&
        outgrows_tile(source.function, source.function->body, tile_lanes(source.machine, source.function)))
        source.schedule = SCHEDULE_ROW;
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
                 .columns = ARENA_ARRAY(&arena, LLVMValueRef, source.function->node_count),
                 .usages = ARENA_ARRAY(&arena, Usage, source.function->node_count)};
    function_begin(&e, symbol);
    Frame frame = {.emitter = &e,
                   .function = source.function,
                   .first_failure = array_new(&e, type_scalar(SCALAR_INT), 1)};
    array_set(&e, frame.first_failure, value_constant(&e, SCALAR_INT, 0));
    locate_arguments(&frame);
    LLVMValueRef one = value_offset(&e, 1), rows = LLVMGetParam(e.function, KERNEL_ROWS);
    emit_all_rows(&frame, has_rows ? LLVMBuildZExtOrBitCast(e.builder, rows, LLVMTypeOf(one), "") : one);
    LLVMBuildRet(e.builder, array_get(&e, frame.first_failure));
    LLVMDisposeBuilder(e.builder);
    arena_free(&arena);
    return e.work_bytes + BLOCK_ALIGNMENT;
}

#include "model/repairs.h"

#include "model/bundles.h"

/* What is written to six digits is not counted. */
static const double strict_tolerance = 1e-5;

struct Repairs {
    Model *model;
    const Trace *trace;
    Nodes points; /* as they are read strictly, for each side */
    void *scratch[SIDE_COUNT];
    Compiled read;
    long row_count, count, first_line;
    const char *first_file;
    int32_t first_failure;
};

/* Labels that the rows are still giving are not numbered yet, and no path or moved grid is repaired. */
static Value checked_fields(Arena *arena, const Side *side) {
    Values positions = {0};
    for (int f = 0; f < side->count && !side->is_moved; f++)
        if (!side->fields[f].has_open_labels && !side->fields[f].is_path)
            VECTOR_PUSH(arena, &positions, value_int(f));
    return value_list(positions);
}

static void read_sides(Evaluator *ev, void *argument) {
    Repairs *repairs = argument;
    Span span = repairs->trace->signature.declaration->span;
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++) {
        const Side *side = &repairs->trace->signature.sides[kind];
        Value row =
            value_of_node(ev, kind == SIDE_SOURCE ? repairs->trace->x : repairs->trace->y, CLASS_DOUBLE);
        Value points =
            call_library(ev, "read_fields", VALUES(side->space, row, checked_fields(ev->arena, side)), span);
        VECTOR_PUSH(ev->arena, &repairs->points, value_to_node(ev, points, CLASS_DOUBLE, span));
    }
}

/* A constant is among the evaluator's only once something has used it. */
static Value *tolerance_in_use(Evaluator *ev) {
    for (int i = 0; i < ev->constants.count; i++)
        if (ev->constants.items[i].declaration == program_library_find(ev->program, "rounding_tolerance"))
            return &ev->constants.items[i].value;
    return NULL;
}

Repairs *repairs_new(Model *model) {
    const Trace *trace = model->trace;
    Evaluator *ev = trace->evaluator;
    if (!tolerance_in_use(ev))
        return NULL;
    Repairs *repairs = arena_copy(&model->arena, &(Repairs){.model = model, .trace = trace}, sizeof(Repairs));
    Value usual = *tolerance_in_use(ev);
    *tolerance_in_use(ev) = value_number(strict_tolerance, SCALAR_F64);
    bool is_read = evaluator_try(ev, model->declaration->span, read_sides, repairs);
    *tolerance_in_use(ev) = usual;
    if (!is_read ||
        !model_compile_unfitted(model, &repairs->read, "repairs", NODES(trace->x, trace->y), repairs->points))
        return NULL;
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++)
        repairs->scratch[kind] =
            arena_allocate(&model->arena, BLOCK_ROWS * type_bytes(repairs->points.items[kind]->type));
    return repairs;
}

void repairs_count(Repairs *repairs, const RowBlock *block) {
    int32_t failures[BLOCK_ROWS];
    compiled_run(&repairs->read, (size_t)block->count,
                 (void *[]){block->values[SIDE_SOURCE], block->values[SIDE_TARGET],
                            repairs->scratch[SIDE_SOURCE], repairs->scratch[SIDE_TARGET]},
                 failures);
    for (int row = 0; row < block->count; row++) {
        repairs->row_count += !block->is_bad[row];
        if (failures[row] && !block->is_bad[row] && !repairs->count++) {
            repairs->first_file = block->files[row];
            repairs->first_line = block->lines[row];
            repairs->first_failure = failures[row];
        }
    }
}

void repairs_finish(Repairs *repairs, const RowReader *reader) {
    Diagnostics *diagnostics = repairs->model->diagnostics;
    compiled_free(&repairs->read);
    if (!reader->has_failed && repairs->count)
        diagnostic_remark(
            diagnostics, SEVERITY_NOTE,
            "repaired rounding in %ld of the %ld rows of %s; first on %s, where, %s", repairs->count,
            repairs->row_count, reader->name,
            rows_describe_place(reader, &diagnostics->arena, repairs->first_file, repairs->first_line),
            failure_message(&diagnostics->arena, repairs->trace->evaluator, repairs->first_failure));
}

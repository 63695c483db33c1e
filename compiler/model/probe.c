/* The row that a library replays to test itself. Libraries are handed to others, so it is no training row,
 * but a blend of the few that the fitted file keeps. */
#include "model/entries.h"
#include "model/hook.h"

#include <math.h>
#include <string.h>

enum { PATH_POINTS = 3 };

/* The side that the examples are written for. */
static const Side *example_side(const Model *model) {
    return &(model->unmoved ?: model->trace)->signature.sides[SIDE_SOURCE];
}

/* Uneven and irrational, so that the blend is unlikely to land on a tie. */
static double *blend_weights(Model *model) {
    double *weights = ARENA_ARRAY(&model->arena, double, model->example_count), sum = 0;
    for (int i = 0; i < model->example_count; i++)
        sum += weights[i] = sqrt(2 + i);
    for (int i = 0; i < model->example_count; i++)
        weights[i] /= sum;
    return weights;
}

/* With the baseline's arithmetic, so that a library is the same wherever it is built. */
static Status run_once(Model *model, Specialised code, void *const *columns) {
    Kernel kernel = kernel_compile((KernelSource){code.rows, SCHEDULE_SCALAR, &machines[CPU_BASELINE]});
    int32_t failure =
        kernel.run(1, columns, code.fixed.data, NULL, NULL, arena_allocate(&model->arena, kernel.work_bytes));
    kernel_free(&kernel);
    return failure_status(failure);
}

/* A space of the user's that is only ever read need not be able to blend or write, and then the row is zeros.
 * If the model refuses that, the refusal is what gets replayed. */
static double *blend_fields(Model *model, double *weights) {
    const Side *side = model_side(model, SIDE_SOURCE);
    double *row = ARENA_ARRAY(&model->arena, double, side->width);
    if (!model->example_count)
        return row;
    Evaluator *ev = model->trace->evaluator;
    Diagnostics ignored = {0};
    ev->diagnostics = &ignored;
    const IrFunction *function = model_hook_function(
        model, "blended_row", VALUES(side->space, side->is_moved ? side->moved_space : side->space),
        type_vector(SCALAR_F64, model->example_count),
        type_matrix(SCALAR_F64, model->example_count, example_side(model)->width));
    ev->diagnostics = model->diagnostics;
    diagnostics_clear(&ignored);
    Specialised code = function ? model_specialise(model, ir_optimise(&model->arena, function), SCHEDULE_ROW)
                                : (Specialised){0};
    if (code.rows && run_once(model, code, (void *[]){weights, (void *)model->example_inputs, row}))
        memset(row, 0, sizeof(double) * (size_t)side->width);
    return row;
}

/* Of the paths' first, middle and last points. */
static void blend_path(const Model *model, const double *weights, int field, double *points) {
    const Side *side = example_side(model);
    size_t width = 1 + (size_t)side->fields[field].columns.width, limit = (size_t)model->example_pool.size;
    for (int row = 0; row < model->example_count; row++) {
        size_t handle = (size_t)fmin(
                   fmax(model->example_inputs[row * side->width + side->fields[field].offset], 0), 0x1p53),
               start = handle % SEQUENCE_START_LIMIT, last = MAX(handle / SEQUENCE_START_LIMIT, 1) - 1;
        for (size_t i = 0; i < PATH_POINTS * width; i++) {
            size_t at = start + last * (i / width) / (PATH_POINTS - 1) * width + i % width;
            points[i] += at < limit ? weights[row] * model->example_pool.values[at] : 0;
        }
    }
}

/* The row as a caller of the library would lay it out. Its paths' handles in `row` then point into that. */
static Pool pack_row(Model *model, const double *weights, double *row) {
    const Side *side = model_side(model, SIDE_SOURCE);
    double *packed = ARENA_ARRAY(&model->arena, double, PATH_POINTS *(side->width + side->count));
    int used = 0;
    for (int f = 0; f < side->count; f++) {
        const Field *field = &side->fields[f];
        if (field->is_path) {
            blend_path(model, weights, f, packed + used);
            row[field->offset] = sequence_handle((size_t)used, PATH_POINTS);
        } else {
            memcpy(packed + used, row + field->offset, sizeof(double) * (size_t)field->columns.width);
        }
        used += field->is_path ? PATH_POINTS * (1 + field->columns.width) : field->columns.width;
    }
    return (Pool){packed, used};
}

/* Far above rounding, since a false alarm would stop a sound program, and far below any real damage. */
static double allowed_distance(const Model *model) {
    const json_t *spread = json_object_get(json_object_get(model->fitting, "trivial"), "mean");
    return 10 * json_number_value(json_object_get(model->fitting, "tolerance")) +
           1e-3 * json_number_value(spread);
}

void library_add_probe(Model *model, LibrarySource *source, Specialised predict) {
    const Side *side = model_side(model, SIDE_SOURCE);
    size_t width = (size_t)model_side(model, SIDE_TARGET)->width;
    double *weights = blend_weights(model), *row = blend_fields(model, weights),
           *y = ARENA_ARRAY(&model->arena, double, width), allowed = allowed_distance(model);
    Pool packed = pack_row(model, weights, row);
    int32_t status = run_once(model, predict, (void *[]){INPUT_COLUMNS(row, packed), y});
    /* As wide as the target's `size_t`. */
    size_t length_bytes =
        source->variants.oldest->system->is_freestanding ? sizeof(uint32_t) : sizeof(uint64_t);
    unsigned char *lengths = arena_allocate(&model->arena, length_bytes * (size_t)side->count);
    for (int f = 0; f < side->count; f++)
        lengths[length_bytes * (size_t)f] = PATH_POINTS;
    library_add_bytes(model, source, "qas_probe_x", packed.values, sizeof(double) * (size_t)packed.size);
    library_add_bytes(model, source, "qas_probe_lengths", lengths, length_bytes * (size_t)side->count);
    library_add_bytes(model, source, "qas_probe_y", y, sizeof(double) * width);
    library_add_bytes(model, source, "qas_probe_status", &status, sizeof status);
    library_add_bytes(model, source, "qas_probe_distance", &allowed, sizeof allowed);
}

/* For programs that hold a model and call it often: its fields, and its prediction as a bare function. */
#include "api/arrays.h"
#include "api/handle.h"
#include "data/array_writer.h"
#include "model/kept.h"

#include <string.h>

struct QasKernel {
    const Compiled *compiled;
    size_t width;
    Type shape; /* of an input */
};

const char *qas_source(Qas *qas) {
    return qas->model.declaration->span.source->text;
}

static QasArray typed_labels(Arena *arena, Strings labels) {
    const char *name = "labels";
    ArrayWriter *writer = array_writer_new((Strings){&name, 1, 0}, (Arena){0});
    for (int i = 0; i < labels.count; i++)
        array_writer_add_text(writer, labels.items[i]);
    QasArrays arrays = arrays_for_caller(arena, array_writer_finish(writer, arena));
    array_writer_free(writer);
    return arrays.items[0];
}

QasFields qas_side_fields(Qas *qas, QasRole role) {
    Arena *arena = &qas->model.arena;
    const Side *side = model_side(&qas->model, role == QAS_TARGET ? SIDE_TARGET : SIDE_SOURCE);
    QasField *fields = ARENA_ARRAY(arena, QasField, side->count);
    for (int f = 0; f < side->count; f++) {
        const Field *field = &side->fields[f];
        Strings labels = field->labels.names.strings;
        fields[f] = (QasField){.name = field->columns.name,
                               .space = value_format_fully(arena, field->space),
                               .offset = field->offset,
                               .width = field->columns.width,
                               .rank = field->columns.width > 1 ? field->written_shape.rank : 0,
                               .shape = field->written_shape.sizes,
                               .is_path = field->is_path,
                               .is_label = field->is_name,
                               .labels = {labels.items, labels.count},
                               .typed_labels = typed_labels(arena, labels)};
    }
    return (QasFields){fields, side->count};
}

bool qas_kernel(Qas *qas, bool is_for_one_row, const QasKernel **kernel) {
    Model *model = &qas->model;
    const Side *source = model_side(model, SIDE_SOURCE);
    *kernel = NULL;
    for (const Field *field = source->fields; field < source->fields + source->count; field++)
        if (field->is_symbol || field->is_path || field->dates)
            return true;
    QasKernel made = {
        kept_function(model, NODES(model->trace->prediction), is_for_one_row), (size_t)source->width,
        source->count == 1 ? source->fields->written_shape : type_vector(SCALAR_F64, source->width)};
    if (made.compiled)
        *kernel = arena_copy(&model->arena, &made, sizeof made);
    return made.compiled;
}

size_t qas_kernel_work_bytes(const QasKernel *kernel) {
    return kernel->compiled->kernel.work_bytes;
}

bool qas_kernel_takes(const QasKernel *kernel, int rank, const size_t *shape) {
    if (rank == 1 || rank == 2)
        return kernel->width == (rank == 1 ? 1 : shape[1]);
    bool is_natural = rank == 1 + kernel->shape.rank;
    for (int axis = 1; axis < rank && is_natural; axis++)
        is_natural = shape[axis] == (size_t)kernel->shape.sizes[axis - 1];
    return is_natural && rank > 0;
}

bool qas_kernel_run(const QasKernel *kernel, size_t rows, const double *x, double *y, void *work) {
    Compiled own = *kernel->compiled;
    Pool no_paths = {0};
    own.work = work;
    return !rows || !compiled_run(&own, rows, (void *[]){INPUT_COLUMNS(x, no_paths), y}, NULL);
}

#include "fit/dataset.h"

#include "model/bundles.h"
#include "model/compiled.h"

#include <limits.h>
#include <math.h>

typedef struct Loader {
    Model *model;
    RowReader reader;
    Compiled validate;
    VECTOR(double) values[SIDE_COUNT];
    VECTOR(long) lines;
    Strings keys, files;
} Loader;

/* Open labels are not numbered yet, and are right by definition, so the kernel sees them as zero. */
static bool validate_block(Loader *loader) {
    const Trace *trace = loader->model->trace;
    const RowBlock *block = &loader->reader.block;
    Arena arena = {0};
    Dataset rows = {.pool = loader->reader.pool};
    void *points[SIDE_COUNT] = {0};
    for (SideKind kind = 0; (int)kind < loader->reader.side_count; kind++) {
        const Side *side = model_side(loader->model, kind);
        double *values = rows.values[kind] = arena_copy(
            &arena, block->values[kind], sizeof(double) * (size_t)block->count * (size_t)side->width);
        for (int f = 0; f < side->count; f++)
            for (size_t row = 0; side->fields[f].has_open_labels && row < (size_t)block->count; row++)
                values[row * (size_t)side->width + (size_t)side->fields[f].offset] *=
                    0; /* a blank stays NaN */
        points[kind] = arena_allocate(
            &arena,
            (size_t)block->count * type_bytes((kind == SIDE_SOURCE ? trace->source : trace->target)->type));
    }
    int32_t failures[BLOCK_ROWS];
    compiled_run(&loader->validate, (size_t)block->count,
                 points[SIDE_TARGET]
                     ? (void *[]){DATASET_COLUMNS(&rows), points[SIDE_SOURCE], points[SIDE_TARGET]}
                     : (void *[]){INPUT_COLUMNS(rows.values[SIDE_SOURCE], rows.pool), points[SIDE_SOURCE]},
                 failures);
    arena_free(&arena);
    return rows_report_failures(&loader->reader, failures);
}

/* The format in which some field reads the column that the rows are split in time by; or "". */
static const char *time_format(const Loader *loader) {
    const RowReader *reader = &loader->reader;
    for (SideKind kind = 0;
         kind < SIDE_COUNT && loader->model->trace->signature.split.method == SPLIT_BY_TIME; kind++) {
        const Side *side = model_side(loader->model, kind);
        for (const Field *field = side->fields; field < side->fields + side->count; field++)
            for (int i = 0; field->dates && i < field->columns.width; i++)
                if (field->dates[i].part &&
                    reader->positions[kind][field->offset + i] == *reader->extra_positions)
                    return field->dates[i].format;
    }
    return "";
}

static const char *split_key(Arena *arena, const char *cell, const char *format) {
    double seconds = 0;
    return date_seconds(format, cell, &seconds) ? arena_format(arena, "%.17g", seconds)
                                                : arena_string(arena, cell);
}

static bool keep_block(Loader *loader) {
    Model *model = loader->model;
    const RowBlock *block = &loader->reader.block;
    const char *format = time_format(loader);
    for (int row = 0; row < block->count; row++) {
        if (block->is_bad[row])
            continue;
        for (SideKind kind = 0; (int)kind < loader->reader.side_count; kind++) {
            int width = model_side(model, kind)->width;
            if (loader->values[kind].count > INT_MAX / 2 - width) {
                diagnostic_file_error(model->diagnostics, loader->reader.file, block->lines[row],
                                      "fitting takes at most %d numbers on each side", INT_MAX / 2);
                return false;
            }
            for (int i = 0; i < width; i++)
                VECTOR_PUSH(&model->arena, &loader->values[kind],
                            block->values[kind][(size_t)row * (size_t)width + (size_t)i]);
        }
        VECTOR_PUSH(&model->arena, &loader->files, block->files[row]);
        VECTOR_PUSH(&model->arena, &loader->lines, block->lines[row]);
        if (loader->reader.options.extra.count)
            VECTOR_PUSH(&model->arena, &loader->keys, split_key(&model->arena, block->extra[row], format));
    }
    return true;
}

/* Puts a field's labels in their sorted order, and returns them. */
static Strings number_labels(Loader *loader, SideKind kind, int position) {
    Arena *arena = &loader->model->arena;
    const Side *side = model_side(loader->model, kind);
    Strings seen = loader->reader.seen_labels[kind][position].strings;
    double *first = loader->values[kind].items + side->fields[position].offset;
    Strings cells = {0};
    for (size_t row = 0; row < (size_t)loader->lines.count; row++)
        if (!isnan(first[row * (size_t)side->width]))
            VECTOR_PUSH(arena, &cells, seen.items[(int)first[row * (size_t)side->width]]);
    Labels labels = labels_from_data(arena, cells.items, cells.count);
    for (size_t row = 0; row < (size_t)loader->lines.count; row++)
        if (!isnan(first[row * (size_t)side->width]))
            first[row * (size_t)side->width] =
                labels_find(&labels, seen.items[(int)first[row * (size_t)side->width]]);
    return labels.names.strings;
}

static bool bind_labels(Loader *loader, SideKind kind) {
    enum { MOST_LABELS = 10000 };
    Model *model = loader->model;
    const Side *side = model_side(model, kind);
    Binding *binding = &model->bindings[kind];
    binding->field_count = side->count;
    binding->labels = ARENA_ARRAY(&model->arena, Strings, side->count);
    for (int f = 0; f < side->count; f++) {
        binding->labels[f] = side->fields[f].has_open_labels ? number_labels(loader, kind, f) : (Strings){0};
        if (binding->labels[f].count > MOST_LABELS) {
            diagnostic_error(model->diagnostics, side->fields[f].columns.span,
                             "the field `%s` has %d different labels; the limit is %d",
                             side->fields[f].columns.name, binding->labels[f].count, MOST_LABELS)
                ->help = "if they are measurements, its space is `Real`";
            return false;
        }
    }
    return true;
}

static bool has_values(const Loader *loader, SideKind kind) {
    const Side *side = model_side(loader->model, kind);
    for (const Field *field = side->fields; field < side->fields + side->count; field++) {
        int at = field->offset;
        while (at < loader->values[kind].count && isnan(loader->values[kind].items[at]))
            at += side->width;
        if (at >= loader->values[kind].count) {
            diagnostic_file_error(loader->model->diagnostics, loader->reader.name, 0,
                                  "the field `%s` is blank in every row", field->columns.name)
                ->help = "nothing can be learned about it; leave it out of the model";
            return false;
        }
    }
    return true;
}

static bool read_all(Loader *loader) {
    Model *model = loader->model;
    const Trace *trace = model->trace;
    int sides = loader->reader.side_count;
    Nodes inputs = NODES(INPUT_NODES(trace), trace->y), points = NODES(trace->source, trace->target);
    inputs.count -= SIDE_COUNT - sides;
    points.count = sides;
    if (!model_compile_unfitted(model, &loader->validate, "validate", inputs, points))
        return false;
    while (rows_next(&loader->reader))
        if (!validate_block(loader) || !keep_block(loader))
            return false;
    if (!loader->reader.has_failed && !loader->lines.count)
        diagnostic_file_error(model->diagnostics, loader->reader.name, 0, "there are no rows to fit to");
    bool is_read = !loader->reader.has_failed && loader->lines.count;
    for (SideKind kind = 0; (int)kind < sides && is_read; kind++)
        is_read = has_values(loader, kind) && bind_labels(loader, kind);
    return is_read;
}

static bool load(Dataset *dataset, Model *model, RowOptions input, bool reads_target) {
    const char *key = model->trace->signature.split.column;
    Loader loader = {.model = model};
    input.reads_target = reads_target;
    input.extra = (Strings){&key, key != NULL, 0};
    bool is_loaded = rows_open(&loader.reader, model, input) && read_all(&loader);
    rows_close(&loader.reader);
    compiled_free(&loader.validate);
    *dataset = (Dataset){{loader.lines.count, loader.keys.items, key, loader.reader.name, loader.lines.items,
                          loader.files.items},
                         {loader.values[SIDE_SOURCE].items, loader.values[SIDE_TARGET].items},
                         loader.reader.pool,
                         0};
    return is_loaded;
}

bool dataset_load(Dataset *dataset, Model *model, RowOptions input) {
    return load(dataset, model, input, true);
}

bool dataset_load_inputs(Dataset *dataset, Model *model, RowOptions input) {
    return load(dataset, model, input, false);
}

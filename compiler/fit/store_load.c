/* Reading a table into a store. */
#include "fit/store.h"

#include "data/array_file.h"
#include "data/spill.h"
#include "fit/journal.h"
#include "model/bundles.h"
#include "model/scan.h"

#include <math.h>
#include <string.h>

enum { MOST_LABELS = 10000, MOST_SPELLINGS = 20 * MOST_LABELS };

typedef struct Loader {
    Model *model;
    RowReader reader;
    Compiled validate;
    Scan scan;
    Store *store;
} Loader;

/* Open labels are not numbered yet, and are right by definition, so the kernel sees them as zero. */
static void validate_block(void *context, const RowReader *reader, int32_t *failures) {
    const Loader *loader = context;
    const Trace *trace = loader->model->trace;
    const RowBlock *block = &reader->block;
    Arena arena = {0};
    Dataset rows = {.pool = reader->pool};
    void *points[SIDE_COUNT] = {0};
    for (SideKind kind = 0; (int)kind < reader->side_count; kind++) {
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
    compiled_run(&loader->validate, (size_t)block->count,
                 points[SIDE_TARGET]
                     ? (void *[]){DATASET_COLUMNS(&rows), points[SIDE_SOURCE], points[SIDE_TARGET]}
                     : (void *[]){INPUT_COLUMNS(rows.values[SIDE_SOURCE], rows.pool), points[SIDE_SOURCE]},
                 failures);
    arena_free(&arena);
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

/* A fault in a time is reported whether or not a sample has its row. */
static bool check_time(const Loader *loader, const StoredRow *row) {
    const Signature *signature = &loader->model->trace->signature;
    SplitRows own = {1, &row->key, signature->split.column, row->file, .lines = &row->line};
    return signature->split.method != SPLIT_BY_TIME ||
           split_check_times(&own, store_row(loader->store, 0)->key, loader->model->diagnostics);
}

static bool keep_block(Loader *loader) {
    Store *store = loader->store;
    const RowBlock *block = &loader->reader.block;
    const char *format = time_format(loader);
    for (size_t place = 0; place < (size_t)block->count; place++) {
        if (block->is_bad[place])
            continue;
        StoredRow *row = pile_add(&store->rows, &store->arena);
        *row = (StoredRow){block->files[place], block->lines[place],
                           loader->reader.options.extra.count
                               ? split_key(&store->arena, block->extra[place], format)
                               : NULL};
        double *next = row->values;
        for (SideKind kind = 0; (int)kind < loader->reader.side_count; kind++)
            next = mempcpy(next, block->values[kind] + place * store->widths[kind],
                           sizeof(double) * store->widths[kind]);
        store->hash = key_with(store->hash, row->values, sizeof(double) * (size_t)(next - row->values));
        if (row->key)
            store->hash = key_with(store->hash, row->key, strlen(row->key));
        if (loader->reader.options.reads_target && !check_time(loader, row))
            return false;
    }
    return !spill_has_failed(&store->arena);
}

static bool refuse_labels(const Loader *loader, const Field *field, const char *how_many) {
    diagnostic_error(loader->model->diagnostics, field->columns.span,
                     "the field `%s` has %s different labels; the limit is %d", field->columns.name, how_many,
                     MOST_LABELS)
        ->help = "if they are measurements, its space is `Real`";
    return false;
}

/* Spellings are held in memory, so a column of measurements must be stopped long before its end. */
static bool labels_are_few(const Loader *loader) {
    for (SideKind kind = 0; (int)kind < loader->reader.side_count; kind++) {
        const Side *side = model_side(loader->model, kind);
        for (int f = 0; f < side->count && loader->reader.seen_labels[kind]; f++)
            if (loader->reader.seen_labels[kind][f].strings.count > MOST_SPELLINGS)
                return refuse_labels(loader, &side->fields[f], "too many");
    }
    return true;
}

/* Puts a field's labels in their sorted order, and returns them. One that only bad rows have is left out. */
static Strings number_labels(Loader *loader, SideKind kind, int field) {
    Store *store = loader->store;
    Arena scratch = {0};
    Strings seen = loader->reader.seen_labels[kind][field].strings, used = {0};
    size_t position = store_position(store, kind, &model_side(loader->model, kind)->fields[field]);
    int *numbers = ARENA_ARRAY(&scratch, int, seen.count);
    for (size_t row = 0; row < store->rows.count; row++) {
        double value = store_row(store, row)->values[position];
        if (!isnan(value) && !numbers[(int)value]) {
            numbers[(int)value] = 1;
            VECTOR_PUSH(&scratch, &used, seen.items[(int)value]);
        }
    }
    Labels labels = labels_from_data(&loader->model->arena, used.items, used.count);
    for (int i = 0; i < seen.count; i++)
        numbers[i] = labels_find(&labels, seen.items[i]);
    store->hash = key_with(store->hash, numbers, sizeof(int) * (size_t)seen.count);
    for (size_t row = 0; row < store->rows.count; row++) {
        double *value = &store_row(store, row)->values[position];
        if (!isnan(*value))
            *value = numbers[(int)*value];
    }
    arena_free(&scratch);
    return labels.names.strings;
}

static bool bind_labels(Loader *loader, SideKind kind) {
    Model *model = loader->model;
    const Side *side = model_side(model, kind);
    Binding *binding = &model->bindings[kind];
    for (int f = 0; f < side->count; f++) {
        binding->labels[f] = side->fields[f].has_open_labels ? number_labels(loader, kind, f) : (Strings){0};
        if (binding->labels[f].count > MOST_LABELS)
            return refuse_labels(loader, &side->fields[f],
                                 arena_format(&model->arena, "%d", binding->labels[f].count));
    }
    return true;
}

static void make_room_for_labels(Model *model, SideKind kind) {
    Binding *binding = &model->bindings[kind];
    binding->field_count = model_side(model, kind)->count;
    binding->labels = ARENA_ARRAY(&model->arena, Strings, binding->field_count);
}

static bool has_values(const Loader *loader, SideKind kind) {
    const Store *store = loader->store;
    const Side *side = model_side(loader->model, kind);
    for (const Field *field = side->fields; field < side->fields + side->count; field++) {
        size_t row = 0, position = store_position(store, kind, field);
        while (row < store->rows.count && isnan(store_row(store, row)->values[position]))
            row++;
        if (row == store->rows.count) {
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
    loader->scan = (Scan){&loader->reader, .judge = validate_block, .context = loader};
    while (scan_next(&loader->scan))
        if (!keep_block(loader) || !labels_are_few(loader))
            return false;
    for (SideKind kind = 0; (int)kind < sides; kind++)
        make_room_for_labels(model, kind);
    if (!ranks_is_leader(loader->reader.options.ranks))
        return !loader->reader.has_failed;
    if (!loader->reader.has_failed && !loader->store->rows.count)
        diagnostic_file_error(model->diagnostics, loader->reader.name, 0, "there are no rows to fit to");
    bool is_read = !loader->reader.has_failed && loader->store->rows.count;
    for (SideKind kind = 0; (int)kind < sides && is_read; kind++)
        is_read = has_values(loader, kind) && bind_labels(loader, kind);
    return is_read;
}

/* Converting text costs more than passing the numbers on. Reading arrays does not, and nor does it pay to
 * share one file, which each rank would still split into rows. A path's points may lie in any file. */
static bool pays_to_divide(Model *model, Strings files) {
    return files.count > 1 && !array_file_is_named(files.items[0]) &&
           !model_side(model, SIDE_SOURCE)->id_column;
}

bool store_load(Store *store, Model *model, RowOptions input) {
    const char *key = model->trace->signature.split.column;
    size_t source = (size_t)model_side(model, SIDE_SOURCE)->width,
           target = input.reads_target ? (size_t)model_side(model, SIDE_TARGET)->width : 0;
    *store =
        (Store){spill_arena(model->diagnostics),
                pile_new(sizeof(StoredRow) + sizeof(double) * (source + target)), .widths = {source, target}};
    Loader loader = {.model = model, .store = store};
    input.extra = (Strings){&key, key != NULL, 0};
    if (ranks_find(input.ranks, !pays_to_divide(model, input.files)) >= 0)
        input.ranks = (Ranks){0};
    bool is_loaded = rows_open(&loader.reader, model, input) && read_all(&loader) &&
                     (ranks_count(input.ranks) == 1 || store_share(store, model, input.files, input.ranks));
    store->name = loader.reader.name;
    store->pool = loader.reader.pool;
    store->pool_arena = loader.reader.pool_arena;
    loader.reader.pool_arena = (Arena){0};
    store->hash = key_with(store->hash, store->pool.values, sizeof(double) * (size_t)store->pool.size);
    scan_close(&loader.scan);
    rows_close(&loader.reader);
    compiled_free(&loader.validate);
    return is_loaded;
}

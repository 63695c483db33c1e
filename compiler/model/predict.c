#include "model/predict.h"

#include "data/table_writer.h"
#include "model/compiled.h"

static bool write_names(Model *model, Strings kept, const char *prefix, TableWriter *writer) {
    Strings names = {0}, own = model->bindings[SIDE_TARGET].columns;
    for (int i = 0; i < kept.count + own.count; i++) {
        const char *name = i < kept.count
                               ? kept.items[i]
                               : arena_format(&model->arena, "%s%s", prefix, own.items[i - kept.count]);
        if (strings_find(names, name) >= 0) {
            diagnostic_error(model->diagnostics, (Span){0}, "the output would have two columns named `%s`",
                             name)
                ->help = i < kept.count
                             ? NULL
                             : "tell the predictions apart with --prefix, as in `--prefix predicted_`";
            return false;
        }
        VECTOR_PUSH(&model->arena, &names, name);
    }
    for (int i = 0; i < names.count; i++)
        table_write_text(writer, names.items[i]);
    table_end_row(writer);
    return true;
}

/* NULL leaves the cells empty. */
static void write_point(const Side *side, const double *values, TableWriter *writer) {
    for (int f = 0; f < side->count; f++) {
        const Field *field = &side->fields[f];
        for (int i = field->offset; i < field->offset + field->columns.width; i++) {
            if (values && !field->is_symbol)
                table_write_number(writer, values[i]);
            else
                table_write_text(writer, values ? field->labels.names.strings.items[(int)values[i]] : "");
        }
    }
}

static bool predict_rows(Model *model, RowReader *reader, const Compiled *compiled, const char *prefix,
                         FILE *stream) {
    const Side *target = model_side(model, SIDE_TARGET);
    const RowBlock *block = &reader->block;
    Strings kept = reader->options.extra;
    TableWriter writer = {.stream = stream};
    double *points = ARENA_ARRAY(&model->arena, double, (size_t)BLOCK_ROWS *(size_t)target->width);
    int32_t failures[BLOCK_ROWS];
    /* Nothing is written until the first block has passed, so a small bad file prints no results at all. */
    bool has_header = false;
    while (!ferror(stream) && rows_next(reader)) {
        compiled_run(compiled, (size_t)block->count, (void *[]){block->values[SIDE_SOURCE], points},
                     failures);
        if (!rows_report_failures(reader, failures) ||
            (!has_header && !write_names(model, kept, prefix, &writer)))
            return false;
        has_header = true;
        for (int row = 0; row < block->count; row++) {
            for (int i = 0; i < kept.count; i++)
                table_write_text(&writer, block->extra[row * kept.count + i]);
            write_point(target, block->is_bad[row] ? NULL : points + (size_t)row * (size_t)target->width,
                        &writer);
            table_end_row(&writer);
        }
    }
    return !reader->has_failed && (has_header || write_names(model, kept, prefix, &writer));
}

bool model_predict(Model *model, RowOptions input, const char *prefix, FILE *stream) {
    RowReader reader;
    Compiled compiled = {0};
    bool is_done = rows_open(&reader, model, input) &&
                   model_compile(model, &compiled, "predict", NODES(model->trace->x),
                                 NODES(model->trace->prediction), batch_schedule(cpu_detect())) &&
                   predict_rows(model, &reader, &compiled, prefix, stream);
    rows_close(&reader);
    compiled_free(&compiled);
    return is_done;
}

#include "model/predict.h"

#include "data/spill.h"
#include "data/table_writer.h"
#include "measure.h"
#include "model/kept.h"
#include "model/scan.h"
#include "support/random.h"

#include <string.h>

typedef struct Predictor {
    Model *model;
    const PredictOptions *options;
    RowReader reader;
    TableWriter writer;
    bool gives_measure, gives_arrays;
    Nodes outputs;  /* the weights and the atoms; or the point, and perhaps the labels' shares */
    Bounds *bounds; /* or NULL; their evidence is one more output */
    Scan scan;
    const RowBlock *block; /* whose outputs the scan has */
} Predictor;

/* What was read from a date is a number, so it cannot go under the date's name. */
static const char *target_column(Model *model, const Field *field, int position) {
    if (!field->dates || !field->dates[position].part)
        return model->bindings[SIDE_TARGET].columns.items[field->offset + position];
    return field->columns.width == 1 ? field->columns.name
                                     : arena_format(&model->arena, "%s_%d", field->columns.name, position);
}

static Strings own_columns(const Predictor *predictor) {
    Arena *arena = &predictor->model->arena;
    const Side *target = model_side(predictor->model, SIDE_TARGET);
    Strings names = {0};
    if (predictor->gives_measure)
        VECTOR_PUSH(arena, &names, "row");
    if (predictor->options->gives_atoms)
        VECTOR_PUSH(arena, &names, "weight");
    for (int f = 0; f < target->count; f++)
        for (int i = 0; i < target->fields[f].columns.width; i++)
            VECTOR_PUSH(arena, &names, target_column(predictor->model, &target->fields[f], i));
    for (int f = 0; f < target->count && predictor->options->adds_probabilities; f++) {
        Strings labels = field_choices(&target->fields[f]);
        for (int i = 0; i < labels.count; i++)
            VECTOR_PUSH(arena, &names,
                        arena_format(arena, "%s_p_%s", target->fields[f].columns.name, labels.items[i]));
    }
    Strings bounds = predictor->bounds ? bounds_columns(predictor->bounds) : (Strings){0};
    for (int i = 0; i < bounds.count; i++)
        VECTOR_PUSH(arena, &names, bounds.items[i]);
    return names;
}

/* Clashes between `row` or `weight` and the target's columns are settled by leaving those two without the
 * prefix. So is a clash with a bound, such as `radius`. */
static Strings column_names(const Predictor *predictor) {
    Model *model = predictor->model;
    Strings kept = predictor->options->input.extra, own = own_columns(predictor);
    if (predictor->options->gives_rows)
        return own;
    int unprefixed = predictor->gives_measure + predictor->options->gives_atoms;
    StringSet names = {0};
    for (int i = 0; i < kept.count + own.count; i++) {
        const char *name = i < kept.count ? kept.items[i] : own.items[i - kept.count];
        bool is_prefixed = i >= kept.count + unprefixed || (i >= kept.count && strings_find(kept, name) >= 0);
        is_prefixed &= !predictor->bounds || strings_find(own, name) == i - kept.count;
        name = arena_format(&model->arena, "%s%s", is_prefixed ? predictor->options->prefix : "", name);
        if (string_set_add(&names, &model->arena, name) < i) {
            diagnostic_error(model->diagnostics, (Span){0}, "the output would have two columns named `%s`",
                             name)
                ->help = i < kept.count
                             ? NULL
                             : "tell the predictions apart with --prefix, as in `--prefix predicted_`";
            return (Strings){0};
        }
    }
    return names.strings;
}

static const double *output_row(const Predictor *predictor, int output, int row) {
    return predictor->scan.values[output] +
           (size_t)row * (size_t)type_elements(predictor->outputs.items[output]->type);
}

static void write_kept(Predictor *predictor, int row) {
    int count = predictor->options->input.extra.count;
    for (int i = 0; i < count; i++)
        table_write_text(&predictor->writer, predictor->block->extra[row * count + i]);
}

static void write_point(Predictor *predictor, const double *values) {
    const Side *target = model_side(predictor->model, SIDE_TARGET);
    for (int f = 0; f < target->count; f++) {
        const Field *field = &target->fields[f];
        Strings labels = predictor->options->gives_rows ? (Strings){0} : field->labels.names.strings;
        for (int i = field->offset; i < field->offset + field->columns.width; i++) {
            if (field->is_name[i - field->offset] && values[i] >= 0 && values[i] < labels.count)
                table_write_text(&predictor->writer, labels.items[(int)values[i]]);
            else
                table_write_number(&predictor->writer, values[i]);
        }
    }
}

static void write_prediction(Predictor *predictor, int row) {
    bool is_bad = predictor->block->is_bad[row];
    write_kept(predictor, row);
    if (!is_bad)
        write_point(predictor, output_row(predictor, 0, row));
    int plain_count = predictor->outputs.count - (predictor->bounds != NULL);
    for (int output = !is_bad; output < plain_count; output++) {
        for (int i = 0; i < predictor->outputs.items[output]->type.sizes[0]; i++) {
            if (is_bad)
                table_write_text(&predictor->writer, "");
            else
                table_write_number(&predictor->writer, output_row(predictor, output, row)[i]);
        }
    }
    if (predictor->bounds)
        bounds_write(predictor->bounds, &predictor->writer, output_row(predictor, 0, row),
                     is_bad ? NULL : output_row(predictor, plain_count, row));
    table_end_row(&predictor->writer);
}

static void write_measure(Predictor *predictor, int row) {
    const PredictOptions *options = predictor->options;
    const double *weights = output_row(predictor, 0, row);
    Type atoms = predictor->outputs.items[1]->type;
    long number = predictor->reader.row_count - predictor->block->count + row;
    Random random = random_keyed(random_from_seed(options->seed), (uint64_t)number);
    for (int i = 0; i < (options->gives_atoms ? atoms.sizes[0] : options->sample_count); i++) {
        size_t atom = options->gives_atoms
                          ? (size_t)i
                          : measure_pick(weights, (size_t)atoms.sizes[0], random_uniform(&random));
        if (!(weights[atom] > 0) && !options->gives_rows)
            continue;
        write_kept(predictor, row);
        table_write_count(&predictor->writer, number);
        if (options->gives_atoms)
            table_write_number(&predictor->writer, weights[atom]);
        write_point(predictor, output_row(predictor, 1, row) + atom * (size_t)atoms.sizes[1]);
        table_end_row(&predictor->writer);
    }
}

static void write_header(Predictor *predictor, Strings names) {
    for (int i = 0; i < names.count && predictor->writer.stream; i++)
        table_write_text(&predictor->writer, names.items[i]);
    table_end_row(&predictor->writer);
}

static void write_block(Predictor *predictor) {
    for (int row = 0; row < predictor->block->count; row++)
        (predictor->gives_measure ? write_measure : write_prediction)(predictor, row);
}

static void format_block(void *context, const RowBlock *block, FILE *stream) {
    Predictor formatter = *(const Predictor *)context;
    formatter.block = block;
    formatter.writer = (TableWriter){.stream = stream};
    write_block(&formatter);
}

/* Nothing is written until the first block has passed, so a small bad file prints no results at all. Atoms
 * and samples carry their row's number, which only the leading rank knows. */
static bool predict_rows(Predictor *predictor, const Compiled *compiled, Strings names) {
    RowReader *reader = &predictor->reader;
    Scan *scan = &predictor->scan;
    *scan = (Scan){reader, compiled, predictor->outputs, .context = predictor,
                   .format = predictor->gives_measure || predictor->gives_arrays ? NULL : format_block};
    predictor->block = &reader->block;
    bool is_leading = ranks_is_leader(reader->options.ranks);
    while (!(is_leading && table_writer_has_failed(&predictor->writer)) && scan_next(scan)) {
        if (reader->row_count == reader->block.count)
            write_header(predictor, names);
        if (scan->text.data)
            (void)fwrite(scan->text.data, 1, scan->text.size, predictor->writer.stream);
        else
            write_block(predictor);
    }
    scan_close(scan);
    if (is_leading && !reader->has_failed && !reader->row_count)
        write_header(predictor, names);
    return !reader->has_failed;
}

static bool choose_outputs(Predictor *predictor) {
    Model *model = predictor->model;
    const Trace *trace = model->trace;
    if (predictor->gives_measure && !trace->weights) {
        diagnostic_error(model->diagnostics, (Span){0},
                         "this model predicts a point, so it has no atoms to list or draw from")
            ->help = "declare it with `-> random`, and fit it again";
        return false;
    }
    if (predictor->options->adds_probabilities && !trace->shares) {
        diagnostic_error(model->diagnostics, (Span){0}, "--probabilities needs a target with labels");
        return false;
    }
    VECTOR_PUSH(&model->arena, &predictor->outputs,
                predictor->gives_measure ? trace->weights : trace->prediction);
    if (predictor->gives_measure || predictor->options->adds_probabilities)
        VECTOR_PUSH(&model->arena, &predictor->outputs,
                    predictor->gives_measure ? trace->atoms : trace->shares);
    return true;
}

static bool choose_bounds(Predictor *predictor) {
    Model *model = predictor->model;
    if (!bounds_are_wanted(predictor->options->bounds))
        return true;
    if (predictor->gives_measure)
        diagnostic_error(model->diagnostics, (Span){0},
                         "radii, quantiles and novelty go with a point, not with atoms or samples");
    else if ((predictor->bounds = bounds_new(model, predictor->options->bounds, predictor->gives_arrays)))
        VECTOR_PUSH(&model->arena, &predictor->outputs, bounds_evidence(predictor->bounds));
    return predictor->bounds;
}

/* A field becomes the array that it would be read from, if it is all numbers and that name is free. */
static void join_fields(const Predictor *predictor, ArrayWriter *writer, Strings names) {
    const PredictOptions *options = predictor->options;
    const Side *target = model_side(predictor->model, SIDE_TARGET);
    Strings taken = {names.items, names.count, names.count};
    for (const Field *field = target->fields; field < target->fields + target->count; field++) {
        int first =
            options->input.extra.count + predictor->gives_measure + options->gives_atoms + field->offset;
        Strings from = field->columns.from;
        const char *name = arena_format(
            &predictor->model->arena, "%s%s", options->prefix,
            from.count == 1 && !strpbrk(from.items[0], "*?") ? from.items[0] : field->columns.name);
        if (field->is_symbol) {
            for (int i = 0; i < field->columns.width; i++)
                array_writer_expect(writer, first + i,
                                    field->is_name[i] ? field->labels.names.strings : (Strings){0});
        } else if (field->columns.width > 1 && strings_find(taken, name) < 0) {
            array_writer_join(writer, first, name, field->written_shape.sizes, field->written_shape.rank);
            VECTOR_PUSH(&predictor->model->arena, &taken, name);
        }
    }
}

static void join_rows(const Predictor *predictor, ArrayWriter *writer) {
    const int *width = &model_side(predictor->model, SIDE_TARGET)->width;
    int first = predictor->gives_measure + predictor->options->gives_atoms;
    array_writer_join(writer, first, "target", width, 1);
    if (predictor->options->adds_probabilities && !predictor->gives_measure)
        array_writer_join(writer, first + *width, "probabilities",
                          predictor->model->trace->shares->type.sizes, 1);
}

static ArrayWriter *start_arrays(const Predictor *predictor, Strings names, bool spills) {
    const PredictOptions *options = predictor->options;
    ArrayWriter *writer =
        array_writer_new(names, spills ? spill_arena(predictor->model->diagnostics) : (Arena){0});
    if (options->gives_rows)
        join_rows(predictor, writer);
    else
        join_fields(predictor, writer, names);
    if (predictor->bounds)
        bounds_join_arrays(predictor->bounds, writer, names.count - bounds_columns(predictor->bounds).count,
                           options->prefix);
    return writer;
}

static bool predict(Predictor predictor, Arena *arena, Arrays *arrays) {
    Model *model = predictor.model;
    const PredictOptions *options = predictor.options;
    predictor.gives_measure = options->gives_atoms || options->sample_count;
    Strings names =
        choose_outputs(&predictor) && choose_bounds(&predictor) ? column_names(&predictor) : (Strings){0};
    if (!names.count)
        return false;
    predictor.writer.arrays = arrays ? start_arrays(&predictor, names, arena->supply) : NULL;
    const Compiled *compiled = rows_open(&predictor.reader, model, options->input)
                                   ? kept_function(model, predictor.outputs, false)
                                   : NULL;
    bool is_done = compiled && predict_rows(&predictor, compiled, names);
    rows_close(&predictor.reader);
    if (is_done && arrays) {
        *arrays = array_writer_finish(predictor.writer.arrays, arena);
        is_done = arrays->count;
    }
    array_writer_free(predictor.writer.arrays);
    return is_done;
}

bool model_predict(Model *model, const PredictOptions *options, FILE *stream) {
    return predict((Predictor){model, options, .writer.stream = stream}, NULL, NULL);
}

bool model_predict_arrays(Model *model, const PredictOptions *options, Arena *arena, Arrays *arrays) {
    return predict((Predictor){model, options, .gives_arrays = true}, arena, arrays);
}

bool model_predict_for_leader(Model *model, const PredictOptions *options, bool as_arrays) {
    return predict((Predictor){model, options, .gives_arrays = as_arrays}, NULL, NULL);
}

#include "model/rows.h"

#include "data/array_file.h"
#include "data/input.h"
#include "data/text.h"
#include "model/binding.h"
#include "model/paths.h"
#include "model/repairs.h"
#include "support/writer.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_ERRORS = 5, MOST_WARNINGS = 20, MOST_LISTED = 1000 };

static void append_all(Arena *arena, Strings *list, Strings more) {
    for (int i = 0; i < more.count; i++)
        VECTOR_PUSH(arena, list, more.items[i]);
}

static Strings wanted_columns(const RowReader *reader) {
    Model *model = reader->model;
    Strings wanted = {0};
    for (SideKind kind = 0; (int)kind < reader->side_count; kind++) {
        const Side *side = model_side(model, kind);
        append_all(&model->arena, &wanted, model->bindings[kind].columns);
        for (int i = 0; i < side->count && (side->is_moved || !model->bindings[kind].columns.count); i++)
            append_all(&model->arena, &wanted,
                       field_columns_patterns(&model->arena, &side->fields[i].columns));
    }
    if (model_side(model, SIDE_SOURCE)->id_column)
        VECTOR_PUSH(&model->arena, &wanted, model_side(model, SIDE_SOURCE)->id_column);
    append_all(&model->arena, &wanted, reader->options.extra);
    return wanted;
}

static bool bind_side(RowReader *reader, SideKind kind) {
    Model *model = reader->model;
    const Side *side = model_side(model, kind);
    if (!model->bindings[kind].columns.count)
        reader->seen_labels[kind] = ARENA_ARRAY(&model->arena, StringSet, side->count);
    return side_bind(model, kind, table_columns(reader->table), reader->positions[kind]) &&
           table_use(reader->table, reader->positions[kind], side->width);
}

static TableOptions table_options(const RowReader *reader) {
    const Side *source = model_side(reader->model, SIDE_SOURCE);
    bool reads_only_source =
        !reader->options.reads_target && !reader->options.extra.count && !source->id_column;
    TableOptions options = {.names = reader->options.names,
                            .wanted = wanted_columns(reader),
                            /* With several fields, their order in the array would be a guess. */
                            .lone_array =
                                reads_only_source && source->count == 1 ? side_names[SIDE_SOURCE] : NULL,
                            .keeps_empty_rows = !reader->options.reads_target,
                            .arrays = reader->options.arrays};
    for (int f = 0; f < source->count; f++)
        options.keeps_empty_rows &= source->fields[f].is_optional;
    return options;
}

static bool reads_paths(const RowReader *reader) {
    return model_side(reader->model, SIDE_SOURCE)->id_column && !reader->options.pool.values;
}

static bool bind_columns(RowReader *reader) {
    Model *model = reader->model;
    const Columns *columns = table_columns(reader->table);
    Strings extra = reader->options.extra;
    bool is_bound = true;
    for (SideKind kind = 0; (int)kind < reader->side_count; kind++)
        is_bound &= bind_side(reader, kind);
    is_bound &= columns_find_all(columns, extra, reader->extra_positions, model->diagnostics) &&
                table_use(reader->table, reader->extra_positions, extra.count);
    return is_bound &&
           (!reader->options.reads_target ||
            columns_check_disjoint(columns, reader->positions[SIDE_SOURCE],
                                   model_side(model, SIDE_SOURCE)->width, reader->positions[SIDE_TARGET],
                                   model_side(model, SIDE_TARGET)->width, model->diagnostics)) &&
           (!reads_paths(reader) || paths_bind(reader));
}

/* The first file settles which columns the fields read, if a fit has not. Each later one is searched for
 * those names, so its order, its format and its other columns may differ. There is no table after a failure.
 */
static bool open_next_file(RowReader *reader) {
    Strings files = reader->options.files;
    const char *path = files.count ? files.items[reader->opened_count] : reader->options.path;
    TableOptions options = table_options(reader);
    reader->opened_count++;
    reader->file = arena_string(&reader->model->arena, input_name(path));
    table_close(reader->table);
    reader->table = table_open(path, &options, reader->model->diagnostics);
    if (reader->table && !bind_columns(reader)) {
        table_close(reader->table);
        reader->table = NULL;
    }
    return reader->table;
}

static void allocate_positions(RowReader *reader) {
    Model *model = reader->model;
    reader->extra_positions = ARENA_ARRAY(&model->arena, int, reader->options.extra.count);
    for (SideKind kind = 0; (int)kind < reader->side_count; kind++)
        reader->positions[kind] = ARENA_ARRAY(&model->arena, int, model_side(model, kind)->width);
}

/* A pipe can be read only once, and to open an archive is to unpack it. */
static bool can_look_ahead(const char *path) {
    struct stat file;
    return strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
           !array_file_is_named(path);
}

/* So that a fault in the last file's header costs no hours. This also finds a file that a shell has just
 * emptied for the output, which behind `mpirun` cannot be told from any other. */
static bool later_files_open(const RowReader *reader) {
    RowReader scout = *reader;
    scout.table = NULL;
    allocate_positions(&scout);
    while (scout.opened_count < scout.options.files.count)
        if (!can_look_ahead(scout.options.files.items[scout.opened_count]))
            scout.opened_count++;
        else if (!open_next_file(&scout))
            return false;
    table_close(scout.table);
    return true;
}

bool rows_open(RowReader *reader, Model *model, RowOptions options) {
    Arena *arena = &model->arena;
    *reader = (RowReader){.model = model,
                          .options = options,
                          .name = arena_string(arena, input_name(options.path)),
                          .faults = model->diagnostics,
                          .side_count = options.reads_target ? SIDE_COUNT : 1,
                          .pool = options.pool,
                          .has_failed = true};
    allocate_positions(reader);
    if (options.is_shard)
        reader->faults = &reader->unshown;
    if (!open_next_file(reader) || (ranks_is_leader(options.ranks) && !later_files_open(reader)))
        return false;
    for (SideKind kind = 0; (int)kind < reader->side_count; kind++)
        reader->block.values[kind] =
            ARENA_ARRAY(arena, double, (size_t)BLOCK_ROWS *(size_t)model_side(model, kind)->width);
    reader->block.extra = ARENA_ARRAY(arena, const char *, BLOCK_ROWS *options.extra.count);
    reader->repairs = options.reads_target && !options.is_shard ? repairs_new(model) : NULL;
    reader->has_failed = false;
    reader->has_failed = reads_paths(reader) && !paths_read(reader);
    return !reader->has_failed;
}

TableStatus rows_step(RowReader *reader, TableRow *row) {
    TableStatus status = table_next(reader->table, row, reader->faults);
    while (status == TABLE_END && reader->opened_count < reader->options.files.count)
        status = open_next_file(reader) ? table_next(reader->table, row, reader->faults) : TABLE_FAILED;
    return status;
}

const char *rows_describe_place(const RowReader *reader, Arena *arena, const char *file, long line) {
    const char *place = line_describe(arena, line);
    return reader->options.files.count > 1 ? arena_format(arena, "%s of %s", place, file) : place;
}

static bool read_label(RowReader *reader, SideKind kind, int field_position, int position, long line,
                       double *value) {
    Model *model = reader->model;
    const Field *field = &model_side(model, kind)->fields[field_position];
    const char *label =
        table_label(reader->table, reader->positions[kind][field->offset + position], reader->faults);
    if (!label)
        return false;
    if (field->has_open_labels && reader->seen_labels[kind])
        *value = string_set_add(&reader->seen_labels[kind][field_position],
                                reader->options.is_shard ? &reader->block_arena : &model->arena, label);
    else
        *value = labels_find(&field->labels, label);
    if (*value >= 0)
        return true;
    Diagnostic *error = diagnostic_file_error(
        reader->faults, reader->file, line, "column `%s` has the label `%s`, which %s",
        model->bindings[kind].columns.items[field->offset + position],
        text_excerpt(&reader->block_arena, label),
        field->has_open_labels ? "was not in the training data" : "the model does not list");
    diagnostic_help(reader->faults, error, "the labels are %s",
                    strings_list(&reader->block_arena, field->labels.names.strings, "and"));
    return false;
}

static double *row_values(const RowReader *reader, SideKind kind, int row) {
    return reader->block.values[kind] + (size_t)row * (size_t)model_side(reader->model, kind)->width;
}

static bool read_date(const RowReader *reader, DateReading reading, int column, double *value) {
    Diagnostics *diagnostics = reader->faults;
    const char *fault = date_read(reading, table_text(reader->table, column), value);
    if (fault && *reading.format)
        diagnostic_help(diagnostics, table_report_cell(reader->table, column, fault, diagnostics),
                        "the format is `%s`", reading.format);
    else if (fault)
        diagnostic_help(diagnostics, table_report_cell(reader->table, column, fault, diagnostics),
                        "write dates as 2024-01-31T12:30, or give their format, as in `%s(\"date\", format = "
                        "\"%%d/%%m/%%Y %%H:%%M\")`",
                        calendar_part_names[reading.part]);
    return !fault;
}

/* A field that is blank only in part is then refused for its first blank cell. */
static bool is_blank(const RowReader *reader, SideKind kind, const Field *field) {
    for (int i = 0; i < field->columns.width; i++)
        if (!table_is_blank(reader->table, reader->positions[kind][field->offset + i], field->is_name[i]))
            return false;
    return true;
}

static bool read_cell(RowReader *reader, SideKind kind, const Field *field, int position, long line,
                      double *value) {
    int column = reader->positions[kind][field->offset + position];
    if (field->dates && field->dates[position].part)
        return read_date(reader, field->dates[position], column, value);
    if (field->is_name[position])
        return read_label(reader, kind, (int)(field - model_side(reader->model, kind)->fields), position,
                          line, value);
    return table_number(reader->table, column, value, reader->faults);
}

static void help_with_blank(const RowReader *reader, const Field *field) {
    Diagnostics *diagnostics = reader->faults;
    Diagnostic *error = diagnostics->list.items[diagnostics->list.count - 1];
    if (field->is_optional)
        diagnostic_help(diagnostics, error,
                        "the field `%s` must be blank in all its columns or in none; to let one be blank "
                        "alone, make it a field",
                        field->columns.name);
    else if (!field->is_path)
        diagnostic_help(diagnostics, error,
                        "if the field `%s` may be missing, put its space in `Optional(...)` and fit again",
                        field->columns.name);
}

bool rows_read_cells(RowReader *reader, int row, long line) {
    for (SideKind kind = 0; (int)kind < reader->side_count; kind++) {
        const Side *side = model_side(reader->model, kind);
        double *values = row_values(reader, kind, row);
        for (const Field *field = side->fields; field < side->fields + side->count; field++) {
            bool is_missing = field->is_optional && is_blank(reader, kind, field);
            for (int i = 0; i < field->columns.width; i++) {
                values[field->offset + i] = NAN;
                if (is_missing || read_cell(reader, kind, field, i, line, &values[field->offset + i]))
                    continue;
                if (table_is_blank(reader->table, reader->positions[kind][field->offset + i],
                                   field->is_name[i]))
                    help_with_blank(reader, field);
                return false;
            }
        }
    }
    return true;
}

void rows_count_bad(RowReader *reader, bool can_skip) {
    Diagnostics *diagnostics = reader->faults;
    if (reader->options.is_shard)
        return;
    reader->bad_count++;
    if (!reader->options.skips_bad_rows || !can_skip) {
        reader->has_failed = true;
        return;
    }
    diagnostics->error_count--;
    Diagnostic *fault = diagnostics->list.items[diagnostics->list.count - 1];
    fault->severity = SEVERITY_WARNING;
    diagnostics->list.count -= reader->bad_count > MOST_WARNINGS;
    if (reader->bad_count > MOST_WARNINGS && reader->bad_count <= MOST_LISTED)
        VECTOR_PUSH(&reader->model->arena, &reader->unexplained_places,
                    rows_describe_place(reader, &reader->model->arena, fault->file, fault->line));
    if (reader->bad_count >= MOST_WARNINGS && !reader->paths)
        reader->faults = &reader->unshown;
}

bool rows_have_enough_errors(const RowReader *reader) {
    return reader->has_failed && reader->bad_count >= MOST_ERRORS;
}

static void mark_bad(RowReader *reader, int row) {
    reader->block.is_bad[row] = true;
    for (SideKind kind = 0; (int)kind < reader->side_count; kind++)
        for (int i = 0; i < model_side(reader->model, kind)->width; i++)
            row_values(reader, kind, row)[i] = NAN;
    rows_count_bad(reader, true);
}

/* False at the end. */
static bool read_next(RowReader *reader, int place) {
    RowBlock *block = &reader->block;
    TableRow row = {0};
    TableStatus status = rows_step(reader, &row);
    reader->has_failed |= status == TABLE_FAILED;
    if (status == TABLE_END || status == TABLE_FAILED)
        return false;
    block->files[place] = reader->file;
    block->lines[place] = row.line;
    block->is_bad[place] = false;
    for (int i = 0; i < reader->options.extra.count; i++)
        block->extra[place * reader->options.extra.count + i] =
            status == TABLE_ROW
                ? arena_string(&reader->block_arena, table_text(reader->table, reader->extra_positions[i]))
                : "";
    if (status == TABLE_BAD_ROW || !rows_read_cells(reader, place, row.line))
        mark_bad(reader, place);
    return true;
}

/* Only an optional field is NaN in a row that is not bad. */
static void pass_over_unlabelled(RowReader *reader) {
    const Side *target = model_side(reader->model, SIDE_TARGET);
    for (int row = 0; row < reader->block.count; row++) {
        bool is_unlabelled = !reader->block.is_bad[row];
        for (int f = 0; f < target->count && is_unlabelled; f++)
            is_unlabelled = isnan(row_values(reader, SIDE_TARGET, row)[target->fields[f].offset]);
        reader->block.is_bad[row] |= is_unlabelled;
        reader->unlabelled_count += is_unlabelled;
    }
}

bool rows_next(RowReader *reader) {
    RowBlock *block = &reader->block;
    arena_free(&reader->block_arena);
    diagnostics_clear(&reader->unshown);
    block->count = 0;
    while (block->count < BLOCK_ROWS && !rows_have_enough_errors(reader) &&
           (reader->paths ? paths_next : read_next)(reader, block->count))
        block->count++;
    reader->row_count += block->count;
    if (reader->options.reads_target)
        pass_over_unlabelled(reader);
    return block->count > 0 && !reader->has_failed;
}

bool rows_report_failures(RowReader *reader, const int32_t *failures) {
    for (int row = 0; row < reader->block.count && !rows_have_enough_errors(reader); row++) {
        if (!failures[row] || reader->block.is_bad[row])
            continue;
        diagnostic_file_error(
            reader->faults, reader->block.files[row], reader->block.lines[row], "%s",
            failure_message(&reader->block_arena, reader->model->trace->evaluator, failures[row]));
        mark_bad(reader, row);
    }
    if (reader->repairs && !reader->has_failed)
        repairs_count(reader->repairs, &reader->block);
    return !reader->has_failed;
}

/* NULL if each skipped row had a warning. */
static const char *list_unexplained(const RowReader *reader, Arena *arena) {
    if (!reader->unexplained_places.count)
        return NULL;
    Writer writer;
    FILE *stream = writer_begin(&writer);
    fputs("besides those above:", stream);
    for (int i = 0; i < reader->unexplained_places.count; i++)
        fprintf(stream, "%s %s", i ? "," : "", reader->unexplained_places.items[i]);
    if (reader->bad_count > MOST_LISTED)
        fprintf(stream, ", and %ld more", reader->bad_count - MOST_LISTED);
    return writer_finish(&writer, arena);
}

void rows_close(RowReader *reader) {
    Diagnostics *diagnostics = reader->model->diagnostics;
    if (reader->bad_count && reader->options.skips_bad_rows && !reader->has_failed)
        diagnostic_remark(diagnostics, SEVERITY_NOTE, "skipped %ld of the %ld %s of %s", reader->bad_count,
                          reader->row_count, reader->paths ? "paths" : "rows", reader->name)
            ->detail = list_unexplained(reader, &diagnostics->arena);
    else if (reader->bad_count && !reader->options.skips_bad_rows && !reader->options.arrays.count)
        diagnostic_remark(diagnostics, SEVERITY_NOTE, "--skip-bad-rows leaves such rows out");
    if (reader->unlabelled_count && !reader->has_failed)
        diagnostic_remark(
            diagnostics, SEVERITY_NOTE, "left out %ld of the %ld %s of %s, whose whole target is blank",
            reader->unlabelled_count, reader->row_count, reader->paths ? "paths" : "rows", reader->name);
    if (reader->repairs)
        repairs_finish(reader->repairs, reader);
    table_close(reader->table);
    diagnostics_clear(&reader->unshown);
    arena_free(&reader->paths_arena);
    arena_free(&reader->pool_arena);
    arena_free(&reader->block_arena);
}

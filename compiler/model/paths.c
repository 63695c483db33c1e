#include "model/paths.h"

#include "data/spill.h"
#include "data/text.h"
#include "data/timestamp.h"
#include "support/pile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One row of the table, as a point of one path. */
typedef struct Step {
    Timestamp time;
    const double *values;
    int number; /* in the order read, which settles ties */
} Step;

typedef VECTOR(Step) Steps;

typedef struct Input {
    const char *file; /* of its first row */
    long line;
    bool is_bad;
    double *values[SIDE_COUNT];
    const char **extra;
    Steps *steps; /* for each field of the source */
} Input;

struct Paths {
    StringSet ids;
    Pile inputs;
    size_t next, pool_size;
};

bool paths_bind(RowReader *reader) {
    Model *model = reader->model;
    const Side *source = model_side(model, SIDE_SOURCE);
    const Columns *columns = table_columns(reader->table);
    reader->id_position = columns_find(columns, source->id_column, model->diagnostics);
    reader->time_positions = ARENA_ARRAY(&model->arena, int, source->count);
    bool has_all = reader->id_position >= 0;
    for (int f = 0; f < source->count; f++) {
        const char *time = source->fields[f].time_column;
        reader->time_positions[f] = time ? columns_find(columns, time, model->diagnostics) : -1;
        has_all &= !time || reader->time_positions[f] >= 0;
    }
    for (int f = 0; f < source->count; f++)
        has_all =
            has_all && table_use(reader->table, &reader->time_positions[f], reader->time_positions[f] >= 0);
    return has_all && table_use(reader->table, &reader->id_position, 1);
}

static Input *input_for(RowReader *reader, const char *id, const TableRow *row) {
    Arena *arena = &reader->paths_arena;
    Paths *paths = reader->paths;
    size_t position = (size_t)string_set_add(&paths->ids, arena, id);
    if (position == paths->inputs.count) {
        Input input = {.file = reader->file,
                       .line = row->line,
                       .extra = ARENA_ARRAY(arena, const char *, reader->options.extra.count),
                       .steps = ARENA_ARRAY(arena, Steps, model_side(reader->model, SIDE_SOURCE)->count)};
        for (int i = 0; i < reader->options.extra.count; i++)
            input.extra[i] = arena_string(arena, table_text(reader->table, reader->extra_positions[i]));
        *(Input *)pile_add(&paths->inputs, arena) = input;
    }
    return pile_at(&paths->inputs, position);
}

/* The row's cells are in the first row of the block. */
static bool other_fields_repeat(RowReader *reader, Input *input, const char *id, long line) {
    Model *model = reader->model;
    for (SideKind kind = 0; (int)kind < reader->side_count; kind++) {
        const Side *side = model_side(model, kind);
        const double *values = reader->block.values[kind];
        if (!input->values[kind])
            input->values[kind] =
                arena_copy(&reader->paths_arena, values, sizeof(double) * (size_t)side->width);
        for (const Field *field = side->fields; field < side->fields + side->count; field++) {
            for (int i = field->offset; !field->is_path && i < field->offset + field->columns.width; i++) {
                if (values[i] != input->values[kind][i] &&
                    !(isnan(values[i]) && isnan(input->values[kind][i]))) {
                    diagnostic_file_error(
                        model->diagnostics, reader->file, line,
                        "column `%s` differs from %s, which has the same id `%s`",
                        model->bindings[kind].columns.items[i],
                        rows_describe_place(reader, &reader->block_arena, input->file, input->line),
                        text_excerpt(&reader->block_arena, id))
                        ->help = "what is not part of a path must repeat on each of its rows";
                    return false;
                }
            }
        }
    }
    return true;
}

static bool read_time(RowReader *reader, const Field *field, int position, const TableRow *row,
                      const Input *input, Timestamp *time) {
    Steps earlier = input->steps[field - model_side(reader->model, SIDE_SOURCE)->fields];
    Diagnostics *diagnostics = reader->model->diagnostics;
    double unused = 0;
    if (position < 0) {
        *time = (Timestamp){TIME_NUMBER, decimal_from_integer(earlier.count)};
        return true;
    }
    const char *cell = table_text(reader->table, position);
    if (!timestamp_parse(cell, time)) {
        diagnostic_file_error(diagnostics, reader->file, row->line,
                              "column `%s` has `%s`, which is not a time", field->time_column,
                              text_excerpt(&reader->block_arena, cell))
            ->help = "a time is a number, or ISO 8601 such as 2024-01-31T12:30:05";
        return false;
    }
    if (earlier.count && earlier.items[0].time.kind != time->kind) {
        diagnostic_file_error(diagnostics, reader->file, row->line, "column `%s` has %s here, but %s on %s",
                              field->time_column, time_kind_describe(time->kind),
                              time_kind_describe(earlier.items[0].time.kind),
                              rows_describe_place(reader, &reader->block_arena, input->file, input->line));
        return false;
    }
    return time->kind != TIME_NUMBER || table_number(reader->table, position, &unused, diagnostics);
}

static bool add_steps(RowReader *reader, Input *input, const TableRow *row) {
    Model *model = reader->model;
    const Side *source = model_side(model, SIDE_SOURCE);
    for (int f = 0; f < source->count; f++) {
        const Field *field = &source->fields[f];
        if (!field->is_path)
            continue;
        if ((size_t)input->steps[f].count == SEQUENCE_MOST_POINTS) {
            diagnostic_file_error(model->diagnostics, reader->file, row->line,
                                  "a path can have at most %zu points", SEQUENCE_MOST_POINTS);
            return false;
        }
        Step step = {.number = input->steps[f].count,
                     .values =
                         arena_copy(&reader->paths_arena, reader->block.values[SIDE_SOURCE] + field->offset,
                                    sizeof(double) * (size_t)field->columns.width)};
        if (!read_time(reader, field, reader->time_positions[f], row, input, &step.time))
            return false;
        VECTOR_PUSH(&reader->paths_arena, &input->steps[f], step);
        reader->paths->pool_size += 1 + (size_t)field->columns.width;
    }
    return true;
}

/* One bad row spoils its whole path: leaving out a point would change the path without saying so. */
static void read_row(RowReader *reader, const TableRow *row) {
    arena_free(&reader->block_arena);
    const char *id = table_label(reader->table, reader->id_position, reader->model->diagnostics);
    Input *input = id ? input_for(reader, id, row) : NULL;
    if (input && (input->is_bad ||
                  (rows_read_cells(reader, 0, row->line) &&
                   other_fields_repeat(reader, input, id, row->line) && add_steps(reader, input, row))))
        return;
    if (input)
        input->is_bad = true;
    rows_count_bad(reader, input != NULL);
}

static int compare_steps(const void *a, const void *b) {
    const Step *first = a, *second = b;
    int order = decimal_compare(&first->time.value, &second->time.value);
    return order ? order : first->number - second->number;
}

/* Dates and times of day count in seconds. */
static double *pack_path(const Field *field, Steps steps, double *pool) {
    qsort(steps.items, (size_t)steps.count, sizeof(Step), compare_steps);
    for (int i = 0; i < steps.count; i++) {
        const Timestamp *time = &steps.items[i].time;
        *pool++ = decimal_difference(&time->value, &steps.items[0].time.value) /
                  (time->kind == TIME_NUMBER ? 1 : 1e9);
        pool = mempcpy(pool, steps.items[i].values, sizeof(double) * (size_t)field->columns.width);
    }
    return pool;
}

static bool pool_has_room(const RowReader *reader) {
    if (reader->paths->pool_size >= SEQUENCE_START_LIMIT)
        diagnostic_file_error(reader->model->diagnostics, reader->name, 0,
                              "the paths of one table can hold at most %zu numbers",
                              SEQUENCE_START_LIMIT - 2);
    return reader->paths->pool_size < SEQUENCE_START_LIMIT;
}

static bool pack_paths(RowReader *reader) {
    const Side *source = model_side(reader->model, SIDE_SOURCE);
    Paths *paths = reader->paths;
    reader->pool_arena = spill_arena(reader->model->diagnostics);
    double *pool = spill_allocate(&reader->pool_arena, sizeof(double) * paths->pool_size), *next = pool;
    if (!pool)
        return false;
    for (size_t i = 0; i < paths->inputs.count; i++) {
        Input *input = pile_at(&paths->inputs, i);
        for (int f = 0; f < source->count && !input->is_bad; f++) {
            const Field *field = &source->fields[f];
            if (!field->is_path)
                continue;
            double *slots = memset(input->values[SIDE_SOURCE] + field->offset, 0,
                                   sizeof(double) * (size_t)field->columns.width);
            slots[0] = sequence_handle((size_t)(next - pool), (size_t)input->steps[f].count);
            next = pack_path(field, input->steps[f], next);
        }
    }
    reader->pool = (Pool){pool, (int32_t)paths->pool_size};
    return true;
}

bool paths_read(RowReader *reader) {
    reader->paths_arena = spill_arena(reader->model->diagnostics);
    reader->paths = ARENA_NEW(&reader->paths_arena, Paths);
    reader->paths->inputs = pile_new(sizeof(Input));
    reader->paths->pool_size = 1;
    TableRow row = {0};
    for (TableStatus status = TABLE_ROW; status != TABLE_END && !rows_have_enough_errors(reader);) {
        status = rows_step(reader, &row);
        if (status == TABLE_ROW)
            read_row(reader, &row);
        else if (status == TABLE_BAD_ROW)
            rows_count_bad(reader, false);
        if (status == TABLE_FAILED || spill_has_failed(&reader->paths_arena) || !pool_has_room(reader))
            return false;
    }
    return !reader->has_failed && pack_paths(reader);
}

bool paths_next(RowReader *reader, int row) {
    Paths *paths = reader->paths;
    if (paths->next == paths->inputs.count)
        return false;
    const Input *input = pile_at(&paths->inputs, paths->next++);
    RowBlock *block = &reader->block;
    block->files[row] = input->file;
    block->lines[row] = input->line;
    block->is_bad[row] = input->is_bad;
    for (int i = 0; i < reader->options.extra.count; i++)
        block->extra[row * reader->options.extra.count + i] = input->extra[i];
    for (SideKind kind = 0; (int)kind < reader->side_count; kind++) {
        int width = model_side(reader->model, kind)->width;
        for (int i = 0; i < width; i++)
            block->values[kind][(size_t)row * (size_t)width + (size_t)i] =
                input->is_bad ? NAN : input->values[kind][i];
    }
    return true;
}

Pool paths_copy(Arena *arena, const Side *source, double *rows, size_t count, Pool pool) {
    size_t size = 0;
    double *copy = NULL;
    /* Once to measure, and once to copy. */
    for (int round = 0; round < 2 && source->id_column; round++) {
        copy = round ? ARENA_ARRAY(arena, double, size) : NULL;
        size = 0;
        for (size_t i = 0; i < count * (size_t)source->count; i++) {
            const Field *field = &source->fields[i % (size_t)source->count];
            if (!field->is_path)
                continue;
            double *handle = rows + i / (size_t)source->count * (size_t)source->width + field->offset;
            size_t start = (size_t)*handle % SEQUENCE_START_LIMIT,
                   length = (size_t)*handle / SEQUENCE_START_LIMIT;
            size_t numbers = length * (size_t)(1 + field->columns.width);
            if (copy) {
                memcpy(copy + size, pool.values + start, sizeof(double) * numbers);
                *handle = sequence_handle(size, length);
            }
            size += numbers;
        }
    }
    return (Pool){copy, (int32_t)size};
}

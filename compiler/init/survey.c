#include "init/survey.h"

#include "data/text.h"
#include "data/timestamp.h"

#include <math.h>
#include <string.h>

enum { MOST_DISTINCT = 10001, MOST_SAMPLE_ROWS = 2000, SAMPLE_CELLS = 1 << 22, MOST_SURVEYED = 1 << 16 };

typedef struct Tracker {
    StringSet seen;
    bool is_named_date;
    double last;
} Tracker;

static void moments_add(Moments *moments, double value) {
    double before = value - moments->mean;
    moments->mean += before / ++moments->count;
    moments->squares += before * (value - moments->mean);
}

/* 20240131 is a number too, and is taken for a date only under a name that says so. */
static CellKind read_cell(const Table *table, int position, ColumnSurvey *column, bool is_named_date,
                          double *value) {
    const double day = 86400;
    const char *cell = table_text(table, position);
    bool is_number = number_parse(cell, value) == NUMBER_OK;
    Clock clock;
    if ((is_number && !is_named_date) || !clock_parse(cell, &clock))
        return is_number ? CELL_NUMBER : CELL_TEXT;
    *value = (clock.has_day ? (double)clock.days : 0) + (clock.has_time ? clock.seconds / day : 0);
    column->has_time |= clock.has_time && clock.seconds > 0;
    return clock.has_day ? CELL_DATE : CELL_CLOCK;
}

/* Returns the cell as the sample holds it. */
static double take_cell(Arena *scratch, const Table *table, int position, long line, ColumnSurvey *column,
                        Tracker *tracker) {
    if (table_is_blank(table, position, false)) {
        ++*(table_is_blank(table, position, true) ? &column->empty_count : &column->missing_count);
        return tracker->last = NAN;
    }
    double value = NAN;
    CellKind kind = read_cell(table, position, column, tracker->is_named_date, &value);
    column->has_fractions |= kind == CELL_NUMBER && value != floor(value);
    const char *cell = table_text(table, position);
    int number = -1;
    if (kind == CELL_TEXT || !column->has_fractions)
        number = tracker->seen.strings.count < MOST_DISTINCT ? string_set_add(&tracker->seen, scratch, cell)
                                                             : string_set_find(&tracker->seen, cell);
    if (!column->counts[kind]++ && kind == CELL_TEXT)
        column->first_text_line = line;
    if (kind == CELL_TEXT) {
        value = number;
        column->is_unsorted |= number > 0 && strcmp(tracker->seen.strings.items[number - 1], cell) > 0;
    } else {
        column->low = fmin(column->low, value), column->high = fmax(column->high, value);
        column->is_unsorted |= value < tracker->last;
        moments_add(&column->values, value);
    }
    column->block_count += value != tracker->last;
    return tracker->last = value;
}

/* A few words among numbers are mistakes, and do not make labels of them. */
static void conclude(Arena *arena, ColumnSurvey *column, const Tracker *tracker) {
    const double most_mistakes = 0.1;
    long given = 0;
    for (CellKind kind = 0; kind < CELL_KIND_COUNT; kind++)
        given += column->counts[kind];
    column->kind = CELL_TEXT;
    for (CellKind kind = 0; kind < CELL_KIND_COUNT; kind++)
        if ((double)column->counts[kind] >= (1 - most_mistakes) * (double)given)
            column->kind = kind;
    column->blank_count = column->empty_count + (column->kind == CELL_TEXT ? 0 : column->missing_count);
    column->distinct_count =
        column->has_fractions && column->kind == CELL_NUMBER ? MOST_DISTINCT : tracker->seen.strings.count;
    if (column->kind == CELL_TEXT) {
        column->distinct_count += column->missing_count > 0; /* NA is a label like any other */
        column->first_text = arena_string(arena, tracker->seen.strings.items[0]);
        column->low = -INFINITY, column->high = INFINITY;
    }
    if (!given && !column->fault)
        column->fault = "it is blank";
}

static const char *fault_of_name(const Columns *columns, const char *name) {
    if (!*name)
        return "it has no name";
    if (!text_is_utf8(name) || strpbrk(name, "\r\n"))
        return "its name is not one line of UTF-8 text";
    int number = string_set_find(&columns->distinct, name);
    return number >= 0 && columns->positions[number] < 0 ? "another column has the same name" : NULL;
}

static bool begin_columns(Survey *survey, Arena *arena, Table *table) {
    const Columns *columns = table_columns(table);
    survey->columns = ARENA_ARRAY(arena, ColumnSurvey, survey->count);
    for (int i = 0; i < survey->count; i++) {
        const char *name = arena_string(arena, columns->names.items[i]);
        survey->columns[i] =
            (ColumnSurvey){name, fault_of_name(columns, name), .low = INFINITY, .high = -INFINITY};
    }
    for (int g = 0; g < columns->groups.count; g++) {
        const ColumnGroup *group = &columns->groups.items[g];
        ColumnGroup *kept = arena_copy(arena, &(ColumnGroup){.first = group->first, .count = group->count},
                                       sizeof(ColumnGroup));
        kept->name = group->name ? arena_string(arena, group->name) : NULL;
        for (int i = group->first; i < group->first + group->count; i++) {
            ColumnSurvey *column = &survey->columns[i];
            column->fault = group->fault ? arena_string(arena, group->fault) : column->fault;
            column->array = group->name && group->count > 1 ? kept : NULL;
            for (int axis = 1; column->array && axis < group->array->rank; axis++)
                column->shape.sizes[column->shape.rank++] = (int)group->array->shape[axis];
        }
    }
    for (int i = 0; i < survey->count; i++)
        if (!survey->columns[i].fault && !table_use(table, &i, 1))
            return false;
    return true;
}

static bool read_rows(Survey *survey, Arena *arena, Table *table, bool skips_bad_rows,
                      Diagnostics *diagnostics) {
    Arena scratch = {0};
    Diagnostics ignored = {0};
    Tracker *trackers = ARENA_ARRAY(&scratch, Tracker, survey->count);
    for (int i = 0; i < survey->count; i++)
        trackers[i] = (Tracker){.is_named_date = glob_matches("*date*", survey->columns[i].name, true), NAN};
    int room = MIN(MOST_SAMPLE_ROWS, SAMPLE_CELLS / MAX(1, survey->count));
    survey->sample = ARENA_ARRAY(arena, double, (size_t)(room + 1) * (size_t)survey->count);
    TableRow row;
    TableStatus status;
    long skipped = 0;
    while ((status = table_next(table, &row, skips_bad_rows ? &ignored : diagnostics)) == TABLE_ROW ||
           (status == TABLE_BAD_ROW && skips_bad_rows)) {
        if (status == TABLE_BAD_ROW) {
            skipped++;
            diagnostics_clear(&ignored);
            continue;
        }
        double *cells = survey->sample + (size_t)survey->sample_count * (size_t)survey->count;
        for (int i = 0; i < survey->count; i++) {
            ColumnSurvey *column = &survey->columns[i];
            cells[i] = column->fault ? NAN : take_cell(&scratch, table, i, row.line, column, &trackers[i]);
            if (i && !isnan(cells[i] - cells[i - 1]))
                moments_add(&column->steps, cells[i] - cells[i - 1]);
        }
        survey->sample_count += survey->sample_count < room;
        survey->row_count++;
    }
    for (int i = 0; i < survey->count; i++)
        conclude(arena, &survey->columns[i], &trackers[i]);
    arena_free(&scratch);
    if (skipped)
        diagnostic_remark(diagnostics, SEVERITY_WARNING, "skipped %ld bad row%s", skipped,
                          skipped == 1 ? "" : "s");
    if (status == TABLE_END && !survey->row_count)
        diagnostic_file_error(diagnostics, survey->file, 0, "there are no rows to guess from");
    return status == TABLE_END && survey->row_count;
}

bool survey_table(Survey *survey, Arena *arena, RowOptions input, Strings wanted, Diagnostics *diagnostics) {
    Table *table = table_open(input.path,
                              &(TableOptions){.names = input.names, .wanted = wanted, .arrays = input.arrays},
                              diagnostics);
    if (!table)
        return false;
    const Columns *columns = table_columns(table);
    *survey = (Survey){.file = arena_string(arena, columns->file), .count = columns->names.count};
    if (survey->count > MOST_SURVEYED)
        diagnostic_file_error(diagnostics, survey->file, 0,
                              "there are %d columns, and spaces are guessed for at most %d", survey->count,
                              MOST_SURVEYED);
    bool is_read = survey->count <= MOST_SURVEYED && begin_columns(survey, arena, table) &&
                   read_rows(survey, arena, table, input.skips_bad_rows, diagnostics);
    table_close(table);
    return is_read;
}

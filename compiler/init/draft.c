/* Sorting a table's columns into fields. Which space a field has is the library's to say. */
#include "init/draft.h"

#include "data/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

typedef enum Use { USE_SOURCE = SIDE_SOURCE, USE_TARGET = SIDE_TARGET, USE_NONE } Use;

typedef struct Drafter {
    Draft *draft;
    Arena *arena;
    Diagnostics *diagnostics;
    const Survey *survey;
    Hints hints;
    Use *uses; /* of the columns that are still to be placed */
} Drafter;

/* The ways to read a name of a target, in order. */
typedef enum Match { MATCH_EXACT, MATCH_GLOB, MATCH_ANY_CASE, MATCH_STEM, MATCH_COUNT } Match;

static bool column_matches(Arena *arena, const ColumnSurvey *column, const char *wanted, Match match) {
    if (match == MATCH_EXACT)
        return !strcmp(column->name, wanted) || (column->array && !strcmp(column->array->name, wanted));
    return glob_matches(match == MATCH_STEM ? arena_format(arena, "%s_*", wanted) : wanted, column->name,
                        match != MATCH_GLOB);
}

static void mark_target(Drafter *drafter, const char *wanted) {
    const Survey *survey = drafter->survey;
    bool is_found = false;
    for (Match match = 0; match < MATCH_COUNT && !is_found; match++) {
        for (int i = 0; i < survey->count; i++) {
            const ColumnSurvey *column = &survey->columns[i];
            if (!column_matches(drafter->arena, column, wanted, match))
                continue;
            is_found = true;
            drafter->uses[i] = USE_TARGET;
            if (column->fault)
                diagnostic_file_error(drafter->diagnostics, survey->file, 0, "`%s` cannot be a target: %s",
                                      text_excerpt(drafter->arena, column->name), column->fault);
        }
    }
    if (is_found)
        return;
    if (strchr(wanted, ',')) {
        for (char *rest = arena_string(drafter->arena, wanted); rest;)
            mark_target(drafter, strsep(&rest, ","));
        return;
    }
    Strings names = {0};
    for (int i = 0; i < survey->count; i++)
        VECTOR_PUSH(drafter->arena, &names, survey->columns[i].name);
    Columns columns = columns_create(drafter->arena, names, survey->file, 0);
    columns_find(&columns, wanted, drafter->diagnostics);
}

static void leave_out(Drafter *drafter, int column, const char *reason) {
    drafter->uses[column] = USE_NONE;
    drafter->draft->omissions[column] = reason;
}

static void add_guesses(Drafter *drafter, SideKind side, Guesses guesses) {
    for (int g = 0; g < guesses.count; g++) {
        VECTOR_PUSH(drafter->arena, &drafter->draft->sides[side], guesses.items[g]);
        for (int i = 0; i < guesses.items[g].columns.count; i++)
            leave_out(drafter, guesses.items[g].columns.items[i], NULL);
    }
}

/* Whether the column ever changes, or with `only_down` falls, between neighbouring rows of one group. */
static bool changes_within(const Survey *survey, int group, int column, bool only_down) {
    for (int row = 1; row < survey->sample_count; row++) {
        double step = survey_cell(survey, row, column) - survey_cell(survey, row - 1, column);
        if (survey_cell(survey, row, group) == survey_cell(survey, row - 1, group) &&
            (step < 0 || (step > 0 && !only_down)))
            return true;
    }
    return false;
}

/* The rows of a group are a path if time passes in them and the target stays the same. */
static bool take_path(Drafter *drafter, int group, int time) {
    const Survey *survey = drafter->survey;
    if (!changes_within(survey, group, time, false) || changes_within(survey, group, time, true))
        return false;
    Run run = {0};
    for (int i = 0; i < survey->count; i++) {
        if (i == time || drafter->uses[i] == USE_NONE || !changes_within(survey, group, i, false))
            continue;
        if (drafter->uses[i] == USE_TARGET)
            return false;
        if (survey->columns[i].kind == CELL_NUMBER && !survey->columns[i].blank_count)
            VECTOR_PUSH(drafter->arena, &run.columns, i);
    }
    if (!run.columns.count)
        return false;
    for (int i = 0; i < survey->count; i++)
        if (drafter->uses[i] == USE_SOURCE && changes_within(survey, group, i, false))
            leave_out(drafter, i, "it changes along a path, and is not always a number");
    add_guesses(drafter, SIDE_SOURCE, hints_path(&drafter->hints, run, group, time));
    leave_out(drafter, group, NULL);
    leave_out(drafter, time, NULL);
    return true;
}

static void sort_out_source(Drafter *drafter) {
    const Survey *survey = drafter->survey;
    int group = -1, time = -1;
    for (int i = 0; i < survey->count; i++) {
        const ColumnSurvey *column = &survey->columns[i];
        if (drafter->uses[i] != USE_SOURCE || (column->array && !column->fault))
            continue;
        const char *use = column->fault ?: hints_use(&drafter->hints, i);
        if (!strcmp(use, "group")) {
            leave_out(drafter, i, "it names groups of rows");
            group = group < 0 && !column->blank_count ? i : group;
        } else if (!strcmp(use, "time")) {
            time = time < 0 && !column->blank_count ? i : time;
        } else if (!strcmp(use, "constant")) {
            /* It may yet be part of a wider field, as in a turn about one axis. */
            drafter->draft->omissions[i] = "it has only one value";
        } else if (strcmp(use, "field") != 0) {
            leave_out(drafter, i, use);
        }
    }
    if (group >= 0 && time >= 0 && take_path(drafter, group, time))
        return;
    drafter->draft->group_column = group;
    if (time < 0)
        return;
    const ColumnSurvey *clock = &survey->columns[time];
    if (group < 0 && (clock->kind == CELL_DATE || !clock->is_unsorted))
        drafter->draft->time_column = time;
    if (clock->kind == CELL_NUMBER &&
        (!clock->is_unsorted || (group >= 0 && !changes_within(survey, group, time, true))))
        leave_out(drafter, time, "it only counts the time");
}

/* A field's columns are blank together. */
static bool can_join(const Drafter *drafter, int first, int next) {
    if (next >= drafter->survey->count)
        return false;
    const ColumnSurvey *a = &drafter->survey->columns[first], *b = &drafter->survey->columns[next];
    return drafter->uses[first] == drafter->uses[next] && a->kind == CELL_NUMBER && b->kind == CELL_NUMBER &&
           a->blank_count == b->blank_count && a->array == b->array;
}

static bool is_numbering(const char *text) {
    return isdigit((unsigned char)*text) && !text[strspn(text, "0123456789_.])")];
}

static Run run_at(Drafter *drafter, int first, int count, size_t stem_length) {
    const ColumnSurvey *columns = drafter->survey->columns;
    Run run = {.is_family = stem_length > 0,
               .is_numbered = stem_length > 0,
               .is_target = drafter->uses[first] == USE_TARGET};
    for (int i = first; i < first + count; i++) {
        VECTOR_PUSH(drafter->arena, &run.columns, i);
        run.is_numbered &= is_numbering(columns[i].name + stem_length);
    }
    run.stem = stem_length ? arena_substring(drafter->arena, columns[first].name, stem_length) : NULL;
    return run;
}

/* A stem ends at a separator, before a number, or before a last letter, as in "qw". */
static bool can_end_stem(const char *name, size_t length) {
    unsigned char last = (unsigned char)name[length - 1], next = (unsigned char)name[length];
    return !isdigit(last) &&
           (last < 0x80 ? !isalpha(last) || isdigit(next) || !name[length + 1] : isdigit(next));
}

static bool try_run(Drafter *drafter, Run run) {
    Guesses guesses = hints_fields(&drafter->hints, run);
    add_guesses(drafter, run.is_target ? SIDE_TARGET : SIDE_SOURCE, guesses);
    return guesses.count > 0;
}

/* Offers each run that starts here, longest first: the columns that share a stem, and a few of any names. */
static void take_field_at(Drafter *drafter, int first) {
    enum { LONGEST_UNRELATED = 12 };
    const ColumnSurvey *columns = drafter->survey->columns;
    const char *name = columns[first].name;
    int reach = 1;
    while (can_join(drafter, first, first + reach))
        reach++;
    if (columns[first].array &&
        try_run(drafter, run_at(drafter, first, reach, strlen(columns[first].array->name) + 1)))
        return;
    Arena scratch = {0};
    size_t *stem_lengths = ARENA_ARRAY(&scratch, size_t, reach + 1); /* by the width of the run */
    for (size_t length = 1; name[length]; length++) {
        int count = 1;
        while (can_end_stem(name, length) && count < reach &&
               !strncmp(name, columns[first + count].name, length))
            count++;
        bool is_start = !first || drafter->uses[first - 1] != drafter->uses[first] ||
                        strncmp(name, columns[first - 1].name, length) != 0;
        bool is_cleaner =
            !stem_lengths[count] || !isalpha((unsigned char)name[length - 1]) || is_numbering(name + length);
        if (count > 1 && is_start && is_cleaner)
            stem_lengths[count] = length;
    }
    bool is_taken = false;
    int fewest = drafter->draft->omissions[first] ? 2 : 1;
    for (int count = reach; count >= fewest && !is_taken; count--)
        if (stem_lengths[count] || count <= LONGEST_UNRELATED)
            is_taken = try_run(drafter, run_at(drafter, first, count, stem_lengths[count]));
    arena_free(&scratch);
}

/* A line for each would bury the other guesses, so many plain numbers of the source share a field. */
static void take_the_rest(Drafter *drafter) {
    enum { MOST_APART = 24 };
    const Survey *survey = drafter->survey;
    for (int i = 0; i < survey->count; i++)
        if (drafter->draft->omissions[i])
            drafter->uses[i] = USE_NONE;
    Run plain = {0};
    for (int i = 0; i < survey->count; i++)
        if (drafter->uses[i] == USE_SOURCE && survey->columns[i].kind == CELL_NUMBER &&
            !survey->columns[i].blank_count)
            VECTOR_PUSH(drafter->arena, &plain.columns, i);
    if (plain.columns.count > MOST_APART)
        add_guesses(drafter, SIDE_SOURCE, hints_plain(&drafter->hints, plain));
    for (int i = 0; i < survey->count; i++) {
        if (drafter->uses[i] == USE_NONE)
            continue;
        if (survey->columns[i].kind == CELL_NUMBER)
            add_guesses(drafter, (SideKind)drafter->uses[i],
                        hints_plain(&drafter->hints, run_at(drafter, i, 1, 0)));
        else
            leave_out(drafter, i, "its dates cover too short a time to show a cycle");
    }
}

static void warn_of_words(const Drafter *drafter) {
    const Survey *survey = drafter->survey;
    for (int i = 0; i < survey->count; i++) {
        const ColumnSurvey *column = &survey->columns[i];
        if (column->kind == CELL_TEXT || !column->counts[CELL_TEXT] || drafter->draft->omissions[i])
            continue;
        Diagnostic *warning = diagnostic_remark(
            drafter->diagnostics, SEVERITY_WARNING, "column `%s` holds %s, but for %ld of its cells",
            column->name, column->kind == CELL_NUMBER ? "numbers" : "times", column->counts[CELL_TEXT]);
        warning->file = survey->file, warning->line = column->first_text_line;
        warning->help = "correct them, leave them empty, or fit with --skip-bad-rows";
    }
}

bool draft_model(Draft *draft, Program *program, RowOptions input, Strings targets) {
    Arena *arena = program->arena;
    Diagnostics *diagnostics = program->diagnostics;
    Survey *survey = ARENA_NEW(arena, Survey);
    if (!survey_table(survey, arena, input, targets, diagnostics))
        return false;
    *draft = (Draft){survey, .omissions = ARENA_ARRAY(arena, const char *, survey->count), -1, -1};
    Drafter drafter = {draft,
                       arena,
                       diagnostics,
                       survey,
                       hints_new(program, survey),
                       ARENA_ARRAY(arena, Use, survey->count)};
    for (int i = 0; i < targets.count; i++)
        mark_target(&drafter, text_composed(arena, targets.items[i]));
    if (diagnostics->error_count)
        return false;
    sort_out_source(&drafter);
    for (int i = 0; i < survey->count && !diagnostics->error_count; i++)
        if (drafter.uses[i] != USE_NONE)
            take_field_at(&drafter, i);
    take_the_rest(&drafter);
    warn_of_words(&drafter);
    for (SideKind side = 0; side < SIDE_COUNT && !diagnostics->error_count; side++)
        if (!draft->sides[side].count)
            diagnostic_file_error(diagnostics, survey->file, 0, "no column is left to predict%s",
                                  side == SIDE_SOURCE ? " from" : "")
                ->help = "a column is left out if it is blank or constant, or only names the rows";
    return !diagnostics->error_count;
}

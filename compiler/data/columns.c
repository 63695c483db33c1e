#include "data/columns.h"

#include "data/text.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

enum { COLUMN_MISSING = -1, COLUMN_REPEATED = -2 };

Columns columns_create(Arena *arena, Strings names, const char *file, long line) {
    Columns columns = {.names = names, .file = file, .line = line};
    columns.positions = ARENA_ARRAY(arena, int, names.count);
    for (int i = 0; i < names.count; i++) {
        names.items[i] = text_composed(arena, names.items[i]);
        int known = columns.distinct.strings.count;
        int number = string_set_add(&columns.distinct, arena, names.items[i]);
        columns.positions[number] = number < known ? COLUMN_REPEATED : i;
    }
    return columns;
}

/* A position, COLUMN_MISSING or COLUMN_REPEATED. */
static int columns_locate(const Columns *columns, const char *name) {
    Arena scratch = {0};
    int number = string_set_find(&columns->distinct, text_composed(&scratch, name));
    arena_free(&scratch);
    if (number >= 0)
        return columns->positions[number];
    int position = COLUMN_MISSING;
    for (int i = 0; i < columns->names.count; i++)
        if (strcasecmp(columns->names.items[i], name) == 0)
            position = position == COLUMN_MISSING ? i : COLUMN_REPEATED;
    return position;
}

const ColumnGroup *columns_group(const Columns *columns, const char *name, bool is_assigned) {
    const ColumnGroup *found = NULL;
    int count = 0;
    for (int i = 0; i < columns->groups.count; i++) {
        const ColumnGroup *group = &columns->groups.items[i];
        if (!group->name || group->is_assigned != is_assigned || strcasecmp(group->name, name) != 0)
            continue;
        if (strcmp(group->name, name) == 0)
            return group;
        found = group;
        count++;
    }
    return count == 1 && !is_assigned ? found : NULL;
}

bool column_group_check(const ColumnGroup *group, const char *file, Diagnostics *diagnostics) {
    if (group->fault && group->name)
        diagnostic_file_error(diagnostics, file, 0, "the array `%s` %s",
                              text_excerpt(&diagnostics->arena, group->name), group->fault)
            ->help = group->help;
    else if (group->fault)
        diagnostic_file_error(diagnostics, file, 0, "this array %s", group->fault)->help = group->help;
    return !group->fault;
}

/* The names that a user knows the file's contents by. */
static Strings known_names(const Columns *columns, Arena *arena) {
    Strings names = {0};
    for (int i = 0; i < columns->groups.count && columns->groups.items[i].name; i++)
        VECTOR_PUSH(arena, &names, columns->groups.items[i].name);
    return names.count ? names : columns->names;
}

static const char *list_names(Diagnostics *diagnostics, Strings names, const char *conjunction) {
    Strings excerpts = {0};
    for (int i = 0; i < names.count; i++)
        VECTOR_PUSH(&diagnostics->arena, &excerpts, text_excerpt(&diagnostics->arena, names.items[i]));
    return strings_list(&diagnostics->arena, excerpts, conjunction);
}

static void help_with_all_names(const Columns *columns, Diagnostic *error, Diagnostics *diagnostics) {
    diagnostic_help(diagnostics, error, "the file's %s are %s",
                    columns->groups.count && columns->groups.items[0].name ? "arrays" : "columns",
                    list_names(diagnostics, known_names(columns, &diagnostics->arena), "and"));
}

static Diagnostic *report_missing(const Columns *columns, Strings missing, Diagnostics *diagnostics) {
    Diagnostic *error =
        diagnostic_file_error(diagnostics, columns->file, columns->line, "there is no column %s",
                              list_names(diagnostics, missing, "or"));
    const char *closest = closest_name(missing.items[0], columns->names.items, columns->names.count);
    if (closest && missing.count == 1)
        diagnostic_help(diagnostics, error, "did you mean `%s`?", text_excerpt(&diagnostics->arena, closest));
    else
        help_with_all_names(columns, error, diagnostics);
    return error;
}

static Diagnostic *report_repeated(const Columns *columns, const char *name, Diagnostics *diagnostics) {
    Diagnostic *error = diagnostic_file_error(diagnostics, columns->file, columns->line,
                                              "more than one column is called `%s`", name);
    error->help = "rename or remove all but one of them";
    return error;
}

bool columns_find_all(const Columns *columns, Strings names, int *positions, Diagnostics *diagnostics) {
    Strings missing = {0};
    bool is_found = true;
    for (int i = 0; i < names.count; i++) {
        positions[i] = columns_locate(columns, names.items[i]);
        is_found = is_found && positions[i] >= 0;
        if (positions[i] == COLUMN_MISSING)
            VECTOR_PUSH(&diagnostics->arena, &missing, names.items[i]);
        if (positions[i] == COLUMN_REPEATED)
            report_repeated(columns, names.items[i], diagnostics);
    }
    if (missing.count)
        report_missing(columns, missing, diagnostics);
    return is_found;
}

int columns_find(const Columns *columns, const char *name, Diagnostics *diagnostics) {
    int position = -1;
    return columns_find_all(columns, (Strings){.items = &name, .count = 1}, &position, diagnostics) ? position
                                                                                                    : -1;
}

bool glob_matches(const char *glob, const char *name, bool ignore_case) {
    int flags = ignore_case ? FNM_CASEFOLD : 0;
    if (fnmatch(glob, name, flags | FNM_NOESCAPE) == 0)
        return true;
    if (!strchr(glob, '['))
        return false;
    Arena scratch = {0};
    char *escaped = arena_allocate(&scratch, 2 * strlen(glob) + 1);
    for (char *next = escaped; *glob; *next++ = *glob++)
        if (*glob == '[' || *glob == '\\')
            *next++ = '\\';
    bool is_match = fnmatch(escaped, name, flags) == 0;
    arena_free(&scratch);
    return is_match;
}

Strings field_columns_patterns(Arena *arena, const FieldColumns *field) {
    Strings patterns = field->from;
    if (!patterns.count)
        VECTOR_PUSH(arena, &patterns,
                    field->width == 1 ? field->name : arena_format(arena, "%s_*", field->name));
    return patterns;
}

bool field_columns_are_listed(const FieldColumns *field) {
    for (int i = 0; i < field->from.count; i++)
        if (strpbrk(field->from.items[i], "*?"))
            return false;
    return field->from.count == field->width;
}

/* One field's search for its columns. */
typedef struct Binding {
    const Columns *columns;
    const FieldColumns *field;
    Diagnostics *diagnostics;
    Arena scratch;
    Strings found;
    bool *is_taken; /* by position */
} Binding;

static void binding_take(Binding *binding, int position) {
    VECTOR_PUSH(&binding->scratch, &binding->found, binding->columns->names.items[position]);
    binding->is_taken[position] = true;
}

/* Returns whether anything matched, even if it was taken already. */
static bool binding_take_matches(Binding *binding, const char *glob, bool ignore_case) {
    bool has_match = false;
    for (int i = 0; i < binding->columns->names.count; i++) {
        const char *name = binding->columns->names.items[i];
        if (!name[0] || !glob_matches(glob, name, ignore_case))
            continue;
        has_match = true;
        if (!binding->is_taken[i])
            binding_take(binding, i);
    }
    return has_match;
}

/* This and the next return the error that they reported, or NULL. */
static Diagnostic *binding_take_pattern(Binding *binding, const char *pattern) {
    const Columns *columns = binding->columns;
    int position = columns_locate(columns, pattern);
    const ColumnGroup *group = columns_group(columns, pattern, false);
    if (group && group->count > 1) {
        for (int i = 0; i < group->count; i++)
            binding_take(binding, group->first + i);
        return NULL;
    }
    if (position >= 0) {
        binding_take(binding, position);
        return NULL;
    }
    if (position == COLUMN_REPEATED)
        return report_repeated(columns, pattern, binding->diagnostics);
    if (binding_take_matches(binding, pattern, false) || binding_take_matches(binding, pattern, true))
        return NULL;
    if (!strpbrk(pattern, "*?"))
        return report_missing(columns, (Strings){.items = &pattern, .count = 1}, binding->diagnostics);

    Diagnostic *error = diagnostic_file_error(binding->diagnostics, columns->file, columns->line,
                                              "field `%s` reads the columns `%s`, and there are none",
                                              binding->field->name, pattern);
    diagnostic_help(binding->diagnostics, error, "name its columns with `from`; the file's are %s",
                    list_names(binding->diagnostics, known_names(columns, &binding->scratch), "and"));
    return error;
}

static Diagnostic *binding_finish(Binding *binding, int *positions) {
    const Columns *columns = binding->columns;
    const FieldColumns *field = binding->field;
    Diagnostics *diagnostics = binding->diagnostics;
    Strings found = binding->found;
    for (int i = 0; i < found.count; i++) {
        int position = columns_locate(columns, found.items[i]);
        if (position == COLUMN_REPEATED)
            return report_repeated(columns, found.items[i], diagnostics);
        if (!text_is_utf8(found.items[i]))
            return diagnostic_file_error(diagnostics, columns->file, columns->line,
                                         "the column name `%s` is not UTF-8 text; save the file as CSV UTF-8",
                                         text_excerpt(&diagnostics->arena, found.items[i]));
        if (i < field->width)
            positions[i] = position;
    }
    if (found.count == field->width)
        return NULL;
    Diagnostic *error = diagnostic_file_error(diagnostics, columns->file, columns->line,
                                              "field `%s` needs %d column%s, but finds %d: %s", field->name,
                                              field->width, field->width == 1 ? "" : "s", found.count,
                                              list_names(diagnostics, found, "and"));
    error->help = "name its columns with `from`, or change the size of its space";
    return error;
}

bool columns_bind(const Columns *columns, const FieldColumns *field, int *positions,
                  Diagnostics *diagnostics) {
    Binding binding = {.columns = columns, .field = field, .diagnostics = diagnostics};
    binding.is_taken = ARENA_ARRAY(&binding.scratch, bool, columns->names.count);
    for (int g = 0; g < columns->groups.count; g++)
        memset(binding.is_taken + columns->groups.items[g].first, columns->groups.items[g].is_assigned,
               (size_t)columns->groups.items[g].count);
    Strings patterns = field_columns_patterns(&binding.scratch, field);
    Diagnostic *error = NULL;
    for (int i = 0; i < patterns.count && !error; i++)
        error = binding_take_pattern(&binding, text_composed(&binding.scratch, patterns.items[i]));
    if (!error)
        error = binding_finish(&binding, positions);
    if (error) {
        error->related = field->span;
        error->related_message =
            arena_format(&diagnostics->arena, "field `%s` is declared here", field->name);
    }
    arena_free(&binding.scratch);
    return !error;
}

bool columns_check_disjoint(const Columns *columns, const int *source, int source_count, const int *target,
                            int target_count, Diagnostics *diagnostics) {
    Arena scratch = {0};
    bool *is_source = ARENA_ARRAY(&scratch, bool, columns->names.count);
    for (int i = 0; i < source_count; i++)
        is_source[source[i]] = true;
    Strings shared = {0};
    for (int i = 0; i < target_count; i++)
        if (is_source[target[i]])
            VECTOR_PUSH(&scratch, &shared, columns->names.items[target[i]]);
    if (shared.count)
        diagnostic_file_error(diagnostics, columns->file, columns->line,
                              "both the source and the target read %s",
                              list_names(diagnostics, shared, "and"))
            ->help = "a model must not be shown its own answer; narrow the source's columns with `from`";
    arena_free(&scratch);
    return !shared.count;
}

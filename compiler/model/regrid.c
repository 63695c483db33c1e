#include "model/regrid.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool grid_parse(const char *text, Grid *grid, size_t *name_length) {
    enum { MOST_POINTS = 1 << 20 };
    const char *equals = strrchr(text, '=');
    if (!equals || equals == text)
        return false;
    *grid = (Grid){0};
    *name_length = (size_t)(equals - text);
    long points = 1;
    char *end = NULL;
    for (const char *next = equals + 1; grid->axis_count < MOST_GRID_AXES; next = end + 1) {
        long size = strtol(next, &end, 10);
        if (!isdigit((unsigned char)*next) || size < 2 || size > MOST_POINTS / points)
            return false;
        points *= size;
        grid->sizes[grid->axis_count++] = (int)size;
        if (*end != 'x')
            return !*end;
    }
    return false;
}

/* How a field's columns are named: a number between two texts that they all share. */
typedef struct Naming {
    const char *before, *after;
    int first, digits;
} Naming;

static bool is_continuation_byte(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static Naming naming_of(Arena *arena, const char *field, Strings names) {
    const char *name = names.items[0], *end = strchr(name, '\0');
    size_t length = strlen(name), before = length, after = length;
    for (int i = 1; i < names.count; i++) {
        size_t other_length = strlen(names.items[i]), shared = 0;
        while (shared < before && names.items[i][shared] == name[shared])
            shared++;
        before = shared;
        for (shared = 0; shared < MIN(after, other_length) &&
                         names.items[i][other_length - 1 - shared] == name[length - 1 - shared];)
            shared++;
        after = shared;
    }
    after = MIN(after, length - before);
    while (before && (strchr("0123456789.", name[before - 1]) || is_continuation_byte(name[before])))
        before--;
    while (after && (strchr("0123456789.", *(end - after)) || is_continuation_byte(*(end - after))))
        after--;

    /* Numbering from 0 or 1, padded or not, is kept. Anything else, such as a wavelength, starts from 0. */
    Naming naming = {arena_substring(arena, name, before), end - after, 0, 1};
    size_t digits = length - before - after, zeros = strspn(name + before, "0");
    bool starts_at_one = zeros + 1 == digits && name[before + zeros] == '1';
    if (zeros == digits || starts_at_one) {
        naming.first = starts_at_one;
        naming.digits = (int)digits;
    }
    if (!before && !after)
        naming.before = arena_format(arena, "%s_", field);
    return naming;
}

static const char *column_name(Arena *arena, Naming naming, int index) {
    return arena_format(arena, "%s%0*d%s", naming.before, naming.digits, naming.first + index, naming.after);
}

static bool lists_its_columns(const FieldColumns *columns) {
    for (int i = 0; i < columns->from.count; i++)
        if (strpbrk(columns->from.items[i], "*?"))
            return false;
    return columns->from.count > 0;
}

/* The names of the moved side's columns. A list of the old ones cannot find the new, so it gives way to a
 * glob. */
static Strings rename_columns(Arena *arena, const Side *fitted, Side *moved, Strings old_names) {
    Strings names = {0};
    for (int f = 0; f < moved->count; f++) {
        FieldColumns *columns = &moved->fields[f].columns;
        Strings old = {old_names.items + fitted->fields[f].offset, fitted->fields[f].columns.width, 0};
        moved->fields[f].is_moved &= strcmp(moved->fields[f].layout, fitted->fields[f].layout) != 0;
        if (!moved->fields[f].is_moved) {
            for (int i = 0; i < old.count; i++)
                VECTOR_PUSH(arena, &names, old.items[i]);
            continue;
        }
        Naming naming = naming_of(arena, columns->name, old);
        for (int i = 0; i < columns->width; i++)
            VECTOR_PUSH(arena, &names, column_name(arena, naming, i));
        if (lists_its_columns(columns)) {
            columns->from = (Strings){0};
            VECTOR_PUSH(arena, &columns->from, arena_format(arena, "%s*%s", naming.before, naming.after));
        }
    }
    return names;
}

static Strings field_names(Model *model) {
    Strings names = {0};
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++)
        for (int f = 0; f < model_side(model, kind)->count; f++)
            VECTOR_PUSH(&model->arena, &names, model_side(model, kind)->fields[f].columns.name);
    return names;
}

static bool read_grids(Model *model, Strings texts, Grids *grids) {
    Strings fields = field_names(model), named = {0};
    for (int i = 0; i < texts.count; i++) {
        Grid grid;
        size_t length = 0;
        if (!grid_parse(texts.items[i], &grid, &length)) {
            diagnostic_error(model->diagnostics, (Span){0}, "`%s` is not a grid", texts.items[i]);
            return false;
        }
        grid.field = arena_substring(&model->arena, texts.items[i], length);
        if (strings_find(fields, grid.field) < 0) {
            diagnostic_help(
                model->diagnostics,
                diagnostic_error(model->diagnostics, (Span){0}, "there is no field `%s`", grid.field),
                "the fields are %s", strings_list(&model->arena, fields, "and"));
            return false;
        }
        if (strings_find(named, grid.field) >= 0) {
            diagnostic_error(model->diagnostics, (Span){0}, "the field `%s` is given two grids", grid.field);
            return false;
        }
        VECTOR_PUSH(&model->arena, &named, grid.field);
        VECTOR_PUSH(&model->arena, grids, grid);
    }
    return true;
}

bool model_move_grids(Model *model, Strings texts) {
    Grids grids = {0};
    if (!texts.count || !read_grids(model, texts, &grids))
        return !texts.count;
    const Trace *fitted = model->trace;
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++)
        model->bindings[kind].grids = grids;
    /* The pipeline is unchanged, so the new trace has the same tensors. */
    Trace *moved = model_trace(model, fitted->recipe, fitted->is_single);
    if (!moved)
        return false;
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++)
        model->bindings[kind].columns =
            rename_columns(&model->arena, &fitted->signature.sides[kind], &moved->signature.sides[kind],
                           model->bindings[kind].columns);
    model->trace = moved;
    model->unmoved = fitted;
    return true;
}

bool side_check_grids_end(const Model *model, SideKind kind, const Columns *columns) {
    Arena scratch = {0};
    const Side *side = model_side(model, kind);
    Diagnostic *error = NULL;
    for (int f = 0; f < side->count && !error; f++) {
        const FieldColumns *field = &side->fields[f].columns;
        if (field->width < 2 || side->fields[f].is_moved || lists_its_columns(field))
            continue;
        Strings names = {model->bindings[kind].columns.items + side->fields[f].offset, field->width, 0};
        Naming naming = naming_of(&scratch, field->name, names);
        const char *next = column_name(&scratch, naming, field->width);
        Strings patterns = field_columns_patterns(&scratch, field);
        if (strings_find(columns->names, next) < 0 || strings_find(names, next) >= 0 ||
            !glob_matches(patterns.items[patterns.count - 1], next, true))
            continue;
        error = diagnostic_file_error(model->diagnostics, columns->file, columns->line,
                                      "field `%s` was fitted to %d columns, but this file goes on with `%s`",
                                      field->name, field->width, next);
        error->help = "give a function's new grid with `--grid`, or remove the columns that do not belong";
    }
    arena_free(&scratch);
    return !error;
}

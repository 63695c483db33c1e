#include "model/binding.h"

#include "model/regrid.h"

#include <string.h>

const char *const side_names[SIDE_COUNT] = {"source", "target"};

typedef struct Search {
    Model *model;
    SideKind kind;
    const Columns *columns;
    int *positions;
    const char **names; /* to store, for each position */
} Search;

static bool is_wide(const ColumnGroup *group) {
    return group && (group->count > 1 || group->fault);
}

static bool from_finds_any(const Columns *columns, Strings from, bool only_arrays) {
    for (int i = 0; i < from.count; i++) {
        if (is_wide(columns_group(columns, from.items[i], false)))
            return true;
        for (int j = 0; j < columns->names.count && !only_arrays; j++)
            if (glob_matches(from.items[i], columns->names.items[j], true))
                return true;
    }
    return false;
}

/* The array that `from "u"` names, or that `from "u_*"` would take the whole of. */
static const ColumnGroup *array_named_by(const Search *search, const FieldColumns *field) {
    const char *pattern = field->from.items[0];
    const ColumnGroup *group = columns_group(search->columns, pattern, false);
    size_t length = strlen(pattern);
    if (group || length < 2 || pattern[length - 1] != '*')
        return group;
    length -= pattern[length - 2] == '_' ? 2 : 1;
    group = columns_group(search->columns, arena_substring(&search->model->arena, pattern, length), false);
    return group && group->count == field->width ? group : NULL;
}

/* The array that holds the whole field, or NULL. What `from` finds comes before the field's own name. */
static const ColumnGroup *array_for(const Search *search, const Field *field) {
    const Columns *columns = search->columns;
    const FieldColumns *wanted = &field->columns;
    if (!columns->groups.count)
        return NULL;
    const ColumnGroup *group = columns_group(
        columns, arena_format(&search->model->arena, "%s.%s", side_names[search->kind], wanted->name), true);
    if (group)
        return group;
    if (wanted->from.count == 1 && is_wide(group = array_named_by(search, wanted)))
        return group;
    if (wanted->from.count && (wanted->width == 1 || from_finds_any(columns, wanted->from, false)))
        return NULL;
    group = columns_group(columns, wanted->name, false);
    return is_wide(group) ? group : NULL;
}

/* The right number of elements in the wrong arrangement would be read as some other point. */
static bool array_fits(const Search *search, const ColumnGroup *group, const char *what, Type wanted) {
    Model *model = search->model;
    if (!column_group_check(group, search->columns->file, model->diagnostics))
        return false;
    Array expected = {.rank = 1 + wanted.rank, .shape = {group->array->shape[0]}};
    for (int axis = 0; axis < wanted.rank; axis++)
        expected.shape[1 + axis] = (size_t)wanted.sizes[axis];
    if (group->count == type_elements(wanted) &&
        (group->array->rank != expected.rank ||
         memcmp(group->array->shape, expected.shape, sizeof(size_t) * (size_t)expected.rank) == 0))
        return true;
    diagnostic_file_error(model->diagnostics, search->columns->file, 0,
                          "%s needs an array of the shape %s, but %s has the shape %s", what,
                          array_shape_text(&model->arena, &expected),
                          group->is_assigned ? "this one" : arena_format(&model->arena, "`%s`", group->name),
                          array_shape_text(&model->arena, group->array))
        ->help =
        "the first axis is the rows; transpose the array, or change the size or the layout of the space";
    return false;
}

/* What a text table would call a column that came from an array. */
static const char *column_name(Arena *arena, const FieldColumns *field, int position) {
    if (field_columns_are_listed(field))
        return field->from.items[position];
    const char *stem = field->from.count == 1 ? field->from.items[0] : field->name, *star = strchr(stem, '*');
    if (star && !strpbrk(star + 1, "*?"))
        return arena_format(arena, "%.*s%d%s", (int)(star - stem), stem, position, star + 1);
    return field->width == 1
               ? field->name
               : arena_format(arena, "%s_%d", strpbrk(stem, "*?") ? field->name : stem, position);
}

static void take_run(const Search *search, const Field *field, int first) {
    for (int i = 0; i < field->columns.width; i++) {
        search->positions[field->offset + i] = first + i;
        search->names[field->offset + i] = column_name(&search->model->arena, &field->columns, i);
    }
}

static bool take_array(const Search *search, const Field *field, const ColumnGroup *group) {
    take_run(search, field, group->first);
    return array_fits(search, group,
                      arena_format(&search->model->arena, "the field `%s`", field->columns.name),
                      field->written_shape);
}

static bool take_side(const Search *search, const ColumnGroup *group) {
    const Side *side = model_side(search->model, search->kind);
    if (side->count == 1)
        return take_array(search, side->fields, group);
    for (const Field *field = side->fields; field < side->fields + side->count; field++)
        take_run(search, field, group->first + field->offset);
    return array_fits(search, group, arena_format(&search->model->arena, "the %s", side_names[search->kind]),
                      type_vector(SCALAR_F64, side->width));
}

static bool take_patterns(const Search *search, const Field *field) {
    if (!columns_bind(search->columns, &field->columns, search->positions + field->offset,
                      search->model->diagnostics))
        return false;
    for (int i = field->offset; i < field->offset + field->columns.width; i++)
        search->names[i] =
            arena_string(&search->model->arena, search->columns->names.items[search->positions[i]]);
    return true;
}

/* The positions that have no name yet. They are sought together, so that one message lists all that are
 * missing. */
static bool take_stored(const Search *search, Strings stored) {
    Arena *arena = &search->model->arena;
    Strings sought = {0};
    for (int i = 0; i < stored.count; i++)
        if (!search->names[i])
            VECTOR_PUSH(arena, &sought, stored.items[i]);
    int *found = ARENA_ARRAY(arena, int, sought.count);
    bool has_all = columns_find_all(search->columns, sought, found, search->model->diagnostics);
    for (int i = 0; i < stored.count; i++)
        if (!search->names[i])
            search->positions[i] = *found++;
    return has_all && (!sought.count || side_check_grids_end(search->model, search->kind, search->columns));
}

static bool take_fields(const Search *search, Strings stored) {
    const Side *side = model_side(search->model, search->kind);
    bool is_bound = true;
    for (const Field *field = side->fields; field < side->fields + side->count; field++) {
        const ColumnGroup *group = array_for(search, field);
        if (group)
            is_bound &= take_array(search, field, group);
        else if (!stored.count || field->is_moved ||
                 from_finds_any(search->columns, field->columns.from, true))
            is_bound &= take_patterns(search, field);
    }
    return is_bound && take_stored(search, stored);
}

bool side_bind(Model *model, SideKind kind, const Columns *columns, int *positions) {
    const Side *side = model_side(model, kind);
    Binding *binding = &model->bindings[kind];
    Search search = {model, kind, columns, NULL, ARENA_ARRAY(&model->arena, const char *, side->width)};
    search.positions = positions;
    const ColumnGroup *whole = columns_group(columns, side_names[kind], true);
    if (whole ? !take_side(&search, whole) : !take_fields(&search, binding->columns))
        return false;
    if (binding->columns.count)
        return true;
    binding->columns = (Strings){search.names, side->width, 0};
    return side_accepts_columns(side, model->trace->evaluator, binding->columns);
}

void side_bind_without_table(Model *model, SideKind kind) {
    const Side *side = model_side(model, kind);
    Binding *binding = &model->bindings[kind];
    if (binding->columns.count)
        return;
    for (const Field *field = side->fields; field < side->fields + side->count; field++)
        for (int i = 0; i < field->columns.width; i++)
            VECTOR_PUSH(&model->arena, &binding->columns, column_name(&model->arena, &field->columns, i));
}

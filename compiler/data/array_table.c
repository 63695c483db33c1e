#include "data/array_table.h"

#include "data/text.h"

#include <assert.h>

struct ArrayColumn {
    int array;
    Element element;
    ptrdiff_t offset; /* within a row */
    /* Once it is in use: */
    const char *first;
    ptrdiff_t stride;
    char *text;
};

/* The elements in a row, or more than MOST_COLUMNS. */
static size_t row_width(const Array *array) {
    size_t width = 1;
    for (int axis = 1; axis < array->rank; axis++)
        width = MIN(width * MIN(array->shape[axis], MOST_COLUMNS + 1), MOST_COLUMNS + 1);
    return width;
}

/* An array that cannot be read is an error only if something reads it. */
static void find_fault(ColumnGroup *group, Arena *arena, int earlier_columns) {
    const Array *array = group->array;
    Element element = element_from_type(array->type);
    if (element.kind == ELEMENT_OBJECT) {
        group->fault = "holds pickled Python objects, which qas does not load, since that could run code";
        group->help = "convert it with `.astype(float)` or `.astype(str)` before saving it; for rows of "
                      "different lengths, see `Path`";
    } else if (element.kind == ELEMENT_UNKNOWN) {
        group->fault = arena_format(arena, "has elements of the type `%s`, which qas does not read",
                                    text_excerpt(arena, array->type));
        group->help = "convert it with `.astype(float)`, `.astype(str)` or `.astype(\"datetime64[s]\")`; "
                      "give complex numbers as two reals";
    } else if (!array->rank || !row_width(array)) {
        group->fault = arena_format(arena, "has the shape %s, so it has no rows of values",
                                    array_shape_text(arena, array));
    } else if (row_width(array) > (size_t)MAX(MOST_COLUMNS - earlier_columns, 0)) {
        group->fault = arena_format(arena, "has the shape %s, but a table can have at most %d columns",
                                    array_shape_text(arena, array), MOST_COLUMNS);
        group->help = "the first axis must be the rows";
    }
}

static ptrdiff_t offset_in_row(const Array *array, size_t position) {
    ptrdiff_t offset = 0;
    for (int axis = array->rank - 1; axis > 0; position /= array->shape[axis--])
        offset += (ptrdiff_t)(position % array->shape[axis]) * array->strides[axis];
    return offset;
}

/* The one array of an .npy is a table with no header. */
static bool name_lone_array(ColumnGroup *group, const char *file, const TableOptions *options,
                            Diagnostics *diagnostics) {
    const char *shape = array_shape_text(&diagnostics->arena, group->array);
    if (group->fault)
        return column_group_check(group, file, diagnostics);
    if (options->names.count == group->count)
        return true;
    if (!options->names.count && options->lone_array) {
        group->name = options->lone_array;
        group->is_assigned = true;
        return true;
    }
    Diagnostic *error =
        options->names.count
            ? diagnostic_file_error(diagnostics, file, 0,
                                    "--columns gives %d names, but this array has the shape %s",
                                    options->names.count, shape)
            : diagnostic_file_error(diagnostics, file, 0,
                                    "this array, of the shape %s, has no names for its columns", shape);
    error->help = "name each with `--columns a,b,c`, or save an array for each field with `numpy.savez`";
    return false;
}

bool array_table_start(ArrayTable *table, const char *name, const TableOptions *options,
                       Diagnostics *diagnostics) {
    Arena *arena = table->arena;
    Strings names = {0};
    ColumnGroups groups = {0};
    VECTOR(ArrayColumn) places = {0};
    for (int a = 0; a < table->arrays.count; a++) {
        const Array *array = &table->arrays.items[a];
        ColumnGroup group = {
            .name = array->name, .array = array, .first = names.count, .is_assigned = array->is_assigned};
        find_fault(&group, arena, names.count);
        group.count = group.fault ? 1 : (int)row_width(array);
        if (array->name && options->names.count) {
            diagnostic_file_error(diagnostics, name, 0,
                                  "these arrays have names already, so --columns does not apply");
            return false;
        }
        if (!array->name && !name_lone_array(&group, name, options, diagnostics))
            return false;
        for (int i = 0; i < group.count; i++) {
            const char *numbered =
                group.name && group.count > 1 ? arena_format(arena, "%s_%d", group.name, i) : group.name;
            VECTOR_PUSH(arena, &names, numbered ? numbered : arena_string(arena, options->names.items[i]));
            VECTOR_PUSH(arena, &places,
                        (ArrayColumn){.array = a,
                                      .element = element_from_type(array->type),
                                      .offset = group.fault ? 0 : offset_in_row(array, (size_t)i)});
        }
        VECTOR_PUSH(arena, &groups, group);
    }
    table->places = places.items;
    table->columns = columns_create(arena, names, name, 0);
    table->columns.groups = groups;
    return true;
}

bool array_table_use(ArrayTable *table, int column, Diagnostics *diagnostics) {
    ArrayColumn *place = &table->places[column];
    const ColumnGroup *group = &table->columns.groups.items[place->array];
    const Array *array = group->array, *first = table->first_used ? table->first_used : array;
    if (!column_group_check(group, table->columns.file, diagnostics))
        return false;
    if (array->shape[0] != first->shape[0]) {
        diagnostic_file_error(diagnostics, table->columns.file, 0,
                              "the array `%s` has %zu rows, but `%s` has %zu", array->name, array->shape[0],
                              first->name, first->shape[0])
            ->help = "the first axis of every array that the model reads must be the rows";
        return false;
    }
    if (table->file && !array_file_load(table->file, place->array, diagnostics))
        return false;
    table->first_used = first;
    place->first = array->shape[0] ? array->data + place->offset : NULL;
    place->stride = array->strides[0];
    place->text = array->shape[0] ? arena_allocate(table->arena, element_text_bytes(&place->element)) : NULL;
    return true;
}

bool array_table_next(ArrayTable *table) {
    bool has_row = table->first_used && table->next_row < table->first_used->shape[0];
    table->next_row += has_row;
    return has_row;
}

static const char *current_element(const ArrayTable *table, const ArrayColumn *place) {
    assert(place->first);
    return place->first + (ptrdiff_t)(table->next_row - 1) * place->stride;
}

bool array_table_number(const ArrayTable *table, int column, double *value) {
    const ArrayColumn *place = &table->places[column];
    return element_number(&place->element, current_element(table, place), value);
}

const char *array_table_text(const ArrayTable *table, int column) {
    const ArrayColumn *place = &table->places[column];
    element_text(&place->element, current_element(table, place), place->text);
    return place->text;
}

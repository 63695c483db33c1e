/* Paths that a caller holds one by one, rather than as the rows of a table that share an id. */
#include "api/handle.h"

#include <string.h>

typedef struct Packing {
    Model *model;
    const char *file;
    double *pool;
    size_t used;
} Packing;

/* The position of the array that holds the field's paths, or -1. */
static int find_paths(const Side *source, const Field *field, QasArrays given) {
    for (int i = 0; i < given.count; i++) {
        const QasArray *array = &given.items[i];
        if (array->lengths && array->role == QAS_SOURCE &&
            (array->name ? strcmp(array->name, field->columns.name) == 0 : source->count == 1))
            return i;
    }
    return -1;
}

static bool points_fit(const Packing *packing, const Field *field, const Array *points,
                       const QasArray *given) {
    Diagnostics *diagnostics = packing->model->diagnostics;
    ElementKind kind = element_from_type(points->type).kind;
    if (kind < ELEMENT_FLOAT || kind > ELEMENT_BOOLEAN || points->rank != 2 ||
        points->shape[1] != 1 + (size_t)field->columns.width) {
        diagnostic_file_error(diagnostics, packing->file, 0,
                              "each path of the field `%s` must be numbers of the shape (steps, %d)",
                              field->columns.name, 1 + field->columns.width)
            ->help = "a step is its time, and then its point";
        return false;
    }
    size_t steps = 0;
    for (size_t path = 0; path < given->path_count; steps += given->lengths[path++]) {
        if (!given->lengths[path] || given->lengths[path] > SEQUENCE_MOST_POINTS) {
            diagnostic_file_error(diagnostics, packing->file, row_as_line(path),
                                  "a path must have from 1 to %zu points", SEQUENCE_MOST_POINTS);
            return false;
        }
    }
    if (steps != points->shape[0])
        diagnostic_file_error(diagnostics, packing->file, 0,
                              "the lengths of the paths of `%s` add up to %zu, but there are %zu points",
                              field->columns.name, steps, points->shape[0]);
    return steps == points->shape[0];
}

/* Nanosecond stamps are too long for a double until the first is subtracted. */
static double time_since(const Element *element, const char *first, const char *at) {
    double start = 0, time = 0;
    if (element->kind == ELEMENT_SIGNED && element->bytes == sizeof(int64_t) && !element->is_big_endian) {
        int64_t stamps[2];
        memcpy(&stamps[0], first, sizeof *stamps);
        memcpy(&stamps[1], at, sizeof *stamps);
        return (double)((__int128)stamps[1] - stamps[0]);
    }
    element_number(element, first, &start);
    element_number(element, at, &time);
    return time - start;
}

/* The rows that stand for the paths, as runtime/sequence.h describes them. */
static Array pack_field(Packing *packing, const Array *points, const QasArray *given) {
    size_t width = points->shape[1] - 1, bytes = 0;
    Element element = element_from_type(points->type);
    double *handles = ARENA_ARRAY(&packing->model->arena, double, given->path_count *width);
    const char *step = points->data;
    for (size_t path = 0; path < given->path_count; path++) {
        const char *first = step;
        handles[path * width] = sequence_handle(packing->used, given->lengths[path]);
        for (size_t i = 0; i < given->lengths[path]; i++, step += points->strides[0]) {
            packing->pool[packing->used++] = time_since(&element, first, step);
            for (ptrdiff_t channel = 1; channel <= (ptrdiff_t)width; channel++)
                element_number(&element, step + channel * points->strides[1],
                               &packing->pool[packing->used++]);
        }
    }
    Array rows = {points->name,       "<f8", 2, {given->path_count, width}, .data = (const char *)handles,
                  .is_assigned = true};
    array_set_strides(&rows, sizeof(double), true, &bytes);
    return rows;
}

bool paths_from_caller(Model *model, QasArrays given, RowOptions *input) {
    const Side *source = model_side(model, SIDE_SOURCE);
    Arena *arena = &model->arena;
    Packing packing = {model, input->path, NULL, 0};
    int unmatched = 0, missing = 0, *places = ARENA_ARRAY(arena, int, source->count);
    for (int i = 0; i < given.count; i++)
        unmatched += given.items[i].lengths != NULL;
    if (!unmatched)
        return true;
    size_t size = 1;
    for (int f = 0; f < source->count; f++) {
        const Field *field = &source->fields[f];
        places[f] = field->is_path ? find_paths(source, field, given) : -1;
        missing += field->is_path && places[f] < 0;
        if (places[f] < 0)
            continue;
        const Array *points = &input->arrays.items[places[f]];
        if (!points_fit(&packing, field, points, &given.items[places[f]]))
            return false;
        size += points->shape[0] * points->shape[1];
        unmatched--;
    }
    if (unmatched || missing) {
        diagnostic_file_error(model->diagnostics, input->path, 0,
                              "give paths for each field that is a path, under its name, and for no other");
        return false;
    }
    if (size >= SEQUENCE_START_LIMIT) {
        diagnostic_file_error(model->diagnostics, input->path, 0, "the paths can hold at most %zu numbers",
                              SEQUENCE_START_LIMIT - 2);
        return false;
    }
    packing.pool = ARENA_ARRAY(arena, double, size);
    for (int f = 0; f < source->count; f++)
        if (places[f] >= 0)
            input->arrays.items[places[f]] =
                pack_field(&packing, &input->arrays.items[places[f]], &given.items[places[f]]);
    input->pool = (Pool){packing.pool, (int32_t)size};
    return true;
}

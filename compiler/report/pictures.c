#include "report/pictures.h"

#include "model/compiled.h"
#include "model/hook.h"
#include "model/json.h"

#include <math.h>
#include <string.h>

typedef struct Picture {
    json_t *shown;
    json_t *counts; /* of a confusion matrix, by "TRUTH,PREDICTION"; otherwise NULL */
    int field, offset, size;
} Picture;

/* A kept row is its line, its errors, and the places of its truth and of its prediction. */
struct Gallery {
    Model *model;
    VECTOR(Picture) pictures;
    Compiled place;
    int place_size, error_size, row_size;
    double *rows;
    int count, room;
    long seen, stride;
};

static json_t *numbers_json(const double *values, int64_t count) {
    json_t *list = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(list, json_from_number(values[i]));
    return list;
}

static json_t *backdrop_json(const Model *model, Value backdrop) {
    const Trace *trace = model->trace;
    for (int i = 0; backdrop.kind == VALUE_NODE && i < trace->given_count; i++)
        if (trace->tensor_nodes.items[i] == backdrop.node.node)
            return numbers_json(tensor_in(trace, model->tensors, i), type_elements(backdrop.node.node->type));
    return json_array();
}

static double number_in(Value record, const char *name) {
    Value value = record_field(record, name);
    return value.kind == VALUE_NUMBER ? value.number.value : 0;
}

static void add_picture(Gallery *gallery, Value declared) {
    Arena *arena = &gallery->model->arena;
    Picture picture = {.field = (int)number_in(declared, "field"),
                       .offset = gallery->place_size,
                       .size = (int)number_in(declared, "size")};
    Value kind = record_field(declared, "kind");
    picture.shown = json_pack("{s:o, s:o, s:i, s:o, s:o}", "kind", json_from_value(arena, kind), "title",
                              json_from_value(arena, record_field(declared, "title")), "field", picture.field,
                              "scale", json_from_number(number_in(declared, "scale")), "backdrop",
                              backdrop_json(gallery->model, record_field(declared, "backdrop")));
    if (kind.kind == VALUE_TEXT && strcmp(kind.text, "confusion") == 0 && picture.size)
        json_object_set_new(picture.shown, "counts", picture.counts = json_object());
    gallery->place_size += picture.size;
    VECTOR_PUSH(arena, &gallery->pictures, picture);
}

Gallery *gallery_new(Model *model) {
    enum { MOST_ROWS = 1000, FEWEST_ROWS = 8, MOST_NUMBERS = 100000 };
    Arena *arena = &model->arena;
    const Side *target = model_side(model, SIDE_TARGET);
    Type point = type_vector(SCALAR_F64, target->width);
    Value declared = trace_ask(model->trace, "pictures_shown", model->trace->plans);
    const IrFunction *function =
        declared.kind == VALUE_LIST
            ? model_hook_function(model, "picture_places", VALUES(target->space), point, point)
            : NULL;
    Gallery *gallery = ARENA_NEW(arena, Gallery);
    *gallery = (Gallery){model, .error_size = 1 + target->count, .stride = 1};
    if (!model_compile_function(model, &gallery->place, function, SCHEDULE_SCALAR))
        return NULL;
    for (int i = 0; i < declared.list.items.count; i++)
        add_picture(gallery, declared.list.items.items[i]);
    gallery->row_size = 1 + gallery->error_size + 2 * gallery->place_size;
    gallery->room = MAX(FEWEST_ROWS, MIN(MOST_ROWS, MOST_NUMBERS / gallery->row_size)) / 2 * 2;
    gallery->rows = ARENA_ARRAY(arena, double, (size_t)(gallery->room + 1) * (size_t)gallery->row_size);
    return gallery;
}

static double *row_at(const Gallery *gallery, int position) {
    return gallery->rows + (size_t)position * (size_t)gallery->row_size;
}

static void count_pair(json_t *counts, double truth, double prediction) {
    char key[64];
    if (isfinite(truth + prediction) && snprintf(key, sizeof key, "%.0f,%.0f", truth, prediction) > 0)
        json_object_set_new(counts, key, json_integer(json_integer_value(json_object_get(counts, key)) + 1));
}

void gallery_add(Gallery *gallery, MeasuredRow row) {
    double *kept = row_at(gallery, gallery->count), *places = kept + 1 + gallery->error_size;
    kept[0] = (double)row.line;
    memcpy(kept + 1, row.errors, sizeof(double) * (size_t)gallery->error_size);
    compiled_run(&gallery->place, 1, (void *[]){(void *)row.truth, (void *)row.prediction, places}, NULL);
    for (const Picture *picture = gallery->pictures.items;
         picture < gallery->pictures.items + gallery->pictures.count; picture++)
        if (picture->counts)
            count_pair(picture->counts, places[picture->offset],
                       places[gallery->place_size + picture->offset]);
    if (gallery->seen++ % gallery->stride || ++gallery->count <= gallery->room)
        return;
    /* The number of rows is not known in advance, so every other one goes when there is no room. */
    gallery->count = gallery->room / 2 + 1, gallery->stride *= 2;
    for (int i = 1; i < gallery->count; i++)
        memcpy(row_at(gallery, i), row_at(gallery, 2 * i), sizeof(double) * (size_t)gallery->row_size);
}

json_t *gallery_finish(Gallery *gallery) {
    json_t *all = json_array();
    for (int p = 0; p < gallery->pictures.count; p++) {
        const Picture *picture = &gallery->pictures.items[p];
        json_t *rows = json_array();
        for (int i = 0; i < gallery->count && !picture->counts; i++) {
            const double *kept = row_at(gallery, i),
                         *truth = kept + 1 + gallery->error_size + picture->offset;
            double error = kept[2 + picture->field];
            if (isfinite(error))
                json_array_append_new(
                    rows, json_pack("{s:I, s:f, s:o, s:o}", "line", (json_int_t)kept[0], "error", error,
                                    "truth", numbers_json(truth, picture->size), "prediction",
                                    numbers_json(truth + gallery->place_size, picture->size)));
        }
        json_object_set_new(picture->shown, "rows", rows);
        json_array_append_new(all, picture->shown);
    }
    compiled_free(&gallery->place);
    return all;
}

#include "model/model.h"

#include "model/kept.h"
#include "model/paths.h"

void model_init(Model *model, Diagnostics *diagnostics) {
    *model =
        (Model){.diagnostics = diagnostics, .program = {.arena = &model->arena, .diagnostics = diagnostics}};
}

void model_free(Model *model) {
    kept_free(model);
    json_decref(model->fitting);
    arena_free(&model->arena);
}

bool model_select(Model *model, const char *name) {
    Declarations models = model->program.models;
    if (!name && models.count == 1)
        name = models.items[0]->name;
    model->declaration = name ? declarations_find(models, name) : NULL;
    if (model->declaration)
        return true;
    Strings names = {0};
    for (int i = 0; i < models.count; i++)
        VECTOR_PUSH(&model->arena, &names, models.items[i]->name);
    Diagnostic *error = name ? diagnostic_error(model->diagnostics, (Span){0}, "there is no model `%s`", name)
                             : diagnostic_error(model->diagnostics, (Span){0}, "the file has %s",
                                                models.count ? "several models" : "no model");
    for (int i = model->program.sources.count - 1; i >= 0 && !model->program.sources.items[i]->is_library;
         i--)
        error->file = model->program.sources.items[i]->name;
    if (models.count)
        diagnostic_help(model->diagnostics, error, "choose %s with --model",
                        strings_list(&model->arena, names, "or"));
    else
        error->help = "declare one, as in `model predictor : Euclidean(3) -> Sphere(2);`";
    return false;
}

Trace *model_trace(Model *model, Recipe recipe, bool is_single) {
    return trace_new(&model->arena, &model->program, model->declaration, model->bindings, recipe, is_single);
}

const Side *model_side(const Model *model, SideKind kind) {
    return &model->trace->signature.sides[kind];
}

void model_take_examples(Model *model, const double *rows, Pool pool) {
    const Side *source = model_side(model, SIDE_SOURCE);
    double *inputs = arena_copy(&model->arena, rows,
                                sizeof(double) * (size_t)model->example_count * (size_t)source->width);
    model->example_inputs = inputs;
    model->example_pool = paths_copy(&model->arena, source, inputs, (size_t)model->example_count, pool);
}

size_t tensor_offset(const Trace *trace, int tensor) {
    return block_size((Nodes){trace->tensor_nodes.items, tensor, 0});
}

double *tensor_in(const Trace *trace, void *block, int tensor) {
    return (double *)block + tensor_offset(trace, tensor) / sizeof(double);
}

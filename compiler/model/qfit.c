/* The fitted file; docs/fitted-file.md describes it. It carries its own standard library, so opening it reads
 * no other file, and a later library cannot change its predictions. */
#include "data/safetensors.h"
#include "model/bundles.h"
#include "model/compiled.h"
#include "model/json.h"

#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1 };

static const char *const side_keys[SIDE_COUNT] = {"source", "target"};
static const char *const example_keys[SIDE_COUNT] = {"examples.inputs", "examples.outputs"};

static const char example_paths_key[] = "examples.paths";

static json_t *sources_to_json(const Program *program) {
    json_t *sources = json_array();
    for (int i = 0; i < program->sources.count; i++) {
        const Source *source = program->sources.items[i];
        /* The folders of the machine that fitted it are nobody else's business. */
        const char *name = source->is_library ? source->name : basename(source->name);
        json_array_append_new(sources, json_pack("{s:o, s:b, s:s}", "name",
                                                 json_string(name) ?: json_string("model.qas"), "library",
                                                 source->is_library, "text", source->text));
    }
    return sources;
}

static json_t *recipe_to_json(Recipe recipe) {
    json_t *members = json_array();
    for (int i = 0; i < recipe.count; i++) {
        const Ingredient *ingredient = &recipe.items[i];
        json_t *knobs = json_object();
        for (int k = 0; k < ingredient->knob_names.count; k++)
            json_object_set_new(knobs, ingredient->knob_names.items[k], json_real(ingredient->knobs[k]));
        json_array_append_new(members, json_pack("{s:i, s:f, s:o}", "candidate", ingredient->plan, "share",
                                                 ingredient->share, "knobs", knobs));
    }
    return members;
}

/* Empty if it is not one. */
static Recipe recipe_from_json(Arena *arena, const json_t *members) {
    Recipe recipe = {0};
    for (size_t i = 0; i < json_array_size(members); i++) {
        Ingredient ingredient = {0};
        json_t *knobs = NULL, *knob = NULL;
        const char *name = NULL;
        if (json_unpack(json_array_get(members, i), "{s:i, s:F, s:o}", "candidate", &ingredient.plan, "share",
                        &ingredient.share, "knobs", &knobs) != 0)
            return (Recipe){0};
        double *values = ARENA_ARRAY(arena, double, json_object_size(knobs));
        json_object_foreach(knobs, name, knob) {
            values[ingredient.knob_names.count] = json_number_value(knob);
            VECTOR_PUSH(arena, &ingredient.knob_names, (const char *)arena_string(arena, name));
        }
        ingredient.knobs = values;
        VECTOR_PUSH(arena, &recipe, ingredient);
    }
    return recipe;
}

static json_t *choices_to_json(const Model *model) {
    json_t *choices = json_pack("{s:s, s:o, s:b}", "model", model->declaration->name, "members",
                                recipe_to_json(model->trace->recipe), "single", model->trace->is_single);
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++) {
        const Binding *binding = &model->bindings[kind];
        json_t *labels = json_array();
        for (int i = 0; i < binding->field_count; i++)
            json_array_append_new(labels, json_from_strings(binding->labels[i]));
        json_object_set_new(
            choices, side_keys[kind],
            json_pack("{s:o, s:o}", "columns", json_from_strings(binding->columns), "labels", labels));
    }
    return choices;
}

static StoredTensor stored_tensor(const char *name, Type type, const double *values) {
    StoredTensor tensor = {.name = name, .rank = type.rank, .values = values};
    for (int axis = 0; axis < type.rank; axis++)
        tensor.shape[axis] = (size_t)type.sizes[axis];
    return tensor;
}

bool model_save(Model *model, FILE *stream) {
    Arena *arena = &model->arena;
    const Trace *trace = model->trace;
    Safetensors file = {0};
    StoredText texts[] = {
        {"qas_format", arena_format(arena, "%d", FORMAT_VERSION)},
        {"qas_version", QAS_VERSION},
        {"declaration", model_declaration_text(model)},
        {"plan", json_to_text(arena, choices_to_json(model), JSON_COMPACT)},
        {"fitting", json_to_text(arena, json_incref(model->fitting), JSON_COMPACT)},
        {"sources", json_to_text(arena, sources_to_json(&model->program), JSON_COMPACT)},
    };
    for (int i = 0; i < COUNT_OF(texts); i++)
        VECTOR_PUSH(arena, &file.metadata, texts[i]);
    bundles_store(&model->program, &file);
    for (int i = trace->given_count; i < trace->tensors.count; i++)
        VECTOR_PUSH(arena, &file.tensors,
                    stored_tensor(trace->tensors.items[i].name, trace->tensor_nodes.items[i]->type,
                                  tensor_in(trace, model->tensors, i)));
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++) {
        Type type = type_matrix(SCALAR_F64, model->example_count, model_side(model, kind)->width);
        VECTOR_PUSH(arena, &file.tensors,
                    stored_tensor(example_keys[kind], type,
                                  kind == SIDE_SOURCE ? model->example_inputs : model->example_outputs));
    }
    for (int i = 0; i < CALIBRATION_TABLE_COUNT; i++)
        VECTOR_PUSH(arena, &file.tensors, model->calibration[i]);
    if (model->example_pool.size)
        VECTOR_PUSH(arena, &file.tensors,
                    stored_tensor(example_paths_key, type_vector(SCALAR_F64, model->example_pool.size),
                                  model->example_pool.values));
    return safetensors_write(&file, stream, model->diagnostics);
}

static json_t *stored_json(const Safetensors *file, const char *key) {
    const char *text = safetensors_text(file, key);
    return text ? json_loads(text, 0, NULL) : NULL;
}

static bool restore_program(Model *model, const Safetensors *file) {
    Arena *arena = &model->arena;
    json_t *stored = stored_json(file, "sources");
    Sources sources = {0};
    for (size_t i = 0; i < json_array_size(stored); i++) {
        const char *name = NULL, *text = NULL;
        int is_library = 0;
        if (json_unpack(json_array_get(stored, i), "{s:s, s:b, s:s}", "name", &name, "library", &is_library,
                        "text", &text) == 0) {
            Source source = {arena_string(arena, name), arena_string(arena, text), (int)strlen(text),
                             is_library};
            VECTOR_PUSH(arena, &sources, (const Source *)arena_copy(arena, &source, sizeof source));
        }
    }
    json_decref(stored);
    return program_restore(&model->program, sources);
}

static Binding binding_from_json(Arena *arena, const json_t *stored) {
    const json_t *labels = json_object_get(stored, "labels");
    Binding binding = {.columns = json_to_strings(arena, json_object_get(stored, "columns")),
                       .field_count = (int)json_array_size(labels)};
    binding.labels = ARENA_ARRAY(arena, Strings, binding.field_count);
    for (int i = 0; i < binding.field_count; i++)
        binding.labels[i] = json_to_strings(arena, json_array_get(labels, (size_t)i));
    return binding;
}

static bool restore_trace(Model *model, const Safetensors *file) {
    json_t *choices = stored_json(file, "plan");
    const char *name = NULL;
    int is_single = 0;
    Recipe recipe = recipe_from_json(&model->arena, json_object_get(choices, "members"));
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++)
        model->bindings[kind] = binding_from_json(&model->arena, json_object_get(choices, side_keys[kind]));
    if (json_unpack(choices, "{s:s, s:b}", "model", &name, "single", &is_single) == 0 && recipe.count &&
        model_select(model, name))
        model->trace = model_trace(model, recipe, is_single);
    json_decref(choices);
    return model->trace &&
           model->bindings[SIDE_SOURCE].columns.count == model_side(model, SIDE_SOURCE)->width &&
           model->bindings[SIDE_TARGET].columns.count == model_side(model, SIDE_TARGET)->width;
}

static const double *stored_values(const Safetensors *file, const char *name, Type type) {
    const StoredTensor *tensor = safetensors_tensor(file, name), wanted = stored_tensor(name, type, NULL);
    bool fits = tensor && tensor->rank == wanted.rank &&
                memcmp(tensor->shape, wanted.shape, sizeof(size_t) * (size_t)wanted.rank) == 0;
    return fits ? tensor->values : NULL;
}

static bool restore_tensors(Model *model, const Safetensors *file) {
    const Trace *trace = model->trace;
    for (int i = 0; i < trace->tensors.count; i++)
        if (!stored_values(file, trace->tensors.items[i].name, trace->tensor_nodes.items[i]->type))
            return false;
    model->tensors = block_allocate(&model->arena, tensor_offset(trace, trace->tensors.count));
    for (int i = 0; i < trace->tensors.count; i++)
        memcpy(tensor_in(trace, model->tensors, i),
               safetensors_tensor(file, trace->tensors.items[i].name)->values,
               type_bytes(trace->tensor_nodes.items[i]->type));
    const StoredTensor *examples = safetensors_tensor(file, example_keys[SIDE_SOURCE]);
    model->example_count = examples ? (int)MIN(examples->shape[0], EXAMPLE_ROWS) : 0;
    model->example_inputs =
        stored_values(file, example_keys[SIDE_SOURCE], type_stacked(trace->x->type, model->example_count));
    model->example_outputs =
        stored_values(file, example_keys[SIDE_TARGET], type_stacked(trace->y->type, model->example_count));
    const StoredTensor *paths = safetensors_tensor(file, example_paths_key);
    if (paths)
        model->example_pool = (Pool){paths->values, (int32_t)MIN(stored_tensor_count(paths), INT32_MAX)};
    return model->example_inputs && model->example_outputs;
}

/* Their shapes are checked when they are first used, since that takes tracing. */
static bool restore_calibration(Model *model, const Safetensors *file) {
    for (int i = 0; i < CALIBRATION_TABLE_COUNT; i++) {
        const StoredTensor *table = safetensors_tensor(file, calibration_keys[i]);
        if (!table)
            return false;
        model->calibration[i] = *table;
    }
    return true;
}

bool model_load(Model *model, const char *path) {
    Safetensors file = {0};
    if (!safetensors_read(&file, &model->arena, path, model->diagnostics))
        return false;
    const char *format = safetensors_text(&file, "qas_format"),
               *version = safetensors_text(&file, "qas_version");
    if (format && strtol(format, NULL, 10) > FORMAT_VERSION) {
        diagnostic_file_error(model->diagnostics, path, 0,
                              "this file was written by a newer qas (%.20s), and this is %s",
                              version ? version : "?", QAS_VERSION)
            ->help = "upgrade qas, or fit the model again";
        return false;
    }
    model->fitting = stored_json(&file, "fitting");
    if (format && json_is_object(model->fitting) && restore_program(model, &file) &&
        bundles_restore(&model->program, &file) && restore_trace(model, &file) &&
        restore_tensors(model, &file) && restore_calibration(model, &file))
        return true;
    diagnostic_file_error(model->diagnostics, path, 0, "this is not a model that `qas fit` wrote");
    return false;
}

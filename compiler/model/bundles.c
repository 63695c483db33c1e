#include "model/bundles.h"

#include "model/json.h"

#include <string.h>

void *block_with_given(Arena *arena, TensorPlans tensors, int count) {
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += block_bytes(tensors.items[i].node->type);
    char *block = block_allocate(arena, bytes), *next = block;
    for (int i = 0; i < count; next += block_bytes(tensors.items[i++].node->type))
        if (tensors.items[i].given)
            memcpy(next, tensors.items[i].given->values, type_bytes(tensors.items[i].node->type));
    return block;
}

bool model_compile_unfitted(Model *model, Compiled *compiled, const char *name, Nodes inputs, Nodes outputs) {
    const Trace *trace = model->trace;
    const IrFunction *function = trace_extract(trace, name, inputs, trace->given_count, outputs);
    if (!function)
        return false;
    compiled->kernel = kernel_compile(
        (KernelSource){ir_optimise(&model->arena, function), SCHEDULE_SCALAR, &machines[cpu_detect()]});
    compiled->fixed = block_with_given(&model->arena, trace->tensors, trace->given_count);
    compiled->work = arena_allocate(&model->arena, compiled->kernel.work_bytes);
    return true;
}

void bundles_store(const Program *program, Safetensors *file) {
    Arena *arena = program->arena;
    if (!program->bundles.count)
        return;
    json_t *listed = json_array();
    for (int b = 0; b < program->bundles.count; b++) {
        const Bundle *bundle = program->bundles.items[b];
        Strings arrays = {0};
        for (int i = 0; i < bundle->arrays.count; i++) {
            StoredTensor array = bundle->arrays.items[i];
            VECTOR_PUSH(arena, &arrays, array.name);
            array.name = bundle_tensor_name(arena, b, array.name);
            VECTOR_PUSH(arena, &file->tensors, array);
        }
        json_array_append_new(listed, json_pack("{s:s, s:o, s:o}", "key", bundle->key, "names",
                                                json_from_strings(bundle->names), "arrays",
                                                json_from_strings(arrays)));
    }
    VECTOR_PUSH(arena, &file->metadata, (StoredText){"data", json_to_text(arena, listed, JSON_COMPACT)});
}

static bool restore_bundle(Program *program, const Safetensors *file, const json_t *stored) {
    Arena *arena = program->arena;
    Bundle *bundle = ARENA_NEW(arena, Bundle);
    bundle->key = arena_string(arena, json_string_value(json_object_get(stored, "key")) ?: "");
    bundle->names = json_to_strings(arena, json_object_get(stored, "names"));
    Strings arrays = json_to_strings(arena, json_object_get(stored, "arrays"));
    for (int i = 0; i < arrays.count; i++) {
        const StoredTensor *found =
            safetensors_tensor(file, bundle_tensor_name(arena, program->bundles.count, arrays.items[i]));
        if (!found || !stored_tensor_count(found))
            return false;
        StoredTensor array = *found;
        array.name = arrays.items[i];
        VECTOR_PUSH(arena, &bundle->arrays, array);
    }
    VECTOR_PUSH(arena, &program->bundles, bundle);
    return true;
}

bool bundles_restore(Program *program, const Safetensors *file) {
    const char *text = safetensors_text(file, "data");
    json_t *listed = text ? json_loads(text, 0, NULL) : NULL;
    bool is_whole = true;
    for (size_t i = 0; i < json_array_size(listed) && is_whole; i++)
        is_whole = restore_bundle(program, file, json_array_get(listed, i));
    json_decref(listed);
    program->is_restored = true;
    return is_whole;
}

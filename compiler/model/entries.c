/* A further entry point needs a function in runtime/library.c, a line in `planners` here, and its declaration
 * in header.c. If it has a kernel of its own, that is also named in ENTRIES. */
#include "model/entries.h"

#include "model/evidence.h"
#include "model/hook.h"
#include "model/json.h"
#include "support/writer.h"

#include <string.h>

void library_add_size(Model *model, LibrarySource *source, const char *name, size_t size) {
    VECTOR_PUSH(&model->arena, &source->constants, (LibraryConstant){.name = name, .size = size});
}

void library_add_bytes(Model *model, LibrarySource *source, const char *name, const void *bytes,
                       size_t size) {
    Bytes copy = {size ? arena_copy(&model->arena, bytes, size) : "", size};
    VECTOR_PUSH(&model->arena, &source->constants, (LibraryConstant){.name = name, .bytes = copy});
}

static void export(Model *model, LibrarySource *source, const char *function) {
    VECTOR_PUSH(&model->arena, &source->exports, function);
}

static size_t output_size(const Model *model) {
    return (size_t)model_side(model, SIDE_TARGET)->width;
}

static size_t path_bytes(const Model *model) {
    const Side *side = model_side(model, SIDE_SOURCE);
    return side->id_column ? PATH_BYTES((size_t)side->width) : 0;
}

/* For what a function of the runtime keeps at the start of the work area. */
static void reserve(const Model *model, LibrarySource *source, size_t bytes) {
    source->runtime_bytes = MAX(source->runtime_bytes, bytes + path_bytes(model));
}

static void set_kernel(LibrarySource *source, Entry entry, Cpu cpu, Specialised code, Schedule schedule) {
    source->kernels[entry][cpu] = (KernelSource){code.rows, schedule, source->variants.by_level[cpu]};
    source->fixed[entry][cpu] = code.fixed;
}

/* Gives an entry a kernel for one row. A processor newer than `newest` runs an older one's, if there is any,
 * which shortens the build. `rows` is NULL after an error. */
static Specialised add_kernels(Model *model, LibrarySource *source, Entry entry, const IrFunction *function,
                               Cpu newest) {
    Specialised code = function ? model_specialise(model, function, SCHEDULE_ROW) : (Specialised){0};
    bool has_older = false;
    for (Cpu cpu = 0; cpu < CPU_COUNT && code.rows && (cpu <= newest || !has_older); cpu++) {
        if (source->variants.by_level[cpu]) {
            set_kernel(source, entry, cpu, code, SCHEDULE_ROW);
            has_older = true;
        }
    }
    return code;
}

static IrFunction *optimised(Model *model, const IrFunction *function) {
    return function ? ir_optimise(&model->arena, function) : NULL;
}

static IrFunction *function_of_inputs(Model *model, const char *name, Nodes outputs) {
    const Trace *trace = model->trace;
    return optimised(model,
                     trace_extract(trace, name, NODES(INPUT_NODES(trace)), trace->tensors.count, outputs));
}

static bool plan_basics(Model *model, LibrarySource *source) {
    const Side *side = model_side(model, SIDE_SOURCE);
    FieldLayout *fields = ARENA_ARRAY(&model->arena, FieldLayout, side->count);
    for (int f = 0; f < side->count; f++)
        fields[f] = (FieldLayout){(uint32_t)side->fields[f].columns.width, side->fields[f].is_path};
    const char *description = json_to_text(&model->arena, model_describe(model), JSON_COMPACT);
    uint64_t hash = model_hash(model);
    source->has_paths = side->id_column != NULL;
    library_add_bytes(model, source, "qas_fields", fields, sizeof *fields * (size_t)side->count);
    library_add_size(model, source, "qas_field_count", (size_t)side->count);
    library_add_size(model, source, "qas_path_bytes", path_bytes(model));
    library_add_size(model, source, "qas_input_size", (size_t)side_fixed_width(side));
    library_add_size(model, source, "qas_output_size", output_size(model));
    library_add_bytes(model, source, "qas_description", description, strlen(description) + 1);
    library_add_bytes(model, source, "qas_model_hash", &hash, sizeof hash);
    export(model, source, "work_bytes");
    export(model, source, "status_message");
    export(model, source, "describe");
    return true;
}

static bool plan_prediction(Model *model, LibrarySource *source) {
    const IrFunction *function = function_of_inputs(model, "predict", NODES(model->trace->prediction));
    Specialised row = add_kernels(model, source, ENTRY_PREDICT, function, CPU_AVX512), batch = {0};
    for (Cpu cpu = 0; cpu < CPU_COUNT && row.rows; cpu++) {
        const Machine *machine = source->variants.by_level[cpu];
        if (machine && machine->batches && !batch.rows &&
            !(batch = model_specialise(model, function, SCHEDULE_BATCH)).rows)
            return false;
        if (machine)
            set_kernel(source, ENTRY_PREDICT_BATCH, cpu, machine->batches ? batch : row,
                       machine->batches ? SCHEDULE_BATCH : SCHEDULE_ROW);
    }
    if (!row.rows)
        return false;
    library_add_probe(model, source, row);
    source->replay_bytes = ROW_BYTES(output_size(model)) + path_bytes(model);
    reserve(model, source, ROW_BYTES(output_size(model)));
    export(model, source, "predict");
    export(model, source, "predict_batch");
    export(model, source, "check");
    export(model, source, "replay");
    return true;
}

static bool plan_measure(Model *model, LibrarySource *source) {
    const Trace *trace = model->trace;
    size_t atoms = trace->weights ? (size_t)trace->weights->type.sizes[0] : 0;
    library_add_size(model, source, "qas_atom_count", atoms);
    if (!atoms)
        return true;
    reserve(model, source, SAMPLE_BYTES(atoms, output_size(model)));
    export(model, source, "measure");
    export(model, source, "sample");
    return add_kernels(model, source, ENTRY_MEASURE,
                       function_of_inputs(model, "measure", NODES(trace->weights, trace->atoms)), CPU_AVX2)
        .rows;
}

static void add_calibration(Model *model, LibrarySource *source, const Trust *trust) {
    static const char *const names[CALIBRATION_TABLE_COUNT] = {"qas_ramps", "qas_scores", "qas_bandwidths",
                                                               "qas_centres", "qas_novelty_unit"};
    for (int i = 0; i < CALIBRATION_TABLE_COUNT; i++)
        library_add_bytes(model, source, names[i], model->calibration[i].values,
                          sizeof(double) * stored_tensor_count(&model->calibration[i]));
    library_add_bytes(model, source, "qas_trust_sizes", &trust->sizes, sizeof trust->sizes);
    library_add_bytes(model, source, "qas_label_fields", trust->label_fields,
                      sizeof(LabelField) * trust->sizes.sets);
    library_add_bytes(model, source, "qas_real_positions", trust->real_positions,
                      sizeof(uint32_t) * trust->sizes.reals);
}

static bool plan_bounds(Model *model, LibrarySource *source) {
    Evidence evidence;
    if (!evidence_open(model, &evidence))
        return false;
    TrustSizes sizes = evidence.trust.sizes;
    add_calibration(model, source, &evidence.trust);
    reserve(model, source, ROW_BYTES(output_size(model) + trust_evidence_size(sizes)));
    export(model, source, "radius");
    export(model, source, "novelty");
    if (sizes.radii > 1)
        export(model, source, "field_radii");
    if (sizes.sets)
        export(model, source, "candidates");
    if (sizes.reals)
        export(model, source, "quantile");
    return add_kernels(model, source, ENTRY_EVIDENCE,
                       function_of_inputs(model, "evidence", NODES(model->trace->prediction, evidence.whole)),
                       CPU_BASELINE)
        .rows;
}

static bool holds_only_labels(const Side *side) {
    for (int f = 0; f < side->count; f++)
        if (!side->fields[f].is_symbol || side->fields[f].columns.width > 1)
            return false;
    return true;
}

/* A model need not be differentiable to be fitted and built, so a missing rule is only a warning. */
static bool plan_jacobian(Model *model, LibrarySource *source) {
    enum { BLOCK_ROWS = 16 };
    const Trace *trace = model->trace;
    int rows = MIN(BLOCK_ROWS, (int)output_size(model));
    library_add_size(model, source, "qas_jacobian_rows", (size_t)rows);
    if (source->has_paths || holds_only_labels(model_side(model, SIDE_SOURCE)) ||
        holds_only_labels(model_side(model, SIDE_TARGET)))
        return true;
    const IrFunction *function =
        trace_extract(trace, "predict", NODES(trace->x), trace->tensors.count, NODES(trace->prediction));
    if (!function)
        return false;
    Diagnostics obstacles = {0};
    trace->evaluator->diagnostics = &obstacles;
    function = pass_jacobian(&model->arena, function, rows, &obstacles);
    trace->evaluator->diagnostics = model->diagnostics;
    if (function)
        export(model, source, "jacobian");
    else
        diagnostic_remark(model->diagnostics, SEVERITY_WARNING, "the library has no `%s_jacobian`: %s",
                          source->name, obstacles.list.items[0]->message)
            ->span = obstacles.list.items[0]->span;
    diagnostics_clear(&obstacles);
    return !function || add_kernels(model, source, ENTRY_JACOBIAN, optimised(model, function), CPU_AVX2).rows;
}

static bool plan_distance(Model *model, LibrarySource *source) {
    const Side *target = model_side(model, SIDE_TARGET);
    Type row = model->trace->y->type;
    export(model, source, "distance");
    const IrFunction *function = model_hook_function(
        model, "written_distance", VALUES(target->is_moved ? target->moved_space : target->space), row, row);
    return add_kernels(model, source, ENTRY_DISTANCE, optimised(model, function), CPU_BASELINE).rows;
}

static bool plan_labels(Model *model, LibrarySource *source) {
    Writer writer;
    FILE *stream = writer_begin(&writer);
    size_t count = 0;
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++) {
        const Side *side = model_side(model, kind);
        for (int f = 0; f < side->count; f++) {
            Strings labels = side->fields[f].labels.names.strings;
            for (int i = 0; i < labels.count; i++, count++)
                fprintf(stream, "%s%c%s%c", side->fields[f].columns.name, '\0', labels.items[i], '\0');
        }
    }
    const char *labels = writer_finish(&writer, &model->arena);
    library_add_bytes(model, source, "qas_labels", labels, writer.length);
    library_add_size(model, source, "qas_label_count", count);
    if (count)
        export(model, source, "index");
    return true;
}

bool library_plan(Model *model, LibrarySource *source) {
    static bool (*const planners[])(Model *, LibrarySource *) = {
        plan_basics, plan_prediction, plan_measure, plan_bounds, plan_jacobian, plan_distance, plan_labels,
    };
    for (int i = 0; i < COUNT_OF(planners); i++)
        if (!planners[i](model, source))
            return false;
    return true;
}

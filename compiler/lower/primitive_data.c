/* Primitives that give arrays which are known while compiling, but too large to be instructions. Each bundle
 * is made once for the program, and its arrays become arguments of the trace, as fitted ones do. */
#include "graph/derivation.h"
#include "lower/primitive.h"

#include <libgen.h>
#include <string.h>

static int find_bundle(const Program *program, const char *key) {
    for (int i = 0; i < program->bundles.count; i++)
        if (strcmp(program->bundles.items[i]->key, key) == 0)
            return i;
    return -1;
}

static Value array_value(const PrimitiveCall *call, int bundle, const StoredTensor *array) {
    Evaluator *ev = call->ev;
    if (!array->rank) {
        double number = array->values[0];
        return value_number(
            number, number >= 0 && number <= MAX_ELEMENTS && number == (int)number ? SCALAR_INT : SCALAR_F64);
    }
    for (int i = 0; i < ev->tensors.count; i++)
        if (ev->tensors.items[i].given == array)
            return value_of_node(ev, ev->tensors.items[i].node, CLASS_DOUBLE);
    Type type = type_scalar(SCALAR_F64);
    for (int axis = array->rank - 1; axis >= 0; axis--)
        type = checked_stack(ev, type, (int64_t)array->shape[axis], call->span);
    TensorPlan tensor = {.name = bundle_tensor_name(ev->arena, bundle, array->name),
                         .node = builder_argument(call->builder, type, ROLE_FIXED),
                         .fitter = "given",
                         .given = array,
                         .span = call->span};
    return value_of_node(ev, VECTOR_PUSH(ev->arena, &ev->tensors, tensor).node, CLASS_DOUBLE);
}

static Value bundle_value(const PrimitiveCall *call, int position) {
    Evaluator *ev = call->ev;
    if (call->builder != &ev->trace)
        FAIL(ev, call->span, "a function with a derivative cannot read the arrays of a file");
    const Bundle *bundle = ev->program->bundles.items[position];
    Values items = values_new(ev->arena, bundle->arrays.count + 1);
    const char **names = ARENA_ARRAY(ev->arena, const char *, items.count);
    names[0] = "names";
    items.items[0] = value_texts(ev->arena, bundle->names);
    for (int i = 0; i < bundle->arrays.count; i++) {
        names[i + 1] = bundle->arrays.items[i].name;
        items.items[i + 1] = array_value(call, position, &bundle->arrays.items[i]);
    }
    return value_record(ev->arena, names, items);
}

static int keep_bundle(Program *program, Bundle bundle) {
    bundle.key = arena_string(program->arena, bundle.key);
    VECTOR_PUSH(program->arena, &program->bundles,
                (Bundle *)arena_copy(program->arena, &bundle, sizeof bundle));
    return program->bundles.count - 1;
}

static int read_bundle(const PrimitiveCall *call, const char *key, const char *format, const char *path,
                       const char *option) {
    static const struct {
        const char *name;
        bool (*read)(const BundleFile *file);
    } formats[] = {{"edges", edge_list_read}, {"newick", newick_read}, {"mesh", mesh_read}};
    Evaluator *ev = call->ev;
    if (ev->program->is_restored)
        FAIL(ev, call->span, "the fitted file does not carry `%s`", path);
    for (int i = 0; i < COUNT_OF(formats); i++) {
        if (strcmp(formats[i].name, format) != 0)
            continue;
        Arena scratch = {0};
        Bundle bundle = {.key = key};
        bool is_read = formats[i].read(
            &(BundleFile){&bundle, ev->program->arena, &scratch, ev->diagnostics, path, option});
        arena_free(&scratch);
        if (!is_read)
            evaluator_abandon(ev);
        return keep_bundle(ev->program, bundle);
    }
    FAIL(ev, call->span, "there is no file format `%s`", format);
}

static Value load(const PrimitiveCall *call) {
    enum { FORMAT, PATH, OPTION };
    Evaluator *ev = call->ev;
    const char *format = value_to_text(ev, call->arguments[FORMAT], "`format`", call->span),
               *path = value_to_text(ev, call->arguments[PATH], "`path`", call->span),
               *option = value_to_text(ev, call->arguments[OPTION], "`option`", call->span);
    Span origin = call->arguments[PATH].origin;
    const Source *source = evaluator_place(ev, origin.source ? origin : call->span).source;
    /* The key has the source's number and not its folder, which a fitted file does not keep. */
    int number = ev->program->sources.count - 1;
    while (number >= 0 && ev->program->sources.items[number] != source)
        number--;
    const char *key = arena_format(ev->arena, "%s(%s) of %s in source %d", format, option, path, number),
               *folder = dirname(arena_string(ev->arena, source->name));
    if (path[0] != '/' && (strcmp(folder, ".") != 0 || strcmp(path, "-") == 0))
        path = arena_format(ev->arena, "%s/%s", folder, path);
    int position = find_bundle(ev->program, key);
    return bundle_value(call, position >= 0 ? position : read_bundle(call, key, format, path, option));
}

static const TensorPlan *given_tensor(const PrimitiveCall *call, Value value) {
    const TensorPlans tensors = call->ev->tensors;
    for (int i = 0; i < tensors.count && value.kind == VALUE_NODE; i++)
        if (tensors.items[i].given && tensors.items[i].node == value.node.node)
            return &tensors.items[i];
    FAIL(call->ev, call->span, "`derive` takes arrays just as `load` or `derive` gave them");
}

static Value derive(const PrimitiveCall *call) {
    enum { METHOD, COUNT, INPUTS };
    Evaluator *ev = call->ev;
    const char *method = value_to_text(ev, call->arguments[METHOD], "`method`", call->span);
    Values inputs = value_to_items(ev, call->arguments[INPUTS], "`inputs`", call->span);
    Arena scratch = {0};
    Bundle bundle = {0};
    Derivation job = {.result = &bundle,
                      .arena = ev->program->arena,
                      .scratch = &scratch,
                      .count = value_to_int(ev, call->arguments[COUNT], 0, "`count`", call->span)};
    bundle.key = arena_format(ev->arena, "%s(%d) of", method, job.count);
    for (int i = 0; i < MIN(inputs.count, MAX_DERIVATION_INPUTS); i++) {
        const TensorPlan *input = given_tensor(call, inputs.items[i]);
        job.inputs[i] = *input->given;
        bundle.key = arena_format(ev->arena, "%s %s", bundle.key, input->name);
    }
    int position = find_bundle(ev->program, bundle.key);
    if (position >= 0)
        return bundle_value(call, position);
    /* The methods trust their inputs, and a fitted file's could be anything. */
    if (ev->program->is_restored)
        FAIL(ev, call->span, "the fitted file does not carry the %s", method);
    const char *failure = derivation_run(&job, method, inputs.count);
    arena_free(&scratch);
    if (failure)
        FAIL(ev, call->span, "cannot derive the %s: %s", method, failure);
    return bundle_value(call, keep_bundle(ev->program, bundle));
}

static Value find_text(const PrimitiveCall *call) {
    Values items = value_to_items(call->ev, call->arguments[0], "`items`", call->span);
    const char *wanted = value_to_text(call->ev, call->arguments[1], "`wanted`", call->span);
    for (int i = 0; i < items.count; i++)
        if (items.items[i].kind == VALUE_TEXT && strcmp(items.items[i].text, wanted) == 0)
            return value_int(i);
    return value_int(-1);
}

const PrimitiveEntry data_primitives[] = {
    {"load", load, 3, 0},
    {"derive", derive, 3, 0},
    {"find_text", find_text, 2, 0},
    {0},
};

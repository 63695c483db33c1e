/* A stand-in's settings, and the functions that the library derives from them; see stdlib/stand_ins.qas. */
#include "fit/known.h"

#include "ir/rewrite.h"

#include <libgen.h>
#include <sys/stat.h>

typedef struct Description {
    Known *known;
    Node *answer, *draw, *image;
} Description;

static Value written_function(const Trace *trace) {
    return member_find(trace->evaluator, trace->signature.settings, "approximates");
}

bool model_is_stand_in(const Model *model) {
    Value function = written_function(model->trace);
    return function.kind == VALUE_FUNCTION ||
           (function.kind == VALUE_OBJECT && object_extends(function.object, "extern"));
}

static Span place_of(const Known *known, Value value) {
    return value.origin.source && !value.origin.source->is_library ? value.origin
                                                                   : known->model->declaration->span;
}

/* It always has a slash, so that the loader does not search for it. */
static const char *path_beside_source(const Known *known, Value path) {
    Arena *arena = &known->model->arena;
    return path.text[0] == '/'
               ? path.text
               : arena_format(arena, "%s/%s",
                              dirname(arena_string(arena, place_of(known, path).source->name)), path.text);
}

static Extern extern_from(const Known *known, Value record) {
    Value library = record_field(record, "library");
    if (library.kind == VALUE_NONE)
        return (Extern){0};
    return (Extern){.library = path_beside_source(known, library),
                    .symbol = record_field(record, "symbol").text,
                    .span = place_of(known, library),
                    .is_threadsafe = record_field(record, "is_threadsafe").number.value};
}

static void read_settings(Evaluator *ev, Known *known, Value source, Value target, Span span) {
    Values plans = known->trace->signature.plans;
    Value settings = call_library(ev, "stand_in", VALUES(source, target, value_list(plans)), span);
    known->tolerance = record_field(settings, "tolerance").number.value;
    known->coverage = record_field(settings, "coverage").number.value;
    known->function = extern_from(known, record_field(settings, "function"));
    known->draw = extern_from(known, record_field(settings, "draw"));
    Values files = record_field(settings, "file").list.items,
           grows = record_field(settings, "grows").list.items;
    known->file = files.count ? path_beside_source(known, files.items[0]) : NULL;
    known->grows = ARENA_ARRAY(ev->arena, bool, plans.count);
    for (int i = 0; i < plans.count; i++)
        known->grows[i] = grows.items[i].number.value;
}

static Value answer_to(Evaluator *ev, const Known *known, Value source, Value target) {
    Value function = written_function(known->trace);
    Span span = place_of(known, function);
    Value arguments = call_library(ev, "stand_in_arguments",
                                   VALUES(source, value_of_node(ev, known->trace->x, CLASS_DOUBLE),
                                          value_int(function.function.definition->parameters.count)),
                                   span);
    Value result = call_value(ev, function, arguments_given(ev, arguments.list.items, span));
    return call_library(ev, "stand_in_answer", VALUES(target, result, function), span);
}

static void describe(Evaluator *ev, void *argument) {
    Description *found = argument;
    Known *known = found->known;
    const Signature *signature = &known->trace->signature;
    Value source = signature->sides[SIDE_SOURCE].space, target = signature->sides[SIDE_TARGET].space;
    Span span = signature->declaration->span;
    read_settings(ev, known, source, target, span);
    if (!known->function.library)
        found->answer = value_to_node(ev, answer_to(ev, known, source, target), CLASS_DOUBLE, span);
    int earlier = ev->draws.count;
    if (!known->draw.library && !known->file)
        found->draw =
            value_to_node(ev, call_library(ev, "stand_in_draw", VALUES(source), span), CLASS_DOUBLE, span);
    for (int i = earlier; i < ev->draws.count; i++)
        VECTOR_PUSH(ev->arena, &known->draws, ev->draws.items[i]);
    Value y = value_of_node(ev, known->trace->y, CLASS_DOUBLE);
    found->image =
        value_to_node(ev, call_library(ev, "stand_in_image", VALUES(target, y), span), CLASS_DOUBLE, span);
}

/* Of the inputs, and of the arrays that come from files. */
static bool extract(const Known *known, const IrFunction **function, const char *name, Nodes inputs,
                    Node *output) {
    Evaluator *ev = known->trace->evaluator;
    Nodes given = {0};
    for (int i = 0; i < known->given.count; i++)
        VECTOR_PUSH(ev->arena, &given, known->given.items[i].node);
    *function = output ? ir_extract(ev->arena, name, ev->trace.function, inputs, given, NODES(output)) : NULL;
    if (output && !*function)
        diagnostic_error(ev->diagnostics, known->model->declaration->span,
                         "a stand-in's %s cannot depend on anything that is fitted or random", name);
    return !output || *function;
}

bool known_describe(Known *known, Model *model) {
    const Trace *trace = model_trace(model, RECIPE_OF({.plan = 0, .share = 1}), false);
    *known = (Known){.model = model, .trace = trace};
    Description found = {.known = known};
    if (!trace || !evaluator_try(trace->evaluator, model->declaration->span, describe, &found))
        return false;
    TensorPlans tensors = trace->evaluator->tensors;
    for (int i = 0; i < tensors.count; i++)
        if (tensors.items[i].given)
            VECTOR_PUSH(&model->arena, &known->given, tensors.items[i]);
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++)
        known->widths[kind] = (size_t)trace->signature.sides[kind].width;
    known->image_width = (size_t)type_elements(found.image->type);
    return extract(known, &known->answering, "function", NODES(INPUT_NODES(trace)), found.answer) &&
           extract(known, &known->drawing, "inputs", known->draws, found.draw) &&
           extract(known, &known->reading, "source", NODES(INPUT_NODES(trace)), trace->source) &&
           extract(known, &known->imaging, "target", NODES(trace->y), found.image);
}

bool known_files_spare(Model *model, const char *path) {
    struct stat output, input;
    Known known;
    if (!model->trace || !model_is_stand_in(model) || stat(path, &output) != 0)
        return true;
    if (!known_describe(&known, model))
        return false;
    const char *const files[] = {known.file, known.function.library, known.draw.library};
    for (int i = 0; i < COUNT_OF(files); i++) {
        if (files[i] && stat(files[i], &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino) {
            diagnostic_error(model->diagnostics, (Span){0}, "the output would replace the input `%s`", path);
            return false;
        }
    }
    return true;
}

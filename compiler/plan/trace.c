#include "plan/trace.h"

#include "ir/passes.h"
#include "plan/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static Value row_argument(Evaluator *ev, const Side *side, Node **node) {
    *node = builder_argument(&ev->trace, type_vector(SCALAR_F64, side->width), ROLE_ROW);
    return value_of_node(ev, *node, CLASS_DOUBLE);
}

/* NULL for an empty list. */
static Node *optional_node(Evaluator *ev, Value outputs, const char *name, Span span) {
    Value value = member_get(ev, outputs, name, span);
    if (value.kind == VALUE_LIST && !value.list.items.count)
        return NULL;
    return value_to_node(ev, value, CLASS_DOUBLE, span);
}

static Node *named_node(Evaluator *ev, Value outputs, const char *name, Span span) {
    Value value = member_get(ev, outputs, name, span);
    return value_to_node(ev, value,
                         value_class(ev, value, span) == CLASS_SINGLE ? CLASS_SINGLE : CLASS_DOUBLE, span);
}

static bool has_type(const Node *node, Type type) {
    return node && type_equal(node->type, type);
}

/* A user's space, or the library in a fitted file, could give anything. */
static bool shapes_fit(const Trace *trace) {
    const Side *target = &trace->signature.sides[SIDE_TARGET];
    int labels = 0, atoms = trace->weights && trace->weights->type.rank ? trace->weights->type.sizes[0] : 0;
    for (int i = 0; i < target->count; i++)
        labels += field_choices(&target->fields[i]).count;
    return has_type(trace->prediction, trace->y->type) && has_type(trace->loss, type_scalar(SCALAR_F64)) &&
           has_type(trace->criterion, trace->loss->type) &&
           has_type(trace->seen_features, trace->features->type) &&
           has_type(trace->trivial_errors, type_vector(SCALAR_F64, 1 + target->count)) &&
           has_type(trace->errors, type_vector(SCALAR_F64, 1 + target->count + trace->score_names.count)) &&
           (!trace->shares || has_type(trace->shares, type_vector(SCALAR_F64, labels))) &&
           (!trace->weights || (has_type(trace->weights, type_vector(SCALAR_F64, atoms)) &&
                                has_type(trace->atoms, type_stacked(trace->y->type, atoms))));
}

static Value plans_of_recipe(Evaluator *ev, const Signature *signature, Recipe recipe) {
    Span span = signature->declaration->span;
    Values plans = values_new(ev->arena, recipe.count);
    for (int i = 0; i < recipe.count; i++) {
        const Ingredient *ingredient = &recipe.items[i];
        Values knobs = values_new(ev->arena, ingredient->knobs ? ingredient->knob_names.count : 0);
        for (int k = 0; ingredient->knobs && k < knobs.count; k++) {
            double knob = ingredient->knobs[k];
            knobs.items[k] =
                value_number(knob, knob == floor(knob) && fabs(knob) < INT32_MAX ? SCALAR_INT : SCALAR_F64);
        }
        plans.items[i] = call_library(
            ev, "ingredient",
            VALUES(value_row(ev, value_list(signature->plans), value_int(ingredient->plan), span),
                   value_number(ingredient->share, SCALAR_F64),
                   value_record(ev->arena, ingredient->knob_names.items, knobs)),
            span);
    }
    return value_list(plans);
}

static void read_lesson(Evaluator *ev, Trace *trace, Value lesson, Span span) {
    if (!member_exists(lesson, "method"))
        return;
    trace->lesson.method = value_to_text(ev, member_get(ev, lesson, "method", span), "`method`", span);
    trace->lesson.knobs = member_get(ev, lesson, "knobs", span);
    trace->lesson.inputs = optional_node(ev, lesson, "inputs", span);
    trace->lesson.aims = optional_node(ev, lesson, "aims", span);
    trace->lesson.piece = optional_node(ev, lesson, "piece", span);
    Values subjects = value_to_items(ev, member_get(ev, lesson, "subjects", span), "the subjects", span);
    int64_t width = 0;
    for (int i = 0; i < subjects.count; i++)
        width += VECTOR_PUSH(ev->arena, &trace->lesson.subjects,
                             value_to_int(ev, subjects.items[i], 1, "a subject's width", span));
    if (!trace->lesson.inputs || !trace->lesson.piece || !trace->lesson.aims ||
        width != type_elements(trace->lesson.aims->type))
        FAIL(ev, span, "a learner needs features, and something to be taught");
    trace->lesson.piece_count =
        value_to_int(ev, member_get(ev, lesson, "piece_count", span), 1, "the count of pieces", span);
}

static void run_pipeline(Evaluator *ev, void *argument) {
    Trace *trace = argument;
    const Side *source = &trace->signature.sides[SIDE_SOURCE], *target = &trace->signature.sides[SIDE_TARGET];
    Span span = trace->signature.declaration->span;
    trace->plans = plans_of_recipe(ev, &trace->signature, trace->recipe);
    Value x = row_argument(ev, source, &trace->x), y = row_argument(ev, target, &trace->y);
    ev->is_single = trace->is_single;
    ev->pool = builder_argument(&ev->trace, type_vector(SCALAR_F64, SIZE_RAGGED), ROLE_POOL);
    ev->pool_size = builder_argument(&ev->trace, type_scalar(SCALAR_INT), ROLE_POOL);
    ev->progress = builder_argument(&ev->trace, type_scalar(SCALAR_F64), ROLE_ROW);
    Value written_y = y;
    x = row_on_fitted_grids(ev, source, x, span);
    y = row_on_fitted_grids(ev, target, y, span);
    Value outputs =
        call_library(ev, "pipeline", VALUES(source->space, target->space, trace->plans, x, y), span);
    trace->outputs = outputs = outputs_on_moved_grids(ev, target, written_y, outputs, span);
    trace->source = named_node(ev, outputs, "source", span);
    trace->target = named_node(ev, outputs, "target", span);
    trace->features = named_node(ev, outputs, "features", span);
    trace->label = named_node(ev, outputs, "label", span);
    trace->loss = named_node(ev, outputs, "loss", span);
    trace->criterion = named_node(ev, outputs, "criterion", span);
    trace->seen_features = named_node(ev, outputs, "seen_features", span);
    trace->opinion = named_node(ev, outputs, "opinion", span);
    read_lesson(ev, trace, member_get(ev, outputs, "lesson", span), span);
    trace->prediction = named_node(ev, outputs, "prediction", span);
    trace->errors = named_node(ev, outputs, "errors", span);
    trace->trivial_errors = named_node(ev, outputs, "trivial_errors", span);
    trace->shares = optional_node(ev, outputs, "shares", span);
    trace->weights = optional_node(ev, outputs, "weights", span);
    trace->atoms = optional_node(ev, outputs, "atoms", span);
    Values names = value_to_items(ev, member_get(ev, outputs, "score_names", span), "the scores", span);
    for (int i = 0; i < names.count; i++)
        VECTOR_PUSH(ev->arena, &trace->score_names,
                    value_to_text(ev, names.items[i], "a score's name", span));
    if (!shapes_fit(trace))
        FAIL(ev, span, "in the target, `write` must give `width` numbers and `distance` must give one");
}

typedef enum TensorKind { TENSOR_GIVEN, TENSOR_FITTED, TENSOR_TRAINED, TENSOR_TAUGHT } TensorKind;

static TensorKind kind_of(const TensorPlan *tensor) {
    if (tensor->given || !tensor->fitter)
        return tensor->given ? TENSOR_GIVEN : TENSOR_TRAINED;
    return strcmp(tensor->fitter, "taught") == 0 ? TENSOR_TAUGHT : TENSOR_FITTED;
}

static void order_tensors(Arena *arena, Trace *trace) {
    TensorPlans found = trace->evaluator->tensors;
    for (TensorKind kind = TENSOR_GIVEN; kind <= TENSOR_TAUGHT; kind++) {
        trace->given_count = trace->state_count;
        trace->state_count = trace->trained_end;
        trace->trained_end = trace->tensors.count;
        for (int i = 0; i < found.count; i++) {
            if (kind == kind_of(&found.items[i])) {
                VECTOR_PUSH(arena, &trace->tensors, found.items[i]);
                VECTOR_PUSH(arena, &trace->tensor_nodes, found.items[i].node);
            }
        }
    }
}

Trace *trace_new(Arena *arena, Program *program, const Declaration *model, const Binding bindings[SIDE_COUNT],
                 Recipe recipe, bool is_single) {
    Trace *trace = ARENA_NEW(arena, Trace);
    *trace = (Trace){.evaluator = evaluator_new(arena, program, model->name), .is_single = is_single};
    for (int i = 0; i < recipe.count; i++)
        VECTOR_PUSH(arena, &trace->recipe, recipe.items[i]);
    if (!signature_evaluate(&trace->signature, trace->evaluator, model, bindings) ||
        !evaluator_try(trace->evaluator, model->span, run_pipeline, trace))
        return NULL;
    order_tensors(arena, trace);
    return trace;
}

IrFunction *trace_extract(const Trace *trace, const char *name, Nodes inputs, int tensor_count,
                          Nodes outputs) {
    Evaluator *ev = trace->evaluator;
    IrFunction *function = ir_extract(ev->arena, name, ev->trace.function, inputs,
                                      (Nodes){trace->tensor_nodes.items, tensor_count, 0}, outputs);
    if (!function)
        diagnostic_error(ev->diagnostics, trace->signature.declaration->span,
                         "this model's `%s` depends on something that is not known by then", name)
            ->help =
            "features and `state` cannot use a `param`, and a `param` cannot start from a single row";
    return function;
}

Value trace_ask(const Trace *trace, const char *hook, Value plans) {
    const Side *sides = trace->signature.sides;
    return ask_library(trace->evaluator, hook,
                       VALUES(sides[SIDE_SOURCE].space, sides[SIDE_TARGET].space, plans),
                       trace->signature.declaration->span);
}

Value trace_plan(const Trace *trace) {
    return trace->plans.list.items.items[0];
}

typedef struct RecipeJob {
    const Signature *signature;
    Recipe recipe;
    Value plans;
} RecipeJob;

static void evaluate_recipe(Evaluator *ev, void *argument) {
    RecipeJob *job = argument;
    job->plans = plans_of_recipe(ev, job->signature, job->recipe);
}

Value trace_recipe(const Trace *trace, Recipe recipe) {
    RecipeJob job = {&trace->signature, recipe, {0}};
    evaluator_try(trace->evaluator, trace->signature.declaration->span, evaluate_recipe, &job);
    return job.plans;
}

double trace_flops(const Trace *trace) {
    Arena *arena = trace->evaluator->arena;
    const IrFunction *predict = trace_extract(trace, "predict", NODES(INPUT_NODES(trace)),
                                              trace->tensors.count, NODES(trace->prediction));
    return predict ? ir_flops(pass_prune(arena, pass_batch(arena, predict, PACKING_NONE).rows)) : INFINITY;
}

/* See `member_stage` in stdlib/model.qas. */
const char *tensor_name_in_member(Arena *arena, const char *name, int *member) {
    size_t mark = strcspn(name, "~.");
    char *rest = NULL;
    *member = name[mark] == '~' ? (int)strtol(name + mark + 1, &rest, 10) : 0;
    return rest ? arena_format(arena, "%.*s%s", (int)mark, name, rest) : name;
}

const char *failure_message(Arena *arena, const Evaluator *ev, int32_t failure) {
    const Reason *reason = &ev->reasons.items[failure / FAILURE_REASON_STEP];
    const char *stage = reason->stage ? strchr(reason->stage, '.') : NULL;
    return stage ? arena_format(arena, "in the field `%.*s`, %s", (int)strcspn(stage + 1, "."), stage + 1,
                                reason->message)
                 : reason->message;
}

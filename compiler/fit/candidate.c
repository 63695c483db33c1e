#include "fit/candidate.h"

#include "ir/rewrite.h"
#include "support/writer.h"

static bool plan_states(Model *model, Candidate *candidate) {
    Arena *arena = &model->arena;
    const Trace *trace = candidate->trace;
    candidate->fitters = ARENA_ARRAY(arena, const Fitter *, trace->state_count);
    candidate->levels = ARENA_ARRAY(arena, int, trace->state_count);
    candidate->setup_outputs = nodes_new(arena, NODES(trace->features, trace->label).items, 2);
    for (int i = trace->given_count; i < trace->state_count; i++) {
        const TensorPlan *state = &trace->tensors.items[i];
        candidate->fitters[i] = fitter_for(state, model->diagnostics);
        if (!candidate->fitters[i])
            return false;
        const bool *is_needed = ir_needed_by(arena, trace->evaluator->trace.function, state->inputs);
        for (int earlier = trace->given_count; earlier < i; earlier++)
            if (is_needed[trace->tensor_nodes.items[earlier]->id])
                candidate->levels[i] = MAX(candidate->levels[i], candidate->levels[earlier] + 1);
        candidate->level_count = MAX(candidate->level_count, candidate->levels[i] + 1);
        for (int input = 0; input < state->inputs.count; input++)
            if (nodes_find(candidate->setup_outputs, state->inputs.items[input]) < 0)
                VECTOR_PUSH(arena, &candidate->setup_outputs, state->inputs.items[input]);
    }
    return true;
}

static Nodes computed_starts(Arena *arena, Candidate *candidate) {
    const Trace *trace = candidate->trace;
    Nodes starts = {0};
    double unused = 0;
    for (int i = trace->state_count; i < trace->tensors.count; i++) {
        Node *start = trace->tensors.items[i].inputs.items[0];
        candidate->trained_size += type_elements(start->type);
        if (!node_is_constant(start, &unused))
            VECTOR_PUSH(arena, &starts, start);
    }
    return starts;
}

/* Which derived values the loss has a gradient in. Those that only the errors use are marked as fixed, since
 * they may come from an iteration that has no derivative. */
static const bool *settle_trained(Arena *arena, Batched batched) {
    const Region *body = batched.rows->body;
    const bool *is_needed = ir_needed_by(arena, batched.rows, (Nodes){body->yields.items, 1, 0});
    int count = batched.prepare->body->yields.count, first = body->parameters.count - count;
    bool *is_trained = ARENA_ARRAY(arena, bool, count);
    for (int i = 0; i < count; i++) {
        Role *role = &batched.rows->roles.items[first + i];
        is_trained[i] = *role == ROLE_TRAINED && is_needed[body->parameters.items[first + i]->id];
        *role = is_trained[i] ? ROLE_TRAINED : ROLE_FIXED;
    }
    return is_trained;
}

static const IrFunction *without_first_output(Arena *arena, const IrFunction *function) {
    Builder builder = builder_begin(arena, function->name);
    Rewriter rewriter = rewriter_new(&builder, function);
    Nodes outputs = rewrite_region(&rewriter, function->body, rewrite_signature(&builder, function));
    return builder_finish(&builder, (Nodes){outputs.items + 1, outputs.count - 1, 0});
}

Candidate *candidate_new(Model *model, const Trace *trace) {
    Arena *arena = &model->arena;
    Candidate *candidate = ARENA_NEW(arena, Candidate);
    candidate->trace = trace;
    if (!trace || !plan_states(model, candidate))
        return NULL;
    const IrFunction **functions = candidate->functions;
    functions[PART_SETUP] = trace_extract(trace, "features", NODES(INPUT_NODES(trace), trace->y),
                                          trace->state_count, candidate->setup_outputs);
    functions[PART_STARTS] =
        trace_extract(trace, "starts", (Nodes){0}, trace->state_count, computed_starts(arena, candidate));
    const IrFunction *judge = trace_extract(
        trace, "loss", NODES(trace->features, trace->label, trace->evaluator->progress), trace->tensors.count,
        NODES(trace->loss, trace->criterion, trace->errors, trace->trivial_errors, trace->point));
    if (!functions[PART_SETUP] || !functions[PART_STARTS] || !judge)
        return NULL;

    Batched batched = pass_batch(arena, judge, PACKING_NONE);
    const bool *is_trained = settle_trained(arena, batched);
    functions[PART_PREPARE] = batched.prepare;
    functions[PART_EVALUATE] = without_first_output(arena, batched.rows);
    functions[PART_GRADIENT] = pass_gradient(arena, batched.rows, model->diagnostics);
    functions[PART_PULLBACK] = pass_pullback(arena, batched.prepare, is_trained, model->diagnostics);
    return functions[PART_GRADIENT] && functions[PART_PULLBACK] ? candidate : NULL;
}

Candidates candidates_new(Model *model) {
    Candidates candidates = {0};
    model->trace = model_trace(model, 0, true);
    bool is_single = model->trace && model->trace->signature.precision != PRECISION_DOUBLE;
    for (int plan = 0; model->trace && plan < model->trace->signature.plans.count; plan++) {
        Candidate *candidate =
            candidate_new(model, plan == 0 && is_single ? model->trace : model_trace(model, plan, is_single));
        if (!candidate)
            return (Candidates){0};
        VECTOR_PUSH(&model->arena, &candidates, candidate);
    }
    return candidates;
}

static KernelSource part_source(Arena *arena, const Candidate *candidate, Part part) {
    static const Schedule schedules[PART_COUNT] = {
        [PART_SETUP] = SCHEDULE_ROW,      [PART_STARTS] = SCHEDULE_SCALAR, [PART_PREPARE] = SCHEDULE_ROW,
        [PART_GRADIENT] = SCHEDULE_BATCH, [PART_PULLBACK] = SCHEDULE_ROW,  [PART_EVALUATE] = SCHEDULE_ROW,
    };
    const IrFunction *function = ir_optimise(arena, candidate->functions[part]);
    /* Setup also runs while later states are still unset, and their failures must not blank its outputs. */
    return (KernelSource){part == PART_SETUP ? pass_unchecked(arena, function) : function, schedules[part],
                          &machines[cpu_detect()]};
}

void candidates_compile(Arena *arena, KernelCache *cache, Candidate *const *candidates, int count,
                        unsigned wanted) {
    int first_new = cache->kernels.count;
    VECTOR(KernelSource) sources = {0};
    for (int i = 0; i < count * PART_COUNT; i++) {
        Candidate *candidate = candidates[i / PART_COUNT];
        Part part = (Part)(i % PART_COUNT);
        if (!(wanted & 1U << part) || candidate->kernels[part])
            continue;
        KernelSource source = part_source(arena, candidate, part);
        Writer writer;
        ir_print(source.function, writer_begin(&writer));
        const char *text = writer_finish(&writer, arena);
        if (strings_find(cache->texts, text) < 0) {
            VECTOR_PUSH(arena, &cache->texts, text);
            VECTOR_PUSH(arena, &cache->kernels, ARENA_NEW(arena, Kernel));
            VECTOR_PUSH(arena, &sources, source);
        }
        candidate->kernels[part] = cache->kernels.items[strings_find(cache->texts, text)];
    }
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < sources.count; i++)
        *cache->kernels.items[first_new + i] = kernel_compile(sources.items[i]);
}

void kernel_cache_free(KernelCache *cache) {
    for (int i = 0; i < cache->kernels.count; i++)
        kernel_free(cache->kernels.items[i]);
}

#include "fit/candidate.h"

#include "ir/hoist.h"
#include "ir/rewrite.h"
#include "support/writer.h"

static bool plan_states(Model *model, Candidate *candidate) {
    Arena *arena = &model->arena;
    const Trace *trace = candidate->trace;
    candidate->fitters = ARENA_ARRAY(arena, const Fitter *, trace->state_count);
    candidate->levels = ARENA_ARRAY(arena, int, trace->state_count);
    Nodes kept = NODES(trace->seen_features, trace->label, trace->lesson.inputs, trace->lesson.aims,
                       trace->lesson.piece);
    candidate->kept_count = trace->lesson.method ? kept.count : SETUP_INPUTS;
    candidate->setup_outputs = nodes_new(arena, kept.items, candidate->kept_count);
    for (int i = trace->given_count; i < trace->state_count; i++) {
        const TensorPlan *state = &trace->tensors.items[i];
        candidate->fitters[i] = fitter_for(state, model->diagnostics);
        if (!candidate->fitters[i])
            return false;
        Nodes seen = nodes_new(arena, state->inputs.items, state->inputs.count);
        if (state->filter)
            VECTOR_PUSH(arena, &seen, state->filter);
        const bool *is_needed = ir_needed_by(arena, trace->evaluator->trace.function, seen);
        for (int earlier = trace->given_count; earlier < i; earlier++)
            if (is_needed[trace->tensor_nodes.items[earlier]->id])
                candidate->levels[i] = MAX(candidate->levels[i], candidate->levels[earlier] + 1);
        candidate->level_count = MAX(candidate->level_count, candidate->levels[i] + 1);
        for (int input = 0; input < seen.count; input++)
            if (nodes_find(candidate->setup_outputs, seen.items[input]) < 0)
                VECTOR_PUSH(arena, &candidate->setup_outputs, seen.items[input]);
    }
    return true;
}

static Nodes computed_starts(Arena *arena, Candidate *candidate) {
    const Trace *trace = candidate->trace;
    Nodes starts = {0};
    double unused = 0;
    for (int i = trace->state_count; i < trace->trained_end; i++) {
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

/* Which derived values depend on the trained tensors. */
static const bool *find_changing(Arena *arena, const IrFunction *prepare) {
    bool *is_trained = ARENA_ARRAY(arena, bool, prepare->roles.count);
    for (int i = 0; i < prepare->roles.count; i++)
        is_trained[i] = prepare->roles.items[i] == ROLE_TRAINED;
    const bool *is_reached = ir_reached_from(arena, prepare, is_trained);
    Nodes derived = prepare->body->yields;
    bool *can_change = ARENA_ARRAY(arena, bool, derived.count);
    for (int i = 0; i < derived.count; i++)
        can_change[i] = is_reached[derived.items[i]->id];
    return can_change;
}

static const IrFunction *with_outputs(Arena *arena, const IrFunction *function, const bool *is_kept) {
    Builder builder = builder_begin(arena, function->name);
    Rewriter rewriter = rewriter_new(&builder, function);
    Nodes outputs = rewrite_region(&rewriter, function->body, rewrite_signature(&builder, function)),
          kept = {0};
    for (int i = 0; i < outputs.count; i++)
        if (is_kept[i])
            VECTOR_PUSH(arena, &kept, outputs.items[i]);
    return builder_finish(&builder, kept);
}

static Hoisted split_loss(Arena *arena, const IrFunction *judge, const bool *can_change) {
    enum { PROGRESS = 2, FIRST_DERIVED };
    bool *changes = ARENA_ARRAY(arena, bool, judge->roles.count);
    for (int i = PROGRESS; i < judge->roles.count; i++)
        changes[i] = i == PROGRESS || can_change[i - FIRST_DERIVED];
    const IrFunction *loss = with_outputs(arena, judge, (bool[]){true, false, false, false, false});
    return pass_hoist(arena, pass_prune(arena, loss), changes);
}

/* Learners' tables are left out, since what follows the features does not read them. */
static Batched judge_of(Arena *arena, const Trace *trace, int tensor_count) {
    const IrFunction *judge = trace_extract(
        trace, "loss", NODES(trace->features, trace->label, trace->evaluator->progress), tensor_count,
        NODES(trace->loss, trace->criterion, trace->opinion, trace->errors, trace->trivial_errors));
    return judge ? pass_batch(arena, judge, PACKING_NONE) : (Batched){0};
}

static Candidate *candidate_from(Arena *arena, const Trace *trace, Batched judge) {
    Candidate *candidate = ARENA_NEW(arena, Candidate);
    candidate->trace = trace;
    candidate->functions[PART_PREPARE] = judge.prepare;
    candidate->functions[PART_EVALUATE] =
        with_outputs(arena, judge.rows, (bool[]){false, true, true, false, false});
    candidate->errors = with_outputs(arena, judge.rows, (bool[]){false, false, false, true, true});
    return candidate;
}

Candidate *candidate_for_judging(Model *model, const Trace *trace) {
    Batched judge = judge_of(&model->arena, trace, trace->state_count);
    return judge.rows ? candidate_from(&model->arena, trace, judge) : NULL;
}

Candidate *candidate_new(Model *model, const Trace *trace) {
    Arena *arena = &model->arena;
    Batched judge = trace ? judge_of(arena, trace, trace->trained_end) : (Batched){0};
    if (!judge.rows)
        return NULL;
    const bool *is_trained = settle_trained(arena, judge);
    Candidate *candidate = candidate_from(arena, trace, judge);
    if (!plan_states(model, candidate))
        return NULL;
    const IrFunction **functions = candidate->functions;
    functions[PART_SETUP] = trace_extract(trace, "features", NODES(INPUT_NODES(trace), trace->y),
                                          trace->state_count, candidate->setup_outputs);
    if (!functions[PART_SETUP] || trace->trained_end == trace->state_count)
        return functions[PART_SETUP] ? candidate : NULL;
    functions[PART_STARTS] =
        trace_extract(trace, "starts", (Nodes){0}, trace->state_count, computed_starts(arena, candidate));
    const bool *can_change = candidate->can_change = find_changing(arena, judge.prepare);
    functions[PART_REFRESH] = with_outputs(arena, judge.prepare, can_change);
    Hoisted loss = split_loss(arena, judge.rows, can_change);
    functions[PART_HOISTED] = loss.steady;
    functions[PART_GRADIENT] = pass_gradient(arena, loss.rest, model->diagnostics);
    functions[PART_PULLBACK] = pass_pullback(arena, judge.prepare, is_trained, model->diagnostics);
    return functions[PART_STARTS] && functions[PART_GRADIENT] && functions[PART_PULLBACK] ? candidate : NULL;
}

bool model_trace_first_plan(Model *model) {
    Recipe first = RECIPE_OF({.plan = 0, .share = 1});
    model->trace = model_trace(model, first, true);
    if (model->trace && model->trace->signature.precision == PRECISION_DOUBLE)
        model->trace = model_trace(model, first, false);
    return model->trace;
}

/* Copying is not arithmetic, so the outputs' size counts too. */
static double run_cost(const IrFunction *function) {
    return ir_flops(function) + (double)block_size(function->body->yields);
}

static KernelSource part_source(Arena *arena, const Candidate *candidate, Part part) {
    static const Schedule schedules[PART_COUNT] = {
        [PART_SETUP] = SCHEDULE_ROW,      [PART_STARTS] = SCHEDULE_SCALAR, [PART_PREPARE] = SCHEDULE_ROW,
        [PART_GRADIENT] = SCHEDULE_BATCH, [PART_PULLBACK] = SCHEDULE_ROW,  [PART_EVALUATE] = SCHEDULE_ROW,
        [PART_ERRORS] = SCHEDULE_ROW,     [PART_REFRESH] = SCHEDULE_ROW,   [PART_HOISTED] = SCHEDULE_BATCH,
    };
    const IrFunction *function = ir_optimise(arena, candidate->functions[part]);
    /* A part that runs only a few dozen times may take longer to vectorise than all its runs would. */
    const double flops_for_each_node = 1000;
    bool is_slight = part == PART_PREPARE && run_cost(function) < flops_for_each_node * function->node_count;
    /* Setup also runs while later states are still unset, and their failures must not blank its outputs. */
    return (KernelSource){part == PART_SETUP ? pass_unchecked(arena, function) : function,
                          is_slight ? SCHEDULE_SCALAR : schedules[part], &machines[cpu_detect()]};
}

typedef struct Compilation {
    KernelSource source;
    Arena arena;
    KernelObject object;
} Compilation;

static void compile_one(void *context, int job, Ranks crew) {
    Compilation *compilation = (Compilation *)context + job;
    if (ranks_is_leader(crew))
        compilation->object = kernel_object_new(&compilation->arena, compilation->source);
}

static void compile_all(Ranks ranks, Compilation *all, int count, Kernel *const *kernels) {
    ranks_run(ranks, count, compile_one, all);
    for (int i = 0; i < count; i++) {
        int owner = ranks_of_job(ranks, i, count).first;
        KernelObject *object = &all[i].object;
        ranks_share(ranks, owner, object, sizeof *object);
        if (owner != ranks.own)
            object->code.data = arena_allocate(&all[i].arena, object->code.size);
        ranks_share(ranks, owner, (void *)object->code.data, object->code.size);
    }
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < count; i++) {
        *kernels[i] = kernel_load(all[i].object);
        arena_free(&all[i].arena);
    }
}

void candidates_compile(Arena *arena, KernelCache *cache, Candidate *const *candidates, int count) {
    int first_new = cache->kernels.count;
    VECTOR(Compilation) fresh = {0};
    for (int i = 0; i < count * PART_COUNT; i++) {
        Candidate *candidate = candidates[i / PART_COUNT];
        Part part = (Part)(i % PART_COUNT);
        if (!candidate->functions[part] || candidate->kernels[part])
            continue;
        KernelSource source = part_source(arena, candidate, part);
        Writer writer;
        ir_print(source.function, writer_begin(&writer));
        const char *text = writer_finish(&writer, arena);
        if (strings_find(cache->texts, text) < 0) {
            VECTOR_PUSH(arena, &cache->texts, text);
            VECTOR_PUSH(arena, &cache->kernels, ARENA_NEW(arena, Kernel));
            VECTOR_PUSH(arena, &fresh, (Compilation){.source = source});
        }
        candidate->kernels[part] = cache->kernels.items[strings_find(cache->texts, text)];
    }
    if (fresh.count)
        compile_all(cache->ranks, fresh.items, fresh.count, cache->kernels.items + first_new);
}

void candidate_compile_errors(Arena *arena, KernelCache *cache, Candidate *candidate) {
    candidate->functions[PART_ERRORS] = candidate->errors;
    candidates_compile(arena, cache, &candidate, 1);
}

void kernel_cache_free(KernelCache *cache) {
    for (int i = 0; i < cache->kernels.count; i++)
        kernel_free(cache->kernels.items[i]);
}

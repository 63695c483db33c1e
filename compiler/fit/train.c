#include "fit/train.h"

#include "fit/chunks.h"
#include "fit/optimisers.h"

#include <math.h>
#include <string.h>

enum { STEPS_BETWEEN_REPORTS = 50 };
static const double peak_rate = 0.01, warm_up_share = 0.03;
static const double seconds_between_states = 1, seconds_to_settle = 0.25;

/* The memory in which a candidate's kernels hand values to each other. */
typedef struct Workspace {
    const Candidate *candidate;
    const Setup *setup;
    char *tensors; /* followed by the totals, as the pullback wants them */
    size_t tensor_bytes, total_bytes;
    char *derived, *refreshed;
    void *work;
    char *features, *labels; /* of the rows to be judged */
} Workspace;

/* If so, they lie in the block of all the derived values as they do in a block of their own. */
static bool changing_values_lead(const Candidate *candidate) {
    for (int i = 0; i < candidate->functions[PART_REFRESH]->body->yields.count; i++)
        if (!candidate->can_change[i])
            return false;
    return true;
}

static Workspace workspace_new(Arena *arena, const Candidate *candidate, const Setup *setup, int rows) {
    const Trace *trace = candidate->trace;
    Workspace space = {
        .candidate = candidate, .setup = setup, .tensor_bytes = tensor_offset(trace, trace->trained_end)};
    const IrFunction *gradient = candidate->functions[PART_GRADIENT];
    for (int i = 0; gradient && i < gradient->totals.count; i++)
        space.total_bytes += block_bytes(gradient->totals.items[i]);
    size_t work_bytes = 0;
    for (Part part = 0; part < PART_COUNT; part++)
        work_bytes = MAX(work_bytes, candidate->kernels[part] ? candidate->kernels[part]->work_bytes : 0);
    space.tensors = block_allocate(arena, space.tensor_bytes + space.total_bytes);
    space.derived = block_allocate(arena, block_size(candidate->functions[PART_PREPARE]->body->yields));
    const IrFunction *refresh = candidate->functions[PART_REFRESH];
    space.refreshed = refresh && !changing_values_lead(candidate)
                          ? block_allocate(arena, block_size(refresh->body->yields))
                          : space.derived;
    space.work = arena_allocate(arena, work_bytes);
    space.features = arena_allocate(arena, (size_t)rows * type_bytes(trace->features->type));
    space.labels = arena_allocate(arena, (size_t)rows * type_bytes(trace->label->type));
    return space;
}

static int32_t run_once(const Workspace *space, Part part, void *out) {
    return space->candidate->kernels[part]->run(1, NULL, space->tensors, out, NULL, space->work);
}

static void initialise(Arena *scratch, const Workspace *space, Random random) {
    const Trace *trace = space->candidate->trace;
    memcpy(space->tensors, space->setup->states, tensor_offset(trace, trace->state_count));
    char *starts =
        block_allocate(scratch, block_size(space->candidate->functions[PART_STARTS]->body->yields));
    run_once(space, PART_STARTS, starts);
    for (int t = trace->state_count; t < trace->trained_end; t++) {
        const TensorPlan *plan = &trace->tensors.items[t];
        double *values = tensor_in(trace, space->tensors, t), constant = 0;
        bool is_constant = node_is_constant(plan->inputs.items[0], &constant);
        for (int64_t i = 0; i < type_elements(plan->node->type); i++)
            values[i] =
                (is_constant ? constant : ((const double *)starts)[i]) + plan->noise * random_normal(&random);
        starts += is_constant ? 0 : block_bytes(plan->node->type);
    }
    run_once(space, PART_PREPARE, space->derived);
}

/* The other derived values stay as they are: a mesh's or a graph's tables would cost more than the step. */
static bool refresh_derived(const Workspace *space) {
    if (run_once(space, PART_REFRESH, space->refreshed))
        return false;
    Nodes derived = space->candidate->functions[PART_PREPARE]->body->yields;
    char *from = space->refreshed, *to = space->derived;
    for (int i = 0; i < derived.count && space->refreshed != space->derived; i++) {
        size_t bytes = block_bytes(derived.items[i]->type),
               moved = space->candidate->can_change[i] ? bytes : 0;
        memcpy(to, from, moved);
        from += moved, to += bytes;
    }
    return true;
}

typedef struct Descent {
    Arena arena;
    Training *training;
    Workspace space;
    Batches batches;
    Watch watch; /* with the ranks that take part */
    Chunks *chunks;
    Optimisers *optimisers;
    Stretch trained; /* those tensors, in the workspace */
    int step;
    uint64_t key; /* of its result; the next is that of its state on the way */
} Descent;

/* The plan, the start and the rows decide the whole descent. */
static uint64_t descent_key(const Descent *descent) {
    const Workspace *space = &descent->space;
    const Training *training = descent->training;
    const Trace *trace = space->candidate->trace;
    uint64_t key = key_with((uint64_t)trace->recipe.items[0].plan, space->tensors, space->tensor_bytes);
    key = KEY_WITH(KEY_WITH(KEY_WITH(key, training->steps), training->weight_decay), training->random);
    return batches_key(&descent->batches, key);
}

/* It holds only until the next step. */
static Stretches descent_state(Arena *arena, Descent *descent) {
    Stretches state = {0};
    VECTOR_PUSH(arena, &state, descent->trained);
    VECTOR_PUSH(arena, &state, (Stretch){&descent->step, sizeof descent->step});
    batches_list_state(&descent->batches, arena, &state);
    optimisers_list_state(descent->optimisers, arena, &state);
    return state;
}

static void keep_state(Descent *descent, double work_start) {
    if (!descent->step || !descent->watch.journal)
        return;
    Arena arena = {0};
    Stretches state = descent_state(&arena, descent);
    if (ranks_is_leader(descent->watch.ranks))
        journal_keep(descent->watch.journal, descent->key + 1, state, work_start);
    arena_free(&arena);
}

/* The gradient is a sum over the batch, not a mean; the optimiser does not depend on its scale. */
static void take_step(Descent *descent, double share, char *gradient) {
    const Workspace *space = &descent->space;
    const Trace *trace = space->candidate->trace;
    double rate = peak_rate * fmin(share / warm_up_share, (1 - share) / (1 - warm_up_share));
    batches_advance(&descent->batches);
    if (!refresh_derived(space))
        return;
    chunks_sum(descent->chunks, space->derived, share);
    if (!run_once(space, PART_PULLBACK, gradient + tensor_offset(trace, trace->state_count)))
        optimisers_step(descent->optimisers, space->tensors, gradient, rate, descent->training->weight_decay);
}

/* An interrupted descent lets its rate fall to zero first, since the weights jitter by as much as the rate.
 * False if it was interrupted. */
static bool descend(Descent *descent) {
    Training *training = descent->training;
    Watch watch = descent->watch;
    /* Laid out like the tensors, of which only the trained ones are written. */
    char *gradient = block_allocate(&descent->arena, descent->space.tensor_bytes);
    bool is_resumed = watch_recall(watch, descent->key + 1, descent_state(&descent->arena, descent)),
         is_interrupted = false;
    double start = clock_seconds(), work_start = is_resumed ? -INFINITY : start, kept = start;
    double deadline = training->deadline, share = 0, first_share = (double)descent->step / training->steps;
    for (; descent->step < training->steps && share < 1; descent->step++) {
        double now = clock_seconds();
        bool is_due = now > kept + seconds_between_states;
        RANKS_AGREE(watch.ranks, is_due);
        if (!is_interrupted && (watch_is_interrupted(watch) || is_due)) {
            is_interrupted = watch_is_interrupted(watch);
            keep_state(descent, is_interrupted ? -INFINITY : work_start);
            kept = now = clock_seconds();
            if (is_interrupted)
                start = now, deadline = fmin(deadline, now + seconds_to_settle),
                first_share = fmax(share, first_share);
        }
        double time_share = descent->step == 0 ? 0
                                               : first_share + (1 - first_share) * (now - start) /
                                                                   fmax(deadline - start, 1e-9);
        share = fmin(1, fmax((descent->step + 0.5) / training->steps, time_share));
        if (isfinite(deadline))
            RANKS_AGREE(watch.ranks, share);
        take_step(descent, share, gradient);
        if (training->progress && descent->step % STEPS_BETWEEN_REPORTS == 0)
            training->progress(training->context, share);
    }
    return !is_interrupted;
}

void *train(Arena *arena, const Candidate *candidate, const Setup *setup, const Fold *fold,
            Training *training) {
    Descent descent = {.training = training, .watch = training->watch};
    Arena *scratch = &descent.arena;
    Journal *journal = training->watch.journal;
    int batch_rows =
        (int)MIN(BATCH_ROWS, training->store ? training->store->rows.count : (size_t)fold->training_count);
    Ranks crew = descent.watch.ranks = chunks_crew(candidate, batch_rows, training->watch.ranks);
    if (!ranks_include_own(crew))
        return NULL;
    double start = clock_seconds();
    descent.batches =
        batches_new(scratch, candidate, setup, fold, training->store, random_keyed(training->random, 1));
    descent.space = workspace_new(scratch, candidate, setup, 0);
    initialise(scratch, &descent.space, training->random);
    descent.chunks =
        chunks_new(scratch, &descent.batches, crew, descent.space.tensors + descent.space.tensor_bytes);
    descent.optimisers = optimisers_new(scratch, candidate->trace, crew);
    size_t states = tensor_offset(candidate->trace, candidate->trace->state_count);
    descent.trained = (Stretch){descent.space.tensors + states, descent.space.tensor_bytes - states};
    descent.key = journal ? descent_key(&descent) : 0;

    Stretches result = {(Stretch[]){descent.trained, {&descent.step, sizeof descent.step}}, 2, 0};
    if (!watch_recall(descent.watch, descent.key, result) && descend(&descent) && ranks_is_leader(crew)) {
        journal_forget(journal, descent.key + 1);
        journal_keep(journal, descent.key, result, start);
    }
    training->steps = descent.step;
    void *tensors = arena_copy(arena, descent.trained.start, descent.trained.bytes);
    arena_free(scratch);
    return tensors;
}

static void make_failures_infinite(double *values, size_t count, bool have_all_failed) {
    for (size_t i = 0; i < count; i++)
        values[i] = have_all_failed || isnan(values[i]) ? INFINITY : values[i];
}

static size_t width_of(const Node *node) {
    return (size_t)type_elements(node->type);
}

Measurements measurements_new(Arena *arena, const Trace *trace, int row_count) {
    size_t rows = (size_t)row_count;
    return (Measurements){ARENA_ARRAY(arena, double, rows),
                          ARENA_ARRAY(arena, double, rows *width_of(trace->opinion))};
}

Measurements measurements_from(Measurements all, const Trace *trace, int first_row) {
    size_t row = (size_t)first_row;
    return (Measurements){all.losses + row, all.opinions + row * width_of(trace->opinion)};
}

/* Runs a part that has two outputs. False if the tensors cannot be used at all. */
static bool judge_rows(Part part, const Candidate *candidate, const Setup *setup, const void *trained,
                       const int *rows, int count, double *first, double *second) {
    const Trace *trace = candidate->trace;
    Arena scratch = {0};
    Workspace space = workspace_new(&scratch, candidate, setup, count);
    size_t states = tensor_offset(trace, trace->state_count);
    memcpy(space.tensors, setup->states, states);
    if (trained)
        memcpy(space.tensors + states, trained, space.tensor_bytes - states);
    size_t *picks = ARENA_ARRAY(&scratch, size_t, count);
    for (int i = 0; i < count; i++)
        picks[i] = (size_t)rows[i];
    setup_copy_rows(setup, trace, picks, count, space.features, space.labels);
    bool has_failed = run_once(&space, PART_PREPARE, space.derived);
    void *columns[] = {space.features, space.labels, ARENA_ARRAY(&scratch, double, count), first, second};
    candidate->kernels[part]->run((size_t)count, columns, space.derived, NULL, NULL, space.work);
    arena_free(&scratch);
    return !has_failed;
}

void measure(const Candidate *candidate, const Setup *setup, const void *trained, const int *rows, int count,
             Measurements found) {
    bool has_run =
        judge_rows(PART_EVALUATE, candidate, setup, trained, rows, count, found.losses, found.opinions);
    make_failures_infinite(found.losses, (size_t)count, !has_run);
}

void measure_errors(const Candidate *candidate, const Setup *setup, const void *trained, const int *rows,
                    int count, RowErrors found) {
    bool has_run =
        judge_rows(PART_ERRORS, candidate, setup, trained, rows, count, found.errors, found.trivial_errors);
    /* Where the whole distance is a number, a field's NaN means that its label is blank. */
    for (size_t row = 0, width = width_of(candidate->trace->errors); row < (size_t)count; row++)
        if (!has_run || isnan(found.errors[row * width]))
            make_failures_infinite(found.errors + row * width, width, !has_run);
}

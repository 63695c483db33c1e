/* Fitting the states, in rounds, since each may be computed from earlier ones. */
#include "fit/batches.h"
#include "model/bundles.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

/* If no row passes, the state matters to none, and any will do. */
static Fold rows_passing(Arena *arena, const Fold *fold, const int32_t *passes) {
    Fold kept = {.training = ARENA_ARRAY(arena, int, fold->training_count)};
    for (int i = 0; i < fold->training_count; i++)
        if (passes[fold->training[i]])
            kept.training[kept.training_count++] = fold->training[i];
    return kept.training_count ? kept : *fold;
}

/* A state's draws depend on its name alone, so that plans with the same features get the same ones. */
static void fit_state(const Candidate *candidate, const Setup *setup, const Fold *fold, int state,
                      void *const *outputs, uint64_t seed) {
    const TensorPlan *plan = &candidate->trace->tensors.items[state];
    Random random = random_keyed(random_from_seed(~seed), XXH3_64bits(plan->name, strlen(plan->name)));
    Arena scratch = {0};
    Fold rows = plan->filter ? rows_passing(&scratch, fold,
                                            outputs[nodes_find(candidate->setup_outputs, plan->filter)])
                             : *fold;
    Sample inputs[MAX_FITTER_INPUTS];
    for (int i = 0; i < plan->inputs.count; i++)
        inputs[i] = (Sample){outputs[nodes_find(candidate->setup_outputs, plan->inputs.items[i])],
                             (size_t)type_elements(plan->inputs.items[i]->type), rows.training,
                             rows.training_count, random};
    candidate->fitters[state]->run(inputs, tensor_in(candidate->trace, setup->states, state),
                                   (size_t)type_elements(plan->node->type));
    arena_free(&scratch);
}

static void run_on_rows(const Candidate *candidate, const Dataset *dataset, const void *states,
                        void *const *outputs) {
    enum { CHUNK_ROWS = 512 };
    const Trace *trace = candidate->trace;
    const Kernel *kernel = candidate->kernels[PART_SETUP];
    size_t rows = (size_t)dataset->rows.count;
#pragma omp parallel
    {
        Arena scratch = {0};
        void *work = arena_allocate(&scratch, kernel->work_bytes);
        void **columns = ARENA_ARRAY(&scratch, void *, DATASET_COLUMN_COUNT + candidate->setup_outputs.count);
#pragma omp for schedule(dynamic)
        for (size_t start = 0; start < rows; start += CHUNK_ROWS) {
            void *given[] = {
                INPUT_COLUMNS(dataset->values[SIDE_SOURCE] + start * (size_t)type_elements(trace->x->type),
                              dataset->pool),
                dataset->values[SIDE_TARGET] + start * (size_t)type_elements(trace->y->type)};
            memcpy(columns, given, sizeof given);
            for (int i = 0; i < candidate->setup_outputs.count; i++)
                columns[DATASET_COLUMN_COUNT + i] =
                    (char *)outputs[i] + start * type_bytes(candidate->setup_outputs.items[i]->type);
            kernel->run(MIN(CHUNK_ROWS, rows - start), columns, states, NULL, NULL, work);
        }
        arena_free(&scratch);
    }
}

Setup setup_new(Arena *arena, const Candidate *candidate, const Dataset *dataset, const Fold *fold) {
    const Trace *trace = candidate->trace;
    Arena scratch = {0};
    void **outputs = ARENA_ARRAY(&scratch, void *, candidate->setup_outputs.count);
    for (int i = 0; i < candidate->setup_outputs.count; i++)
        outputs[i] =
            arena_allocate(i < candidate->kept_count ? arena : &scratch,
                           (size_t)dataset->rows.count * type_bytes(candidate->setup_outputs.items[i]->type));
    Setup setup = {.states = block_with_given(arena, trace->tensors, trace->state_count),
                   .features = outputs[SETUP_FEATURES],
                   .labels = outputs[SETUP_LABEL]};
    if (trace->lesson.method)
        setup.inputs = outputs[SETUP_INPUTS], setup.aims = outputs[SETUP_AIMS],
        setup.pieces = outputs[SETUP_PIECE];
    for (int level = 0; level <= candidate->level_count; level++) {
        run_on_rows(candidate, dataset, setup.states, outputs);
#pragma omp parallel for schedule(dynamic)
        for (int state = trace->given_count; state < trace->state_count; state++)
            if (candidate->levels[state] == level)
                fit_state(candidate, &setup, fold, state, outputs, dataset->seed);
    }
    arena_free(&scratch);
    return setup;
}

void setup_copy_rows(const Setup *setup, const Trace *trace, const size_t *rows, int count, char *features,
                     char *labels) {
    rows_gather(features, setup->features, type_bytes(trace->features->type), rows, count);
    rows_gather(labels, setup->labels, type_bytes(trace->label->type), rows, count);
}

void setup_apply(const Setup *setup, const Candidate *candidate, const Dataset *rows, char *features,
                 char *labels) {
    const Kernel *kernel = candidate->kernels[PART_SETUP];
    size_t count = (size_t)rows->rows.count;
    Arena scratch = {0};
    void **columns = ARENA_ARRAY(&scratch, void *, DATASET_COLUMN_COUNT + candidate->setup_outputs.count);
    memcpy(columns, (void *[]){DATASET_COLUMNS(rows), features, labels},
           sizeof(void *) * (DATASET_COLUMN_COUNT + SETUP_INPUTS));
    for (int i = SETUP_INPUTS; i < candidate->setup_outputs.count; i++)
        columns[DATASET_COLUMN_COUNT + i] =
            arena_allocate(&scratch, count * type_bytes(candidate->setup_outputs.items[i]->type));
    kernel->run(count, columns, setup->states, NULL, NULL, arena_allocate(&scratch, kernel->work_bytes));
    arena_free(&scratch);
}

/* Among so many rows of that type; or `count`, if every one is finite. */
static size_t first_not_finite(Type type, const void *values, size_t count) {
    size_t width = (size_t)type_elements(type);
    for (size_t i = 0; i < count * width; i++)
        if (!isfinite(type.scalar == SCALAR_F32 ? ((const float *)values)[i] : ((const double *)values)[i]))
            return i / width;
    return count;
}

bool setup_is_finite(const Setup *setup, const Candidate *candidate, int row_count) {
    Type type = (setup->inputs ? candidate->trace->lesson.inputs : candidate->trace->features)->type;
    const void *values = setup->inputs ? (const void *)setup->inputs : setup->features;
    return first_not_finite(type, values, (size_t)row_count) == (size_t)row_count;
}

const StoredRow *setup_find_not_finite(const Setup *setup, const Candidate *candidate, const Store *store) {
    const Trace *trace = candidate->trace;
    size_t all = store->rows.count, first = all;
#pragma omp parallel for schedule(dynamic, 16) reduction(min : first)
    for (size_t start = 0; start < all; start += BATCH_ROWS) {
        Arena scratch = {0};
        size_t rows[BATCH_ROWS], count = MIN(BATCH_ROWS, all - start);
        for (size_t i = 0; i < count; i++)
            rows[i] = start + i;
        Dataset batch = store_gather(store, &scratch, rows, (int)count);
        char *features = arena_allocate(&scratch, count * type_bytes(trace->features->type));
        setup_apply(setup, candidate, &batch, features,
                    arena_allocate(&scratch, count * type_bytes(trace->label->type)));
        size_t found = first_not_finite(trace->features->type, features, count);
        first = found < count ? MIN(first, start + found) : first;
        arena_free(&scratch);
    }
    return first < all ? store_row(store, first) : NULL;
}

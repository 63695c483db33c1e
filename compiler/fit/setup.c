/* Fitting the states, in rounds, since each may be computed from earlier ones. */
#include "fit/train.h"
#include "model/bundles.h"

#include <math.h>
#include <string.h>

static void fit_state(const Candidate *candidate, const Setup *setup, int state, void *const *outputs,
                      uint64_t seed) {
    const TensorPlan *plan = &candidate->trace->tensors.items[state];
    Sample inputs[MAX_FITTER_INPUTS];
    for (int i = 0; i < plan->inputs.count; i++)
        inputs[i] =
            (Sample){outputs[nodes_find(candidate->setup_outputs, plan->inputs.items[i])],
                     (size_t)type_elements(plan->inputs.items[i]->type), setup->fold->training,
                     setup->fold->training_count, random_keyed(random_from_seed(~seed), (uint64_t)state)};
    candidate->fitters[state]->run(inputs, tensor_in(candidate->trace, setup->states, state),
                                   (size_t)type_elements(plan->node->type));
}

Setup setup_new(Arena *arena, const Candidate *candidate, const Dataset *dataset, const Fold *fold) {
    const Trace *trace = candidate->trace;
    const Kernel *kernel = candidate->kernels[PART_SETUP];
    size_t rows = (size_t)dataset->rows.count;
    Arena scratch = {0};
    void **columns = ARENA_ARRAY(&scratch, void *, DATASET_COLUMN_COUNT + candidate->setup_outputs.count);
    void **outputs =
        mempcpy(columns, (void *[]){DATASET_COLUMNS(dataset)}, DATASET_COLUMN_COUNT * sizeof(void *));
    for (int i = 0; i < candidate->setup_outputs.count; i++)
        outputs[i] = arena_allocate(i <= SETUP_LABEL ? arena : &scratch,
                                    rows * type_bytes(candidate->setup_outputs.items[i]->type));

    Setup setup = {fold, block_with_given(arena, trace->tensors, trace->state_count), outputs[SETUP_FEATURES],
                   outputs[SETUP_LABEL]};
    void *work = arena_allocate(&scratch, kernel->work_bytes);
    for (int level = 0; level <= candidate->level_count; level++) {
        kernel->run(rows, columns, setup.states, NULL, NULL, work);
        for (int state = trace->given_count; state < trace->state_count; state++)
            if (candidate->levels[state] == level)
                fit_state(candidate, &setup, state, outputs, dataset->seed);
    }
    arena_free(&scratch);
    return setup;
}

int setup_first_broken_row(const Setup *setup, const Candidate *candidate, int row_count) {
    Type type = candidate->trace->features->type;
    int64_t width = type_elements(type);
    for (int64_t i = 0; i < row_count * width; i++)
        if (!isfinite(type.scalar == SCALAR_F32 ? ((const float *)setup->features)[i]
                                                : ((const double *)setup->features)[i]))
            return (int)(i / width);
    return -1;
}

#include "fit/assembly.h"

#include "model/bundles.h"

#include <omp.h>

static const void *finish_learner(const Race *race, Arena *arena, Entrant *entrant, int number) {
    const Trace *trace = race->model->trace;
    double **tables = ARENA_ARRAY(arena, double *, trace->tensors.count);
    size_t *sizes = ARENA_ARRAY(arena, size_t, trace->tensors.count);
    int count = 0;
    for (int t = trace->trained_end; t < trace->tensors.count; t++) {
        int owner = 0;
        tensor_name_in_member(arena, trace->tensors.items[t].name, &owner);
        tables[count] = tensor_in(trace, race->model->tensors, t);
        sizes[count] = (size_t)type_elements(trace->tensor_nodes.items[t]->type);
        count += owner == number;
    }
    return study_finish(race, arena, entrant, tables, sizes, count);
}

bool assemble(Race *race, Verdict verdict, Training training) {
    Model *model = race->model;
    Entrants members = verdict.members;
    Trace *trace = model_trace(model, recipe_of_entrants(&model->arena, members), model->trace->is_single);
    if (!trace)
        return false;
    model->trace = trace;
    model->tensors = block_with_given(&model->arena, trace->tensors, trace->tensors.count);
    Arena *arenas = ARENA_ARRAY(&model->arena, Arena, members.count);
    const void **trained = ARENA_ARRAY(&model->arena, const void *, members.count);
#pragma omp parallel for schedule(dynamic)
    for (int m = 0; m < members.count; m++) {
        Training own = training;
        own.progress = omp_get_thread_num() == 0 ? own.progress : NULL;
        trained[m] = members.items[m]->study ? finish_learner(race, &arenas[m], members.items[m], m)
                                             : schedule_finish(race, &arenas[m], members.items[m], own);
    }
    bool is_whole = true;
    for (int m = 0; m < members.count; m++) {
        is_whole &= trained[m] != NULL;
        if (trained[m] && !race->contest && !watch_is_interrupted(race->watch) &&
            trained[m] == members.items[m]->first_tensors)
            diagnostic_remark(
                model->diagnostics, SEVERITY_WARNING,
                "training on all rows did worse than training on %d of them, so that network is kept",
                race->split.folds[0].training_count);
    }
    if (is_whole)
        members_copy_tensors(trace, model->tensors, members, trained);
    else
        diagnostic_error(model->diagnostics, model->declaration->span,
                         "a learner's tables are not those that its method fills");
    for (int m = 0; m < members.count; m++)
        arena_free(&arenas[m]);
    return is_whole;
}

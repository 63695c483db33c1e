#include "fit/assembly.h"

#include "model/bundles.h"

#include <omp.h>

/* One member, fitted to all the rows. */
typedef struct Finish {
    Arena arena;
    VECTOR(double *) tables; /* a learner's, in the model */
    VECTOR(size_t) sizes;
    const void *trained; /* NULL if the tables do not suit */
} Finish;

typedef struct Assembly {
    const Race *race;
    Entrants members;
    Training training;
    Finish *finishes;
} Assembly;

static void find_tables(const Model *model, Finish *finish, int member) {
    const Trace *trace = model->trace;
    for (int t = trace->trained_end; t < trace->tensors.count; t++) {
        int owner = 0;
        tensor_name_in_member(&finish->arena, trace->tensors.items[t].name, &owner);
        if (owner != member)
            continue;
        VECTOR_PUSH(&finish->arena, &finish->tables, tensor_in(trace, model->tensors, t));
        VECTOR_PUSH(&finish->arena, &finish->sizes,
                    (size_t)type_elements(trace->tensor_nodes.items[t]->type));
    }
}

static void finish_member(void *context, int member, Ranks crew) {
    const Assembly *assembly = context;
    Entrant *entrant = assembly->members.items[member];
    Finish *finish = &assembly->finishes[member];
    Training training = assembly->training;
    training.progress = omp_get_thread_num() == 0 ? training.progress : NULL;
    training.watch.ranks = crew;
    if (!entrant->study)
        finish->trained = schedule_finish(assembly->race, &finish->arena, entrant, training);
    else if (ranks_is_leader(crew))
        finish->trained = study_finish(assembly->race, &finish->arena, entrant, finish->tables.items,
                                       finish->sizes.items, finish->tables.count);
}

static void share_member(Ranks ranks, int owner, Entrant *entrant, Finish *finish) {
    const void *first_fold = entrant->standing.trained[0];
    bool is_new = finish->trained && finish->trained != first_fold, is_whole = finish->trained;
    ranks_share(ranks, owner, &is_new, sizeof is_new);
    ranks_share(ranks, owner, &is_whole, sizeof is_whole);
    ranks_share(ranks, owner, &entrant->steps, sizeof entrant->steps);
    size_t bytes = is_new ? trained_bytes(entrant->candidate->trace) : 0;
    if (ranks.own != owner)
        finish->trained = is_new ? arena_allocate(&finish->arena, bytes) : is_whole ? first_fold : NULL;
    ranks_share(ranks, owner, (void *)finish->trained, bytes);
    for (int i = 0; i < finish->tables.count; i++)
        ranks_share(ranks, owner, finish->tables.items[i], sizeof(double) * finish->sizes.items[i]);
}

bool assemble(Race *race, Verdict verdict, Training training) {
    Model *model = race->model;
    Entrants members = verdict.members;
    Trace *trace = model_trace(model, recipe_of_entrants(&model->arena, members), model->trace->is_single);
    if (!trace)
        return false;
    model->trace = trace;
    model->tensors = block_with_given(&model->arena, trace->tensors, trace->tensors.count);
    Finish *finishes = ARENA_ARRAY(&model->arena, Finish, members.count);
    for (int m = 0; m < members.count; m++)
        find_tables(model, &finishes[m], m);
    Ranks ranks = race->watch.ranks;
    ranks_run(ranks, members.count, finish_member, &(Assembly){race, members, training, finishes});
    const void **trained = ARENA_ARRAY(&model->arena, const void *, members.count);
    bool is_whole = true;
    for (int m = 0; m < members.count; m++) {
        share_member(ranks, ranks_of_job(ranks, m, members.count).first, members.items[m], &finishes[m]);
        trained[m] = finishes[m].trained;
        is_whole &= trained[m] != NULL;
        members.items[m]->is_refitted = trained[m] != members.items[m]->standing.trained[0];
        if (!members.items[m]->is_refitted && !race->contest && !watch_is_interrupted(race->watch))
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
        arena_free(&finishes[m].arena);
    return is_whole;
}

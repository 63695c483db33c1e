/* The order of the race. Scouts try every view of the source; the other families then try the best view; and
 * those that come near the leader go through every fold, and may be averaged. */
#include "fit/race.h"

#include "fit/claims.h"
#include "model/json.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { MOST_RIVALS = 6, TWINS = MOST_CONTENDERS - MOST_RIVALS };
static const double tie_ratio = 0.995, near_ratio = 1.1, contender_ratio = 1.3;

static double mark_of(const Entrant *entrant, const char *name) {
    return record_field(entrant->plan, name).number.value;
}

static bool is_within_limit(const Race *race, const Entrant *entrant) {
    return entrant->flops <= race->max_flops;
}

static bool has_run(const Race *race, const Entrant *entrant) {
    return entrant->standing.fold_count > 0 && is_within_limit(race, entrant);
}

static double ratio_to(const Race *race, const Entrant *entrant, const Entrant *other) {
    return standing_ratio(race, &entrant->standing, &other->standing, FOLD_COUNT);
}

/* Of those that have run; in one family, if that is not negative. NULL if there is none. */
static Entrant *leader_of(const Race *race, double family) {
    Entrant *leader = NULL;
    for (int i = 0; i < race->entrants.count; i++) {
        Entrant *entrant = race->entrants.items[i];
        if (has_run(race, entrant) && (family < 0 || mark_of(entrant, "family") == family) &&
            (!leader || ratio_to(race, entrant, leader) < 1))
            leader = entrant;
    }
    return leader;
}

/* Entrants whose setup is the same function have the same one. */
static bool set_up(Race *race, Entrant *entrant) {
    Model *model = race->model;
    const Candidate *candidate = entrant->candidate;
    for (int i = 0; i < race->entrants.count; i++) {
        const Entrant *other = race->entrants.items[i];
        if (other->setup.states && other->candidate->kernels[PART_SETUP] == candidate->kernels[PART_SETUP]) {
            entrant->setup = other->setup;
            return true;
        }
    }
    entrant->setup = setup_new(&model->arena, candidate, race->dataset, &race->all_rows);
    if (!setup_is_finite(&entrant->setup, candidate, race->dataset->rows.count)) {
        diagnostic_file_error(model->diagnostics, race->dataset->rows.file, 0,
                              "the feature map gives NaN or infinity for some of these rows");
        return false;
    }
    return !trace_has_row_claims(candidate->trace) ||
           claims_test_on_rows(candidate->trace, race->dataset, entrant->setup.states);
}

static double aims_size(const Race *race, const Entrant *entrant) {
    return cblas_dnrm2(race->dataset->rows.count *
                           (int)type_elements(entrant->candidate->trace->lesson.aims->type),
                       entrant->setup.aims, 1);
}

/* A relative view follows its plain one, and differs from it only if the source's fields explain a fair part.
 * Their weights are found on all rows, which with very few would flatter it. */
static bool adds_nothing(const Race *race, const Entrant *entrant, const Entrant *previous) {
    enum { FEWEST_ROWS = 40 };
    const double most_left = 0.92;
    return previous && previous->study && mark_of(entrant, "is_relative") &&
           mark_of(previous, "family") == mark_of(entrant, "family") &&
           (race->all_rows.training_count < FEWEST_ROWS ||
            aims_size(race, entrant) > most_left * aims_size(race, previous));
}

static void try_out(Race *race, Entrant *entrant) {
    entrant->study ? study_search(race, entrant)
                   : schedule_choose(race, entrant, mark_of(entrant, "share") ? NULL : leader_of(race, -1));
}

/* As many entrants as give each of the first folds a rank. A rehearsal would use up time that its entrant is
 * then denied, so with a deadline there are none. */
static int wave_size(const Race *race) {
    int crews = ranks_count(race->watch.ranks) / MIN(FIRST_FOLDS, race->split.count);
    return isinf(race->deadline) ? MAX(1, crews) : 1;
}

/* On copies, so that it leaves no trace but in the journal. */
static void rehearse(Race race, Entrant entrant, Ranks crew) {
    race.watch.ranks = race.crew = crew;
    race.progress = NULL;
    entrant.ingredient.knob_names = (Strings){0};
    if (!entrant.study || study_begin(&race, &entrant))
        try_out(&race, &entrant);
}

/* An entrant's trials depend a little on how those before it did. So crews first rehearse their entrants side
 * by side, and then these run in order, as in one process, with each crew recalling what it has found. */
static void run_wave(Race *race, Entrants wave) {
    Ranks ranks = race->watch.ranks;
    for (int i = 0; i < wave.count && wave.count > 1; i++)
        if (ranks_include_own(ranks_of_job(ranks, i, wave.count)))
            rehearse(*race, *wave.items[i], ranks_of_job(ranks, i, wave.count));
    for (int i = 0; i < wave.count; i++) {
        race->crew = ranks_of_job(ranks, i, wave.count);
        try_out(race, wave.items[i]);
    }
    race->crew = ranks;
}

/* Compiles them side by side, and then gives each its first trials. */
static bool call_up(Race *race, Entrants called) {
    Model *model = race->model;
    Candidates candidates = {0};
    for (int i = 0; i < called.count; i++) {
        Entrant *entrant = called.items[i];
        if (watch_is_interrupted(race->watch) && leader_of(race, -1))
            return true;
        entrant->candidate =
            candidate_new(model, model_trace(model, RECIPE_OF(entrant->ingredient), model->trace->is_single));
        if (!entrant->candidate)
            return false;
        entrant->flops = trace_flops(entrant->candidate->trace);
        if (is_within_limit(race, entrant))
            VECTOR_PUSH(&model->arena, &candidates, entrant->candidate);
    }
    candidates_compile(&model->arena, &race->cache, candidates.items, candidates.count);
    Entrants wave = {0};
    for (int i = 0; i < called.count; i++) {
        Entrant *entrant = called.items[i];
        const Entrant *leader = leader_of(race, -1);
        if (!is_within_limit(race, entrant) ||
            (leader && race_is_out_of_time(race) && !mark_of(entrant, "share")))
            continue;
        bool is_learner = entrant->candidate->trace->lesson.method;
        if (!set_up(race, entrant))
            return false;
        if (adds_nothing(race, entrant, i ? called.items[i - 1] : NULL))
            continue;
        if (is_learner && !study_begin(race, entrant))
            return false;
        VECTOR_PUSH(&model->arena, &wave, entrant);
        if (wave.count == wave_size(race)) {
            run_wave(race, wave);
            wave.count = 0;
        }
    }
    run_wave(race, wave);
    return true;
}

static void complete(Race *race, Entrant *entrant) {
    if (entrant->is_complete || race_is_out_of_time(race))
        return;
    entrant->study ? study_complete(race, entrant) : schedule_complete(race, entrant);
    entrant->is_complete = true;
}

/* A learner's search may have been on few rows, so it cannot yet be compared with another family. */
static void complete_scouts(Race *race, Entrants scouts) {
    Entrants chosen = {0};
    for (int i = 0; i < scouts.count; i++) {
        Entrant *scout = scouts.items[i];
        if (!scout->study || !has_run(race, scout))
            continue;
        const Entrant *best = leader_of(race, mark_of(scout, "family"));
        if (scout == best || (ratio_to(race, scout, best) < near_ratio && study_is_quick(race, scout)))
            VECTOR_PUSH(&race->model->arena, &chosen, scout);
    }
    for (int i = 0; i < chosen.count; i++)
        complete(race, chosen.items[i]);
}

/* The scout whose view the others take: one that has run at its full size, if any has. A scout's taste is not
 * every family's, so further features must be clearly better than the usual ones. */
static const Entrant *guide_of(const Race *race) {
    const double further_handicap = 1.02;
    const Entrant *guide = NULL;
    for (int i = 0; i < race->entrants.count; i++) {
        const Entrant *scout = race->entrants.items[i];
        if (has_run(race, scout) && scout->is_complete &&
            (!guide ||
             ratio_to(race, scout, guide) *
                     pow(further_handicap, mark_of(scout, "is_further") - mark_of(guide, "is_further")) <
                 1))
            guide = scout;
    }
    return guide ?: leader_of(race, -1);
}

static bool run_heats(Race *race) {
    Arena *arena = &race->model->arena;
    Entrants scouts = {0}, followers = {0};
    for (int i = 0; i < race->entrants.count; i++)
        if (mark_of(race->entrants.items[i], "is_scout"))
            VECTOR_PUSH(arena, &scouts, race->entrants.items[i]);
    if (!call_up(race, scouts))
        return false;
    complete_scouts(race, scouts);
    const Entrant *leader = guide_of(race);
    for (int i = 0; i < race->entrants.count && !(leader && race_is_out_of_time(race)); i++) {
        Entrant *entrant = race->entrants.items[i];
        const char *mark = mark_of(entrant, "is_learner") ? "view" : "source_number";
        if (!entrant->candidate && (!leader || mark_of(entrant, mark) == mark_of(leader, mark)))
            VECTOR_PUSH(arena, &followers, entrant);
    }
    return call_up(race, followers);
}

/* Those near the leader, the best first; but the cheapest that ties with the best comes before it. */
static Entrants find_contenders(Race *race) {
    Entrants found = {0};
    const Entrant *leader = leader_of(race, -1);
    double reach = mark_of(leader, "may_blend") ? contender_ratio : near_ratio;
    for (int i = 0; i < race->entrants.count; i++) {
        Entrant *entrant = race->entrants.items[i];
        bool was_passed_over = entrant->study && mark_of(entrant, "is_scout") && !entrant->is_complete;
        if (entrant == leader || (has_run(race, entrant) && !was_passed_over &&
                                  standing_least_ratio(race, &entrant->standing, &leader->standing) < reach))
            VECTOR_PUSH(&race->model->arena, &found, entrant);
    }
    enum { ENOUGH_ROWS = 1000 };
    for (int i = 0; i < found.count; i++)
        if (found.count > 1 || race->starts[found.items[i]->standing.fold_count] < ENOUGH_ROWS)
            complete(race, found.items[i]);
    for (int i = 1; i < found.count; i++) {
        for (int j = i; j > 0 && ratio_to(race, found.items[j], found.items[j - 1]) < 1; j--) {
            Entrant *better = found.items[j];
            found.items[j] = found.items[j - 1], found.items[j - 1] = better;
        }
    }
    const Entrant *best = found.items[0];
    for (int i = 1; i < found.count; i++) {
        Entrant *other = found.items[i];
        if (ratio_to(race, best, other) > tie_ratio && other->flops < found.items[0]->flops)
            found.items[i] = found.items[0], found.items[0] = other;
    }
    found.count =
        mark_of(leader, "may_blend") && !race_is_out_of_time(race) ? MIN(found.count, MOST_RIVALS) : 1;
    return found;
}

/* On noisy labels, networks that differ only in their start err differently enough to be worth averaging. */
static void add_twins(Race *race, Entrants *contenders) {

    const Entrant *network = NULL;
    for (int i = contenders->count - 1; i >= 0; i--)
        network = mark_of(contenders->items[i], "has_twins") ? contenders->items[i] : network;
    for (int number = 1; network && mark_of(network, "may_blend") && !race->steps && isinf(race->max_flops) &&
                         number <= TWINS;
         number++) {
        Entrant *twin = schedule_twin(race, network, number);
        if (!twin)
            return;
        VECTOR_PUSH(&race->model->arena, &race->entrants, twin);
        VECTOR_PUSH(&race->model->arena, contenders, twin);
    }
}

static void report_too_costly(const Race *race) {
    double least = INFINITY;
    for (int i = 0; i < race->entrants.count; i++)
        if (race->entrants.items[i]->candidate)
            least = fmin(least, race->entrants.items[i]->flops);
    Model *model = race->model;
    diagnostic_error(model->diagnostics, model->declaration->span,
                     "the cheapest candidate takes %.0f operations a row, and `max_flops` is %g", least,
                     race->max_flops)
        ->help = "raise `max_flops`, or choose cheaper features and fewer atoms";
}

/* Steps are something that only networks take, so asking for them leaves out the learners if there is a
 * choice. */
static void enter(Race *race) {
    Arena *arena = &race->model->arena;
    Values plans = race->model->trace->signature.plans;
    bool keeps_learners = !race->steps || record_field(plans.items[0], "is_learner").number.value ||
                          record_field(plans.items[0], "share").number.value;
    race->crew = race->cache.ranks = race->watch.ranks;
    race->max_flops = record_field(record_field(plans.items[0], "settings"), "max_flops").number.value;
    for (int i = 0; i < plans.count; i++) {
        Entrant entrant = {.ingredient = {.plan = i}, .plan = plans.items[i]};
        entrant.ingredient.share = mark_of(&entrant, "share") ?: 1;
        entrant.number = mark_of(&entrant, "share") ? i : 0;
        if (race->contest && !race->contest->is_entered[i])
            continue;
        if (keeps_learners || !(mark_of(&entrant, "is_learner") || mark_of(&entrant, "is_further")))
            VECTOR_PUSH(arena, &race->entrants, (Entrant *)arena_copy(arena, &entrant, sizeof entrant));
    }
    for (int fold = 0; fold < race->split.count; fold++)
        race->starts[fold + 1] = race->starts[fold] + race->split.folds[fold].held_out_count;
    race->judged = ARENA_ARRAY(arena, int, race->starts[race->split.count]);
    for (int fold = 0; fold < race->split.count; fold++)
        memcpy(race->judged + race->starts[fold], race->split.folds[fold].held_out,
               sizeof(int) * (size_t)race->split.folds[fold].held_out_count);
}

Verdict race_run(Race *race) {
    enter(race);
    if (!run_heats(race))
        return (Verdict){0};
    bool is_written = mark_of(race->entrants.items[0], "share") > 0, have_all_run = true;
    for (int i = 0; i < race->entrants.count; i++)
        have_all_run &= has_run(race, race->entrants.items[i]);
    if (is_written ? !have_all_run : !leader_of(race, -1)) {
        report_too_costly(race);
        return (Verdict){0};
    }
    for (int i = 0; i < race->entrants.count && is_written; i++)
        complete(race, race->entrants.items[i]);
    if (is_written)
        return blend_choose(race, race->entrants, true);
    Entrants contenders = race->contest ? contest_cheapest_sufficient(race) : (Entrants){0};
    if (!contenders.count)
        contenders = find_contenders(race);
    if (!race->contest)
        add_twins(race, &contenders);
    return blend_choose(race, contenders, false);
}

json_t *race_table(const Race *race, Verdict verdict) {
    Model *model = race->model;
    json_t *table = json_array();
    for (int i = 0; i < race->entrants.count; i++) {
        const Entrant *entrant = race->entrants.items[i];
        if (!entrant->standing.fold_count)
            continue;
        double share = 0;
        for (int m = 0; m < verdict.members.count; m++)
            share = verdict.members.items[m] == entrant ? entrant->ingredient.share : share;
        const Trace *trace = entrant->candidate->trace;
        json_t *row =
            json_from_value(&model->arena, trace_ask(trace, "plan_shown",
                                                     trace_recipe(trace, RECIPE_OF(entrant->ingredient))));
        json_object_update_new(row, json_pack("{s:o, s:i, s:f, s:f}", "loss",
                                              json_from_number(standing_ratio(race, &entrant->standing,
                                                                              &verdict.standing, FOLD_COUNT)),
                                              "folds", entrant->standing.fold_count, "flops", entrant->flops,
                                              "share", share));
        if (!entrant->study)
            json_object_update_new(
                row, json_pack("{s:i, s:f}", "steps", entrant->steps, "weight_decay", entrant->weight_decay));
        json_object_update_new(row, json_pack("{s:o*}", "curve", curve_to_json(&entrant->curve)));
        json_array_append_new(table, row);
    }
    return table;
}

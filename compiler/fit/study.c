/* Choosing a learner's knobs. Each is turned a step at a time while that helps, within an allowance of work.
 */
#include "fit/study.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* Training rows for a fold of the race; the final model has them all. */
enum { MOST_RACED_ROWS = 1 << 14, AMPLE_ROWS = 1500, PATH_REACH = 2 };
static const double run_allowance = 1.4e9, search_allowance = 2.5e9, sole_bonus = 4, tie_ratio = 0.997;

typedef struct Search {
    Race *race;
    Entrant *entrant;
    int fold_count;
    double work_left, loss; /* the least so far */
    VECTOR(Dials) tried;
    Arena arena;
} Search;

static Ingredient ingredient_with(const Race *race, const Entrant *entrant, const double *knobs) {
    Ingredient ingredient = entrant->ingredient;
    ingredient.knobs = arena_copy(&race->model->arena, knobs, sizeof(double[MOST_KNOBS]));
    return ingredient;
}

static int place_of(const Knob *knob, double value) {
    int place = 0;
    while (place + 1 < knob_value_count(knob) && knob->values[place] < value)
        place++;
    return place;
}

/* The first knob's values up to `reach` places from its present one. */
static Dials with_path(const Study *study, Dials dials, int reach) {
    const Knob *knob = &study->learner->knobs[0];
    if (!study->is_free[0])
        return dials;
    int place = place_of(knob, dials.knobs[0]), first = MAX(0, place - reach);
    int last = MIN(place + reach,
                   place_of(knob, knob->counts_rows ? study->folds[FOLD_COUNT].training_count : INFINITY));
    dials.path = knob->values + MIN(first, last);
    dials.path_count = last - MIN(first, last) + 1;
    return dials;
}

static bool shrink(const Study *study, Dials *dials) {
    for (int k = 1; k < learner_knob_count(study->learner); k++) {
        const Knob *knob = &study->learner->knobs[k];
        if (knob->kind == KNOB_SIZE && study->is_free[k] && place_of(knob, dials->knobs[k]) > 0) {
            dials->knobs[k] = knob->values[place_of(knob, dials->knobs[k]) - 1];
            return true;
        }
    }
    bool can_shorten = study->learner->path_adds_cost && dials->path_count > 1;
    dials->path_count -= can_shorten;
    return can_shorten;
}

static bool is_too_costly(const Race *race, const Entrant *entrant, Dials dials) {
    double limit = race->max_flops;
    dials.knobs[0] = dials.path[dials.path_count - 1];
    return !isinf(limit) &&
           recipe_flops(race, RECIPE_OF(ingredient_with(race, entrant, dials.knobs))) > limit;
}

/* Made small enough for the allowance, the deadline and `max_flops`, if it can be. */
static Dials afforded(const Race *race, const Entrant *entrant, Dials dials) {
    const double share_of_time_left = 0.15;
    const Study *study = entrant->study;
    double allowance = fmin(study->allowance, 1e9 * share_of_time_left *
                                                  fmax(watch_seconds_left(race->watch, race->deadline), 0.1));
    while ((teaching_work(study, dials, 0) > allowance || is_too_costly(race, entrant, dials)) &&
           shrink(study, &dials))
        ;
    return dials;
}

/* After an interruption, a model is needed from someone, and from every member of a written average. */
static bool is_dispensable(const Search *search) {
    bool has_rival = false;
    for (int i = 0; i < search->race->entrants.count; i++) {
        const Entrant *other = search->race->entrants.items[i];
        has_rival |= other->standing.fold_count && other->flops <= search->race->max_flops &&
                     (other == search->entrant || !record_field(other->plan, "share").number.value);
    }
    return has_rival || search->tried.count;
}

static void keep_curve(const Search *search, Dials dials, const double *totals) {
    Curve *curve = &search->entrant->curve;
    *curve = (Curve){.axis = search->entrant->study->learner->knobs[0].name};
    for (int p = 0; p < dials.path_count; p++)
        VECTOR_PUSH(&search->race->model->arena, &curve->points,
                    (CurvePoint){dials.path[p], totals[p] / search->race->starts[search->fold_count], NAN});
}

/* A run of some dials on a search's folds. */
typedef struct Attempt {
    const Race *race;
    Entrant trial;
    Dials dials;
    bool may_abandon, is_whole[FOLD_COUNT];
    size_t sizes[FOLD_COUNT]; /* of the estimates for one value along the path */
    double *estimates[FOLD_COUNT], losses[FOLD_COUNT][MOST_KNOB_VALUES];
} Attempt;

static void attempt_fold(void *context, int fold, Ranks crew) {
    Attempt *run = context;
    if (!ranks_is_leader(crew))
        return;
    run->is_whole[fold] =
        teaching_run(run->race, &run->trial, run->dials, fold, run->may_abandon, run->estimates[fold], NULL);
    for (int p = 0; p < run->dials.path_count && run->is_whole[fold]; p++)
        run->losses[fold][p] =
            teaching_loss(run->race, &run->trial, fold, run->estimates[fold] + (size_t)p * run->sizes[fold]);
}

/* False if an interruption has spoilt it. Every rank gets the losses and what the learner remembers, but not
 * the estimates, of which at most one set will be wanted. */
static bool attempt_folds(Attempt *run, int fold_count) {
    const Study *study = run->trial.study;
    Ranks ranks = run->race->watch.ranks;
    ranks_run(run->race->crew, fold_count, attempt_fold, run);
    bool is_whole = true;
    for (int fold = 0; fold < fold_count; fold++) {
        int owner = ranks_of_job(run->race->crew, fold, fold_count).first;
        ranks_share(ranks, owner, run->losses[fold], sizeof run->losses[fold]);
        ranks_share(ranks, owner, study->memories[fold],
                    sizeof(double) * (size_t)study->course_count * study->lesson.input_width);
        is_whole &= owner != ranks.own || run->is_whole[fold];
    }
    return is_whole;
}

/* Runs the dials on the search's folds. If they are the best so far, or `must_win`, they become the study's,
 * and the head has their estimates. Of nearly equal values along a path, the cheapest is taken. */
static bool attempt(Search *search, Dials dials, bool must_win) {
    Race *race = search->race;
    Study *study = search->entrant->study;
    Arena arena = {0};
    Attempt run = {race, *search->entrant, dials, .may_abandon = is_dispensable(search)};
    double totals[MOST_KNOB_VALUES] = {0}, least = INFINITY;
    for (int fold = 0; fold < search->fold_count; fold++) {
        run.sizes[fold] = (size_t)race->split.folds[fold].held_out_count * study->lesson.aim_width;
        run.estimates[fold] = ARENA_ARRAY(&arena, double, (size_t)dials.path_count *run.sizes[fold]);
        search->work_left -= teaching_work(study, dials, fold);
        race->work += teaching_work(study, dials, fold);
    }
    size_t feature_bytes =
        (size_t)race->dataset->rows.count * type_bytes(run.trial.candidate->trace->features->type);
    run.trial.setup.features = arena_copy(&arena, run.trial.setup.features, feature_bytes);
    if (!attempt_folds(&run, search->fold_count)) {
        arena_free(&arena);
        return false;
    }
    for (int p = 0; p < dials.path_count; p++) {
        for (int fold = 0; fold < search->fold_count; fold++)
            totals[p] += run.losses[fold][p];
        least = fmin(least, totals[p]);
    }
    int best = dials.path_count - 1;
    for (int p = best; p >= 0; p--)
        if (study->learner->path_adds_cost ? totals[p] * tie_ratio <= least : totals[p] < totals[best])
            best = p;
    bool has_won = must_win || least < tie_ratio * search->loss;
    for (int fold = 0; fold < search->fold_count && has_won; fold++) {
        double *estimates = run.estimates[fold] + (size_t)best * run.sizes[fold];
        ranks_share(race->watch.ranks, ranks_of_job(race->crew, fold, search->fold_count).first, estimates,
                    sizeof(double) * run.sizes[fold]);
        teaching_hand_over(search->entrant, &race->split.folds[fold], estimates);
    }
    dials.knobs[0] = dials.path[best];
    if (has_won) {
        study->best = dials, search->loss = least;
        keep_curve(search, dials, totals);
    }
    VECTOR_PUSH(&search->arena, &search->tried, dials);
    race_count_trial(search->race);
    arena_free(&arena);
    return has_won;
}

static int reach_of(const Study *study) {
    return study->learner->search_rows ? PATH_REACH : MOST_KNOB_VALUES;
}

static bool was_tried(const Search *search, Dials dials) {
    const Learner *learner = search->entrant->study->learner;
    for (int i = 0; i < search->tried.count; i++) {
        bool is_same = true;
        for (int k = 1; k < learner_knob_count(learner); k++)
            is_same &= search->tried.items[i].knobs[k] == dials.knobs[k];
        if (is_same)
            return true;
    }
    return false;
}

/* Whether it has moved. */
static bool turn(Search *search, int k, int direction) {
    const Study *study = search->entrant->study;
    const Knob *knob = &study->learner->knobs[k];
    int start = place_of(knob, study->best.knobs[k]), place = start;
    for (; study->is_free[k] && place + direction >= 0 && place + direction < knob_value_count(knob);
         place += direction) {
        Dials dials = with_path(study, study->best, reach_of(study));
        dials.knobs[k] = knob->values[place + direction];
        dials = afforded(search->race, search->entrant, dials);
        if (was_tried(search, dials) ||
            search->work_left < teaching_work(study, dials, 0) * search->fold_count / 2 ||
            !race_can_refine(search->race) || is_too_costly(search->race, search->entrant, dials) ||
            !attempt(search, dials, false))
            break;
    }
    return place != start;
}

/* The head of each fold trains on the others' estimates. */
static void measure_fold(void *context, int fold, Ranks crew) {
    const Search *search = context;
    const Entrant *entrant = search->entrant;
    Arena arena = {0};
    if (ranks_is_leader(crew))
        standing_measure(search->race, &entrant->standing, fold, entrant->candidate, &entrant->setup,
                         teaching_train_head(search->race, &arena, entrant, search->fold_count, fold));
    arena_free(&arena);
}

static void search_end(Search *search) {
    Race *race = search->race;
    Entrant *entrant = search->entrant;
    if (!search->tried.count)
        return;
    ranks_run(race->crew, search->fold_count, measure_fold, search);
    standing_share(race, &entrant->standing, entrant->candidate->trace, 0, search->fold_count);
    entrant->standing.fold_count = search->fold_count;
    entrant->is_complete = search->fold_count == race->split.count;
    for (int fold = 0; fold < search->fold_count; fold++)
        entrant->is_complete &= entrant->study->best.row_limit >= entrant->study->folds[fold].training_count;
    entrant->ingredient = ingredient_with(race, entrant, entrant->study->best.knobs);
    entrant->flops = recipe_flops(race, RECIPE_OF(entrant->ingredient));
    arena_free(&search->arena);
}

static Search search_new(Race *race, Entrant *entrant, int fold_count) {
    return (Search){race, entrant, MIN(fold_count, race->split.count),
                    .work_left = search_allowance * entrant->study->allowance / run_allowance};
}

void study_search(Race *race, Entrant *entrant) {
    Study *study = entrant->study;
    const Learner *learner = study->learner;
    Search search =
        search_new(race, entrant, race->starts[race->split.count] >= AMPLE_ROWS ? FIRST_FOLDS : FOLD_COUNT);
    study->best.row_limit =
        learner->search_rows ? learner->search_rows * study->piece_count : MOST_RACED_ROWS;
    attempt(&search, afforded(race, entrant, with_path(study, study->best, MOST_KNOB_VALUES)), true);
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (int k = 1; k < learner_knob_count(learner); k++)
            has_moved |= learner->knobs[k].kind != KNOB_SIZE && (turn(&search, k, 1) || turn(&search, k, -1));
    }
    search_end(&search);
}

static Dials at_full_size(const Race *race, const Entrant *entrant) {
    const Study *study = entrant->study;
    Dials dials = with_path(study, study->best, study->learner->search_rows ? PATH_REACH : 1);
    dials.row_limit = MOST_RACED_ROWS;
    if (!study->learner->search_rows && study->is_free[0]) {
        dials.path_count += (int)(dials.path - study->learner->knobs[0].values);
        dials.path = study->learner->knobs[0].values;
    }
    return afforded(race, entrant, dials);
}

bool study_is_quick(const Race *race, const Entrant *entrant) {
    return teaching_work(entrant->study, at_full_size(race, entrant), 0) < run_allowance / 5;
}

/* More rows can bear more detail, which is the lower end of a refined knob. */
void study_complete(Race *race, Entrant *entrant) {
    Study *study = entrant->study;
    Search search = search_new(race, entrant, FOLD_COUNT);
    search.work_left *= 1.5;
    attempt(&search, at_full_size(race, entrant), true);
    for (int k = 1; k < learner_knob_count(study->learner); k++)
        if (study->learner->knobs[k].kind == KNOB_REFINED)
            turn(&search, k, -1);
    search_end(&search);
}

static void shuffle_folds(Race *race, Study *study) {
    Arena *arena = &race->model->arena;
    for (int fold = 0; fold <= FOLD_COUNT; fold++) {
        Fold *own = &study->folds[fold];
        *own = fold < race->split.count ? race->split.folds[fold] : race->all_rows;
        own->training = arena_copy(arena, own->training, sizeof(int) * (size_t)own->training_count);
        Random random = random_keyed(race->random, ~(uint64_t)fold);
        random_shuffle(&random, own->training, own->training_count);
        if (fold < FOLD_COUNT)
            own->training_count = MIN(own->training_count, MOST_RACED_ROWS);
        study->memories[fold] =
            ARENA_ARRAY(arena, double, (size_t)study->course_count * study->lesson.input_width);
    }
}

bool study_begin(Race *race, Entrant *entrant) {
    Model *model = race->model;
    const Trace *trace = entrant->candidate->trace;
    Study *study = entrant->study = ARENA_NEW(&model->arena, Study);
    *study = (Study){.learner = learner_named(trace->lesson.method),
                     .lesson = {entrant->setup.inputs, entrant->setup.aims,
                                (size_t)type_elements(trace->lesson.inputs->type),
                                (size_t)type_elements(trace->lesson.aims->type)},
                     .piece_count = trace->lesson.piece_count,
                     .allowance = run_allowance * (race->contest               ? race->contest->effort
                                                   : race->entrants.count == 1 ? sole_bonus
                                                                               : 1)};
    if (!study->learner) {
        diagnostic_error(model->diagnostics, model->declaration->span,
                         "there is no method `%s` to teach a learner", trace->lesson.method);
        return false;
    }
    for (int k = 0; k < learner_knob_count(study->learner); k++) {
        const Knob *knob = &study->learner->knobs[k];
        Value written = record_field(trace->lesson.knobs, knob->name);
        study->is_free[k] = written.kind != VALUE_NUMBER;
        study->best.knobs[k] = !study->is_free[k]  ? written.number.value
                               : knob->counts_rows ? fmin(knob->usual, race->all_rows.training_count)
                                                   : knob->usual;
        VECTOR_PUSH(&model->arena, &entrant->ingredient.knob_names, knob->name);
    }
    study->best.path = arena_copy(&model->arena, study->best.knobs, sizeof(double));
    study->best.path_count = 1;
    teaching_plan_courses(race, entrant);
    shuffle_folds(race, study);
    entrant->setup.features =
        arena_copy(&model->arena, entrant->setup.features,
                   (size_t)race->dataset->rows.count * type_bytes(trace->features->type));
    entrant->standing = standing_new(&model->arena, race, trace);
    return true;
}

const void *study_finish(const Race *race, Arena *arena, Entrant *entrant, double *const *tables,
                         const size_t *sizes, int table_count) {
    const Study *study = entrant->study;
    Dials dials = study->best;
    dials.path = dials.knobs, dials.path_count = 1, dials.row_limit = INT_MAX;
    double **by_course = ARENA_ARRAY(arena, double *, study->course_count *MOST_TABLES);
    for (int course = 0, taken = 0; course < study->course_count; course++) {
        size_t wanted[MOST_TABLES] = {0};
        study->learner->table_sizes(study->courses[course].lesson, dials.knobs, wanted);
        for (int i = 0; i < MOST_TABLES && wanted[i]; i++) {
            if (taken == table_count || sizes[taken] != wanted[i])
                return NULL;
            by_course[course * MOST_TABLES + i] = tables[taken++];
        }
    }
    /* After an interruption it makes do with as many rows as it raced on, which its held-out errors describe.
     */
    Dials raced = dials;
    raced.row_limit = MIN(study->best.row_limit, study->folds[0].training_count);
    bool is_long = teaching_work(study, dials, FOLD_COUNT) > 2 * teaching_work(study, raced, FOLD_COUNT);
    if (!teaching_run(race, entrant, dials, FOLD_COUNT, is_long, NULL, by_course))
        teaching_run(race, entrant, raced, FOLD_COUNT, false, NULL, by_course);
    return teaching_train_head(race, arena, entrant, entrant->standing.fold_count, FOLD_COUNT);
}

/* Choosing how long a network trains, and its weight decay. */
#include "fit/batches.h"
#include "fit/race.h"
#include "ir/passes.h"
#include "model/errors.h"

#include <math.h>

enum { FEWEST_STEPS = 50, MOST_STEPS = 3200, LEAST_LIMIT = 400 };
static const double clear_ratio = 0.8, tie_ratio = 0.995, hopeless_ratio = 1.05;
static const double weight_decays[] = {0, 0.3, 1, 3, 10};
/* Parameters times steps: for the longest trial of a large model, for all the trials with a decay, and for a
 * twin. */
static const double work_limit = 6e7, decay_allowance = 1e8, twin_allowance = 4e7;

typedef struct Trial {
    Arena arena;
    int steps;
    double weight_decay;
    Standing standing;
    bool is_still_improving;
} Trial;

typedef struct Tuning {
    Race *race;
    Entrant *entrant;
    double work; /* so far */
} Tuning;

static Random random_for(const Race *race, const Entrant *entrant, int key) {
    return random_keyed(entrant->number ? random_keyed(race->random, ~(uint64_t)0 << entrant->number)
                                        : race->random,
                        (uint64_t)key);
}

static double training_step_work(const Candidate *candidate) {
    const double for_each_flop = 8, for_each_parameter = 25;
    return for_each_flop * ir_flops(candidate->functions[PART_GRADIENT]) +
           for_each_parameter * (double)candidate->trained_size;
}

typedef struct Extension {
    const Race *race;
    const Entrant *entrant;
    const Trial *trial;
} Extension;

static void train_fold(void *context, int job, Ranks crew) {
    const Extension *extension = context;
    const Race *race = extension->race;
    const Entrant *entrant = extension->entrant;
    const Trial *trial = extension->trial;
    int fold = trial->standing.fold_count + job;
    Arena scratch = {0};
    Training training = {trial->steps, trial->weight_decay, random_for(race, entrant, fold),
                         .deadline = race->deadline, .watch = race->watch};
    training.watch.ranks = crew;
    training.progress = race->contest ? race->progress : NULL;
    training.context = race->context;
    void *trained = train(&scratch, entrant->candidate, &entrant->setup, &race->split.folds[fold], &training);
    if (ranks_is_leader(crew))
        standing_measure(race, &trial->standing, fold, entrant->candidate, &entrant->setup, trained);
    arena_free(&scratch);
}

static void trial_extend(Tuning *tuning, Trial *trial, int fold_count) {
    Race *race = tuning->race;
    const Entrant *entrant = tuning->entrant;
    fold_count = MAX(trial->standing.fold_count, MIN(fold_count, race->split.count));
    ranks_run(race->crew, fold_count - trial->standing.fold_count, train_fold,
              &(Extension){race, entrant, trial});
    standing_share(race, &trial->standing, entrant->candidate->trace, trial->standing.fold_count, fold_count);
    double steps = (double)(fold_count - trial->standing.fold_count) * trial->steps;
    tuning->work += steps * (double)entrant->candidate->trained_size;
    race->work += steps * training_step_work(entrant->candidate);
    trial->standing.fold_count = fold_count;
}

static Trial trial_new(Tuning *tuning, int steps, double weight_decay) {
    Trial trial = {.steps = steps, .weight_decay = weight_decay};
    trial.standing = standing_new(&trial.arena, tuning->race, tuning->entrant->candidate->trace);
    trial_extend(tuning, &trial, FIRST_FOLDS);
    race_count_trial(tuning->race);
    Curve *curve = &tuning->entrant->curve;
    double loss =
        mean_of(trial.standing.measured.losses, (size_t)tuning->race->starts[trial.standing.fold_count], 1);
    curve->axis = "steps";
    VECTOR_PUSH(&tuning->race->model->arena, &curve->points, (CurvePoint){steps, loss, weight_decay});
    return trial;
}

static void keep_one(Trial *holder, Trial challenger, bool has_won) {
    arena_free(has_won ? &holder->arena : &challenger.arena);
    if (has_won)
        *holder = challenger;
}

/* The challenger's held-out loss over the holder's. With many rows, the first folds tell well enough. */
static double loss_ratio(Tuning *tuning, Trial *challenger, Trial *holder) {
    enum { AMPLE_ROWS = 2000 };
    const Race *race = tuning->race;
    double ratio = standing_ratio(race, &challenger->standing, &holder->standing, FIRST_FOLDS);
    bool is_ample = race->model->trace->signature.split.method == SPLIT_SHUFFLED &&
                    race->starts[challenger->standing.fold_count] >= AMPLE_ROWS;
    if (ratio < clear_ratio || ratio > 1 / clear_ratio || is_ample || !race_can_refine(race))
        return ratio;
    trial_extend(tuning, challenger, FOLD_COUNT);
    trial_extend(tuning, holder, FOLD_COUNT);
    return standing_ratio(race, &challenger->standing, &holder->standing, FOLD_COUNT);
}

/* Trains for longer and longer, while that helps. */
static void lengthen(Tuning *tuning, Trial *best) {
    const Race *race = tuning->race;
    double affordable = work_limit / (double)tuning->entrant->candidate->trained_size;
    int limit = race->steps ? race->steps : (int)fmin(MOST_STEPS, fmax(LEAST_LIMIT, affordable));
    for (double ratio = 0.9; ratio < tie_ratio && best->steps < limit && !race_is_out_of_time(race);) {
        Trial longer =
            trial_new(tuning, MIN(limit, best->steps * (ratio < clear_ratio ? 4 : 2)), best->weight_decay);
        ratio = loss_ratio(tuning, &longer, best);
        longer.is_still_improving = longer.steps == limit && ratio < clear_ratio;
        keep_one(best, longer, ratio < tie_ratio);
    }
}

/* Decay lets training go on for longer, so each is tried from the best length so far. One that clearly hurts
 * shows that the labels are exact, and so does a model that is still improving when the race must stop. */
static void try_decays(Tuning *tuning, Trial *best) {
    tuning->work = 0;
    double ratio = 1;
    for (int i = 1; i < COUNT_OF(weight_decays) && ratio < hopeless_ratio && !best->is_still_improving &&
                    tuning->work < decay_allowance && race_can_refine(tuning->race);
         i++) {
        Trial decayed = trial_new(tuning, best->steps, weight_decays[i]);
        if (loss_ratio(tuning, &decayed, best) < 1 / clear_ratio && tuning->work < decay_allowance &&
            race_can_refine(tuning->race))
            lengthen(tuning, &decayed);
        ratio = loss_ratio(tuning, &decayed, best);
        keep_one(best, decayed, ratio < 1);
    }
}

static void adopt(Race *race, Entrant *entrant, Trial trial) {
    entrant->steps = trial.steps;
    entrant->weight_decay = trial.weight_decay;
    entrant->is_still_improving = trial.is_still_improving;
    entrant->standing = trial.standing;
    entrant->is_complete = trial.standing.fold_count == race->split.count;
    arena_adopt(&race->model->arena, &trial.arena);
}

void schedule_choose(Race *race, Entrant *entrant, const Entrant *leader) {
    const double beyond_decay = 1.6;
    Tuning tuning = {race, entrant, 0};
    Trial best = trial_new(&tuning,
                           race->contest ? race->contest->steps
                           : race->steps ? race->steps
                                         : FEWEST_STEPS,
                           0);
    if (!race->contest)
        lengthen(&tuning, &best);
    if (!race->contest &&
        (!leader || standing_least_ratio(race, &best.standing, &leader->standing) < beyond_decay))
        try_decays(&tuning, &best);
    adopt(race, entrant, best);
}

Entrant *schedule_twin(Race *race, const Entrant *entrant, int number) {
    if (FOLD_COUNT * entrant->steps * (double)entrant->candidate->trained_size > twin_allowance ||
        !race_can_refine(race))
        return NULL;
    Entrant *twin = arena_copy(&race->model->arena, entrant, sizeof *entrant);
    twin->number = number;
    twin->curve = (Curve){0};
    Tuning tuning = {race, twin, 0};
    Trial trial = trial_new(&tuning, entrant->steps, entrant->weight_decay);
    trial_extend(&tuning, &trial, FOLD_COUNT);
    adopt(race, twin, trial);
    return twin;
}

void schedule_complete(Race *race, Entrant *entrant) {
    Trial trial = {
        .steps = entrant->steps, .weight_decay = entrant->weight_decay, .standing = entrant->standing};
    trial_extend(&(Tuning){race, entrant, 0}, &trial, FOLD_COUNT);
    entrant->standing = trial.standing;
}

/* As many passes over all the rows as it made over its folds', or more if it had not stopped improving. If
 * those are a sample, then a pass over the whole table too. */
static int final_steps(const Race *race, const Entrant *entrant) {
    enum { EXTENSION = 2 };
    double training_rows = 0;
    for (int fold = 0; fold < race->split.count; fold++)
        training_rows += (double)race->split.folds[fold].training_count / race->split.count;
    double steps = entrant->steps * (race->all_rows.training_count / training_rows) *
                   (entrant->is_still_improving ? EXTENSION : 1);
    const Store *store = race->dataset->store;
    steps += store ? ceil((double)store->rows.count / BATCH_ROWS) : 0;
    return race->steps ? race->steps : (int)lround(steps);
}

/* It was chosen on a sample, and more rows need less, as a prior counts for less; but more rows of the same
 * groups or times may not. */
static double final_decay(const Race *race, const Entrant *entrant) {
    const Dataset *dataset = race->dataset;
    bool has_more = dataset->store && !dataset->rows.keys;
    return entrant->weight_decay * (has_more ? dataset->rows.count / (double)dataset->store->rows.count : 1);
}

/* Training from another start can go astray, and then the held-out errors would describe some other model. So
 * the refit must do at least half as well as the first fold's model did on that fold's held-out rows, which
 * it has seen. If no attempt does, that model is kept. */
const void *schedule_finish(const Race *race, Arena *arena, Entrant *entrant, Training training) {
    enum { ATTEMPTS = 3 };
    if (race->contest || watch_is_interrupted(race->watch))
        return entrant->standing.trained[0];
    size_t rows = (size_t)race->starts[1];
    Standing seen = standing_new(arena, race, entrant->candidate->trace);
    double acceptable = 2 * mean_of(entrant->standing.measured.losses, rows, 1) + 1e-3;
    training.weight_decay = final_decay(race, entrant);
    for (int attempt = 0;
         attempt < ATTEMPTS && (attempt == 0 || watch_seconds_left(training.watch, training.deadline) > 0);
         attempt++) {
        training.steps = final_steps(race, entrant);
        training.random = random_for(race, entrant, FOLD_COUNT + attempt);
        const void *trained = train(arena, entrant->candidate, &entrant->setup, &race->all_rows, &training);
        if (watch_is_interrupted(race->watch))
            break;
        if (ranks_is_leader(training.watch.ranks))
            standing_measure(race, &seen, 0, entrant->candidate, &entrant->setup, trained);
        bool is_acceptable = mean_of(seen.measured.losses, rows, 1) <= acceptable;
        RANKS_AGREE(training.watch.ranks, is_acceptable);
        if (is_acceptable) {
            entrant->steps = training.steps;
            return trained;
        }
    }
    return entrant->standing.trained[0];
}

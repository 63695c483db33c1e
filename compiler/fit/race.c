#include "fit/race.h"

#include <math.h>

/* Enough folds to see a large difference. The others run only when it is close. */
enum { FIRST_FOLDS = 2, FEWEST_STEPS = 50, MOST_STEPS = 3200, LEAST_LIMIT = 400 };
static const double clear_ratio = 0.8, tie_ratio = 0.995, hopeless_ratio = 1.05;
static const double weight_decays[] = {0, 0.3, 1, 3, 10};
/* Parameters times steps, for the longest trial of a large model. */
static const double work_limit = 6e7;

static void trial_extend(Race *race, Trial *trial, int fold_count) {
    const Candidate *candidate = trial->entrant->candidate;
    fold_count = MIN(fold_count, race->fold_count);
#pragma omp parallel for schedule(dynamic)
    for (int fold = trial->fold_count; fold < fold_count; fold++) {
        const Setup *setup = &trial->entrant->setups[fold];
        Training training = {trial->steps,
                             trial->weight_decay,
                             random_keyed(race->random, (uint64_t)fold),
                             race->deadline,
                             NULL,
                             NULL};
        /* The states may hold a large graph, so a trial keeps only what it trained. */
        Arena scratch = {0};
        const Trace *trace = candidate->trace;
        size_t states = tensor_offset(trace, trace->state_count);
        trial->tensors[fold] =
            arena_copy(&race->arenas[fold], (char *)train(&scratch, candidate, setup, &training) + states,
                       tensor_offset(trace, trace->tensors.count) - states);
        arena_free(&scratch);
        trial->measured[fold] = measure(&race->arenas[fold], candidate, setup, trial->tensors[fold]);
    }
    trial->fold_count = MAX(trial->fold_count, fold_count);
}

static Trial *trial_new(Race *race, const Entrant *entrant, int steps, double weight_decay) {
    Trial *trial = VECTOR_PUSH(race->arenas, &race->trials, ARENA_NEW(race->arenas, Trial));
    *trial = (Trial){.entrant = entrant, .steps = steps, .weight_decay = weight_decay};
    trial_extend(race, trial, FIRST_FOLDS);
    /* The number of trials is not known in advance, so the bar slows as it fills. */
    if (race->progress)
        race->progress(race->context, 1 - exp(-race->trials.count / (8.0 * race->entrant_count)));
    return trial;
}

/* A loss of 1 is about that of a constant prediction. What both trials lose on a row beyond many times that
 * is a stray label's doing, and is left out so that it cannot hide their difference. */
static double paired_ratio(const Trial *first, const Trial *second, int fold_count) {
    const double stray_loss = 10;
    double first_sum = 0, second_sum = 0;
    for (int fold = 0; fold < MIN(fold_count, first->fold_count); fold++) {
        for (int row = 0; row < first->entrant->setups[fold].fold->held_out_count; row++) {
            double a = first->measured[fold].losses[row], b = second->measured[fold].losses[row];
            double shared = fmax(0, fmin(a, b) - stray_loss);
            first_sum += isinf(shared) ? stray_loss : a - shared;
            second_sum += isinf(shared) ? stray_loss : b - shared;
        }
    }
    return first_sum / second_sum;
}

static bool is_out_of_time(const Race *race) {
    return !isinf(race->deadline) && clock_seconds() > race->deadline;
}

/* The challenger's held-out loss over the holder's. */
static double loss_ratio(Race *race, Trial *challenger, Trial *holder) {
    double ratio = paired_ratio(challenger, holder, FIRST_FOLDS);
    if (ratio < clear_ratio || ratio > 1 / clear_ratio || is_out_of_time(race))
        return ratio;
    trial_extend(race, challenger, FOLD_COUNT);
    trial_extend(race, holder, FOLD_COUNT);
    return paired_ratio(challenger, holder, FOLD_COUNT);
}

/* Trains for longer and longer, while that helps. */
static Trial *lengthen(Race *race, Trial *best) {
    int limit =
        race->steps
            ? race->steps
            : (int)fmin(MOST_STEPS,
                        fmax(LEAST_LIMIT, work_limit / (double)best->entrant->candidate->trained_size));
    for (double ratio = 1; best->steps < limit && !is_out_of_time(race);) {
        Trial *longer = trial_new(
            race, best->entrant, MIN(limit, best->steps * (ratio < clear_ratio ? 4 : 2)), best->weight_decay);
        ratio = loss_ratio(race, longer, best);
        if (!(ratio < tie_ratio))
            break;
        best = longer;
        best->is_still_improving = best->steps == limit && ratio < clear_ratio;
    }
    return best;
}

/* Decay lets training go on for longer, so each is tried from the best length so far. One that clearly hurts
 * shows that the labels are exact, and so does a model that is still improving when the race must stop. */
static Trial *tune(Race *race, const Entrant *entrant) {
    Trial *best = lengthen(race, trial_new(race, entrant, race->steps ? race->steps : FEWEST_STEPS, 0));
    for (int i = 1; i < COUNT_OF(weight_decays) && !best->is_still_improving && !is_out_of_time(race); i++) {
        Trial *decayed = trial_new(race, entrant, best->steps, weight_decays[i]);
        if (!(loss_ratio(race, decayed, best) < 1 / clear_ratio))
            break;
        decayed = lengthen(race, decayed);
        double ratio = loss_ratio(race, decayed, best);
        if (!(ratio < hopeless_ratio))
            break;
        best = ratio < 1 ? decayed : best;
    }
    return best;
}

const Trial *race_run(Race *race) {
    Trial *best = tune(race, &race->entrants[0]);
    for (int i = 1; i < race->entrant_count && !is_out_of_time(race); i++) {
        Trial *challenger = tune(race, &race->entrants[i]);
        best = loss_ratio(race, challenger, best) < tie_ratio ? challenger : best;
    }
    return best;
}

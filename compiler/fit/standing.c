/* Measuring entrants, and comparing them row by row. */
#include "fit/race.h"

#include <math.h>

bool race_is_out_of_time(const Race *race) {
    return !isinf(race->deadline) && clock_seconds() > race->deadline;
}

bool race_can_refine(const Race *race) {
    const double allowance = 3e10;
    return race->work < allowance && !race_is_out_of_time(race);
}

/* The number of trials is not known in advance, so the bar slows as it fills. */
void race_count_trial(Race *race) {
    race->trial_count++;
    if (race->progress)
        race->progress(race->context, 1 - exp(-race->trial_count / (8.0 + 2 * race->entrants.count)));
}

Standing standing_new(Arena *arena, const Race *race, const Trace *trace) {
    return (Standing){measurements_new(arena, trace, race->starts[race->split.count]), 0};
}

void standing_measure(const Race *race, const Standing *standing, int fold, const Candidate *candidate,
                      const Setup *setup, const void *trained) {
    const Fold *rows = &race->split.folds[fold];
    measure(candidate, setup, trained, rows->held_out, rows->held_out_count,
            measurements_from(standing->measured, candidate->trace, race->starts[fold]));
}

/* What both lose on a row beyond STRAY_LOSS is a stray label's doing, and is left out so that it cannot hide
 * their difference. */
double standing_ratio(const Race *race, const Standing *first, const Standing *second, int fold_count) {
    /* Differences below this are rounding. */
    const double negligible = 1e-9;
    int rows = race->starts[MIN(fold_count, MIN(first->fold_count, second->fold_count))];
    double first_sum = negligible * rows, second_sum = first_sum;
    for (int row = 0; row < rows; row++) {
        double a = first->measured.losses[row], b = second->measured.losses[row];
        double shared = fmax(0, fmin(a, b) - STRAY_LOSS);
        first_sum += isinf(shared) ? STRAY_LOSS : a - shared;
        second_sum += isinf(shared) ? STRAY_LOSS : b - shared;
    }
    return first_sum / second_sum;
}

double recipe_flops(const Race *race, Recipe recipe) {
    const Trace *trace = model_trace(race->model, recipe, race->model->trace->is_single);
    return trace ? trace_flops(trace) : INFINITY;
}

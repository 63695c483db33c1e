/* Measuring entrants, and comparing them row by row. */
#include "fit/race.h"

#include <math.h>
#include <string.h>

bool race_is_out_of_time(const Race *race) {
    return watch_is_interrupted(race->watch) || watch_seconds_left(race->watch, race->deadline) < 0;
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

size_t trained_bytes(const Trace *trace) {
    return tensor_offset(trace, trace->trained_end) - tensor_offset(trace, trace->state_count);
}

Standing standing_new(Arena *arena, const Race *race, const Trace *trace) {
    Standing standing = {.measured = measurements_new(arena, trace, race->starts[race->split.count])};
    for (int fold = 0; fold < race->split.count; fold++)
        standing.trained[fold] = arena_allocate(arena, trained_bytes(trace));
    return standing;
}

void standing_measure(const Race *race, const Standing *standing, int fold, const Candidate *candidate,
                      const Setup *setup, const void *trained) {
    const Fold *rows = &race->split.folds[fold];
    measure(candidate, setup, trained, rows->held_out, rows->held_out_count,
            measurements_from(standing->measured, candidate->trace, race->starts[fold]));
    if (trained)
        memcpy(standing->trained[fold], trained, trained_bytes(candidate->trace));
}

void standing_share(const Race *race, const Standing *standing, const Trace *trace, int first, int end) {
    for (int fold = first; fold < end; fold++) {
        int owner = ranks_of_job(race->crew, fold - first, end - first).first;
        Measurements measured = measurements_from(standing->measured, trace, race->starts[fold]);
        size_t bytes = sizeof(double) * (size_t)race->split.folds[fold].held_out_count;
        ranks_share(race->watch.ranks, owner, measured.losses, bytes);
        ranks_share(race->watch.ranks, owner, measured.opinions,
                    bytes * (size_t)type_elements(trace->opinion->type));
        ranks_share(race->watch.ranks, owner, standing->trained[fold], trained_bytes(trace));
    }
}

typedef struct Judging {
    const Race *race;
    const Standing *standing;
    const Candidate *candidate;
    const Setup *setup;
    RowErrors all;
    size_t width, trivial_width;
} Judging;

static RowErrors errors_of_fold(const Judging *judging, int fold) {
    size_t first = (size_t)judging->race->starts[fold];
    return (RowErrors){judging->all.errors + first * judging->width,
                       judging->all.trivial_errors + first * judging->trivial_width};
}

static void judge_fold(void *context, int fold, Ranks crew) {
    const Judging *judging = context;
    const Fold *own = &judging->race->split.folds[fold];
    if (ranks_is_leader(crew))
        measure_errors(judging->candidate, judging->setup, judging->standing->trained[fold], own->held_out,
                       own->held_out_count, errors_of_fold(judging, fold));
}

RowErrors standing_errors(Race *race, const Standing *standing, Candidate *candidate, const Setup *setup) {
    Arena *arena = &race->model->arena;
    candidate_compile_errors(arena, &race->cache, candidate);
    size_t rows = (size_t)race->starts[standing->fold_count],
           width = (size_t)type_elements(candidate->trace->errors->type),
           trivial_width = (size_t)type_elements(candidate->trace->trivial_errors->type);
    RowErrors all = {ARENA_ARRAY(arena, double, rows *width),
                     ARENA_ARRAY(arena, double, rows *trivial_width)};
    Judging judging = {race, standing, candidate, setup, all, width, trivial_width};
    Ranks ranks = race->watch.ranks;
    ranks_run(ranks, standing->fold_count, judge_fold, &judging);
    for (int fold = 0; fold < standing->fold_count; fold++) {
        int owner = ranks_of_job(ranks, fold, standing->fold_count).first;
        size_t bytes = sizeof(double) * (size_t)race->split.folds[fold].held_out_count;
        ranks_share(ranks, owner, errors_of_fold(&judging, fold).errors, bytes * width);
        ranks_share(ranks, owner, errors_of_fold(&judging, fold).trivial_errors, bytes * trivial_width);
    }
    return all;
}

/* What both lose on a row beyond STRAY_LOSS is a stray label's doing, and is left out so that it cannot hide
 * their difference. */
static double ratio_less_errors(const Race *race, const Standing *first, const Standing *second,
                                int fold_count, double standard_errors) {
    /* Differences below this are rounding. */
    const double negligible = 1e-9;
    int rows = race->starts[MIN(fold_count, MIN(first->fold_count, second->fold_count))];
    double first_sum = negligible * rows, second_sum = first_sum, squares = 0;
    for (int row = 0; row < rows; row++) {
        double a = first->measured.losses[row], b = second->measured.losses[row];
        double shared = fmax(0, fmin(a, b) - STRAY_LOSS);
        first_sum += isinf(shared) ? STRAY_LOSS : a - shared;
        second_sum += isinf(shared) ? STRAY_LOSS : b - shared;
        squares += isfinite(a - b) ? (a - b) * (a - b) : 0;
    }
    double variance = fmax(0, squares - pow(first_sum - second_sum, 2) / MAX(rows, 1));
    return (first_sum - (standard_errors > 0 ? standard_errors * sqrt(variance) : 0)) / second_sum;
}

double standing_ratio(const Race *race, const Standing *first, const Standing *second, int fold_count) {
    return ratio_less_errors(race, first, second, fold_count, 0);
}

double standing_least_ratio(const Race *race, const Standing *first, const Standing *second) {
    return ratio_less_errors(race, first, second, FOLD_COUNT, 2);
}

double recipe_flops(const Race *race, Recipe recipe) {
    const Trace *trace = model_trace(race->model, recipe, race->model->trace->is_single);
    return trace ? trace_flops(trace) : INFINITY;
}

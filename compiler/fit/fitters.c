#include "fit/fitters.h"

#include <math.h>
#include <string.h>

static const double *sample_row(const Sample *sample, int position) {
    return sample->values + (size_t)sample->rows[position] * sample->width;
}

/* Summed as offsets from the first row, so that a constant column has exactly its value as its mean. */
static void fit_mean(const Sample *inputs, double *mean, size_t size) {
    const double *first = sample_row(inputs, 0);
    memset(mean, 0, size * sizeof(double));
    for (int i = 0; i < inputs->count; i++)
        for (size_t j = 0; j < size; j++)
            mean[j] += (sample_row(inputs, i)[j] - first[j]) / inputs->count;
    for (size_t j = 0; j < size; j++)
        mean[j] += first[j];
}

/* In units of the largest deviation, so that no square overflows or vanishes. */
static void fit_spread(const Sample *inputs, double *spread, size_t size) {
    Arena arena = {0};
    double *mean = ARENA_ARRAY(&arena, double, size), *unit = ARENA_ARRAY(&arena, double, size);
    fit_mean(inputs, mean, size);
    memset(spread, 0, size * sizeof(double));
    for (int i = 0; i < inputs->count; i++)
        for (size_t j = 0; j < size; j++)
            unit[j] = MAX(unit[j], fabs(sample_row(inputs, i)[j] - mean[j]));
    for (int i = 0; i < inputs->count; i++)
        for (size_t j = 0; j < size; j++)
            spread[j] += unit[j] > 0 ? pow((sample_row(inputs, i)[j] - mean[j]) / unit[j], 2) : 0;
    for (size_t j = 0; j < size; j++)
        spread[j] = unit[j] * sqrt(spread[j] / inputs->count);
    arena_free(&arena);
}

static double squared_distance(const double *a, const double *b, size_t size) {
    double sum = 0;
    for (size_t j = 0; j < size; j++)
        sum += (a[j] - b[j]) * (a[j] - b[j]);
    return sum;
}

/* The row nearest the keys' mean, and then always the one farthest from those already taken. */
static void fit_farthest(const Sample *inputs, double *picked, size_t size) {
    const Sample *keys = &inputs[0], *values = &inputs[1];
    Arena arena = {0};
    double *mean = ARENA_ARRAY(&arena, double, keys->width), *gaps = ARENA_ARRAY(&arena, double, keys->count);
    fit_mean(keys, mean, keys->width);
    for (int i = 0; i < keys->count; i++)
        gaps[i] = -squared_distance(sample_row(keys, i), mean, keys->width);
    for (size_t taken = 0; taken < size; taken += values->width) {
        int next = 0;
        for (int i = 1; i < keys->count; i++)
            next = gaps[i] > gaps[next] ? i : next;
        memcpy(picked + taken, sample_row(values, next), values->width * sizeof(double));
        for (int i = 0; i < keys->count; i++) {
            double gap = squared_distance(sample_row(keys, i), sample_row(keys, next), keys->width);
            gaps[i] = taken ? MIN(gaps[i], gap) : gap;
        }
    }
    arena_free(&arena);
}

static const Fitter fitters[] = {
    {"mean", 1, false, fit_mean},
    {"spread", 1, false, fit_spread},
    {"farthest", 2, true, fit_farthest},
};

const Fitter *fitter_for(const TensorPlan *state, Diagnostics *diagnostics) {
    Type type = state->node->type;
    for (const Fitter *fitter = fitters; fitter < fitters + COUNT_OF(fitters); fitter++) {
        if (strcmp(fitter->name, state->fitter) != 0)
            continue;
        if (state->inputs.count == fitter->input_count && type.rank >= fitter->picks_rows &&
            type_same_shape(fitter->picks_rows ? type_row(type) : type,
                            state->inputs.items[fitter->input_count - 1]->type))
            return fitter;
        diagnostic_error(diagnostics, state->span, "the fitter `%s` cannot give that shape from those inputs",
                         fitter->name);
        return NULL;
    }
    diagnostic_error(diagnostics, state->span, "there is no fitter `%s`", state->fitter);
    return NULL;
}

#include "learn/learner.h"

#include <string.h>

const Learner *learner_named(const char *name) {
    static const Learner *const learners[] = {&ridge_learner, &kernel_learner, &forest_learner,
                                              &boosting_learner};
    for (int i = 0; i < COUNT_OF(learners); i++)
        if (strcmp(learners[i]->name, name) == 0)
            return learners[i];
    return NULL;
}

int learner_knob_count(const Learner *learner) {
    int count = 0;
    while (count < MOST_KNOBS && learner->knobs[count].name)
        count++;
    return count;
}

int knob_value_count(const Knob *knob) {
    int count = 1;
    while (count < MOST_KNOB_VALUES && knob->values[count] > 0)
        count++;
    return count;
}

double *rows_gathered(Arena *arena, const double *matrix, size_t width, const int *rows, int count,
                      const double *origin, const double *scales) {
    double *gathered = ARENA_ARRAY(arena, double, (size_t)count *width);
    for (int i = 0; i < count; i++)
        for (size_t j = 0; j < width; j++)
            gathered[(size_t)i * width + j] =
                (matrix[(size_t)rows[i] * width + j] - (origin ? origin[j] : 0)) * (scales ? scales[j] : 1);
    return gathered;
}

double *rows_mean(Arena *arena, const double *matrix, size_t width, const int *rows, int count) {
    double *mean = ARENA_ARRAY(arena, double, width);
    for (int i = 0; i < count; i++)
        for (size_t j = 0; j < width; j++)
            mean[j] += matrix[(size_t)rows[i] * width + j];
    for (size_t j = 0; j < width; j++)
        mean[j] /= count;
    return mean;
}

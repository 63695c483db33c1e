/* Summaries of a model's errors. */
#ifndef QAS_MODEL_ERRORS_H
#define QAS_MODEL_ERRORS_H

#include "model/model.h"
#include "support/pile.h"

/* `errors` has a row for each of `count` predictions: its distance from the truth, then each field's, then
 * the named scores. A NaN counts as infinite. Gives `rows`, `mean`, `median`, `p99` and `max`, the last four
 * under `fields`, and the scores' means. */
json_t *errors_summarise(const Side *target, Strings scores, const double *errors, size_t count);
/* The same for any number of rows, if `scratch` spills. NULL if the disk refuses. */
json_t *errors_summarise_pile(const Side *target, Strings scores, const Pile *errors, Arena *scratch);
/* A summary as a table, and the trivial predictor's mean beside it if that is given. */
void errors_print(const json_t *summary, const json_t *trivial, FILE *stream);

/* Of `count` values that lie `stride` apart. A quantile is interpolated linearly. */
double *sorted_copy(Arena *arena, const double *values, size_t count, size_t stride);
double mean_of(const double *values, size_t count, size_t stride);
double quantile_of(const double *values, size_t count, size_t stride, double level);

#endif

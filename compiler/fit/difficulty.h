/* How large a model's error is likely to be at an input: a product of ramps, grown by boosting. */
#ifndef QAS_FIT_DIFFICULTY_H
#define QAS_FIT_DIFFICULTY_H

#include "support/arena.h"
#include "trust.h"

enum { MOST_RAMPS = 32 };

/* Held-out rows' evidence, prepared once for all the errors that are predicted from it. */
typedef struct Clues Clues;

/* The rows lie `stride` apart, fold after fold. Only their features and clues are used. */
const Clues *clues_new(Arena *arena, const double *evidence, size_t stride, size_t count, TrustSizes sizes);

/* Fits the errors, one for each row and NaN where there is none. Returns how many ramps it wrote: none,
 * unless they beat a constant on rows that they had not seen. `unseen` gets each row's difficulty from ramps
 * that were fitted without its fold. */
size_t difficulty_fit(const Clues *clues, const double *errors, Ramp ramps[MOST_RAMPS], double *unseen);

#endif

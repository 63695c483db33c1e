/* Choosing a candidate, a length of training and a weight decay by cross-validation. The choice depends on
 * counted work and never on the clock, unless a deadline cuts it short. */
#ifndef QAS_FIT_RACE_H
#define QAS_FIT_RACE_H

#include "fit/train.h"

enum { FOLD_COUNT = 4 };

typedef struct Entrant {
    const Candidate *candidate;
    Setup setups[FOLD_COUNT];
} Entrant;

typedef struct Trial {
    const Entrant *entrant;
    int steps;
    double weight_decay;
    int fold_count;            /* the first so many have been run */
    void *tensors[FOLD_COUNT]; /* the trained ones alone */
    Measurements measured[FOLD_COUNT];
    bool is_still_improving; /* it is the longest that was tried, and much better than the one before */
} Trial;

typedef struct Race {
    Entrant *entrants; /* cheapest first */
    int entrant_count;
    int fold_count;
    Random random;
    int steps; /* or 0 to choose */
    double deadline;
    void (*progress)(void *context, double share);
    void *context;

    Arena arenas[FOLD_COUNT]; /* one for each fold's thread; the caller frees them */
    VECTOR(Trial *) trials;
} Race;

const Trial *race_run(Race *race);

#endif

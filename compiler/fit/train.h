/* Fitting one candidate to some rows, and measuring it on others. Any thread may do this, with its own arena.
 */
#ifndef QAS_FIT_TRAIN_H
#define QAS_FIT_TRAIN_H

#include "fit/candidate.h"
#include "fit/dataset.h"
#include "support/random.h"

/* The states fitted to a fold's training rows, and every row as training then sees it. */
typedef struct Setup {
    const Fold *fold;
    void *states; /* the start of a block of tensors */
    char *features, *labels;
} Setup;

Setup setup_new(Arena *arena, const Candidate *candidate, const Dataset *dataset, const Fold *fold);
/* The first row whose features are not finite, or -1. */
int setup_first_broken_row(const Setup *setup, const Candidate *candidate, int row_count);

typedef struct Training {
    int steps;
    double weight_decay;
    Random random;
    double deadline; /* on `clock_seconds`, or infinite; the schedule is shortened to meet it */
    /* Called now and then with the share done, if not NULL. */
    void (*progress)(void *context, double share);
    void *context;
} Training;

/* Returns the block of tensors, and sets `steps` to the number that were taken. */
void *train(Arena *arena, const Candidate *candidate, const Setup *setup, Training *training);

/* For each held-out row; infinite where the model fails. */
typedef struct Measurements {
    double *losses;
    double *errors, *trivial_errors; /* the distance, then each field's */
} Measurements;

Measurements measure(Arena *arena, const Candidate *candidate, const Setup *setup, const void *trained);

/* Writes the predictions for the held-out rows in their places among `labels`, which are laid out as a
 * setup's. */
void predict_held_out(const Candidate *candidate, const Setup *setup, const void *trained, char *labels);

double clock_seconds(void);

#endif

/* Fitting one candidate to some rows, and measuring it on others. Any thread may do this, with its own arena.
 */
#ifndef QAS_FIT_TRAIN_H
#define QAS_FIT_TRAIN_H

#include "fit/candidate.h"
#include "fit/journal.h"
#include "fit/store.h"
#include "support/random.h"

/* The states fitted to some rows, and every row as training then sees it. */
typedef struct Setup {
    void *states; /* the start of a block of tensors */
    char *features, *labels;
    const double *inputs, *aims, *pieces; /* for a learner */
} Setup;

Setup setup_new(Arena *arena, const Candidate *candidate, const Dataset *dataset, const Fold *fold);
bool setup_is_finite(const Setup *setup, const Candidate *candidate, int row_count);

typedef struct Training {
    int steps;
    double weight_decay;
    Random random;
    double deadline; /* on `clock_seconds`, or infinite; the schedule is shortened to meet it */
    /* Called now and then with the share done, if not NULL. */
    void (*progress)(void *context, double share);
    void *context;
    Watch watch;        /* an interruption brings the deadline forward to a moment later */
    const Store *store; /* unless NULL, training is on all its rows, in place of the fold's */
} Training;

/* Returns the trained tensors as they lie in a block, and sets `steps` to the number that were taken. The
 * watch's ranks all call it, but only their leader is sure to get a result. */
void *train(Arena *arena, const Candidate *candidate, const Setup *setup, const Fold *fold,
            Training *training);

/* For each row; a loss is infinite where the model fails. */
typedef struct Measurements {
    double *losses, *opinions;
} Measurements;

/* For each row: the distance, then each field's. They are infinite where the model fails. */
typedef struct RowErrors {
    double *errors, *trivial_errors;
} RowErrors;

/* A loss of 1 is about that of a constant prediction, and one beyond this comes from a stray label. */
enum { STRAY_LOSS = 10 };

Measurements measurements_new(Arena *arena, const Trace *trace, int row_count);
Measurements measurements_from(Measurements all, const Trace *trace, int first_row);
/* `trained` may be NULL if the candidate trains nothing. */
void measure(const Candidate *candidate, const Setup *setup, const void *trained, const int *rows, int count,
             Measurements found);
void measure_errors(const Candidate *candidate, const Setup *setup, const void *trained, const int *rows,
                    int count, RowErrors found);

#endif

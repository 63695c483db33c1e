/* From a checked model and a table to a fitted model. */
#ifndef QAS_FIT_FIT_H
#define QAS_FIT_FIT_H

#include "fit/contest.h"
#include "fit/dataset.h"
#include "fit/journal.h"

typedef struct FitOptions {
    RowOptions input;
    uint64_t seed;
    int steps;      /* or 0 to choose */
    double seconds; /* or 0 for no limit */
    int threads;    /* or 0 for all */
    void (*progress)(void *context, const char *phase, double share);
    void *context;
    const char *checkpoint; /* or NULL */
    Watch watch;            /* its journal is opened by `model_fit` */
    int rows_in_memory;     /* or 0 to choose */
} FitOptions;

/* The model must have passed `model_check`. A stand-in takes no table. */
bool model_fit(Model *model, const FitOptions *options);
/* The same for rows in memory, once the model has its bindings. `contest` may be NULL. */
bool model_fit_dataset(Model *model, Dataset dataset, const FitOptions *options, Contest *contest);

/* fingerprint.c: gives the options' watch a journal, if there is a checkpoint or there are several ranks.
 * False if the ranks are not doing the same fit. `libraries` are the files of a stand-in's C functions, or
 * NULL. */
bool fit_open_journal(const Model *model, FitOptions *options, const Dataset *dataset, Strings libraries);

#endif

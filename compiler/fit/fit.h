/* From a checked model and a table to a fitted model. */
#ifndef QAS_FIT_FIT_H
#define QAS_FIT_FIT_H

#include "model/rows.h"

typedef struct FitOptions {
    RowOptions input;
    uint64_t seed;
    int steps;      /* or 0 to choose */
    double seconds; /* or 0 for no limit */
    int threads;    /* or 0 for all */
    void (*progress)(void *context, const char *phase, double share);
    void *context;
} FitOptions;

/* The model must have passed `model_check`. */
bool model_fit(Model *model, const FitOptions *options);

#endif

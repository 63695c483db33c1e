/* Running a fitted model on a table that has the truth. */
#ifndef QAS_REPORT_EVALUATE_H
#define QAS_REPORT_EVALUATE_H

#include "model/rows.h"
#include "support/pile.h"

typedef struct MeasuredRow {
    const char *file;
    long line;
    const double *input, *truth, *prediction; /* as they are written */
    const double *errors;                     /* see `Trace.errors` */
} MeasuredRow;

typedef struct RowObserver {
    void (*see)(void *context, MeasuredRow row); /* or NULL */
    /* At the end, with each row's `errors`; or NULL. */
    void (*review)(void *context, const json_t *summary, const Pile *errors);
    void *context;
} RowObserver;

/* What `qas eval --json` prints, or NULL after an error. */
json_t *evaluation_summarise(Model *model, RowOptions input, RowObserver observer);

#endif

/* Running a fitted model on a table that has the truth. */
#ifndef QAS_REPORT_EVALUATE_H
#define QAS_REPORT_EVALUATE_H

#include "model/rows.h"

typedef struct MeasuredRow {
    const char *file;
    long line;
    const double *input, *truth, *prediction; /* as they are written */
    const double *errors;                     /* see `Trace.errors` */
} MeasuredRow;

typedef struct RowObserver {
    void (*see)(void *context, MeasuredRow row); /* or NULL */
    void *context;
} RowObserver;

/* What `qas eval --json` prints, or NULL after an error. */
json_t *evaluation_summarise(Model *model, RowOptions input, RowObserver observer);

#endif

/* How often the truth lay within a model's bounds, for `qas eval`. */
#ifndef QAS_REPORT_COVERAGE_H
#define QAS_REPORT_COVERAGE_H

#include "model/evidence.h"

typedef struct Coverage Coverage;

Coverage *coverage_new(Model *model, const Evidence *evidence);
/* One row: its label as it is written, and what the trace gives for it. */
void coverage_count(Coverage *coverage, const double *label, const double *prediction, const double *errors,
                    const double *evidence);
json_t *coverage_summarise(const Coverage *coverage);
void coverage_print(const json_t *summary, FILE *stream);

#endif

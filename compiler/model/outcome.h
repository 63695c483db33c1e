/* What a fitted model records of how its fit ended, in words. */
#ifndef QAS_MODEL_OUTCOME_H
#define QAS_MODEL_OUTCOME_H

#include "model/model.h"

/* False only for a stand-in whose tolerance was not shown. */
bool model_meets_tolerance(const Model *model);
bool model_was_interrupted(const Model *model);
/* Whether a model that was interrupted may take the place of the file at `path`: it holds nothing, or a model
 * that was also interrupted, and is no better. */
bool model_may_replace(const Model *model, const char *path);
/* Prints whether the fit was cut short, and how a stand-in did. For other models it prints nothing. */
void outcome_print(const Model *model, FILE *stream);

#endif

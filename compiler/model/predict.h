/* Predictions for a table, as a table. */
#ifndef QAS_MODEL_PREDICT_H
#define QAS_MODEL_PREDICT_H

#include "model/rows.h"

/* The extra columns of `input` are copied in front. `prefix` goes before the model's own columns. A skipped
 * row keeps its place, with empty cells. */
bool model_predict(Model *model, RowOptions input, const char *prefix, FILE *stream);

#endif

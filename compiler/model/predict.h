/* Predictions for a table, as a table. */
#ifndef QAS_MODEL_PREDICT_H
#define QAS_MODEL_PREDICT_H

#include "model/bounds.h"
#include "model/rows.h"

typedef struct PredictOptions {
    RowOptions input;   /* its extra columns are copied in front */
    const char *prefix; /* goes before the model's own columns */
    bool adds_probabilities;
    /* In place of one point for each row: */
    bool gives_atoms;
    int sample_count;
    uint64_t seed;
    BoundsOptions bounds; /* beside a point */
    bool gives_rows;      /* see qas.h */
} PredictOptions;

/* Among points, a skipped row keeps its place, with empty cells. Among atoms and samples it keeps its number.
 */
bool model_predict(Model *model, const PredictOptions *options, FILE *stream);
/* The same as arrays in `arena`: one for each field, in its written shape, and one for each other column. If
 * that arena spills, so do the rows on their way to it. */
bool model_predict_arrays(Model *model, const PredictOptions *options, Arena *arena, Arrays *arrays);
/* What the other ranks call, while their leader calls one of those. */
bool model_predict_for_leader(Model *model, const PredictOptions *options, bool as_arrays);

#endif

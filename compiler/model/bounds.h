/* The columns that say how far to trust a prediction: radii, candidates, quantiles and novelty. */
#ifndef QAS_MODEL_BOUNDS_H
#define QAS_MODEL_BOUNDS_H

#include "data/table_writer.h"
#include "model/evidence.h"

typedef struct BoundsOptions {
    double coverage; /* or 0 */
    const double *levels;
    int level_count;
    bool adds_novelty;
} BoundsOptions;

typedef struct Bounds Bounds;

bool bounds_are_wanted(BoundsOptions options);
/* As text, a set of candidates is one cell; in arrays, it is a 0 or 1 for each label. NULL after an error. */
Bounds *bounds_new(Model *model, BoundsOptions options, bool as_arrays);
/* What `bounds_write` needs of each row, besides the prediction. */
Node *bounds_evidence(const Bounds *bounds);
Strings bounds_columns(const Bounds *bounds);
/* Makes one array of each set, and of each quantile of a wide field. The columns start at `first`. */
void bounds_join_arrays(const Bounds *bounds, ArrayWriter *writer, int first, const char *prefix);
/* With no evidence, the cells are empty. */
void bounds_write(const Bounds *bounds, TableWriter *writer, const double *prediction,
                  const double *evidence);

/* Whether the text is a number between 0 and 1 that `share` can stand for exactly; see runtime/rank.h. */
bool share_parse(const char *text, double *share);

#endif

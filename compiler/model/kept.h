/* What a fitted model keeps between predictions, so that only the first compiles, and none leaks. */
#ifndef QAS_MODEL_KEPT_H
#define QAS_MODEL_KEPT_H

#include "model/compiled.h"
#include "model/evidence.h"

/* The function from a row's inputs to `outputs`, as `_predict_batch` would run it, or `_predict`. NULL after
 * an error. */
const Compiled *kept_function(Model *model, Nodes outputs, bool is_for_one_row);
/* As `evidence_open`. */
bool kept_evidence(Model *model, Evidence *evidence);
void kept_free(Model *model);

/* What goes into the model's arena between these two is freed, unless the model kept something new. So in
 * between, nothing but the functions above may trace or compile. */
typedef struct Loan {
    Arena owned;
    int miss_count;
} Loan;

Loan loan_begin(Model *model);
void loan_end(Model *model, Loan loan);

#endif

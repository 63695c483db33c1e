/* The evidence about a row, as values of a model's trace, and the calibration that runtime/trust.h reads it
 * with. */
#ifndef QAS_MODEL_EVIDENCE_H
#define QAS_MODEL_EVIDENCE_H

#include "model/model.h"
#include "trust.h"

typedef struct Evidence {
    Node *whole;
    Node *features, *reading; /* its two parts: of the input, and of the model's opinion */
    Trust trust;
    int *set_fields;  /* the target field of each set of candidates */
    int *real_fields; /* and of each real column */
} Evidence;

/* With the model's own opinion, and its calibration. False after an error. */
bool evidence_open(Model *model, Evidence *evidence);
/* With `opinion`, a new argument of the trace, in place of the model's own. It has no calibration yet. */
bool evidence_of_opinions(Model *model, Evidence *evidence, Node **opinion);
/* Makes those tables the model's. They are not copied. */
void calibration_keep(Model *model, const Trust *trust);

/* Which radius is a field's. */
size_t evidence_radius_of(const Evidence *evidence, int field);

/* What fitting recorded of the calibration, with `guaranteed` and a `promise` in words. */
json_t *calibration_describe(Model *model);

#endif

/* Counts the rows that reading moved onto their spaces: those that it would refuse if it allowed almost no
 * rounding. So no space has to report its own repairs. */
#ifndef QAS_MODEL_REPAIRS_H
#define QAS_MODEL_REPAIRS_H

#include "model/rows.h"

/* NULL if none of the model's spaces repairs anything. */
Repairs *repairs_new(Model *model);
/* Looks at the rows of the block that are not bad. */
void repairs_count(Repairs *repairs, const RowBlock *block);
/* Notes the count, unless the reading failed, and frees the rest. */
void repairs_finish(Repairs *repairs, const RowReader *reader);

#endif

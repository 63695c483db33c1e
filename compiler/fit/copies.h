/* Rows that are copies of others, as after a file is joined to itself. A model that is judged on a copy of a
 * row that it has learned seems faultless. */
#ifndef QAS_FIT_COPIES_H
#define QAS_FIT_COPIES_H

#include "fit/dataset.h"

/* 0 unless the rows have no keys, and too many are copies to be chance. */
int copies_count(const Model *model, const Dataset *dataset);
/* If there are any, gives each input a key of its own, so that the rows are split as groups, and says so. */
void copies_group(Model *model, Dataset *dataset, int copies);

#endif

/* Rows that are copies of others, as after a file is joined to itself. A model that is judged on a copy of a
 * row that it has learned seems faultless. */
#ifndef QAS_FIT_COPIES_H
#define QAS_FIT_COPIES_H

#include "fit/dataset.h"

/* If the rows have no keys and too many are copies to be chance, gives each input a key of its own, so that
 * they are split as groups, and says so. */
void copies_group(Model *model, Dataset *dataset);

#endif

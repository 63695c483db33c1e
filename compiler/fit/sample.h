/* The rows of a large table that a fit keeps in memory, to set up, race and calibrate on. */
#ifndef QAS_FIT_SAMPLE_H
#define QAS_FIT_SAMPLE_H

#include "fit/store.h"

/* All the rows if there are at most `most_rows`, which may be 0 to choose, and otherwise counts as at least
 * 100; the store is then no longer needed. Else about so many, at random and in their order, with some of
 * every label. In that case it also groups any copies, or moves some rows to the store's `aside`. */
bool sample_draw(Dataset *sample, Model *model, Store *store, int most_rows, uint64_t seed);
/* As many of the sample's rows as span at least `gap` of the table's. */
int sample_gap(const Dataset *sample, int gap);

#endif

/* Clusters of the training inputs, for telling when an input is far from all of them. */
#ifndef QAS_FIT_NOVELTY_H
#define QAS_FIT_NOVELTY_H

#include "support/arena.h"
#include "support/random.h"
#include "trust.h"

/* How many rows are worth giving it. */
size_t novelty_row_limit(TrustSizes sizes);
/* Sets the centres and the unit, in `arena`, from at least two rows of features in a random order. */
void novelty_fit(Trust *trust, Arena *arena, const double *features, size_t count, Random random);

#endif

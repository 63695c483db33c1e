/* Testing the library's claims on samples. That can refute a claim, but never prove it. */
#ifndef QAS_FIT_CLAIMS_H
#define QAS_FIT_CLAIMS_H

#include "fit/dataset.h"

enum { CLAIM_SAMPLES = 4000 };

/* Tests the claims that need no data, on random draws, and reports each one that fails. Returns how many it
 * tested. */
int claims_test_on_draws(Evaluator *ev);

bool trace_has_row_claims(const Trace *trace);
/* Tests the others on the training rows, given the block of states that were fitted to them. */
bool claims_test_on_rows(const Trace *trace, const Dataset *dataset, const void *states);

#endif

/* What every probe of the IR must show: that no schedule, and no neighbour, changes a row's result. */
#ifndef QAS_TESTS_SUPPORT_PROBE_H
#define QAS_TESTS_SUPPORT_PROBE_H

#include "support/harness.h"

/* The inputs have this many rows, and one of them holds a NaN. */
enum { PROBE_ROWS = 41, PROBE_NAN_ROW = 5 };

/* On each target, the results must be within `tolerance` of scalar code's, and the same to the bit at every
 * place in batches of every awkward size. Only the row with the NaN may fail or give NaN, and it must.
 * Returns what scalar code gives, for the caller to compare with an independent value. */
Outcome probe_run(Scratch *scratch, const IrFunction *function, Inputs inputs, double tolerance);

#endif

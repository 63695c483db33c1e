/* Compiled gradients against finite differences. */
#ifndef QAS_TESTS_SUPPORT_GRADIENTS_H
#define QAS_TESTS_SUPPORT_GRADIENTS_H

#include "support/harness.h"

/* Central differences, in each trained number, of the sum of the first output over the rows that succeed. */
Outcome gradient_by_differences(Scratch *scratch, const IrFunction *function, Inputs inputs, int rows);
/* Fails unless each slope is within `tolerance` of the expected one, relative to the largest. */
void gradient_compare(const char *label, Outcome actual, Outcome expected, double tolerance);
/* Both of those, on each target, for a function in double precision. */
void gradient_check(Scratch *scratch, const char *label, const IrFunction *function, Inputs inputs, int rows,
                    Targets targets);

#endif

/* From the race's verdict to a model that is fitted to all its rows. */
#ifndef QAS_FIT_ASSEMBLY_H
#define QAS_FIT_ASSEMBLY_H

#include "fit/race.h"

/* Sets the model's trace and tensors. `training` gives the deadline and where progress is reported. */
bool assemble(Race *race, Verdict verdict, Training training);

/* precision.c: moves the model to double precision if it needs that. Gives how closely two processors can be
 * expected to agree, or NaN after an error. */
double choose_precision(Race *race, Verdict verdict);

#endif

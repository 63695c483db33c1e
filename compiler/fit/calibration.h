/* Fitting what runtime/trust.h needs, once the model itself is finished. */
#ifndef QAS_FIT_CALIBRATION_H
#define QAS_FIT_CALIBRATION_H

#include "fit/race.h"

/* How many to set aside, of so many that have no keys. */
int calibration_aside_count(size_t row_count);
/* Takes some rows out of the dataset and returns them, where that is cheap and buys a guarantee. Else it
 * returns none. */
Dataset calibration_set_aside(Model *model, Dataset *dataset);
/* Calibrates on those rows, or if there are none on the verdict's held-out ones, and records that in the
 * model's `fitting`. False after an error. */
bool calibrate(const Race *race, Verdict verdict, const Dataset *aside);

#endif

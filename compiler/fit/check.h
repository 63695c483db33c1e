/* Everything that can be found wrong with a model before there is data. */
#ifndef QAS_FIT_CHECK_H
#define QAS_FIT_CHECK_H

#include "model/model.h"

/* Checks the selected model, and gives it a trace. */
bool model_check(Model *model);

/* Each tries to refute declared facts on samples, and returns how many claims it tested: those that a checked
 * model rests on, or those of every space that the user's files name. */
int model_verify(Model *model);
int spaces_verify(Program *program);

#endif

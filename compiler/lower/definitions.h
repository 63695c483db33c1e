#ifndef QAS_LOWER_DEFINITIONS_H
#define QAS_LOWER_DEFINITIONS_H

#include "check/program.h"

/* Evaluates the user's spaces and constants, and specialises each of their functions whose parameters are all
 * arrays of known shape, so that errors show even where no model reaches. */
void check_definitions(Program *program);

#endif

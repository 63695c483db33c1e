#ifndef QAS_MODEL_CALCULATE_H
#define QAS_MODEL_CALCULATE_H

#include "check/program.h"

/* Compiles and runs an expression in double precision, and prints its value as a line of JSON. */
bool calculate(Program *program, const char *expression, FILE *stream);

#endif

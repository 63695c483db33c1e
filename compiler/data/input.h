/* Opening a file that the user named. */
#ifndef QAS_DATA_INPUT_H
#define QAS_DATA_INPUT_H

#include "support/diagnostic.h"

/* The stream of `path`, where "-" is standard input; or NULL, having reported why. */
FILE *input_open(const char *path, Diagnostics *diagnostics);
void input_close(FILE *stream);
/* What messages call `path`. */
const char *input_name(const char *path);
/* Reports `errno` as the reason that `path` cannot be read. */
void input_report_failure(const char *path, Diagnostics *diagnostics);

#endif

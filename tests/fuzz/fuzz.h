/* What the libFuzzer targets share. `scripts/fuzz` builds and runs them. */
#ifndef QAS_TESTS_FUZZ_FUZZ_H
#define QAS_TESTS_FUZZ_FUZZ_H

#include "data/table.h"
#include "model/model.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* The path of a file in memory that holds those bytes until the next call. */
const char *fuzz_file(const void *bytes, size_t size);
/* Where output goes that is made only to see that it can be. */
FILE *fuzz_sink(void);
/* Asserts that a failure, and only a failure, came with an error. Then renders the messages, and clears them.
 */
void fuzz_report(Diagnostics *diagnostics, bool has_succeeded);
/* A model whose program has the library already, since parsing that for each input would take most of the
 * time. It opens no file. */
void fuzz_model_init(Model *model, Diagnostics *diagnostics);
/* Reads the first cells in every way that a model could, and closes the table. */
void fuzz_read_table(Table *table, Diagnostics *diagnostics);

#endif

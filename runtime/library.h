/* The entry points of a generated library, and the data that the compiler defines for them.
 * When a library is built, `qas_entry_` becomes the model's name and everything else is hidden. */
#ifndef QAS_RUNTIME_LIBRARY_H
#define QAS_RUNTIME_LIBRARY_H

#include "cpu.h"
#include "kernel.h"

typedef enum Entry { ENTRY_PREDICT, ENTRY_PREDICT_BATCH, ENTRY_COUNT } Entry;

typedef struct EntryCode {
    KernelCode *run; /* NULL if it was not built for this processor */
    const void *fixed;
} EntryCode;

extern const EntryCode qas_entries[CPU_COUNT][ENTRY_COUNT];
extern const size_t qas_work_bytes, qas_output_size;
extern const char qas_description[];

size_t qas_entry_work_bytes(void);
int qas_entry_predict(const double *x, double *y, void *work);
int qas_entry_predict_batch(size_t rows, const double *x, double *y, int *row_status, void *work);
const char *qas_entry_status_message(int status);
const char *qas_entry_describe(void);

#endif

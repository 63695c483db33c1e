/* The entry points of a generated library, and the data that the compiler defines for them.
 * When a library is built, `qas_entry_` becomes the model's name and everything else is hidden. */
#ifndef QAS_RUNTIME_LIBRARY_H
#define QAS_RUNTIME_LIBRARY_H

#include "cpu.h"
#include "kernel.h"

typedef enum Entry { ENTRY_PREDICT, ENTRY_PREDICT_BATCH, ENTRY_MEASURE, ENTRY_COUNT } Entry;

typedef struct EntryCode {
    KernelCode *run; /* NULL if it was not built for this processor */
    const void *fixed;
} EntryCode;

extern const EntryCode qas_entries[CPU_COUNT][ENTRY_COUNT];
extern const size_t qas_work_bytes, qas_output_size, qas_atom_count, qas_label_count;
/* For each label in order, its field's name and then its own, each ending in NUL. */
extern const char qas_labels[];
extern const char qas_description[];

/* What `_sample` keeps at the start of the work area: padding, the weights and the atoms. */
#define SAMPLE_BYTES(atom_count, output_size) (sizeof(double) * (1 + (atom_count) * (1 + (output_size))))

size_t qas_entry_work_bytes(void);
int qas_entry_predict(const double *x, double *y, void *work);
int qas_entry_predict_batch(size_t rows, const double *x, double *y, int *row_status, void *work);
/* These three are exported only where they apply. */
int qas_entry_measure(const double *x, double *weights, double *atoms, void *work);
int qas_entry_sample(const double *x, double uniform, double *y, void *work);
int qas_entry_index(const char *field, const char *label);
const char *qas_entry_status_message(int status);
const char *qas_entry_describe(void);

#endif

/* The entry points of a generated library, and the data that the compiler defines for them.
 * When a library is built, the model's name replaces `qas_entry_`, and also `qas_paths_` or `qas_plain_`, as
 * the model has paths or not. Everything else is hidden. */
#ifndef QAS_RUNTIME_LIBRARY_H
#define QAS_RUNTIME_LIBRARY_H

#include "cpu.h"
#include "kernel.h"
#include "sequence.h"

#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))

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

typedef struct FieldLayout {
    size_t width, is_path;
} FieldLayout;

extern const FieldLayout qas_fields[];
extern const size_t qas_field_count;

/* With paths, this many rows at a time are rewritten at the start of the work area, which takes
 * `qas_path_bytes`. */
#define PATH_BLOCK_ROWS ((size_t)256)
#define PATH_BYTES(row_width) (sizeof(double) * (1 + PATH_BLOCK_ROWS * (row_width)))
extern const size_t qas_path_bytes;

/* What `_sample` keeps at the start of the work area: padding, the weights and the atoms. */
#define SAMPLE_BYTES(atom_count, output_size) (sizeof(double) * (1 + (atom_count) * (1 + (output_size))))

size_t qas_entry_work_bytes(void);
int qas_plain_predict(const double *x, double *y, void *work);
int qas_paths_predict(const double *x, const size_t *lengths, double *y, void *work);
int qas_plain_predict_batch(size_t rows, const double *x, double *y, int *row_status, void *work);
int qas_paths_predict_batch(size_t rows, const double *x, const size_t *lengths, double *y, int *row_status,
                            void *work);
/* Measures, samples and indices are exported only where they apply. */
int qas_plain_measure(const double *x, double *weights, double *atoms, void *work);
int qas_paths_measure(const double *x, const size_t *lengths, double *weights, double *atoms, void *work);
int qas_plain_sample(const double *x, double uniform, double *y, void *work);
int qas_paths_sample(const double *x, const size_t *lengths, double uniform, double *y, void *work);
int qas_entry_index(const char *field, const char *label);
const char *qas_entry_status_message(int status);
const char *qas_entry_describe(void);

#endif

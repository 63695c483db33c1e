/* The entry points of a generated library, and the data that the compiler defines for them.
 * In those that a model exports, its name replaces `qas_entry_`, or else `qas_paths_` or `qas_plain_`, as the
 * model has paths or not. Everything else is hidden. */
#ifndef QAS_RUNTIME_LIBRARY_H
#define QAS_RUNTIME_LIBRARY_H

#include "cpu.h"
#include "kernel.h"
#include "sequence.h"
#include "trust.h"

#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))

/* The kernels of a library. */
#define ENTRIES(X)                                                                                           \
    X(PREDICT, predict)                                                                                      \
    X(PREDICT_BATCH, predict_batch)                                                                          \
    X(MEASURE, measure)                                                                                      \
    X(EVIDENCE, evidence)                                                                                    \
    X(JACOBIAN, jacobian)                                                                                    \
    X(DISTANCE, distance)

typedef enum Entry {
#define X(tag, name) ENTRY_##tag,
    ENTRIES(X)
#undef X
        ENTRY_COUNT
} Entry;

typedef struct EntryCode {
    KernelCode *run; /* NULL if it was not built for this processor */
    const void *fixed;
    size_t fixed_bytes, checksum;
} EntryCode;

/* FNV-1a, which a change to any one byte alters. */
static inline uint32_t checksum_of(const unsigned char *bytes, size_t count) {
    uint32_t sum = 2166136261U;
    for (size_t i = 0; i < count; i++)
        sum = (sum ^ bytes[i]) * 16777619U;
    return sum;
}

/* Each has a table of its own, so that a linker can drop what a program never calls. */
#define X(tag, name) extern const EntryCode qas_##name##_code[CPU_COUNT];
ENTRIES(X)
#undef X

extern const size_t qas_work_bytes, qas_input_size, qas_output_size, qas_atom_count, qas_label_count;
/* For each label in order, its field's name and then its own, each ending in NUL. */
extern const char qas_labels[];
extern const char qas_description[];
/* How many rows of the Jacobian its kernel gives at a time. */
extern const size_t qas_jacobian_rows;

extern const uint64_t qas_model_hash;
/* A row, what the compiler got for it, and the distance within which this processor must agree. */
extern const double qas_probe_x[], qas_probe_y[], qas_probe_distance;
extern const size_t qas_probe_lengths[];
extern const int32_t qas_probe_status;
/* The scratch for replaying it, or 0 if that is too much for the stack. */
extern const size_t qas_check_bytes;

/* The parts of a Trust. */
extern const TrustSizes qas_trust_sizes;
extern const Ramp qas_ramps[];
extern const double qas_scores[], qas_bandwidths[], qas_centres[], qas_novelty_unit;
extern const LabelField qas_label_fields[];
extern const uint32_t qas_real_positions[];

typedef struct FieldLayout {
    uint32_t width, is_path;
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

/* What `_jacobian` and `_replay` keep there: padding and a prediction. Bounds add the evidence to that. */
#define ROW_BYTES(output_size) (sizeof(double) * (1 + (output_size)))

int qas_entry_check(uint64_t model_hash);
int qas_entry_replay(void *work);
int qas_entry_distance(const double *y1, const double *y2, double *distance, void *work);
size_t qas_entry_work_bytes(void);
int qas_plain_predict(const double *x, double *y, void *work);
int qas_paths_predict(const double *x, const size_t *lengths, double *y, void *work);
int qas_plain_predict_batch(size_t rows, const double *x, double *y, int *row_status, void *work);
int qas_paths_predict_batch(size_t rows, const double *x, const size_t *lengths, double *y, int *row_status,
                            void *work);
int qas_plain_jacobian(const double *x, double *dy_dx, void *work);
int qas_plain_measure(const double *x, double *weights, double *atoms, void *work);
int qas_paths_measure(const double *x, const size_t *lengths, double *weights, double *atoms, void *work);
int qas_plain_sample(const double *x, double uniform, double *y, void *work);
int qas_paths_sample(const double *x, const size_t *lengths, double uniform, double *y, void *work);
int qas_plain_radius(const double *x, double coverage, double *radius, void *work);
int qas_paths_radius(const double *x, const size_t *lengths, double coverage, double *radius, void *work);
int qas_plain_field_radii(const double *x, double coverage, double *radii, void *work);
int qas_paths_field_radii(const double *x, const size_t *lengths, double coverage, double *radii, void *work);
int qas_plain_candidates(const double *x, double coverage, unsigned char *marks, void *work);
int qas_paths_candidates(const double *x, const size_t *lengths, double coverage, unsigned char *marks,
                         void *work);
int qas_plain_quantile(const double *x, double level, double *y, void *work);
int qas_paths_quantile(const double *x, const size_t *lengths, double level, double *y, void *work);
int qas_plain_novelty(const double *x, double *novelty, void *work);
int qas_paths_novelty(const double *x, const size_t *lengths, double *novelty, void *work);
int qas_entry_index(const char *field, const char *label);
const char *qas_entry_status_message(int status);
const char *qas_entry_describe(void);

#endif

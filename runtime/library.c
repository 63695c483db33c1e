#include "library.h"

#include "measure.h"

#include <stdbool.h>

/* Asking takes far longer than a prediction, so the answer is kept. */
static int cpu_level(void) {
#ifdef CPU_HAS_LEVELS
    static int cached_level; /* one more than the Cpu; 0 until the first call */
    int level = __atomic_load_n(&cached_level, __ATOMIC_RELAXED);
    if (!level) {
        level = (int)cpu_detect() + 1;
        __atomic_store_n(&cached_level, level, __ATOMIC_RELAXED);
    }
    return level - 1;
#else
    return CPU_BASELINE;
#endif
}

/* The best code that this processor runs, or NULL. */
static const EntryCode *best_code(const EntryCode *table) {
    for (int level = cpu_level(); level >= 0; level--)
        if (table[level].run)
            return &table[level];
    return NULL;
}

static int refuse(Status status, double *values, size_t count) {
    for (size_t i = 0; values && i < count; i++)
        values[i] = __builtin_nan("");
    return status;
}

/* The caller's rows, and how far they have been read. */
typedef struct Inputs {
    const double *x;
    const size_t *lengths; /* NULL if the model has no paths */
    size_t rows;
} Inputs;

/* Rewrites the next rows with handles for their paths, and returns how many. It stops early before the pool
 * outgrows a handle. A path that is too long for one gets no points, which the kernel refuses. */
static size_t take_rows(Inputs *inputs, double *rows, Pool *pool) {
    size_t used = 0, count = 0;
    for (; count < MIN_OF(inputs->rows, PATH_BLOCK_ROWS) && used < SEQUENCE_START_LIMIT / 2; count++) {
        for (const FieldLayout *field = qas_fields; field < qas_fields + qas_field_count; field++) {
            size_t length = field->is_path ? *inputs->lengths++ : 0;
            size_t size = field->is_path ? length * (1 + (size_t)field->width) : field->width;
            bool fits = length <= SEQUENCE_MOST_POINTS && used + size < SEQUENCE_START_LIMIT;
            for (size_t i = 0; i < field->width; i++)
                *rows++ = !field->is_path  ? inputs->x[used + i]
                          : i == 0 && fits ? sequence_handle(used, length)
                                           : 0;
            used += size;
        }
    }
    static const double nothing = 0;
    *pool = used ? (Pool){inputs->x, (int32_t)MIN_OF(used, SEQUENCE_START_LIMIT - 1)} : (Pool){&nothing, 1};
    inputs->x += used;
    inputs->rows -= count;
    return count;
}

/* `second` is the atoms of a measure, or the evidence, for which there is only one row. */
static int run(const EntryCode *code, Inputs inputs, double *first, double *second, int *row_status,
               void *work) {
    int32_t first_failure = 0;
    while (inputs.rows) {
        Pool pool = {0};
        const double *rows = inputs.x;
        size_t count = inputs.rows;
        if (qas_path_bytes)
            count = take_rows(&inputs, (double *)(rows = __builtin_align_up(work, sizeof(double))), &pool);
        else
            inputs.rows = 0;
        int32_t failure = code->run(count, (void *[]){INPUT_COLUMNS(rows, pool), first, second}, code->fixed,
                                    NULL, row_status, (char *)work + qas_path_bytes);
        for (size_t row = 0; failure && row_status && row < count; row++)
            row_status[row] = failure_status(row_status[row]);
        first_failure = first_failure ? first_failure : failure;
        first += count * qas_output_size;
        row_status = row_status ? row_status + count : NULL;
    }
    return failure_status(first_failure);
}

static Status obstacle(const EntryCode *code, Inputs inputs, bool has_outputs, const void *work) {
    if (!inputs.x || (qas_path_bytes && !inputs.lengths) || !has_outputs || !work)
        return STATUS_NULL;
    return code ? STATUS_OK : STATUS_BAD_CPU;
}

static int predict(const EntryCode *table, Inputs inputs, double *y, int *row_status, void *work) {
    const EntryCode *code = best_code(table);
    Status status = inputs.rows ? obstacle(code, inputs, y, work) : STATUS_OK;
    for (size_t row = 0; status && row_status && row < inputs.rows; row++)
        row_status[row] = status;
    return status ? refuse(status, y, inputs.rows * qas_output_size)
                  : run(code, inputs, y, NULL, row_status, work);
}

int qas_paths_predict(const double *x, const size_t *lengths, double *y, void *work) {
    return predict(qas_predict_code, (Inputs){x, lengths, 1}, y, NULL, work);
}

int qas_paths_predict_batch(size_t rows, const double *x, const size_t *lengths, double *y, int *row_status,
                            void *work) {
    return predict(qas_predict_batch_code, (Inputs){x, lengths, rows}, y, row_status, work);
}

int qas_paths_measure(const double *x, const size_t *lengths, double *weights, double *atoms, void *work) {
    const EntryCode *code = best_code(qas_measure_code);
    Inputs inputs = {x, lengths, 1};
    Status status = obstacle(code, inputs, weights && atoms, work);
    if (!status)
        return run(code, inputs, weights, atoms, NULL, work);
    refuse(status, weights, qas_atom_count);
    return refuse(status, atoms, qas_atom_count * qas_output_size);
}

int qas_paths_sample(const double *x, const size_t *lengths, double uniform, double *y, void *work) {
    if (!y || !work)
        return refuse(STATUS_NULL, y, qas_output_size);
    if (!(uniform >= 0 && uniform <= 1))
        return refuse(__builtin_isfinite(uniform) ? STATUS_OFF_SPACE : STATUS_NOT_FINITE, y, qas_output_size);
    double *weights = __builtin_align_up(work, sizeof(double)), *atoms = weights + qas_atom_count;
    int status = qas_paths_measure(x, lengths, weights, atoms,
                                   (char *)work + SAMPLE_BYTES(qas_atom_count, qas_output_size));
    const double *picked = atoms + measure_pick(weights, qas_atom_count, uniform) * qas_output_size;
    for (size_t i = 0; i < qas_output_size; i++)
        y[i] = picked[i];
    return status;
}

int qas_plain_predict(const double *x, double *y, void *work) {
    return qas_paths_predict(x, NULL, y, work);
}

int qas_plain_predict_batch(size_t rows, const double *x, double *y, int *row_status, void *work) {
    return qas_paths_predict_batch(rows, x, NULL, y, row_status, work);
}

int qas_plain_measure(const double *x, double *weights, double *atoms, void *work) {
    return qas_paths_measure(x, NULL, weights, atoms, work);
}

int qas_plain_sample(const double *x, double uniform, double *y, void *work) {
    return qas_paths_sample(x, NULL, uniform, y, work);
}

static bool all_finite(const double *values, size_t count) {
    bool is_finite = true;
    for (size_t i = 0; i < count; i++)
        is_finite &= __builtin_isfinite(values[i]);
    return is_finite;
}

/* One row's prediction and evidence, in the work area. */
typedef struct Inquiry {
    int status;
    const double *y, *evidence;
} Inquiry;

static Inquiry inquire(Inputs inputs, double share, const void *result, void *work) {
    const EntryCode *code = best_code(qas_evidence_code);
    Status status = obstacle(code, inputs, result, work);
    if (!status && !trust_is_share(share))
        status = __builtin_isfinite(share) ? STATUS_OFF_SPACE : STATUS_NOT_FINITE;
    if (status)
        return (Inquiry){.status = status};
    double *y = __builtin_align_up(work, sizeof(double)), *evidence = y + qas_output_size;
    void *scratch = (char *)work + ROW_BYTES(qas_output_size + trust_evidence_size(qas_trust_sizes));
    return (Inquiry){run(code, inputs, y, evidence, NULL, scratch), y, evidence};
}

static const Trust *calibration(Trust *trust) {
    *trust = (Trust){qas_trust_sizes, qas_ramps,         qas_scores,       qas_bandwidths,
                     qas_centres,     &qas_novelty_unit, qas_label_fields, qas_real_positions};
    return trust;
}

static int find_radii(Inputs inputs, double coverage, size_t first, size_t count, double *radii, void *work) {
    Inquiry row = inquire(inputs, coverage, radii, work);
    for (size_t i = 0; !row.status && i < count; i++)
        radii[i] = trust_radius(calibration(&(Trust){0}), first + i, row.evidence, coverage);
    return row.status ? refuse(row.status, radii, count) : STATUS_OK;
}

int qas_paths_radius(const double *x, const size_t *lengths, double coverage, double *radius, void *work) {
    return find_radii((Inputs){x, lengths, 1}, coverage, 0, 1, radius, work);
}

int qas_paths_field_radii(const double *x, const size_t *lengths, double coverage, double *radii,
                          void *work) {
    return find_radii((Inputs){x, lengths, 1}, coverage, 1, qas_trust_sizes.radii - 1, radii, work);
}

int qas_paths_candidates(const double *x, const size_t *lengths, double coverage, unsigned char *marks,
                         void *work) {
    Inquiry row = inquire((Inputs){x, lengths, 1}, coverage, marks, work);
    for (size_t set = 0; !row.status && set < qas_trust_sizes.sets; set++)
        trust_candidates(calibration(&(Trust){0}), set, row.evidence, row.y, coverage,
                         marks + qas_label_fields[set].first);
    for (size_t i = 0; row.status && marks && i < qas_trust_sizes.shares; i++)
        marks[i] = 0;
    return row.status;
}

int qas_paths_quantile(const double *x, const size_t *lengths, double level, double *y, void *work) {
    Inquiry row = inquire((Inputs){x, lengths, 1}, level, y, work);
    if (row.status)
        return refuse(row.status, y, qas_output_size);
    for (size_t i = 0; i < qas_output_size; i++)
        y[i] = row.y[i];
    for (size_t real = 0; real < qas_trust_sizes.reals; real++)
        y[qas_real_positions[real]] = trust_quantile(calibration(&(Trust){0}), real, row.evidence, level);
    return all_finite(y, qas_output_size) ? STATUS_OK : refuse(STATUS_OVERFLOW, y, qas_output_size);
}

int qas_paths_novelty(const double *x, const size_t *lengths, double *novelty, void *work) {
    const double any_share = 0.5;
    Inquiry row = inquire((Inputs){x, lengths, 1}, any_share, novelty, work);
    if (row.status)
        return refuse(row.status, novelty, 1);
    *novelty = trust_novelty(calibration(&(Trust){0}), row.evidence);
    return STATUS_OK;
}

int qas_plain_radius(const double *x, double coverage, double *radius, void *work) {
    return qas_paths_radius(x, NULL, coverage, radius, work);
}

int qas_plain_field_radii(const double *x, double coverage, double *radii, void *work) {
    return qas_paths_field_radii(x, NULL, coverage, radii, work);
}

int qas_plain_candidates(const double *x, double coverage, unsigned char *marks, void *work) {
    return qas_paths_candidates(x, NULL, coverage, marks, work);
}

int qas_plain_quantile(const double *x, double level, double *y, void *work) {
    return qas_paths_quantile(x, NULL, level, y, work);
}

int qas_plain_novelty(const double *x, double *novelty, void *work) {
    return qas_paths_novelty(x, NULL, novelty, work);
}

/* The kernel also predicts, so that the row fails exactly when its prediction would. */
int qas_plain_jacobian(const double *x, double *dy_dx, void *work) {
    const EntryCode *code = best_code(qas_jacobian_code);
    Status status = obstacle(code, (Inputs){.x = x}, dy_dx, work);
    for (size_t done = 0; !status && done < qas_output_size; done += qas_jacobian_rows) {
        int32_t first = (int32_t)MIN_OF(done, qas_output_size - qas_jacobian_rows);
        double *y = __builtin_align_up(work, sizeof(double)), *block = dy_dx + (size_t)first * qas_input_size;
        status = failure_status(code->run(1, (void *[]){(void *)x, &first, y, block}, code->fixed, NULL, NULL,
                                          (char *)work + ROW_BYTES(qas_output_size)));
        if (!status && !all_finite(block, qas_jacobian_rows * qas_input_size))
            status = STATUS_OVERFLOW;
    }
    return status ? refuse(status, dy_dx, qas_output_size * qas_input_size) : STATUS_OK;
}

int qas_entry_distance(const double *y1, const double *y2, double *distance, void *work) {
    const EntryCode *code = best_code(qas_distance_code);
    Status status = !y1 || !y2 || !distance || !work ? STATUS_NULL : code ? STATUS_OK : STATUS_BAD_CPU;
    if (status)
        return refuse(status, distance, 1);
    return failure_status(
        code->run(1, (void *[]){(void *)y1, (void *)y2, distance}, code->fixed, NULL, NULL, work));
}

/* Under a root, as in a snowflake, even the last bit can be a long way. */
static bool differs_only_by_rounding(const double *y) {
    for (size_t i = 0; i < qas_output_size; i++)
        if (!(__builtin_fabs(y[i] - qas_probe_y[i]) <= 1e-9 * __builtin_fabs(qas_probe_y[i])))
            return false;
    return true;
}

int qas_entry_replay(void *work) {
    if (!work)
        return STATUS_NULL;
    double *y = __builtin_align_up(work, sizeof(double)), distance = 0;
    char *scratch = (char *)work + ROW_BYTES(qas_output_size);
    int status = qas_paths_predict(qas_probe_x, qas_probe_lengths, y, scratch);
    if (status != qas_probe_status)
        return status == STATUS_BAD_CPU ? status : STATUS_MISMATCH;
    bool agrees = status || differs_only_by_rounding(y) ||
                  (!qas_entry_distance(y, qas_probe_y, &distance, scratch) && distance <= qas_probe_distance);
    return agrees ? STATUS_OK : STATUS_MISMATCH;
}

static bool is_intact(const EntryCode *code) {
    return checksum_of(code->fixed, code->fixed_bytes) == code->checksum;
}

int qas_entry_check(uint64_t model_hash) {
    if (model_hash != qas_model_hash)
        return STATUS_MISMATCH;
    const EntryCode *one = best_code(qas_predict_code), *batch = best_code(qas_predict_batch_code);
    if (!one || !batch)
        return STATUS_BAD_CPU;
    if (!is_intact(one) || (batch->fixed != one->fixed && !is_intact(batch)))
        return STATUS_MISMATCH;
    if (!qas_check_bytes)
        return STATUS_OK;
    char work[qas_check_bytes];
    return qas_entry_replay(work);
}

/* Whether the text at `*stored` is `wanted`. Either way `*stored` moves past it. */
static bool take_text(const char **stored, const char *wanted) {
    bool is_equal = true;
    do {
        is_equal = is_equal && **stored == *wanted++;
    } while (*(*stored)++);
    return is_equal;
}

int qas_entry_index(const char *field, const char *label) {
    if (!field || !label)
        return STATUS_NULL;
    const char *stored = qas_labels;
    int index = 0;
    for (size_t i = 0; i < qas_label_count; i++) {
        bool is_in_field = take_text(&stored, field);
        if (take_text(&stored, label) && is_in_field)
            return index;
        index += is_in_field;
    }
    return STATUS_OFF_SPACE;
}

size_t qas_entry_work_bytes(void) {
    return qas_work_bytes;
}

const char *qas_entry_status_message(int status) {
    switch (status) {
#define X(tag, number, message)                                                                              \
    case STATUS_##tag: return message;
        STATUSES(X)
#undef X
    default: return "not a status of this library";
    }
}

const char *qas_entry_describe(void) {
    return qas_description;
}

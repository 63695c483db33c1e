#include "library.h"

#include "measure.h"

#include <stdatomic.h>
#include <stdbool.h>

/* The best code that this processor runs, or NULL. */
static const EntryCode *entry_code(Entry entry) {
    static atomic_int cached_level; /* one more than the Cpu; 0 until the first call */
    int level = atomic_load_explicit(&cached_level, memory_order_relaxed);
    if (!level) {
        level = (int)cpu_detect() + 1;
        atomic_store_explicit(&cached_level, level, memory_order_relaxed);
    }
    while (level--)
        if (qas_entries[level][entry].run)
            return &qas_entries[level][entry];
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
            size_t size = field->is_path ? length * (1 + field->width) : field->width;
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

/* `second` is the atoms of a measure, which has only one row. */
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

static int predict(Entry entry, Inputs inputs, double *y, int *row_status, void *work) {
    const EntryCode *code = entry_code(entry);
    Status status = inputs.rows ? obstacle(code, inputs, y, work) : STATUS_OK;
    for (size_t row = 0; status && row_status && row < inputs.rows; row++)
        row_status[row] = status;
    return status ? refuse(status, y, inputs.rows * qas_output_size)
                  : run(code, inputs, y, NULL, row_status, work);
}

int qas_paths_predict(const double *x, const size_t *lengths, double *y, void *work) {
    return predict(ENTRY_PREDICT, (Inputs){x, lengths, 1}, y, NULL, work);
}

int qas_paths_predict_batch(size_t rows, const double *x, const size_t *lengths, double *y, int *row_status,
                            void *work) {
    return predict(ENTRY_PREDICT_BATCH, (Inputs){x, lengths, rows}, y, row_status, work);
}

int qas_paths_measure(const double *x, const size_t *lengths, double *weights, double *atoms, void *work) {
    const EntryCode *code = entry_code(ENTRY_MEASURE);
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

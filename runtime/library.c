#include "library.h"

#include "measure.h"

#include <stdatomic.h>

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

static int refuse(Status status, size_t rows, double *y, int *row_status) {
    for (size_t i = 0; y && i < rows * qas_output_size; i++)
        y[i] = __builtin_nan("");
    for (size_t row = 0; row_status && row < rows; row++)
        row_status[row] = status;
    return status;
}

static int run(Entry entry, size_t rows, const double *x, double *y, int *row_status, void *work) {
    const EntryCode *code = entry_code(entry);
    if (!x || !y || !work || !code)
        return refuse(code ? STATUS_NULL : STATUS_BAD_CPU, rows, y, row_status);
    void *columns[] = {(void *)x, y};
    int32_t failure = code->run(rows, columns, code->fixed, NULL, row_status, work);
    for (size_t row = 0; failure && row_status && row < rows; row++)
        row_status[row] = failure_status(row_status[row]);
    return failure_status(failure);
}

int qas_entry_predict(const double *x, double *y, void *work) {
    return run(ENTRY_PREDICT, 1, x, y, NULL, work);
}

int qas_entry_predict_batch(size_t rows, const double *x, double *y, int *row_status, void *work) {
    return rows ? run(ENTRY_PREDICT_BATCH, rows, x, y, row_status, work) : STATUS_OK;
}

int qas_entry_measure(const double *x, double *weights, double *atoms, void *work) {
    const EntryCode *code = entry_code(ENTRY_MEASURE);
    if (x && weights && atoms && work && code)
        return failure_status(
            code->run(1, (void *[]){(void *)x, weights, atoms}, code->fixed, NULL, NULL, work));
    for (size_t i = 0; weights && i < qas_atom_count; i++)
        weights[i] = __builtin_nan("");
    return refuse(code ? STATUS_NULL : STATUS_BAD_CPU, qas_atom_count, atoms, NULL);
}

int qas_entry_sample(const double *x, double uniform, double *y, void *work) {
    if (!y || !work)
        return refuse(STATUS_NULL, 1, y, NULL);
    if (!(uniform >= 0 && uniform <= 1))
        return refuse(__builtin_isfinite(uniform) ? STATUS_OFF_SPACE : STATUS_NOT_FINITE, 1, y, NULL);
    double *weights = __builtin_align_up(work, sizeof(double)), *atoms = weights + qas_atom_count;
    int status =
        qas_entry_measure(x, weights, atoms, (char *)work + SAMPLE_BYTES(qas_atom_count, qas_output_size));
    const double *picked = atoms + measure_pick(weights, qas_atom_count, uniform) * qas_output_size;
    for (size_t i = 0; i < qas_output_size; i++)
        y[i] = picked[i];
    return status;
}

/* Whether the text at `*stored` is `wanted`. Either way `*stored` moves past it. */
static _Bool take_text(const char **stored, const char *wanted) {
    _Bool is_equal = 1;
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
        _Bool is_in_field = take_text(&stored, field);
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

#include "library.h"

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

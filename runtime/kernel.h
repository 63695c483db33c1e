/* What generated code, the runtime and the compiler agree on. */
#ifndef QAS_RUNTIME_KERNEL_H
#define QAS_RUNTIME_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#define STATUSES(X)                                                                                          \
    X(OK, 0, "success")                                                                                      \
    X(NULL, -1, "a pointer argument is NULL")                                                                \
    X(NOT_FINITE, -2, "an input is NaN or infinite")                                                         \
    X(OFF_SPACE, -3, "an input does not lie in its space")                                                   \
    X(NO_CONVERGENCE, -4, "an iteration did not converge")                                                   \
    X(BAD_CPU, -5, "this processor lacks instructions that the library was built for")                       \
    X(OVERFLOW, -6, "the result cannot be represented as a point of the target space")                       \
    X(MISMATCH, -7, "the library holds another model than its header describes")

typedef enum Status {
#define X(tag, number, message) STATUS_##tag = (number),
    STATUSES(X)
#undef X
} Status;

/* A kernel's failure code is `reason * FAILURE_REASON_STEP - status`, where the reason numbers the `require`
 * that failed. Zero is success. */
enum { FAILURE_REASON_STEP = 256 };

static inline __attribute__((unused)) Status failure_status(int32_t failure) {
    return (Status) - (failure % FAILURE_REASON_STEP);
}

/* A compiled function, run on `rows` rows. `columns` points to its row arguments and then to its outputs,
 * each contiguous by rows. `fixed` holds its other arguments, and `out` its totals, or its outputs if it
 * takes no rows. A failed row has NaN outputs and its code in `failures`, if that is not NULL. Returns the
 * first code. */
typedef int32_t KernelCode(size_t rows, void *const *columns, const void *fixed, void *out, int32_t *failures,
                           void *work);

typedef struct PrimitiveTable {
    _Alignas(double) size_t size; /* each takes the room of a double, whatever the size of an address */
    _Alignas(double) const double *values;
} PrimitiveTable;

/* An `extern`: scalar C that must stay within the sizes it is given. Returns zero on success. The tables are
 * large arrays that it reads where they lie, and end with one of no size. */
typedef int32_t Primitive(size_t inputs, const double *x, size_t outputs, double *y, size_t scratch_bytes,
                          void *scratch, const PrimitiveTable *tables);

#endif

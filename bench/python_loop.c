/* The C side of python_calls.py. */
#include <stddef.h>

typedef int Batch(size_t rows, const double *x, double *y, int *row_status, void *work);

int repeat(Batch *batch, size_t calls, size_t rows, const double *x, double *y, void *work);

int repeat(Batch *batch, size_t calls, size_t rows, const double *x, double *y, void *work) {
    int status = 0;
    for (size_t i = 0; i < calls; i++)
        status |= batch(rows, x, y, NULL, work);
    return status;
}

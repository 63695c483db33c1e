/* Timings that must not include an interpreter, for bench/versus to call: a generated library's entry points,
 * and the single-precision peak of the core. Each is one short trial. */
#include "cpu.h"

#include <err.h>
#include <stddef.h>
#include <time.h>

typedef enum Call { CALL_BATCH, CALL_ROW, CALL_PAIR } Call;

double peak_flops(void);
/* `lengths` is NULL unless the rows are paths. A pair is a row and the next. */
double seconds_a_row(void (*entry)(void), Call call, size_t rows, size_t input_size, size_t output_size,
                     const double *x, const size_t *lengths, double *y, void *work);

/* Twelve independent chains fill two pipes of latency up to six, and fit in sixteen registers. */
#define PEAK_TRIAL(name, features, bytes)                                                                    \
    __attribute__((target(features))) static double name(void) {                                             \
        enum { CHAINS = 12, TRIPS = 100000, LANES = (bytes) / sizeof(float) };                               \
        typedef float Vector __attribute__((vector_size(bytes)));                                            \
        Vector chains[CHAINS] = {0}, half = (Vector){0} + 0.5F;                                              \
        for (int trip = 0; trip < TRIPS; trip++) {                                                           \
            _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) {                                      \
                Vector next = chains[i] * half + half;                                                       \
                __asm__ volatile("" : "+x"(next));                                                           \
                chains[i] = next;                                                                            \
            }                                                                                                \
        }                                                                                                    \
        return 2.0 * LANES * CHAINS * TRIPS;                                                                 \
    }

PEAK_TRIAL(peak_baseline, "sse2", 16)
PEAK_TRIAL(peak_avx2, "avx2,fma", 32)
PEAK_TRIAL(peak_avx512, "avx512f", 64)

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double peak_flops(void) {
    static double (*const trials[])(void) = {peak_baseline, peak_avx2, peak_avx512};
    double (*trial)(void) = trials[cpu_detect()];
    double start = now(), flops = trial();
    return flops / (now() - start);
}

typedef int Batch(size_t, const double *, double *, int *, void *);
typedef int PathBatch(size_t, const double *, const size_t *, double *, int *, void *);
typedef int Row(const double *, double *, void *);
typedef int PathRow(const double *, const size_t *, double *, void *);
typedef int Pair(const double *, const double *, double *, void *);

double seconds_a_row(void (*entry)(void), Call call, size_t rows, size_t input_size, size_t output_size,
                     const double *x, const size_t *lengths, double *y, void *work) {
    int failures = 0;
    double start = now();
    if (call == CALL_BATCH)
        failures = lengths ? ((PathBatch *)entry)(rows, x, lengths, y, NULL, work)
                           : ((Batch *)entry)(rows, x, y, NULL, work);
    for (size_t row = 0; row < rows && call != CALL_BATCH; row++, x += input_size, y += output_size)
        failures |= call == CALL_PAIR ? ((Pair *)entry)(x, x + input_size, y, work)
                    : lengths         ? ((PathRow *)entry)(x, lengths + row, y, work)
                                      : ((Row *)entry)(x, y, work);
    double seconds = now() - start;
    if (failures)
        errx(1, "a library fails on its inputs");
    return seconds / (double)rows;
}

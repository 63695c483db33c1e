/* Timings that must not include an interpreter, for bench/versus to call: a native library's entry points,
 * and the single-precision peak of the core. Each is one short trial. */
#include "cpu.h"

#include <stddef.h>
#include <stdint.h>
#include <time.h>

enum { ARGUMENT_COUNT = 8 };
typedef struct Arguments {
    uintptr_t items[ARGUMENT_COUNT];
} Arguments;

double peak_flops(void);
/* After each call, every argument moves on by its stride. The entry's result is ignored. */
double seconds_of_calls(void (*entry)(void), size_t calls, const Arguments *first, const Arguments *strides);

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

/* Under the x86-64 ABI this type serves any function of up to that many integers and pointers. */
typedef void Entry(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

double seconds_of_calls(void (*entry)(void), size_t calls, const Arguments *first, const Arguments *strides) {
    Arguments arguments = *first;
    uintptr_t *a = arguments.items;
    double start = now();
    for (size_t call = 0; call < calls; call++) {
        ((Entry *)entry)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
        for (int i = 0; i < ARGUMENT_COUNT; i++)
            a[i] += strides->items[i];
    }
    return now() - start;
}

/* Times generated libraries against the single-precision peak of the core that it runs on.
 * Usage: measure (NAME FLOPS_PER_ROW)...   where ./libNAME.so and ./NAME.inputs exist; see bench/run.
 *
 * Each figure is the best of many short trials. All kinds of trial take turns, so a change of clock speed or
 * a busy neighbour meets them all alike. */
#include "cpu.h"

#include <dlfcn.h>
#include <err.h>
#include <jansson.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROWS = 4096, ROUNDS = 40, NAME_BYTES = 512 };
static const double trial_seconds = 0.005;

typedef struct Subject {
    const char *name;
    double flops;
    size_t input_size, output_size;
    int (*predict)(const double *x, double *y, void *work);
    int (*predict_batch)(size_t rows, const double *x, double *y, int *row_status, void *work);
    double *x, *y;
    void *work;
    double batch_rate, single_rate; /* rows a second */
} Subject;

/* Does some work, and returns how much: rows, or floating-point operations. */
typedef double Trial(const Subject *subject);

/* Twelve independent chains fill two pipes of latency up to six, and fit in sixteen registers. */
#define PEAK_TRIAL(name, features, bytes)                                                                    \
    __attribute__((target(features))) static double name(const Subject *subject) {                           \
        enum { CHAINS = 12, TRIPS = 100000, LANES = (bytes) / sizeof(float) };                               \
        typedef float Vector __attribute__((vector_size(bytes)));                                            \
        (void)subject;                                                                                       \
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

static double run_batch(const Subject *subject) {
    if (subject->predict_batch(ROWS, subject->x, subject->y, NULL, subject->work))
        errx(1, "%s fails on its inputs", subject->name);
    return ROWS;
}

static double run_singly(const Subject *subject) {
    for (size_t row = 0; row < ROWS; row++)
        if (subject->predict(subject->x + row * subject->input_size, subject->y, subject->work))
            errx(1, "%s fails on its inputs", subject->name);
    return ROWS;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double rate_of(Trial *trial, const Subject *subject) {
    double start = now(), done = 0, seconds = 0;
    while (seconds < trial_seconds) {
        done += trial(subject);
        seconds = now() - start;
    }
    return done / seconds;
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        errx(1, "out of memory");
    return memory;
}

static void *entry_point(const char *name, const char *entry) {
    char text[NAME_BYTES];
    (void)snprintf(text, sizeof text, "./lib%s.so", name);
    void *library = dlopen(text, RTLD_NOW);
    (void)snprintf(text, sizeof text, "%s_%s", name, entry);
    void *function = library ? dlsym(library, text) : NULL;
    if (!function)
        errx(1, "%s", dlerror());
    return function;
}

static void read_inputs(const Subject *subject) {
    char text[NAME_BYTES];
    (void)snprintf(text, sizeof text, "%s.inputs", subject->name);
    FILE *file = fopen(text, "r");
    if (!file)
        err(1, "%s", text);
    for (size_t i = 0; i < ROWS * subject->input_size; i++) {
        if (fscanf(file, "%63[^,\n]%*c", text) != 1)
            errx(1, "%s needs %d rows of inputs", subject->name, ROWS);
        subject->x[i] = strtod(text, NULL);
    }
    (void)fclose(file);
}

static void subject_load(Subject *subject, const char *name, double flops) {
    const char *(*describe)(void) = entry_point(name, "describe");
    size_t (*work_bytes)(void) = entry_point(name, "work_bytes");
    json_t *description = json_loads(describe(), 0, NULL);
    *subject =
        (Subject){.name = name,
                  .flops = flops,
                  .input_size = (size_t)json_integer_value(json_object_get(description, "input_size")),
                  .output_size = (size_t)json_integer_value(json_object_get(description, "output_size")),
                  .predict = entry_point(name, "predict"),
                  .predict_batch = entry_point(name, "predict_batch"),
                  .work = allocate(work_bytes(), 1)};
    json_decref(description);
    subject->x = allocate(ROWS * subject->input_size, sizeof(double));
    subject->y = allocate(ROWS * subject->output_size, sizeof(double));
    read_inputs(subject);
}

static void stay_on_this_core(void) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)sched_getcpu(), &cores);
    if (sched_setaffinity(0, sizeof cores, &cores) != 0)
        err(1, "cannot stay on one core");
}

int main(int word_count, char **words) {
    static Trial *const peaks[CPU_COUNT] = {peak_baseline, peak_avx2, peak_avx512};
    static const char *const cpu_names[CPU_COUNT] = {"baseline", "avx2", "avx512"};
    if (word_count < 3 || word_count % 2 == 0)
        errx(2, "usage: measure (NAME FLOPS_PER_ROW)...");
    int count = word_count / 2;
    Subject *subjects = allocate((size_t)count, sizeof(Subject));
    for (int i = 0; i < count; i++)
        subject_load(&subjects[i], words[2 * i + 1], strtod(words[2 * i + 2], NULL));

    stay_on_this_core();
    Cpu cpu = cpu_detect();
    double peak = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (Subject *subject = subjects; subject < subjects + count; subject++) {
            peak = fmax(peak, rate_of(peaks[cpu], NULL));
            subject->batch_rate = fmax(subject->batch_rate, rate_of(run_batch, subject));
            subject->single_rate = fmax(subject->single_rate, rate_of(run_singly, subject));
        }
    }

    printf("Single-precision peak of one core (%s): %.1f GFLOP/s\n\n", cpu_names[cpu], peak / 1e9);
    printf("%-14s %10s %18s %8s %18s %8s\n", "model", "flops/row", "batch, us/row", "of peak",
           "single, us/row", "of peak");
    for (Subject *subject = subjects; subject < subjects + count; subject++) {
        double share = 100 * subject->flops / peak;
        printf("%-14s %10.0f %18.3f %7.0f%% %18.3f %7.0f%%\n", subject->name, subject->flops,
               1e6 / subject->batch_rate, share * subject->batch_rate, 1e6 / subject->single_rate,
               share * subject->single_rate);
        free(subject->x);
        free(subject->y);
        free(subject->work);
    }
    free(subjects);
    return 0;
}

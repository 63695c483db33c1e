/* Prints the seconds that a training step takes in a real fit on one thread. The fit reports its progress
 * while it trains on all rows, and the quickest stretch between two reports counts.
 * Usage: bench_steps MODEL.qas TRAIN.csv */
#include "api/qas.h"

#include <math.h>
#include <omp.h>
#include <string.h>

/* A stretch is long enough to hold its share of what the optimiser does only now and then. */
enum { STEPS = 1000, STRETCH_STEPS = 200 };

typedef struct Stopwatch {
    double start_share, start_time, least;
} Stopwatch;

static void note_progress(void *context, const char *phase, double share) {
    Stopwatch *watch = context;
    double now = omp_get_wtime(), steps = round((share - watch->start_share) * STEPS);
    bool is_running = strcmp(phase, "fitting") == 0 && watch->start_share > 0 && steps > 0;
    if (is_running && steps < STRETCH_STEPS)
        return;
    if (is_running)
        watch->least = fmin(watch->least, (now - watch->start_time) / steps);
    watch->start_share = strcmp(phase, "fitting") == 0 ? share : 0;
    watch->start_time = now;
}

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: bench_steps MODEL.qas TRAIN.csv\n", stderr);
        return 2;
    }
    Stopwatch watch = {.least = INFINITY};
    Qas *qas = qas_new();
    bool is_fitted =
        qas_open(qas, words[1], NULL) &&
        qas_fit(qas, (QasTable){.path = words[2]},
                (QasFitOptions){.steps = STEPS, .threads = 1, .progress = note_progress, .context = &watch});
    qas_report(qas, stderr);
    qas_free(qas);
    printf("%g\n", watch.least);
    return !(is_fitted && isfinite(watch.least));
}

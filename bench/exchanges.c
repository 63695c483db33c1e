/* Where the time of a training step goes, on average over the ranks, while a real fit trains on all its rows.
 * Usage: mpirun -n N bench_exchanges MODEL.qas TRAIN.csv */
#include "cli/mpi/job.h"

#include <mpi.h>
#include <string.h>

enum { STEPS = 400 };
enum { TOTAL, WAITING, MOVING, BYTES, SHARE, READING_COUNT };

typedef struct Meter {
    QasRanks ranks;
    double now[READING_COUNT], first[READING_COUNT], last[READING_COUNT];
} Meter;

/* The partners first meet, so that waiting for a slower one does not count as moving bytes. */
static void timed_swap(void *context, int partner, const void *sent, size_t sent_bytes, void *received,
                       size_t received_bytes) {
    Meter *meter = context;
    double start = MPI_Wtime();
    meter->ranks.swap(NULL, partner, NULL, 0, NULL, 0);
    double met = MPI_Wtime();
    meter->ranks.swap(NULL, partner, sent, sent_bytes, received, received_bytes);
    meter->now[WAITING] += met - start;
    meter->now[MOVING] += MPI_Wtime() - met;
    meter->now[BYTES] += (double)received_bytes;
}

static void note_progress(void *context, const char *phase, double share) {
    Meter *meter = context;
    if (strcmp(phase, "fitting") != 0 || share <= meter->now[SHARE])
        return;
    meter->now[TOTAL] = MPI_Wtime();
    meter->now[SHARE] = share;
    memcpy(meter->first[SHARE] > 0 ? meter->last : meter->first, meter->now, sizeof meter->now);
}

int main(int count, char **words) {
    Meter meter = {.ranks = job_begin()};
    if (count != 3)
        job_fail(meter.ranks, 2, "usage: mpirun -n N bench_exchanges MODEL.qas TRAIN.csv\n");
    Qas *qas = qas_new();
    qas_join(qas, (QasRanks){meter.ranks.own, meter.ranks.count, timed_swap, &meter});
    if (!qas_open(qas, words[1], NULL) ||
        !qas_fit(
            qas, (QasTable){.path = words[2]},
            (QasFitOptions){.steps = STEPS, .threads = 1, .progress = note_progress, .context = &meter})) {
        qas_report(qas, stderr);
        job_fail(meter.ranks, 1, "");
    }
    qas_free(qas);
    double sums[READING_COUNT];
    for (int i = 0; i < READING_COUNT; i++)
        sums[i] = meter.last[i] - meter.first[i];
    MPI_Allreduce(MPI_IN_PLACE, sums, READING_COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    double steps = sums[SHARE] * STEPS, scale = 1e3 / steps;
    if (meter.ranks.own == 0)
        printf("| %d | %.2f | %.2f | %.2f | %.2f | %.2f |\n", meter.ranks.count, scale * sums[TOTAL],
               scale * (sums[TOTAL] - sums[WAITING] - sums[MOVING]), scale * sums[MOVING],
               scale * sums[WAITING], sums[BYTES] / steps / 1e6);
    job_finish(meter.ranks);
    return 0;
}

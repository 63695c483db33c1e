/* Compares the stand-in with the simulator on fresh shots, and times both. Usage: main SHOTS TOLERANCE */
#include "../draws.h"
#include "flight.h"
#include "landing.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BATCH = 1000 };

typedef struct Batch {
    double shots[BATCH][LANDING_INPUT_SIZE], truths[BATCH][LANDING_OUTPUT_SIZE],
        places[BATCH][LANDING_OUTPUT_SIZE];
} Batch;

typedef struct Totals {
    long shots, misses;
    double largest_error, simulator_seconds, row_seconds, batch_seconds;
} Totals;

static double processor_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void draw_shots(Batch *batch, uint64_t *state) {
    static const double lows[LANDING_INPUT_SIZE] = {20, 10, 0, -8, -8},
                        highs[LANDING_INPUT_SIZE] = {70, 45, 400, 8, 8};
    for (int row = 0; row < BATCH; row++)
        for (int i = 0; i < LANDING_INPUT_SIZE; i++)
            batch->shots[row][i] = lows[i] + (highs[i] - lows[i]) * draw_uniform(state);
}

static int compare(Batch *batch, double tolerance, Totals *totals) {
    static char work[LANDING_WORK_BYTES];
    int status = 0;
    double start = processor_seconds();
    for (int row = 0; row < BATCH; row++)
        status |= fly(batch->shots[row], batch->truths[row]);
    double simulated = processor_seconds();
    for (int row = 0; row < BATCH; row++)
        status |= landing_predict(batch->shots[row], batch->places[row], work);
    double predicted = processor_seconds();
    status |= landing_predict_batch(BATCH, batch->shots[0], batch->places[0], NULL, work);
    totals->batch_seconds += processor_seconds() - predicted;
    totals->row_seconds += predicted - simulated;
    totals->simulator_seconds += simulated - start;
    for (int row = 0; row < BATCH; row++) {
        double error = hypot(batch->places[row][0] - batch->truths[row][0],
                             batch->places[row][1] - batch->truths[row][1]);
        totals->misses += !(error < tolerance);
        totals->largest_error = fmax(totals->largest_error, error);
    }
    totals->shots += BATCH;
    return status;
}

int main(int count, char **words) {
    static Batch batch;
    long shots = count == 3 ? strtol(words[1], NULL, 10) : 0;
    if (shots <= 0) {
        fputs("usage: main SHOTS TOLERANCE\n", stderr);
        return 2;
    }
    double tolerance = strtod(words[2], NULL);
    Totals totals = {0};
    for (uint64_t state = 1; totals.shots < shots;) {
        draw_shots(&batch, &state);
        if (compare(&batch, tolerance, &totals)) {
            fputs("a shot failed\n", stderr);
            return 1;
        }
    }
    double microseconds = 1e6 / (double)totals.shots;
    printf("within %g m: %.3f%% of %ld fresh shots; the largest error is %.3g m\n", tolerance,
           100 * (1 - (double)totals.misses / (double)totals.shots), totals.shots, totals.largest_error);
    printf("simulator: %.3g us a shot\n", totals.simulator_seconds * microseconds);
    printf("stand-in: %.3g us, a speed-up of %.0f\n", totals.row_seconds * microseconds,
           totals.simulator_seconds / totals.row_seconds);
    printf("in batches: %.3g us, a speed-up of %.0f\n", totals.batch_seconds * microseconds,
           totals.simulator_seconds / totals.batch_seconds);
    return 0;
}

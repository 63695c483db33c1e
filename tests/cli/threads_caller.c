/* Calls every function of a library from many threads, from the very first call, and then from one.
 * With an argument, the threads wrongly share a work area. */
#include "threaded.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

enum { THREADS = 8, ROWS = 100, IN = THREADED_INPUT_SIZE, OUT = THREADED_OUTPUT_SIZE };

typedef struct Results {
    double batch[ROWS][OUT], single[ROWS][OUT], drawn[ROWS][OUT], slopes[ROWS][OUT * IN], gaps[ROWS];
} Results;

typedef struct Job {
    double x[ROWS][IN];
    Results results;
    char *work;
} Job;

static pthread_barrier_t start;

static void run(const Job *job, Results *found) {
    int status = threaded_check(THREADED_MODEL_HASH);
    status |= threaded_predict_batch(ROWS, job->x[0], found->batch[0], NULL, job->work);
    for (int row = 0; row < ROWS; row++) {
        status |= threaded_predict(job->x[row], found->single[row], job->work);
        status |= threaded_sample(job->x[row], (double)row / ROWS, found->drawn[row], job->work);
        status |= threaded_jacobian(job->x[row], found->slopes[row], job->work);
        status |= threaded_distance(found->single[row], found->drawn[row], &found->gaps[row], job->work);
    }
    assert(status == THREADED_OK);
}

static void *run_in_thread(void *argument) {
    Job *job = argument;
    pthread_barrier_wait(&start);
    run(job, &job->results);
    return NULL;
}

int main(int count, char **words) {
    (void)words;
    static Job jobs[THREADS];
    static char work[THREADS][THREADED_WORK_BYTES];
    static Results serial;
    pthread_t threads[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (int t = 0; t < THREADS; t++) {
        for (int i = 0; i < ROWS * IN; i++)
            jobs[t].x[i / IN][i % IN] = (i * (t + 3) % 101) / 50.0 - 1;
        jobs[t].work = work[count > 1 ? 0 : t];
        pthread_create(&threads[t], NULL, run_in_thread, &jobs[t]);
    }
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    for (int t = 0; t < THREADS; t++) {
        run(&jobs[t], &serial);
        assert(memcmp((const char *)&serial, (const char *)&jobs[t].results, sizeof serial) == 0);
    }
    return 0;
}

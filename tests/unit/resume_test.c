/* A fit that is interrupted again and again ends with the same file as one that is left alone. */
#include "api/qas.h"
#include "support/random.h"
#include "support/testing.h"
#include "support/writer.h"

#include <math.h>
#include <string.h>

typedef struct Run {
    const char *phase; /* whose reports are counted, or NULL */
    int report;        /* at which it is interrupted, or 0 */
    int steps;
    double offset; /* of the labels */

    volatile sig_atomic_t interrupted;
    int reports;
    const char *messages, *bytes;
    size_t size;
} Run;

static void follow(void *context, const char *phase, double share) {
    (void)share;
    Run *run = context;
    if (run->phase && strcmp(phase, run->phase) == 0 && ++run->reports == run->report)
        run->interrupted = 1;
}

static Run fit(Scratch *scratch, const char *source, Run run) {
    enum { ROWS = 300 };
    double x[ROWS][2], y[ROWS];
    Random random = random_from_seed(1);
    for (int row = 0; row < ROWS; row++) {
        x[row][0] = random_normal(&random), x[row][1] = random_normal(&random);
        y[row] = sin(x[row][0]) * x[row][1] + 0.1 * random_normal(&random) + run.offset;
    }
    const size_t shape[] = {ROWS, 2};
    const QasArray arrays[] = {{NULL, "<f8", 2, shape, NULL, x, .role = QAS_SOURCE},
                               {NULL, "<f8", 1, shape, NULL, y, .role = QAS_TARGET}};
    const char *path = scratch_path(scratch, "m.qfit");
    Qas *qas = qas_new();
    assert_true(qas_open(qas, scratch_write(scratch, "m.qas", source, strlen(source)), NULL));
    assert_true(qas_fit(qas, (QasTable){.arrays = {arrays, 2}},
                        (QasFitOptions){.steps = run.steps,
                                        .threads = 1,
                                        .progress = follow,
                                        .context = &run,
                                        .interrupted = &run.interrupted,
                                        .checkpoint = scratch_path(scratch, "checkpoint")}));
    assert_int_equal(qas_was_interrupted(qas), run.report > 0);
    assert_true(qas_save(qas, path));
    Writer writer;
    qas_report(qas, writer_begin(&writer));
    qas_free(qas);
    run.messages = writer_finish(&writer, &scratch->arena);
    run.bytes = scratch_read(scratch, path, &run.size);
    return run;
}

static void assert_same_file(Run first, Run second) {
    assert_int_equal(first.size, second.size);
    assert_memory_equal(first.bytes, second.bytes, first.size);
}

static void a_training_goes_on_from_its_step(void **state) {
    const char *source = "model m : Euclidean(2) -> Real { approximator = mlp(8); }";
    Run whole = fit(*state, source, (Run){.phase = "fitting", .steps = 600});
    /* After an even and an odd number of refreshes, since each makes the optimiser trade its buffers. */
    for (int left = 2; left > 0; left--) {
        fit(*state, source, (Run){.phase = "fitting", .report = whole.reports - left, .steps = 600});
        Run resumed = fit(*state, source, (Run){.phase = "fitting", .steps = 600});
        assert_contains(resumed.messages, "resumed from");
        assert_in_range(resumed.reports, 2, whole.reports / 2);
        assert_same_file(resumed, whole);
        assert_int_equal(remove(scratch_path(*state, "checkpoint")), 0);
    }
}

static void a_race_of_learners_is_replayed(void **state) {
    const char *source = "model m : Euclidean(2) -> Real { approximator = trees; }";
    Run whole = fit(*state, source, (Run){0});
    fit(*state, source, (Run){.phase = "choosing", .report = 3});
    Run resumed = fit(*state, source, (Run){0});
    assert_contains(resumed.messages, "resumed from");
    assert_same_file(resumed, whole);
    assert_contains(fit(*state, source, (Run){.phase = "choosing", .report = 1, .offset = 1}).messages,
                    "it is from other data");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_training_goes_on_from_its_step),
        TEST(a_race_of_learners_is_replayed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

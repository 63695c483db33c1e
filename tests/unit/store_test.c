#include "data/spill.h"
#include "fit/batches.h"
#include "fit/sample.h"
#include "model/errors.h"
#include "support/testing.h"

#include <dirent.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static Arena spill_at_once(Scratch *scratch) {
    setenv("QAS_SCRATCH", scratch->directory, 1);
    setenv("QAS_SCRATCH_AFTER", "0", 1);
    return spill_arena(&scratch->diagnostics);
}

static void a_spill_has_no_name_and_keeps_its_records(void **state) {
    enum { COUNT = 400000 };
    Scratch *scratch = *state;
    Arena arena = spill_at_once(scratch);
    Pile pile = pile_new(3 * sizeof(size_t));
    for (size_t i = 0; i < COUNT; i++)
        ((size_t *)pile_add(&pile, &arena))[2] += i;
    for (size_t i = 0; i < COUNT; i++)
        assert_int_equal(((size_t *)pile_at(&pile, i))[2], i);
    assert_false(spill_has_failed(&arena));
    DIR *folder = opendir(scratch->directory);
    int entries = 0;
    while (folder && readdir(folder))
        entries++;
    if (folder)
        closedir(folder);
    assert_int_equal(entries, 2); /* itself and its parent */
    arena_free(&arena);
}

static void a_full_disk_is_an_error(void **state) {
    Scratch *scratch = *state;
    Arena arena = spill_at_once(scratch);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 21, before.rlim_max});
    void *small = spill_allocate(&arena, 1 << 20), *large = spill_allocate(&arena, 1 << 22);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_true(small && !large && spill_has_failed(&arena));
    assert_contains(scratch_messages(scratch), scratch->directory);
    arena_free(&arena);
}

/* Rows this wide make many windows of few rows, and a last block that is not full. */
static void each_pass_takes_every_stored_row_once(void **state) {
    enum { ROWS = 41 * BATCH_ROWS + 3, PASSES = 3 };
    Scratch *scratch = *state;
    Store store = {.rows = pile_new(1 << 14)};
    char *block = arena_allocate(&scratch->arena, store.rows.record_bytes << store.rows.block_bits);
    for (; store.rows.count < ROWS; store.rows.count++)
        VECTOR_PUSH(&scratch->arena, &store.rows.blocks, block);
    Batches batches = batches_new(&scratch->arena, NULL, NULL, NULL, &store, random_from_seed(1));
    int *visits = ARENA_ARRAY(&scratch->arena, int, ROWS);
    for (int taken = 0; taken < PASSES * ROWS;) {
        batches_advance(&batches);
        int early = 0;
        for (int i = 0; i < BATCH_ROWS && taken < PASSES * ROWS; i++, taken++)
            assert_int_equal(visits[batches.rows[i]]++, taken / ROWS);
        for (int i = 0; i < BATCH_ROWS; i++)
            early += batches.rows[i] < ROWS / 2;
        assert_in_range(early, BATCH_ROWS / 3, 2 * BATCH_ROWS / 3); /* so a sorted table is mixed */
    }
}

static void a_gap_in_a_sample_spans_that_of_the_table(void **state) {
    (void)state;
    Store store = {.rows.count = 1000000};
    Dataset sample = {.rows.count = 10000, .store = &store};
    assert_int_equal(sample_gap(&sample, 0), 0);
    assert_int_equal(sample_gap(&sample, 3), 3);
    assert_int_equal(sample_gap(&sample, 10000), 155);
}

static void errors_on_disk_have_exact_quantiles(void **state) {
    enum { COUNT = 100001 };
    Scratch *scratch = *state;
    Arena arena = spill_at_once(scratch);
    Pile errors = pile_new(sizeof(double));
    for (uint64_t i = 0; i < COUNT; i++)
        *(double *)pile_add(&errors, &arena) = (double)random_permuted(random_from_seed(0), COUNT, i) / 7;
    json_t *summary = errors_summarise_pile(&(Side){0}, (Strings){0}, &errors, &arena);
    assert_near(json_number_value(json_object_get(summary, "median")), 50000.0 / 7, 0);
    assert_near(json_number_value(json_object_get(summary, "p99")), 99000.0 / 7, 0);
    assert_near(json_number_value(json_object_get(summary, "max")), 100000.0 / 7, 0);
    json_decref(summary);
    arena_free(&arena);

    const double mixed[] = {2, NAN, -1e-300, -INFINITY, 0, -3, 1e300};
    const double sorted[] = {-INFINITY, -3, -1e-300, 0, 2, 1e300, INFINITY};
    assert_memory_equal(sorted_copy(&scratch->arena, mixed, COUNT_OF(mixed), 1), sorted, sizeof sorted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_spill_has_no_name_and_keeps_its_records), TEST(a_full_disk_is_an_error),
        TEST(each_pass_takes_every_stored_row_once),     TEST(a_gap_in_a_sample_spans_that_of_the_table),
        TEST(errors_on_disk_have_exact_quantiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

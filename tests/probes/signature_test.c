#include "support/probe.h"

#include <math.h>

enum { D = 3, LONGEST = 12 };

/* The iterated integral for one word, as a sum over ordered choices of steps from `first` on. A step that is
 * chosen `repeats` times running contributes 1 / repeats!. */
static double iterated(const double *path, int length, const int *word, int letters, int first, int repeats) {
    double sum = letters == 0;
    for (int i = first; i + 1 < length && letters > 0; i++) {
        int run = i == first ? repeats + 1 : 1;
        sum += (path[(i + 1) * D + *word] - path[i * D + *word]) / run *
               iterated(path, length, word + 1, letters - 1, i, run);
    }
    return sum;
}

static void assert_is_signature(const double *terms, const double *path, int length, double tolerance) {
    for (int letters = 1, words = D; letters <= 3; letters++, words *= D) {
        for (int w = 0; w < words; w++) {
            int word[] = {w / (D * D), w / D % D, w % D};
            assert_near(*terms++, iterated(path, length, word + 3 - letters, letters, 0, 0), tolerance);
        }
    }
}

static void check_signatures(Scratch *scratch, Scalar scalar, double tolerance) {
    Random random = random_from_seed(7);
    Input paths =
        input_random(&scratch->arena, &random, ROLE_ROW, type_vector(scalar, D), PROBE_ROWS * LONGEST);
    int lengths[PROBE_ROWS];
    double *starts[PROBE_ROWS + 1] = {paths.values};
    for (int row = 0; row < PROBE_ROWS; row++) {
        lengths[row] = row % 4 == 0 ? 0 : row % LONGEST;
        starts[row + 1] = starts[row] + lengths[row] * D;
    }
    starts[PROBE_NAN_ROW][0] = NAN;
    Inputs inputs = INPUTS((Input){ROLE_POOL, type_matrix(scalar, SIZE_RAGGED, D), paths.values, lengths});
    Outcome outcome = probe_run(scratch, trace_file(scratch, "probes/signature.qas", "signature", inputs),
                                inputs, tolerance);
    for (int row = 0; row < PROBE_ROWS; row++)
        if (row != PROBE_NAN_ROW)
            assert_is_signature(outcome_row(outcome, row), starts[row], lengths[row], tolerance);
}

static void signatures_in_double(void **state) {
    check_signatures(*state, SCALAR_F64, 1e-13);
}

static void signatures_in_single(void **state) {
    check_signatures(*state, SCALAR_F32, 1e-5);
}

static Outcome run_paths(Scratch *scratch, const char *name, double *points, const int *lengths, int rows) {
    Inputs inputs = INPUTS((Input){ROLE_POOL, type_matrix(SCALAR_F64, SIZE_RAGGED, 2), points, lengths});
    return run_once(scratch, trace_file(scratch, "probes/signature.qas", name, inputs),
                    targets_native(&scratch->arena).items[2], inputs, rows);
}

static void extra_points_on_a_path_change_nothing(void **state) {
    Outcome outcome = run_paths(*state, "signature", NUMBERS(0, 0, 2, 0, 2, 3, 0, 0, 1, 0, 2, 0, 2, 3, 2, 3),
                                (int[]){3, 5}, 2);
    for (int i = 0; i < 12; i++)
        assert_near(outcome_row(outcome, i / 6)[i % 6], NUMBERS(2, 3, 2, 6, 0, 4.5)[i % 6], 0);
}

static void an_empty_path_reads_as_zero_and_stays_in_the_pool(void **state) {
    Outcome outcome = run_paths(*state, "last_point", NUMBERS(1, 2, 3, 4), (int[]){0, 2, 0}, 3);
    for (int i = 0; i < 6; i++)
        assert_near(outcome.values[i], NUMBERS(0, 0, 3, 4, 0, 0)[i], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(signatures_in_double),
        TEST(signatures_in_single),
        TEST(extra_points_on_a_path_change_nothing),
        TEST(an_empty_path_reads_as_zero_and_stays_in_the_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

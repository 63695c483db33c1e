#include "support/random.h"
#include "support/testing.h"

#include <math.h>

enum { DRAWS = 120000 };

static uint64_t first_bits(uint64_t seed, uint64_t candidate, uint64_t fold) {
    Random random = random_keyed(random_keyed(random_from_seed(seed), candidate), fold);
    return random_bits(&random);
}

static void streams_depend_only_on_their_keys(void **state) {
    (void)state;
    Random unkeyed = {0};
    assert_int_equal(random_bits(&unkeyed), 0xE220A8397B1DCDAFU); /* SplitMix64's first output from state 0 */

    Random parent = random_from_seed(7), before = random_keyed(parent, 1);
    random_bits(&parent);
    Random after = random_keyed(parent, 1);
    assert_int_equal(random_bits(&before), random_bits(&after));
    for (uint64_t i = 0; i < 64; i++)
        for (uint64_t j = 0; j < i; j++)
            assert_int_not_equal(first_bits(i / 16, i / 4 % 4, i % 4), first_bits(j / 16, j / 4 % 4, j % 4));
}

static void draws_have_the_right_moments(void **state) {
    (void)state;
    Random random = random_from_seed(0);
    double uniform_sum = 0, normal_sums[3] = {0};
    for (int i = 0; i < DRAWS; i++) {
        double uniform = random_uniform(&random), normal = random_normal(&random);
        assert_true(uniform >= 0 && uniform < 1);
        uniform_sum += uniform;
        normal_sums[0] += normal;
        normal_sums[1] += pow(normal, 2);
        normal_sums[2] += pow(normal, 4);
    }
    assert_near(uniform_sum / DRAWS, 0.5, 0.004);
    assert_near(normal_sums[0] / DRAWS, 0, 0.012);
    assert_near(normal_sums[1] / DRAWS, 1, 0.02);
    assert_near(normal_sums[2] / DRAWS, 3, 0.12);
}

static void every_order_is_equally_likely(void **state) {
    (void)state;
    Random random = random_from_seed(0);
    int counts[3][3] = {0};
    for (int i = 0; i < DRAWS; i++) {
        int items[] = {0, 1, 2};
        random_shuffle(&random, items, 3);
        counts[items[0]][items[1]]++;
    }
    for (int first = 0; first < 3; first++)
        for (int second = 0; second < 3; second++)
            assert_near(counts[first][second], first == second ? 0 : DRAWS / 6.0, 500);
    assert_int_equal(random_below(&random, 1), 0);
}

static void a_computed_order_has_each_number_once(void **state) {
    (void)state;
    enum { MOST = 1025 };
    const uint64_t counts[] = {1, 2, 3, 4, 5, 17, 1024, MOST};
    for (int c = 0; c < COUNT_OF(counts); c++) {
        int seen[MOST] = {0}, unmoved = 0;
        for (uint64_t position = 0; position < counts[c]; position++) {
            uint64_t found = random_permuted(random_from_seed(1), counts[c], position);
            assert_true(found < counts[c] && !seen[found]++);
            unmoved += found == position;
        }
        assert_true(unmoved <= 6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_depend_only_on_their_keys),
        cmocka_unit_test(draws_have_the_right_moments),
        cmocka_unit_test(every_order_is_equally_likely),
        cmocka_unit_test(a_computed_order_has_each_number_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

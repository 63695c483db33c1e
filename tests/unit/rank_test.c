#include "data/number.h"
#include "rank.h"
#include "support/testing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void ranks_follow_the_decimal(void **state) {
    (void)state;
    assert_int_equal(rank_above(0.9, 8), 9);
    assert_int_equal(rank_above(0.9, 9), 9);
    assert_int_equal(rank_above(0.9, 19), 18);
    assert_int_equal(rank_above(0.55, 99), 55);
    assert_int_equal(rank_below(0.29, 99), 29);
    assert_int_equal(rank_above(5e-324, 4999), 1);
    assert_int_equal(rank_below(5e-324, 4999), 0);
    assert_int_equal(rank_above(0.5, 0), 1);
    /* These read back as the doubles nearest to 2/3 and 5/6, but lie on either side. */
    assert_int_equal(rank_above(0.6666666666666666, 2), 2);
    assert_int_equal(rank_above(0.8333333333333334, 5), 6);
}

/* Against integer arithmetic on the digits that the share is printed with. */
static void check_ranks(double share, uint32_t count) {
    char text[NUMBER_TEXT_BYTES];
    number_format(share, text);
    assert_memory_equal(text, "0.", 2);
    unsigned __int128 product = (unsigned __int128)strtoull(text + 2, NULL, 10) * (count + 1), power = 1;
    for (size_t i = 2; i < strlen(text); i++)
        power *= 10;
    assert_int_equal(rank_below(share, count), (uint32_t)(product / power));
    assert_int_equal(rank_above(share, count), (uint32_t)((product + power - 1) / power));
}

static void ranks_are_exact_beside_every_fraction(void **state) {
    (void)state;
    for (uint32_t m = 2; m <= 5001; m += m < 300 || m > 4990 ? 1 : 97) {
        for (uint32_t k = 1; k < m; k++) {
            double share = (double)k / m;
            check_ranks(share, m - 1);
            check_ranks(nextafter(share, 0), m - 1);
            check_ranks(nextafter(share, 1), m - 1);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_follow_the_decimal),
        cmocka_unit_test(ranks_are_exact_beside_every_fraction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The stand-ins for libc, compiled for this machine under other names. */
#include "support/testing.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define sqrt own_sqrt
#define sqrtf own_sqrtf
#define memmove own_memmove
#define memset own_memset
#include "freestanding.c" // NOLINT(bugprone-suspicious-include): its functions are static
#undef sqrt
#undef sqrtf
#undef memmove
#undef memset

static void assert_roots_agree(double x) {
    double expected = sqrt(x), found = own_sqrt(x);
    float short_expected = sqrtf((float)x), short_found = own_sqrtf((float)x);
    assert_true(isnan(expected) ? isnan(found) : found == expected && !signbit(found) == !signbit(expected));
    assert_true(isnan(short_expected) ? isnan(short_found) : short_found == short_expected);
}

static void roots_are_correctly_rounded(void **state) {
    (void)state;
    const double special[] = {0, -0.0, -1, INFINITY, -INFINITY, NAN, DBL_MAX};
    for (int i = 0; i < COUNT_OF(special); i++)
        assert_roots_agree(special[i]);
    for (int power = DBL_MIN_EXP - DBL_MANT_DIG; power < DBL_MAX_EXP; power++) {
        assert_roots_agree(nextafter(ldexp(1, power), 0));
        assert_roots_agree(nextafter(ldexp(1, power), INFINITY));
        for (int i = 0; i < 100; i++)
            assert_roots_agree(ldexp(1 + fabs(sin(i * (power + 0.5))), power));
    }
}

static void memory_may_overlap(void **state) {
    (void)state;
    char text[] = "abcdef";
    __aeabi_memmove(text + 1, text, 4);
    assert_string_equal(text, "aabcdf");
    __aeabi_memmove4(text, text + 2, 4);
    assert_string_equal(text, "bcdfdf");
    __aeabi_memset8(text, 2, 'x');
    __aeabi_memclr(text + 4, 1);
    assert_string_equal(text, "xxdf");
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(roots_are_correctly_rounded), TEST(memory_may_overlap)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

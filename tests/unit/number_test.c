#include "data/number.h"
#include "data/timestamp.h"
#include "support/random.h"
#include "support/testing.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void only_plain_numbers_parse(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double value;
    } numbers[] = {{"1", 1},
                   {"-0.5", -0.5},
                   {"+.25", 0.25},
                   {"3.", 3},
                   {"007", 7},
                   {"1.5E+02", 150},
                   {"1e-400", 0},
                   {"9007199254740993", 0x1p53},
                   {"18446744073709551617", 0x1p64},
                   {"1e23", 1e23}};
    double value = 0;
    for (int i = 0; i < COUNT_OF(numbers); i++) {
        assert_int_equal(number_parse(numbers[i].text, &value), NUMBER_OK);
        assert_near(value, numbers[i].value, 0);
    }
    static const char *const malformed[] = {".",     "-",     "1e", "e5",  "0x10", "1,5",
                                            "1 000", "1.2.3", "5%", "--1", " 1"};
    for (int i = 0; i < COUNT_OF(malformed); i++)
        assert_int_equal(number_parse(malformed[i], &value), NUMBER_MALFORMED);
    assert_int_equal(number_parse("", &value), NUMBER_EMPTY);
    assert_int_equal(number_parse("NaN", &value), NUMBER_NOT_FINITE);
    assert_int_equal(number_parse("-Infinity", &value), NUMBER_NOT_FINITE);
    assert_int_equal(number_parse("1e99999999999999999999", &value), NUMBER_OUT_OF_RANGE);
}

static void numbers_print_short(void **state) {
    (void)state;
    static const char *const texts[] = {
        "0",      "-0",    "1",        "-1200",  "0.1",    "0.30000000000000004", "123456.789",
        "0.0001", "1e-05", "-2.5e-10", "1e+100", "1e-300", "1700000000",          "0.3333333333333333",
        "inf",    "-inf",  "nan"};
    char text[NUMBER_TEXT_BYTES];
    for (int i = 0; i < COUNT_OF(texts); i++) {
        assert_int_equal(number_format(strtod(texts[i], NULL), text), strlen(texts[i]));
        assert_string_equal(text, texts[i]);
    }
}

static void check_round_trip(double value) {
    char text[NUMBER_TEXT_BYTES];
    double parsed = NAN;
    number_format(value, text);
    assert_near(strtod(text, NULL), value, 0);
    assert_int_equal(number_parse(text, &parsed), NUMBER_OK);
    assert_near(parsed, value, 0);
}

static void numbers_read_back_exactly(void **state) {
    (void)state;
    for (int exponent = -1074; exponent < 1024; exponent++) {
        double power = ldexp(1, exponent);
        check_round_trip(power);
        check_round_trip(nextafter(power, 0));
        check_round_trip(nextafter(power, INFINITY));
    }
    check_round_trip(DBL_MAX);
    Random random = random_from_seed(1);
    for (int i = 0; i < 200000; i++) {
        check_round_trip(ldexp(random_normal(&random), random_below(&random, 120) - 60));
        check_round_trip(random_below(&random, 1000000) / 1000.0);
    }
}

static int compare(const char *a, const char *b) {
    Timestamp left, right;
    assert_true(timestamp_parse(a, &left));
    assert_true(timestamp_parse(b, &right));
    return decimal_compare(&left.value, &right.value);
}

static void decimals_compare_exactly(void **state) {
    (void)state;
    static const char *const rising[] = {
        "-10",  "-9.5", "-1e-30", "0", "0.001", "9", "10", "1700000000000000001", "1700000000000000002",
        "1e400"};
    for (int i = 1; i < COUNT_OF(rising); i++)
        assert_true(compare(rising[i - 1], rising[i]) < 0 && compare(rising[i], rising[i - 1]) > 0);
    assert_int_equal(compare("1", "01.000"), 0);
    assert_int_equal(compare("-0", "0e5"), 0);
    assert_int_equal(compare("1200", "1.2e3"), 0);
}

static void iso_times_are_nanoseconds_since_1970(void **state) {
    (void)state;
    assert_int_equal(compare("2023-11-14T22:13:20.000000001Z", "1700000000000000001"), 0);
    assert_int_equal(compare("2023-11-14 23:43:20+01:30", "1700000000e9"), 0);
    assert_int_equal(compare("20231114T171320-0500", "1700000000e9"), 0);
    assert_int_equal(compare("1969-12-31", "-86400e9"), 0);
    assert_int_equal(compare("2024-02-29T24:00", "2024-03"), 0);
    assert_int_equal(compare("01:00:00.5", "3600.5e9"), 0);

    static const char *const refused[] = {"",
                                          "01/02/2024",
                                          "1.2.2024",
                                          "2023-02-29",
                                          "2024-13-01",
                                          "2024-00-10",
                                          "2024-01-00",
                                          "2024-1-2",
                                          "2024-01-02T25:00",
                                          "2024-01-02T24:01",
                                          "2024-01-02 01:00 PM",
                                          "24-01-02"};
    Timestamp timestamp;
    for (int i = 0; i < COUNT_OF(refused); i++)
        assert_false(timestamp_parse(refused[i], &timestamp));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_plain_numbers_parse),
        cmocka_unit_test(numbers_print_short),
        cmocka_unit_test(numbers_read_back_exactly),
        cmocka_unit_test(decimals_compare_exactly),
        cmocka_unit_test(iso_times_are_nanoseconds_since_1970),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "data/calendar.h"
#include "support/testing.h"

static void dates_give_their_parts(void **state) {
    (void)state;
    static const struct {
        const char *format, *text;
        double day, hour, weekday;
    } cases[] = {
        {"", "2024-12-31T18:45", 366, 18.75, 1},
        {"", "2023-12-31 06:00:36", 365, 6.01, 6},
        {"", "20240301T0030", 61, 0.5, 4},
        {"", "2024-01-01T23:00-08:00", 1, 23, 0},
        {"", "1969-12-31T12:00Z", 365, 12, 2},
        {"", "2024-02-28T24:00", 60, 0, 3},
        {"%d/%m/%Y %H:%M", "1/2/2024 9:15", 32, 9.25, 3},
        {"%m/%d/%y %I:%M %p", "01/02/24 12:30 AM", 2, 0.5, 1},
        {"%d %b %Y %T.%f%z", "05 March 2023 13:00:01.8+0100", 64, 13.0005, 6},
        {"%Y-%j %H", "2024-060 07", 60, 7, 3},
        {"%s", "1700000000", 318, 80000.0 / 3600, 1},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const double expected[] = {0, cases[i].day, cases[i].hour, cases[i].weekday};
        for (CalendarPart part = CALENDAR_DAY_OF_YEAR; part < CALENDAR_PART_COUNT; part++) {
            double value = -1;
            assert_null(date_reading_objection((DateReading){part, cases[i].format}));
            assert_null(date_read((DateReading){part, cases[i].format}, cases[i].text, &value));
            assert_near(value, expected[part], 1e-12);
        }
    }
}

static void doubtful_dates_are_refused(void **state) {
    (void)state;
    static const struct {
        DateReading reading;
        const char *text, *reason;
    } cases[] = {
        {{CALENDAR_DAY_OF_YEAR, ""}, "01/02/2024", "ISO 8601"},
        {{CALENDAR_DAY_OF_YEAR, ""}, "45292", "ISO 8601"},
        {{CALENDAR_DAY_OF_YEAR, ""}, "1700000000", "ISO 8601"},
        {{CALENDAR_DAY_OF_YEAR, ""}, "2023-02-29", "ISO 8601"},
        {{CALENDAR_DAY_OF_YEAR, ""}, "2024-02", "name a day"},
        {{CALENDAR_WEEKDAY, ""}, "12:30:00", "name a day"},
        {{CALENDAR_HOUR_OF_DAY, ""}, "2024-02-01", "no time of day"},
        {{CALENDAR_WEEKDAY, "%d/%m/%Y"}, "31/04/2024", "format"},
        {{CALENDAR_WEEKDAY, "%d/%m/%Y"}, "01/02/24", "format"},
        {{CALENDAR_WEEKDAY, "%d/%m/%Y"}, "01/02/2024 10:00", "format"},
        {{CALENDAR_WEEKDAY, "%s"}, "1700000000000", "format"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        double value = 0;
        const char *reason = date_read(cases[i].reading, cases[i].text, &value);
        assert_contains(reason ? reason : "", cases[i].reason);
    }
    assert_non_null(date_reading_objection((DateReading){CALENDAR_HOUR_OF_DAY, "%I:%M"}));
    assert_non_null(date_reading_objection((DateReading){CALENDAR_WEEKDAY, "%d/%M/%Y"}));
    assert_non_null(date_reading_objection((DateReading){CALENDAR_WEEKDAY, "%%F"}));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(dates_give_their_parts), TEST(doubtful_dates_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

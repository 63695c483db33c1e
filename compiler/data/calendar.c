#include "data/calendar.h"

#include "support/arena.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { HOUR = 60 * 60, DAY = 24 * HOUR, LONGEST_FORMAT = 127 };

const char *const calendar_part_names[CALENDAR_PART_COUNT] = {"", "day_of_year", "hour_of_day", "weekday"};

/* Where the format has one of those conversions, or NULL. */
static const char *find_conversion(const char *format, const char *letters) {
    for (const char *at = strchr(format, '%'); at; at = strchr(at, '%')) {
        const char *letter = at + 1 + strspn(at + 1, "_-0123456789^#EO");
        if (!*letter || strchr(letters, *letter))
            return *letter ? at : NULL;
        at = letter + 1;
    }
    return NULL;
}

static bool gives_day(const char *format) {
    return find_conversion(format, "FDs") ||
           (find_conversion(format, "Yy") &&
            (find_conversion(format, "j") ||
             (find_conversion(format, "mbBh") && find_conversion(format, "de"))));
}

static bool gives_hour(const char *format) {
    return find_conversion(format, "HkRTrs") ||
           (find_conversion(format, "Il") && find_conversion(format, "p"));
}

const char *date_reading_objection(DateReading reading) {
    const char *format = reading.format;
    if (!*format)
        return NULL;
    if (strlen(format) > LONGEST_FORMAT)
        return "is too long";
    if (find_conversion(format, "s") && strcmp(format, "%s") != 0)
        return "can have `%s` only by itself";
    if (reading.part == CALENDAR_HOUR_OF_DAY)
        return gives_hour(format) ? NULL : "gives no hour: it needs `%H`, or `%I` with `%p`";
    return gives_day(format)
               ? NULL
               : "gives no day: it needs a year, a month and a day, such as `%Y`, `%m` and `%d`";
}

/* Months have their English names, whatever the locale of the program. */
static const char *scan(const char *text, const char *format, struct tm *time) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        out_of_memory();
    const char *rest = strptime_l(text, format, time, plain);
    freelocale(plain);
    return rest;
}

/* strptime lacks Python's `%f`, the digits after a second's decimal mark. */
static bool scan_with_fraction(const char *text, const char *format, struct tm *time, double *fraction) {
    char before[LONGEST_FORMAT + 1] = "";
    const char *at = find_conversion(format, "f");
    (void)snprintf(before, sizeof before, "%.*s", at ? (int)(at - format) : LONGEST_FORMAT, format);
    text = scan(text, before, time);
    for (int place = 1; text && at && *text >= '0' && *text <= '9'; place++)
        *fraction += (*text++ - '0') * pow(10, -place);
    text = text && at ? scan(text, strchr(at, 'f') + 1, time) : text;
    return text && !*text;
}

static bool clock_from_format(const char *text, const char *format, Clock *clock) {
    double seconds = 0;
    if (strcmp(format, "%s") == 0) {
        if (number_parse(text, &seconds) != NUMBER_OK ||
            fabs(seconds) > 1e11) /* more would be milliseconds */
            return false;
        *clock = (Clock){true, true, (int64_t)floor(seconds / DAY), seconds - floor(seconds / DAY) * DAY};
        return true;
    }
    struct tm time = {.tm_year = 100, .tm_mday = 1};
    if (!scan_with_fraction(text, format, &time, &seconds))
        return false;
    struct tm date = {.tm_year = time.tm_year, .tm_mon = time.tm_mon, .tm_mday = time.tm_mday};
    *clock = (Clock){gives_day(format), gives_hour(format), timegm(&date) / DAY,
                     time.tm_hour * HOUR + time.tm_min * 60 + time.tm_sec + seconds};
    /* `%Y` would take "24" for the year 24, and timegm carries 30 February into March. */
    return time.tm_year >= 1000 - 1900 && date.tm_mon == time.tm_mon;
}

const char *date_read(DateReading reading, const char *text, double *value) {
    Clock clock = {0};
    if (*reading.format ? !clock_from_format(text, reading.format, &clock) : !clock_parse(text, &clock))
        return *reading.format ? "is not a date in the given format" : "is not a date in ISO 8601";
    if (reading.part == CALENDAR_HOUR_OF_DAY) {
        *value = fmod(clock.seconds / HOUR, 24);
        return clock.has_time ? NULL : "has no time of day";
    }
    struct tm date;
    gmtime_r(&(time_t){(clock.days + (clock.seconds >= DAY)) * DAY}, &date);
    *value = reading.part == CALENDAR_WEEKDAY ? (date.tm_wday + 6) % 7 : date.tm_yday + 1;
    return clock.has_day ? NULL : "does not name a day";
}

bool date_seconds(const char *format, const char *text, double *seconds) {
    Clock clock = {0};
    bool is_read = *format && clock_from_format(text, format, &clock) && clock.has_day;
    *seconds = (double)clock.days * DAY + clock.seconds;
    return is_read;
}

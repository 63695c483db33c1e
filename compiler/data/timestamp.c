#include "data/timestamp.h"

#include <stdint.h>
#include <string.h>
#include <time.h>

static const int64_t second = 1000000000; /* in nanoseconds */

/* Each `take` moves the cursor past what it reads. */
static bool take_one_of(const char **cursor, const char *characters) {
    bool is_there = **cursor && strchr(characters, **cursor);
    *cursor += is_there;
    return is_there;
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static bool take_digits(const char **cursor, int count, int largest, int *value) {
    for (*value = 0; count > 0; count--, ++*cursor) {
        if (!is_digit(**cursor))
            return false;
        *value = 10 * *value + (**cursor - '0');
    }
    return *value <= largest;
}

/* Whether another two-digit part of a time follows, with or without its colon. */
static bool take_part_start(const char **cursor) {
    return take_one_of(cursor, ":") || is_digit(**cursor);
}

static bool take_date(const char **cursor, int64_t *seconds) {
    int year = 0, month = 0, day = 1;
    if (!take_digits(cursor, 4, 9999, &year))
        return false;
    bool has_hyphens = take_one_of(cursor, "-");
    if (!take_digits(cursor, 2, 12, &month))
        return false;
    if (**cursor && (take_one_of(cursor, "-") != has_hyphens || !take_digits(cursor, 2, 31, &day)))
        return false;
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *seconds = timegm(&date);
    return date.tm_mon == month - 1; /* timegm carries 30 February into March */
}

static bool take_time_of_day(const char **cursor, int64_t *nanoseconds) {
    int hours = 0, minutes = 0, seconds = 0;
    int64_t fraction = 0;
    if (!take_digits(cursor, 2, 24, &hours) ||
        (take_part_start(cursor) && !take_digits(cursor, 2, 59, &minutes)))
        return false;
    if (take_part_start(cursor)) {
        if (!take_digits(cursor, 2, 60, &seconds))
            return false;
        if (take_one_of(cursor, ".,"))
            for (int64_t unit = second / 10; is_digit(**cursor); unit /= 10, ++*cursor)
                fraction += unit * (**cursor - '0');
    }
    *nanoseconds = ((hours * 60 + minutes) * 60 + seconds) * second + fraction;
    return hours < 24 || *nanoseconds == second * 24 * 60 * 60;
}

static bool take_zone(const char **cursor, int64_t *seconds_ahead) {
    take_one_of(cursor, " ");
    if (take_one_of(cursor, "Zz"))
        return true;
    int sign = **cursor == '-' ? -1 : 1, hours = 0, minutes = 0;
    if (!take_one_of(cursor, "+-") || !take_digits(cursor, 2, 23, &hours) ||
        (take_part_start(cursor) && !take_digits(cursor, 2, 59, &minutes)))
        return false;
    *seconds_ahead = sign * (hours * 60 + minutes) * 60;
    return true;
}

typedef struct IsoTime {
    TimeKind kind;
    bool has_time;
    int64_t date, seconds_ahead; /* in seconds */
    int64_t time_of_day;
} IsoTime;

static bool iso_parse(const char *text, IsoTime *time) {
    *time = (IsoTime){.kind = TIME_OF_DAY, .has_time = true};
    if (strcspn(text, ":") == 2)
        return take_time_of_day(&text, &time->time_of_day) && !*text;
    if (!take_date(&text, &time->date))
        return false;
    time->has_time = *text;
    if (*text && !(take_one_of(&text, "Tt ") && take_time_of_day(&text, &time->time_of_day)))
        return false;
    time->kind = *text ? TIME_ZONED : TIME_LOCAL;
    return !*text || (take_zone(&text, &time->seconds_ahead) && !*text);
}

bool timestamp_parse(const char *text, Timestamp *timestamp) {
    timestamp->kind = TIME_NUMBER;
    if (decimal_parse(text, &timestamp->value))
        return true;
    IsoTime time;
    bool is_valid = iso_parse(text, &time);
    *timestamp =
        (Timestamp){time.kind, decimal_from_integer((__int128)(time.date - time.seconds_ahead) * second +
                                                    time.time_of_day)};
    return is_valid;
}

bool clock_parse(const char *text, Clock *clock) {
    IsoTime time;
    bool is_valid = iso_parse(text, &time);
    *clock = (Clock){time.kind != TIME_OF_DAY && strlen(text) > strlen("2024-01"), time.has_time,
                     time.date / (24 * 60 * 60), (double)time.time_of_day / (double)second};
    return is_valid;
}

const char *time_kind_describe(TimeKind kind) {
    static const char *const descriptions[] = {
        [TIME_NUMBER] = "a number",
        [TIME_LOCAL] = "a date with no time zone",
        [TIME_ZONED] = "a date with a time zone",
        [TIME_OF_DAY] = "a time of day",
    };
    return descriptions[kind];
}
